//! Finds every binding, adapter and baseline in this folder, so that adding one changes no other file.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Folders that hold no bindings.
const OTHER_FOLDERS: [&str; 8] = [
    "src",
    "shared",
    "tests",
    "reference",
    "baselines",
    "node_modules",
    ".venv",
    "target",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let suites = entries(&root)
        .into_iter()
        .filter(|folder| !OTHER_FOLDERS.iter().any(|other| folder.ends_with(other)));
    let files = suites.flat_map(|path| {
        if path.is_dir() {
            entries(&path)
        } else {
            vec![path]
        }
    });

    let (mut code, mut with_reference) = (String::new(), Vec::new());
    for file in files.filter(|file| !file.ends_with("build.rs")) {
        let (folder, stem) = names(&file);
        let identifier =
            |name: &str| name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => {
                let feature = match file.with_file_name("reference.rs").exists() {
                    true if stem == "reference" => "references",
                    true => "libraries",
                    false => "corpus-libraries",
                };
                let module = identifier(&format!("{folder}_{stem}"));
                writeln!(
                    code,
                    "#[cfg(feature = {feature:?})] #[path = {file:?}] mod {module};"
                )?;
                with_reference.extend((stem == "reference").then_some(folder));
            }
            Some("py" | "mjs") if file.parent() != Some(&root) => {
                // An adapter's first line may name the profile that it runs under.
                let text = fs::read_to_string(&file)?;
                let profile = text
                    .lines()
                    .next()
                    .and_then(|line| line.split_once("(profile ")?.1.split(')').next());
                let suite = format!("&plumbline_{}::SUITE", identifier(&folder));
                let binding =
                    format!("crate::adapters::bind({suite}, {stem:?}, {file:?}, {profile:?})");
                writeln!(
                    code,
                    "#[cfg(feature = \"libraries\")] plumbline::bind_all!(|| [{binding}]);"
                )?;
            }
            _ => {}
        }
    }
    writeln!(code, "const WITH_REFERENCE: &[&str] = &{with_reference:?};")?;
    writeln!(code, "const BASELINES: &[(&str, &str, &str)] = &[")?;
    for file in entries(&root.join("baselines"))
        .iter()
        .flat_map(|suite| entries(suite))
    {
        let (suite, binding) = names(&file);
        writeln!(code, "({suite:?}, {binding:?}, include_str!({file:?})),")?;
    }
    writeln!(code, "];")?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("found.rs"), code)?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The names of a file's folder and of the file itself, less its extension.
fn names(file: &Path) -> (String, String) {
    let text =
        |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
    (
        text(file.parent().and_then(Path::file_name)),
        text(file.file_stem()),
    )
}
