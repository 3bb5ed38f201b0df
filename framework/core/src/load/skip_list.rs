//! Reads another runner's list of the cases that it skips.

use std::path::Path;

use super::baseline::shown;
use crate::base::json::Document;
use crate::base::{Error, Result, disk};
use crate::model::Excuse;

/// Reads a list of ids or globs, one a line. A comment gives the reason for its line, or for those
/// under it.
pub fn read_skip_list(path: &Path) -> Result<Vec<Excuse>> {
    let name = path.display().to_string();
    let bytes = disk::read(path)?;
    let lines = Document::new(&name, &bytes)?.text().lines();
    let mut excuses = Vec::new();
    let mut above = "";
    for line in lines.flat_map(|line| line.split('\r')).map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            above = line.trim_start_matches('#').trim();
            continue;
        }
        let (pattern, beside) = line
            .split_once(" # ")
            .or_else(|| line.split_once("\t#"))
            .unwrap_or((line, ""));
        let reason = match (beside.trim(), above) {
            ("", "") => format!("listed in {}", shown(path)),
            ("", reason) | (reason, _) => reason.to_owned(),
        };
        let pattern = pattern.trim().to_owned();
        excuses.push(Excuse { pattern, reason });
    }
    if excuses.is_empty() {
        let help = "write an id or a glob on each line";
        return Err(Error::new("the skip list names no case", help).at(name));
    }
    Ok(excuses)
}
