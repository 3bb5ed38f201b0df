//! A suite on its way from files to a [`LoadedSuite`].

use std::env;
use std::path::Path;

use super::import::pins::{self, Pins};
use super::manifest::{self, Manifest};
use super::{cases, folder, import, near_misses, own_cases};
use crate::base::{Error, Result, count, platform, sha256_hex};
use crate::model::{
    CASES_OPTION, CORPUS_OPTION, Comparison, Contents, CorpusTotals, DEFINITION, Definition, Files,
    Options,
};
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
    pins: Pins,
}

impl Draft {
    pub(super) fn of(contents: Contents) -> Self {
        Self {
            contents,
            pins: Pins::default(),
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
            pins: Pins {
                digest: manifest.corpus,
                cases: manifest.imported,
            },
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

    /// Puts the corpus that it has imported, if any, in a manifest.
    pub fn pin_corpus(&self, manifest: &mut Manifest) {
        if let Some(corpus) = &self.contents.corpus {
            manifest.corpus = Some(corpus.digest.clone());
            manifest.imported = pins::of_cases(&self.contents);
        }
    }

    /// The root of that corpus, and what became of its files and records.
    pub fn corpus(&self) -> Option<(&Path, &CorpusTotals)> {
        let corpus = self.contents.corpus.as_ref()?;
        Some((&corpus.root, &corpus.totals))
    }

    /// The name of the check of each case that has one.
    pub fn checks(&self) -> impl Iterator<Item = (&str, &str)> {
        let outlines = self.contents.cases.outlines();
        outlines.filter_map(|(id, case)| Some((id, case.check.as_deref()?)))
    }

    /// Imports the corpus of a suite that has one, and gives the options that are left for its
    /// Rust.
    pub fn import(&mut self, need: Need, options: &Options) -> Result<Options> {
        self.import_part(need, None, options)
    }

    pub(super) fn import_part(
        &mut self,
        need: Need,
        only: Option<&str>,
        options: &Options,
    ) -> Result<Options> {
        let suite = &mut self.contents;
        let mut options = options.clone();
        if suite.definition.imports_cases() {
            let inherited = env::var("PLUMBLINE_CORPUS").ok();
            let inherited = inherited.filter(|corpus| !corpus.is_empty());
            let named = options.remove(CORPUS_OPTION).or(inherited);
            let root = import::locate(named.as_deref(), &suite.definition, suite.folder.as_deref());
            match (root, need) {
                (_, Need::Definition) | (Err(_), Need::Outline) => {}
                (root, _) => match only {
                    Some(id) => import::excerpt(suite, &root?, id)?,
                    None => import::import(suite, &root?, &self.pins)?,
                },
            }
            if named.is_none() {
                check_cache(suite)?;
            }
        }
        if let Some(path) = options.remove(CASES_OPTION) {
            own_cases::add(suite, Path::new(&path))?;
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

/// Nobody means to run another revision from the cache, so no bless may accept one there.
fn check_cache(suite: &Contents) -> Result<()> {
    let Some(corpus) = &suite.corpus else {
        return Ok(());
    };
    let cached = import::cached_corpus(&suite.definition);
    let is_cached = cached.is_some_and(|cached| platform::is_same_file(&cached, &corpus.root));
    let Some(first) = corpus.lacking.first().filter(|_| is_cached) else {
        return Ok(());
    };
    let all = count(corpus.lacking.len(), "case");
    let message =
        format!("the cached corpus lacks {all} that the suite pins, the first being {first}");
    let name = Path::new(&suite.definition.name);
    let name = suite.folder.as_deref().unwrap_or(name).display();
    let help =
        format!("run `plumbline fetch {name}`; if you have changed the mapping, lock it again");
    Err(Error::new(message, help).at(corpus.root.display()))
}
