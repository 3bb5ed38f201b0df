//! `plumbline new adapter` and `plumbline new suite`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use plumbline::Error;
use plumbline::tooling::{self, escape::shell_word};

use crate::arguments::Language;

const SUITE: [(&str, &str); 4] = [
    ("suite.json", include_str!("../../templates/suite/suite.json")),
    ("cases/basics.json", include_str!("../../templates/suite/cases/basics.json")),
    ("reference.sh", include_str!("../../templates/suite/reference.sh")),
    (".gitattributes", "# The manifest pins these bytes, so Git must never convert them.\n* -text\n"),
];

pub fn adapter(file: Option<PathBuf>, language: Language) -> Result<()> {
    let (default, interpreter, text) = match language {
        Language::Python => ("adapter.py", "python3", include_str!("../../templates/adapter.py")),
        Language::Node => ("adapter.mjs", "node", include_str!("../../templates/adapter.mjs")),
    };
    let file = file.unwrap_or_else(|| default.into());
    if matches!(language, Language::Node) && file.extension().is_none_or(|extension| extension != "mjs") {
        return Err(Error::new("the adapter is an ES module", "end its name with .mjs").at(file.display()).into());
    }
    create(&[(file.clone(), text.to_owned())])?;
    let command = format!("{interpreter} {}", shell_word(&file.to_string_lossy()));
    say!("next: put your call in `canonicalize`, then: plumbline run SUITE --adapter {}", shell_word(&command));
    Ok(())
}

pub fn suite(dir: &Path) -> Result<()> {
    let name = std::path::absolute(dir)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    tooling::check_name("suite", &name)?;
    if dir.read_dir().is_ok_and(|mut entries| entries.any(|entry| entry.is_ok_and(|entry| entry.file_name() != ".git")))
    {
        return Err(Error::new(
            "the folder is not empty, and a suite's manifest pins every file in it",
            "name a new or empty folder",
        )
        .at(dir.display())
        .into());
    }
    create(&SUITE.map(|(path, text)| (dir.join(path), text.replace("SUITE_NAME", &name))))?;
    super::lock::lock(dir)?;
    let dir = Path::new(".").join(dir).components().collect::<PathBuf>().display().to_string();
    say!(
        "next: plumbline run {0}; plumbline audit {0}; then edit it, and run plumbline lock {0} after each edit",
        shell_word(&dir)
    );
    Ok(())
}

/// Writes all of the files, or none if any exists.
pub fn create(files: &[(PathBuf, String)]) -> Result<()> {
    for (path, _) in files {
        if path.symlink_metadata().is_ok() {
            return Err(Error::new(
                "it already exists, and nothing was written",
                "choose another name, or move it away",
            )
            .at(path.display())
            .into());
        }
        tooling::check_writable(path)?;
    }
    for (path, text) in files {
        tooling::write(path, text.as_bytes())?;
        say!("wrote {}", path.display());
    }
    Ok(())
}
