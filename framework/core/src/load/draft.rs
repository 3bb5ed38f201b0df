//! A suite on its way from files to a [`LoadedSuite`].

use std::env;
use std::path::Path;

use super::manifest::{self, Manifest};
use super::{cases, folder, import, near_misses};
use crate::base::{Error, Result, platform, sha256_hex};
use crate::model::{CORPUS_OPTION, Comparison, Contents, DEFINITION, Definition, Files, Options};
use crate::seams::script::{LoadedSuite, Script};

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

/// A suite's files, read and checked, that its Rust has not prepared yet.
#[derive(Debug)]
pub struct Draft {
    contents: Contents,
    /// The digest that the manifest has for the corpus.
    pinned_corpus: Option<String>,
}

impl Draft {
    pub(super) fn of(contents: Contents) -> Self {
        Self {
            contents,
            pinned_corpus: None,
        }
    }

    /// Reads a folder in order to pin it. With it come the manifest that its files now make, and
    /// any that it had.
    pub fn unpinned(folder: &Path) -> Result<(Self, Manifest, Option<Manifest>)> {
        let mut files = folder::read(folder)?;
        let (definition, mut cases) = cases::parse(&files)?;
        let manifest = Manifest::describe(&files, &definition, &cases);
        let earlier = Manifest::read(files.get(manifest::FILE), &files).ok();
        cases::hand_over(&mut files, &mut cases);
        let folder = Some(folder.to_owned());
        let contents = Contents::new(definition, cases, files, String::new(), folder);
        Ok((Self::of(contents), manifest, earlier))
    }

    pub(super) fn verified(mut files: Files, folder: Option<&Path>) -> Result<Self> {
        let has_manifest = files.get(manifest::FILE).is_some();
        let text = has_manifest.then(|| files.take(manifest::FILE));
        let digest = sha256_hex(text.as_deref().unwrap_or_default());
        // A typo also makes the manifest stale. The parse error helps more, so it is reported
        // first.
        let (parsed, manifest) = rayon_core::join(
            || cases::parse(&files),
            || {
                // Its text is large in a large suite, so it is dropped once it is read.
                let manifest = Manifest::read({ text }.as_deref(), &files)?;
                Ok::<_, Error>((manifest.verify_files(&files), manifest))
            },
        );
        let (definition, mut cases) = match (parsed, &manifest) {
            (Err(_), Ok((Err(altered), pinned))) if pinned.lacks_a_file(&files) => {
                return Err(altered.clone());
            }
            (parsed, _) => parsed?,
        };
        let (verified, manifest) = manifest?;
        if let Err(altered) = verified {
            return Err(manifest.vanished_case(&files, &cases).unwrap_or(altered));
        }
        manifest.verify_contents(&files, &definition, &cases)?;

        drop(manifest.cases);
        platform::release_memory();
        cases::hand_over(&mut files, &mut cases);
        let contents = Contents::new(definition, cases, files, digest, folder.map(Path::to_owned));
        Ok(Self {
            contents,
            pinned_corpus: manifest.corpus,
        })
    }

    /// The content of `suite.json`.
    pub fn definition(&self) -> &Definition {
        &self.contents.definition
    }

    /// How many cases it has so far.
    pub fn size(&self) -> usize {
        self.contents.cases.len()
    }

    /// The digest of the corpus that it has imported.
    pub fn corpus_digest(&self) -> Option<&str> {
        Some(&self.contents.corpus.as_ref()?.digest)
    }

    /// Imports the corpus of a suite that has one, and gives the options that are left for its
    /// Rust.
    pub fn import(&mut self, need: Need, options: &Options) -> Result<Options> {
        let suite = &mut self.contents;
        let mut options = options.clone();
        if suite.definition.imports_cases() {
            let inherited = env::var("PLUMBLINE_CORPUS").ok();
            let inherited = inherited.filter(|corpus| !corpus.is_empty());
            let named = options.remove(CORPUS_OPTION).or(inherited);
            let root = import::locate(named.as_deref(), &suite.definition, suite.folder.as_deref());
            match (root, need) {
                (_, Need::Definition) | (Err(_), Need::Outline) => {}
                (root, _) => import::import(suite, &root?, self.pinned_corpus.as_deref())?,
            }
        }
        Ok(options)
    }

    pub(super) fn prepared(mut self, script: Script, options: &Options) -> Result<LoadedSuite> {
        near_misses::seal(&mut self.contents, script.seals)?;
        let suite = LoadedSuite::prepared(self.contents, script, options)?;
        let given = || script.comparisons.iter().map(|(name, _)| name);
        for (name, comparison) in &suite.definition().comparisons {
            if matches!(comparison, Comparison::Rust(_)) && !given().any(|given| given == name) {
                return Err(Error::unknown("comparison in Rust", name, given())
                    .at(suite.place_of(DEFINITION)));
            }
        }
        if suite.cases().is_empty() && !suite.definition().imports_cases() {
            let help = "add the crate plumbline-claims, and declare the suite with \
                        `plumbline_claims::folder(NAME, PATH)`";
            let place = suite.place_of(DEFINITION);
            return Err(Error::new("the suite has a catalogue", help).at(place));
        }
        for (id, case) in suite.cases().outlines() {
            if let Some(name) = &case.check
                && script.check(name).is_none()
            {
                let known = script.checks.iter().map(|(name, _)| name);
                return Err(Error::unknown("check", name, known).at(format!("case `{id}`")));
            }
        }
        Ok(suite)
    }
}
