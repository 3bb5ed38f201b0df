//! Finds every suite, binding, adapter and baseline, so that adding one changes no other file.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Folders that hold no bindings.
const OTHER_FOLDERS: [&str; 9] = [
    "src",
    "shared",
    "tests",
    "reference",
    "baselines",
    "node_modules",
    ".venv",
    ".go",
    "target",
];

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let code = [suites()?, bindings(&root)?, baselines(&root)?].concat();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("found.rs"), code)?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}

/// Cargo passes on what the build script of each suite among our dependencies says.
fn suites() -> Result<String, Box<dyn Error>> {
    let mut crates = Vec::new();
    for (variable, value) in env::vars_os() {
        if variable
            .to_string_lossy()
            .starts_with("DEP_PLUMBLINE_SUITE_")
        {
            crates.push(value.to_string_lossy().into_owned());
        }
    }
    crates.sort();
    let mut code = String::from("/// The bundled suites, in order of name.\n");
    writeln!(code, "pub static SUITES: &[&Suite] = &[")?;
    for name in crates {
        writeln!(code, "&{}::SUITE,", identifier(&name))?;
    }
    Ok(code + "];\n")
}

fn bindings(root: &Path) -> Result<String, Box<dyn Error>> {
    let mut folders = entries(root);
    folders.retain(|folder| !OTHER_FOLDERS.iter().any(|other| folder.ends_with(other)));
    let files = folders.into_iter().flat_map(|path| {
        if path.is_dir() {
            entries(&path)
        } else {
            vec![path]
        }
    });
    let mut code = String::new();
    let mut with_reference = Vec::new();
    for file in files.filter(|file| !file.ends_with("build.rs")) {
        let (folder, stem) = names(&file);
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => {
                let module = identifier(&format!("{folder}_{stem}"));
                let feature = if stem == "reference" {
                    with_reference.push(folder);
                    "references"
                } else if file.with_file_name("reference.rs").exists() {
                    "libraries"
                } else {
                    "corpus-libraries"
                };
                writeln!(
                    code,
                    "#[cfg(feature = {feature:?})] #[path = {file:?}] mod {module};"
                )?;
            }
            Some("py" | "mjs" | "go") if file.parent() != Some(root) => {
                let text = fs::read_to_string(&file)?;
                let profile = text.lines().find_map(profile_in);
                let stem = stem.trim_end_matches("_test");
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
    Ok(code)
}

/// The profile that a line of a binding's options gives, which an adapter must be told.
fn profile_in(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once('"')?;
    let is_profile = key
        .trim_matches([' ', '\t', ':', '='])
        .eq_ignore_ascii_case("profile");
    rest.split('"').next().filter(|_| is_profile)
}

fn baselines(root: &Path) -> Result<String, Box<dyn Error>> {
    let mut code = String::from("const BASELINES: &[(&str, &str, &str)] = &[\n");
    for file in entries(&root.join("baselines"))
        .iter()
        .flat_map(|suite| entries(suite))
    {
        let (suite, binding) = names(&file);
        writeln!(code, "({suite:?}, {binding:?}, include_str!({file:?})),")?;
    }
    Ok(code + "];\n")
}

fn identifier(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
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
