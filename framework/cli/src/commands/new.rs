//! `plumbline new suite`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use plumbline::Error;
use plumbline::io::{Output, check_name};
use plumbline::suite::Options;
use plumbline::text::shell_word;

use crate::arguments::SuiteKind;
use crate::catalog::Catalog;

const ATTRIBUTES: &str =
    "# The manifest pins these bytes, so Git must never convert them.\n* -text\n";

macro_rules! template {
    ($folder:literal: $($path:literal),*) => {
        vec![$(($path, include_str!(concat!("../../templates/suites/", $folder, "/", $path)))),*]
    };
}

fn files(kind: SuiteKind) -> Vec<(&'static str, &'static str)> {
    let own = match kind {
        SuiteKind::Codec => template!("codec": "suite.json", "cases/basics.json", "reference.sh"),
        SuiteKind::Call => template!("call": "suite.json", "cases/basics.json", "reference.py"),
        SuiteKind::Runner => template!("runner": "suite.json", "cases/basics.json", "reference.sh"),
        SuiteKind::Http => template!("http": "suite.json", "cases/basics.json", "reference.py"),
        SuiteKind::Import => [
            template!("import": "suite.json", "corpus/letters.json"),
            template!("codec": "reference.sh"),
        ]
        .concat(),
    };
    [own, vec![(".gitattributes", ATTRIBUTES)]].concat()
}

pub fn suite(catalog: &Catalog, dir: &Path, kind: SuiteKind) -> Result<()> {
    let absolute = std::path::absolute(dir)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    check_name("suite", &name)?;
    let mut entries = dir.read_dir().into_iter().flatten().flatten();
    if entries.any(|entry| entry.file_name() != ".git") {
        let message = "the folder is not empty, and a suite's manifest pins every file in it";
        let help = "name a new or empty folder";
        return Err(Error::new(message, help).at(dir.display()).into());
    }
    let named = |(path, text): (&str, &str)| (dir.join(path), text.replace("SUITE_NAME", &name));
    create(&files(kind).into_iter().map(named).collect::<Vec<_>>())?;
    super::lock::lock(catalog, dir, &Options::new())?;
    let dir: PathBuf = Path::new(".").join(dir).components().collect();
    say!(
        "next: plumbline run {0}; plumbline audit {0}; then edit it, \
         and run plumbline lock {0} after each edit",
        shell_word(&dir.to_string_lossy())
    );
    Ok(())
}

/// Writes all of the files, or none if any exists.
pub fn create(files: &[(PathBuf, String)]) -> Result<()> {
    let mut outputs = Vec::new();
    for (path, _) in files {
        if path.symlink_metadata().is_ok() {
            let message = "it already exists, and nothing was written";
            let help = "choose another name, or move it away";
            return Err(Error::new(message, help).at(path.display()).into());
        }
        outputs.push(Output::new(path)?);
    }
    for ((path, text), output) in files.iter().zip(outputs) {
        output.write_verbatim(text.as_bytes())?;
        say!("wrote {}", path.display());
    }
    Ok(())
}
