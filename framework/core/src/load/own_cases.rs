//! The cases that a project adds to a suite which is not its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{cases, near_misses, validate};
use crate::base::exact::Json;
use crate::base::json::Document;
use crate::base::names::is_litter;
use crate::base::{Error, Result, disk, sha256_hex};
use crate::model::{Case, Clause, Contents, Level};

/// The clause that such a case may cite where the suite has none for it.
const OWN: &str = "own";

/// Adds those of a file, or of each file in a folder.
pub(super) fn add(suite: &mut Contents, path: &Path) -> Result<()> {
    let definition = &mut suite.definition;
    if definition.clause(OWN).is_none() {
        let clause = Clause::new(OWN, Level::Must, "The project's own cases.");
        definition.index.push(&mut definition.clauses, clause);
    }
    let mut ids: HashSet<_> = suite.cases.ids().map(str::to_owned).collect();
    let files = files_at(path)?;
    if files.is_empty() {
        return Err(no_case_at(path));
    }
    for file in files {
        let before = ids.len();
        let name = file.display().to_string();
        let content = disk::read(&file)?;
        suite.digest = sha256_hex([suite.digest.as_bytes(), &content].concat());
        let document = Document::new(&name, &content)?;
        let mut take = |offset: usize, json: Json| {
            let mut case: Case = document.typed_from(offset, &json)?;
            validate::case(&mut case, &suite.definition, &suite.files)
                .map_err(|fault| fault.error.at(document.place_of(offset, &fault.token)))?;
            let derived = near_misses::derive(&mut case, &suite.definition, &suite.files)
                .map_err(|fault| fault.at(document.place_of(offset, "near_misses")))?;
            for case in [case].into_iter().chain(derived) {
                if !ids.insert(case.id.clone()) {
                    return Err(cases::duplicate(&case.id).at(document.place_of(offset, &case.id)));
                }
                suite.cases.push_own(&case, &suite.files);
            }
            Ok(())
        };
        match file.extension() {
            Some(ending) if ending == "jsonl" => document.lines(&mut take)?,
            _ => document.array(&mut take)?,
        }
        if ids.len() == before {
            return Err(no_case_at(&file));
        }
    }
    Ok(())
}

fn no_case_at(path: &Path) -> Error {
    let help = "write them as an array in a .json file, or one a line in a .jsonl file";
    Error::new("no case is here", help).at(path.display())
}

/// Every file in a folder is one of cases, so that none is passed by for its name.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let unreadable = |cause| Error::io("list", path, &cause);
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !name.ends_with(".md") && !is_litter(&name) {
            files.extend(files_at(&entry.path())?);
        }
    }
    files.sort_unstable();
    Ok(files)
}
