//! Files to model: parse, validate, verify the manifest, and check the suite against itself.

pub(crate) mod baseline;
mod cases;
mod folder;
mod import;
#[cfg(feature = "command")]
mod lock;
pub(crate) mod manifest;
mod near_misses;
pub(crate) mod output;
pub(crate) mod report;
#[cfg(feature = "command")]
mod self_check;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::HashSet;
use std::path::Path;

use cases::{duplicate, is_case_file, parse};
pub use import::cached_corpus;
#[cfg(feature = "command")]
pub use lock::{Locked, lock};
use manifest::Manifest;
#[cfg(feature = "command")]
pub use self_check::{Finding, self_check};

use crate::base::{Error, Result, disk, sha256_hex};
use crate::model::{
    CORPUS_OPTION, Case, Comparison, Contents, DEFINITION, Definition, Files, HTTP_CHECK, Options,
    SUITE_FORMAT,
};
use crate::seams::script::{LoadedSuite, Origin, Script, Suite};

/// What a command needs of a suite that imports its cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Its corpus.
    Cases,
    /// Its corpus if that is at hand, and else only what `suite.json` says.
    Outline,
    /// Never its corpus.
    Definition,
}

impl Suite {
    /// Reads the suite, verifies its manifest, and imports its corpus if it has one.
    pub fn load(&self, options: &Options) -> Result<LoadedSuite> {
        self.load_for(Need::Cases, options)
    }

    #[doc(hidden)]
    pub fn load_for(&self, need: Need, options: &Options) -> Result<LoadedSuite> {
        let (files, folder) = match self.origin {
            Origin::Folder(path) => (folder::read(Path::new(path))?, Some(Path::new(path))),
            Origin::Embedded(folder) => (Files::embedded(self.name(), folder), None),
        };
        let suite = load(files, folder, &|_| self.script, need, options)?;
        if suite.definition().name != self.name() {
            let message = format!(
                "the suite is called `{}`, but Rust declares it as `{}`",
                suite.definition().name,
                self.name()
            );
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

/// The Rust for folders: that of the suite whose name and spec a folder shares, or else the fallback's.
#[derive(Debug, Clone, Copy)]
pub struct Scripts<'a> {
    /// Suites with Rust of their own.
    pub named: &'a [&'a Suite],
    /// For any other.
    pub fallback: &'a Suite,
}

impl Scripts<'_> {
    fn kin(self, definition: &Definition) -> Option<Script> {
        let suite = self
            .named
            .iter()
            .find(|suite| suite.name() == definition.name)?;
        let Origin::Embedded(folder) = suite.origin else {
            return Some(suite.script);
        };
        let theirs: serde_json::Value =
            serde_json::from_slice(folder.get_file(DEFINITION)?.contents()).ok()?;
        let shares = |key: &str, ours: &Option<String>| {
            ours.as_ref()
                .is_some_and(|ours| theirs["spec"][key] == **ours)
        };
        (shares("title", &definition.spec.title) || shares("source", &definition.spec.source))
            .then_some(suite.script)
    }

    fn of(self, definition: &Definition) -> Script {
        self.kin(definition).unwrap_or(self.fallback.script)
    }
}

/// Loads a folder.
pub fn load_folder(
    folder: &Path,
    scripts: Scripts<'_>,
    need: Need,
    options: &Options,
) -> Result<LoadedSuite> {
    let mut suite = load(
        folder::read(folder)?,
        Some(folder),
        &|definition| scripts.of(definition),
        need,
        options,
    )?;
    let has_the_name = scripts
        .named
        .iter()
        .any(|named| named.name() == suite.definition().name);
    suite.steering.is_namesake = has_the_name && scripts.kin(suite.definition()).is_none();
    Ok(suite)
}

