//! Files to model: parse, validate, verify the manifest, and check the suite against itself.

pub(crate) mod baseline;
mod cases;
mod folder;
pub(crate) mod manifest;
pub(crate) mod report;
mod self_check;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::HashSet;
use std::path::Path;

use cases::{duplicate, is_case_file, parse};
use manifest::Manifest;
pub use self_check::{Finding, self_check};

use crate::base::{Error, Result, disk, json, sha256_hex};
use crate::model::{Case, Contents, DEFINITION, Files, HTTP_CHECK, Options, SUITE_FORMAT};
use crate::seams::script::{LoadedSuite, Origin, Script, Suite};

impl Suite {
    /// Reads the suite and verifies its manifest.
    pub fn load(&self, options: &Options) -> Result<LoadedSuite> {
        let (files, folder) = match self.origin {
            Origin::Folder(path) => (folder::read(Path::new(path))?, Some(Path::new(path))),
            Origin::Embedded(folder) => (Files::embedded(self.name(), folder), None),
        };
        let suite = load(files, folder, |_| self.script, options)?;
        if suite.definition().name != self.name() {
            let message =
                format!("the suite is called `{}`, but Rust declares it as `{}`", suite.definition().name, self.name());
            return Err(Error::new(message, "use one name in both").at(suite.place_of(DEFINITION)));
        }
        Ok(suite)
    }
}

impl LoadedSuite {
    /// For [`Suite::prepare`]: replaces the cases, holding the new ones to the same rules as those in files.
    pub fn set_cases(&mut self, mut cases: Vec<Case>) -> Result<()> {
        let mut ids = HashSet::new();
        for case in &mut cases {
            validate::case(case, &self.contents.definition, &self.contents.files)
                .map_err(|fault| fault.error.at(format!("case `{}`", case.id)))?;
            if !ids.insert(case.id.clone()) {
                return Err(duplicate(case));
            }
        }
        self.contents.cases = cases;
        Ok(())
    }
}

/// Loads a folder, with the Rust of the suite among `scripts` that shares its name, or else of `fallback`.
pub fn load_folder(folder: &Path, scripts: &[&Suite], fallback: &Suite, options: &Options) -> Result<LoadedSuite> {
    let script =
        |name: &str| scripts.iter().find(|suite| suite.name() == name).map_or(fallback.script, |suite| suite.script);
    load(folder::read(folder)?, Some(folder), script, options)
}

fn load(
    mut files: Files,
    folder: Option<&Path>,
    script: impl Fn(&str) -> Script,
    options: &Options,
) -> Result<LoadedSuite> {
    // A typo is better news than the stale manifest that comes with it, so parsing speaks first.
    let (contents, manifest) = rayon::join(
        || parse(&files),
        || Manifest::read(&files).map(|manifest| (manifest.verify_files(&files), manifest)),
    );
    let (definition, cases) = match (contents, &manifest) {
        (Err(_), Ok((Err(altered), pinned))) if pinned.lacks_a_file(&files) => return Err(altered.clone()),
        (contents, _) => contents?,
    };
    let (verified, manifest) = manifest?;
    if let Err(altered) = verified {
        return Err(manifest.vanished_case(&files, &cases).unwrap_or(altered));
    }
    manifest.verify_contents(&files, &definition, &cases)?;

    let digest = sha256_hex(files.get(manifest::FILE).unwrap_or_default());
    files.retain(|path| !is_case_file(path));
    let script = script(&definition.name);
    prepared(Contents { definition, cases, files, digest, folder: folder.map(Path::to_owned) }, script, options)
}

/// A suite of one catalogue file, which needs no folder and no manifest. Its digest is the file's.
pub fn assemble(file: &Path, script: &Suite, options: &Options) -> Result<LoadedSuite> {
    let (name, content) = (file.file_name().unwrap_or_default().to_string_lossy(), disk::read(file)?);
    let definition = serde_json::json!({ "format": SUITE_FORMAT, "name": "", "version": "", "catalogue": name });
    let definition = serde_json::from_value(definition).expect("these are the keys of a definition");
    let digest = sha256_hex(&content);
    let mut files = Files::new(file.parent().unwrap_or(Path::new("")));
    files.insert(name.into_owned(), content);
    prepared(Contents { definition, cases: Vec::new(), files, digest, folder: None }, script.script, options)
}

fn prepared(contents: Contents, script: Script, options: &Options) -> Result<LoadedSuite> {
    let suite = LoadedSuite::prepared(contents, script, options)?;
    let needs_live = || {
        let help = "declare the suite with `plumbline_http::folder(NAME, PATH)`, or for a catalogue `plumbline_claims::folder`";
        Err(Error::new("the suite has http cases or a catalogue", help).at(suite.place_of(DEFINITION)))
    };
    if suite.cases().is_empty() {
        return needs_live();
    }
    for (case, name) in suite.cases().iter().filter_map(|case| Some((case, case.check.as_ref()?))) {
        match script.check(name) {
            Some(_) => {}
            None if name == HTTP_CHECK => return needs_live(),
            None => {
                let known = script.checks.iter().map(|(name, _)| name);
                return Err(Error::unknown("check", name, known).at(format!("case `{}`", case.id)));
            }
        }
    }
    Ok(suite)
}

/// What [`lock`] pinned.
#[derive(Debug)]
pub struct Locked {
    /// The suite's name.
    pub name: String,
    /// The suite's version.
    pub version: String,
    /// The suite's new digest.
    pub digest: String,
    /// How many cases it has.
    pub cases: usize,
    /// Ids that the earlier manifest pinned and that are now gone.
    pub removed: Vec<String>,
}

/// Validates a folder and writes its manifest.
pub fn lock(folder: &Path) -> Result<Locked> {
    let files = folder::read(folder)?;
    let (definition, cases) = parse(&files)?;
    let ids: HashSet<&String> = cases.iter().map(|case| &case.id).collect();
    let mut removed = Manifest::read(&files).map(|earlier| earlier.cases).unwrap_or_default();
    removed.retain(|id| !ids.contains(id));
    let text = json::pretty(&Manifest::describe(&files, &definition, &cases));
    disk::write(&folder.join(manifest::FILE), text.as_bytes())?;
    Ok(Locked {
        name: definition.name,
        version: definition.version,
        digest: sha256_hex(text),
        cases: cases.len(),
        removed,
    })
}
