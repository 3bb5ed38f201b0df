//! Finds a paired file that is left over, which shows that the case it went with is gone.

use std::collections::BTreeSet;

use super::files::{Reader, folder_of, resolve};
use super::records::is_wanted;
use super::usage::Usage;
use crate::base::{Error, Result, gathered};
use crate::model::import::Import;

/// What one import made of the files that its globs match.
#[derive(Default)]
pub(super) struct Pairing {
    pub matched: BTreeSet<String>,
    /// Those of them that `except` or a list leaves out.
    pub left_out: BTreeSet<String>,
    /// The files that go with any of them.
    pub paired: BTreeSet<String>,
}

/// A glob for all that a paired file's path can come to, unless a record's values have a say in it.
fn glob_of(path: &str) -> Option<String> {
    let mut pieces = path.split("${");
    let mut glob = pieces.next()?.to_owned();
    for piece in pieces {
        let (expression, rest) = piece.split_once('}')?;
        glob += match expression.split('|').next()?.trim() {
            "@stem" | "@path" if glob.is_empty() || glob.ends_with('/') => "**/*",
            "@name" | "@folder" | "@stem" => "*",
            _ => return None,
        };
        glob += rest;
    }
    // A bare `*` beside the records would take in every file there.
    (glob.contains('*') && glob != "*" && glob != "**/*").then_some(glob)
}

impl Pairing {
    pub fn check_widows(&self, import: &Import, reader: &Reader, usage: &Usage) -> Result<()> {
        // A list says for itself which files must be there.
        if import.list.is_some() || !import.tags_from.is_empty() {
            return Ok(());
        }
        let folders: BTreeSet<_> = gathered(self.matched.iter().map(|path| folder_of(path)));
        for pattern in import.beside.values().filter_map(|path| glob_of(path)) {
            let globs = folders
                .iter()
                .filter_map(|folder| resolve(folder, &pattern).ok());
            let globs: BTreeSet<_> = gathered(globs);
            for glob in globs {
                for path in reader.find(&glob)? {
                    if self.is_widow(&path, &pattern, reader) && is_wanted(import, &path, usage) {
                        let message = "the file that this one is paired with is missing";
                        let help = "restore that file; or name this one under `except`";
                        return Err(Error::new(message, help).at(reader.place(&path)));
                    }
                }
            }
        }
        Ok(())
    }

    fn is_widow(&self, path: &str, pattern: &str, reader: &Reader) -> bool {
        // It may go with a file beside it that is of a sort which this suite does not read.
        let has_namesake = || {
            let ending = pattern
                .strip_prefix('*')
                .filter(|ending| !ending.contains('/'))?;
            let namesakes = reader
                .find(&format!("{}.*", path.strip_suffix(ending)?))
                .ok()?;
            Some(namesakes.iter().any(|other| other != path))
        };
        !(self.paired.contains(path)
            || self.matched.contains(path)
            || reader.was_read(path)
            || has_namesake() == Some(true))
    }
}
