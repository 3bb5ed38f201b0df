//! Finds every binding, adapter and baseline in this folder, so that adding one changes no other file.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Folders that hold no bindings.
const OTHER_FOLDERS: [&str; 7] = ["src", "tests", "reference", "baselines", "node_modules", ".venv", "target"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let suites = entries(&root).into_iter().filter(|folder| !OTHER_FOLDERS.iter().any(|other| folder.ends_with(other)));
    let files = suites.flat_map(|path| if path.is_dir() { entries(&path) } else { vec![path] });

    let mut code = String::new();
    for file in files.filter(|file| !file.ends_with("build.rs")) {
        let (folder, stem) = names(&file);
        let feature = if stem == "reference" { "references" } else { "libraries" };
        let gate = format!("#[cfg(feature = {feature:?})]");
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => {
                let module =
                    format!("{folder}_{stem}").replace(|character: char| !character.is_ascii_alphanumeric(), "_");
                writeln!(code, "{gate} #[path = {file:?}] mod {module};")?;
            }
            Some("py" | "mjs") if file.parent() != Some(&root) => {
                writeln!(
                    code,
                    "{gate} plumbline::bind_all!(|| [crate::adapters::bind(&plumbline_{folder}::SUITE, {stem:?}, {file:?})]);"
                )?;
            }
            _ => {}
        }
    }
    writeln!(code, "const BASELINES: &[(&str, &str, &str)] = &[")?;
    for file in entries(&root.join("baselines")).iter().flat_map(|suite| entries(suite)) {
        let (suite, binding) = names(&file);
        writeln!(code, "({suite:?}, {binding:?}, include_str!({file:?})),")?;
    }
    writeln!(code, "];")?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("found.rs"), code)?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The names of a file's folder and of the file itself, less its extension.
fn names(file: &Path) -> (String, String) {
    let text = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
    (text(file.parent().and_then(Path::file_name)), text(file.file_stem()))
}
