//! Writes a suite's manifest.

use std::collections::HashSet;
use std::path::Path;

use super::manifest::{self, Manifest};
use super::{Need, Scripts, folder, import, is_case_file, parse, prepared, with_corpus};
use crate::base::{Result, disk, json, sha256_hex};
use crate::model::{Contents, Options};

/// What [`lock`] pinned.
#[derive(Debug)]
pub struct Locked {
    /// The suite's name.
    pub name: String,
    /// The suite's version.
    pub version: String,
    /// The digest of its manifest.
    pub digest: String,
    /// The digest that a run reports, which covers the corpus too.
    pub whole_digest: String,
    /// How many cases it has.
    pub cases: usize,
    /// Ids that the earlier manifest pinned and that are now gone.
    pub removed: Vec<String>,
    /// What could not be verified.
    pub warnings: Vec<String>,
}

/// Refuses a folder that would not load, and else pins its files, and any corpus that is at hand.
pub fn lock(folder: &Path, scripts: Scripts<'_>, options: &Options) -> Result<Locked> {
    let mut files = folder::read(folder)?;
    let (definition, cases) = parse(&files)?;
    let (mut manifest, earlier) = (
        Manifest::describe(&files, &definition, &cases),
        Manifest::read(&files).ok(),
    );
    files.retain(|path| !is_case_file(path));
    let (name, version, script) = (
        definition.name.clone(),
        definition.version.clone(),
        scripts.of(&definition),
    );

    let mut contents = Contents::new(
        definition,
        cases,
        files,
        String::new(),
        Some(folder.to_owned()),
    );
    let options = with_corpus(&mut contents, Need::Outline, None, options)?;
    let mut warnings = Vec::new();
    manifest.corpus = contents.corpus.as_ref().map(|corpus| corpus.digest.clone());
    if contents.definition.imports_cases() && manifest.corpus.is_none() {
        manifest.corpus = earlier.as_ref().and_then(|earlier| earlier.corpus.clone());
        // One that can be fetched must be locked first.
        if manifest.corpus.is_none() && contents.definition.corpus.repository.is_none() {
            import::locate(None, &contents.definition, Some(folder))?;
        }
        warnings.push(
            "the corpus is not here, so the mapping was not tried and its pin is as it was; give --corpus DIR"
                .to_owned(),
        );
    }
    let written = contents.cases.len();
    let cases = match prepared(contents, script, &options) {
        Ok(suite) => suite.cases().len(),
        // The suite's own crate may have what this program lacks.
        Err(fault)
            if ["check", "comparison in Rust", "seal"]
                .iter()
                .any(|what| fault.is_unknown(what)) =>
        {
            warnings.push(format!(
                "it loads only where a crate gives it its Rust: {}",
                fault.to_string().lines().next().unwrap_or_default()
            ));
            written
        }
        Err(fault) => return Err(fault),
    };

    let ids: HashSet<&String> = manifest.cases.iter().collect();
    let mut removed = earlier.map(|earlier| earlier.cases).unwrap_or_default();
    removed.retain(|id| !ids.contains(id));
    let text = json::pretty(&manifest);
    disk::write(&folder.join(manifest::FILE), text.as_bytes())?;
    let digest = sha256_hex(text);
    let whole_digest = manifest.corpus.map_or_else(
        || digest.clone(),
        |corpus| import::whole_digest(&digest, &corpus),
    );
    Ok(Locked {
        name,
        version,
        digest,
        whole_digest,
        cases,
        removed,
        warnings,
    })
}
