//! Finds the root manifest and the Go module, to which this folder has links.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rustc-env=BUNDLE={}", target_of("bundle.json"));
    let module = std::path::absolute(target_of("go"))?;
    let mut files = Vec::new();
    for entry in fs::read_dir(&module)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.ends_with("_test.go") && (name.ends_with(".go") || name == "go.mod") {
            files.push(format!("({name:?}, include_str!({path:?})),"));
        }
    }
    files.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("go.rs"), format!("&[{}]", files.concat()))?;
    println!("cargo::rerun-if-changed={}", module.display());
    Ok(())
}

/// Where Git cannot make symlinks, a link is a file that holds its target.
fn target_of(link: &str) -> String {
    let text = fs::read_to_string(Path::new(link)).ok();
    text.filter(|text| text.starts_with(".."))
        .unwrap_or_else(|| link.to_owned())
}