fn load(
    mut files: Files,
    folder: Option<&Path>,
    script: &dyn Fn(&Definition) -> Script,
    need: Need,
    options: &Options,
) -> Result<LoadedSuite> {
    // A typo is better news than the stale manifest that comes with it, so parsing speaks first.
    let (contents, manifest) = rayon::join(
        || parse(&files),
        || Manifest::read(&files).map(|manifest| (manifest.verify_files(&files), manifest)),
    );
    let (definition, cases) = match (contents, &manifest) {
        (Err(_), Ok((Err(altered), pinned))) if pinned.lacks_a_file(&files) => {
            return Err(altered.clone());
        }
        (contents, _) => contents?,
    };
    let (verified, manifest) = manifest?;
    if let Err(altered) = verified {
        return Err(manifest.vanished_case(&files, &cases).unwrap_or(altered));
    }
    manifest.verify_contents(&files, &definition, &cases)?;

    let digest = sha256_hex(files.get(manifest::FILE).unwrap_or_default());
    files.retain(|path| !is_case_file(path));
    let script = script(&definition);
    let mut contents = Contents::new(definition, cases, files, digest, folder.map(Path::to_owned));
    let options = with_corpus(&mut contents, need, manifest.corpus.as_deref(), options)?;
    prepared(contents, script, &options)
}

/// Imports the corpus of a suite that has one, and gives the options that are left for its script.
fn with_corpus(
    suite: &mut Contents,
    need: Need,
    pinned: Option<&str>,
    options: &Options,
) -> Result<Options> {
    let mut options = options.clone();
    if suite.definition.imports_cases() {
        let inherited = || {
            std::env::var("PLUMBLINE_CORPUS")
                .ok()
                .filter(|corpus| !corpus.is_empty())
        };
        let named = options.remove(CORPUS_OPTION).or_else(inherited);
        match (
            import::locate(named.as_deref(), &suite.definition, suite.folder.as_deref()),
            need,
        ) {
            (_, Need::Definition) | (Err(_), Need::Outline) => {}
            (root, _) => import::import(suite, &root?, pinned)?,
        }
    }
    Ok(options)
}

/// A suite of one catalogue file, which needs no folder and no manifest. Its digest is the file's.
pub fn assemble(file: &Path, script: &Suite, options: &Options) -> Result<LoadedSuite> {
    let (name, content) = (
        file.file_name().unwrap_or_default().to_string_lossy(),
        disk::read(file)?,
    );
    let definition =
        serde_json::json!({ "format": SUITE_FORMAT, "name": "", "version": "", "catalogue": name });
    let definition =
        serde_json::from_str(&definition.to_string()).expect("these are the keys of a definition");
    let digest = sha256_hex(&content);
    let mut files = Files::new(file.parent().unwrap_or(Path::new("")));
    files.insert(name.into_owned(), content);
    prepared(
        Contents::new(definition, Vec::new(), files, digest, None),
        script.script,
        options,
    )
}

fn prepared(mut contents: Contents, script: Script, options: &Options) -> Result<LoadedSuite> {
    near_misses::seal(&mut contents, script.seals)?;
    let suite = LoadedSuite::prepared(contents, script, options)?;
    let needs_live = || {
        let help = "declare the suite with `plumbline_http::folder(NAME, PATH)`, or for a catalogue `plumbline_claims::folder`";
        Err(Error::new("the suite has http cases or a catalogue", help)
            .at(suite.place_of(DEFINITION)))
    };
    let in_rust = suite
        .definition()
        .comparisons
        .iter()
        .filter(|(_, how)| matches!(how, Comparison::Rust(_)));
    let given = || script.comparisons.iter().map(|(name, _)| name);
    if let Some(name) = in_rust
        .map(|(name, _)| name)
        .find(|name| !given().any(|given| given == name))
    {
        return Err(
            Error::unknown("comparison in Rust", name, given()).at(suite.place_of(DEFINITION))
        );
    }
    if suite.cases().is_empty() && !suite.definition().imports_cases() {
        return needs_live();
    }
    for (case, name) in suite
        .cases()
        .iter()
        .filter_map(|case| Some((case, case.check.as_ref()?)))
    {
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
