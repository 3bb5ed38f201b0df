//! A loaded suite, as its script and the engine see it.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Script, SuiteOption};
use crate::base::exact::Json;
use crate::base::{Result, json, secrets, sha256_hex};
use crate::model::report::Obstacle;
use crate::model::{Bytes, Cases, Contents, CorpusTotals, Definition, Expect, Options};
use crate::seams::{Binding, Target};

/// A suite whose manifest has been verified and whose cases have been read.
#[derive(Debug, Clone)]
pub struct LoadedSuite {
    pub(crate) contents: Contents,
    pub(crate) script: Script,
    pub(crate) options: Options,
    /// By case.
    pub(crate) withheld: BTreeMap<String, Skip>,
    /// It shares only its name with a suite that has Rust, so that suite's bindings do not apply.
    pub(crate) is_namesake: bool,
    target: Option<Target>,
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

/// Why a case is not attempted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skip {
    /// The sort of obstacle.
    pub obstacle: Obstacle,
    /// The same in words.
    pub reason: String,
}

impl LoadedSuite {
    /// The comparisons of `suite.json` that no case and no profile names.
    pub fn idle_comparisons(&self) -> Vec<&str> {
        let definition = self.definition();
        let mut idle: Vec<_> = definition.comparisons().collect();
        idle.retain(|name| definition.compare() != Some(name));
        for profile in definition.profiles() {
            idle.retain(|name| profile.comparisons.values().all(|used| used != name));
        }
        for case in self.cases().iter() {
            idle.retain(|name| case.compare() != Some(name));
        }
        idle
    }

    /// Each rule of a comparison whose `at` leads nowhere in anything that is expected, as the
    /// comparison's name and that pointer.
    pub fn idle_pointers(&self) -> Vec<(&str, &str)> {
        let definition = self.definition();
        let mut idle = Vec::new();
        for name in definition.comparisons() {
            let rules = definition
                .likeness(Some(name))
                .into_iter()
                .flat_map(|likeness| &likeness.0);
            idle.extend(
                rules
                    .filter(|rule| !rule.at.is_empty())
                    .map(|rule| (name, rule)),
            );
        }
        for case in self
            .cases()
            .iter()
            .take(if idle.is_empty() { 0 } else { usize::MAX })
        {
            for expect in case.expectations().flat_map(Expect::with_alternatives) {
                let output = expect
                    .output()
                    .or(expect.stdout())
                    .and_then(|output| self.bytes(output));
                let output = output.and_then(|output| Json::read_bytes(&output).ok());
                if let Some(value) = expect.result().or(output.as_ref()) {
                    idle.retain(|(_, rule)| !rule.reaches(value));
                }
            }
        }
        idle.into_iter()
            .map(|(name, rule)| (name, rule.at.as_str()))
            .collect()
    }

    /// Gives the contents their script, which then prepares them.
    pub(crate) fn prepared(contents: Contents, script: Script, options: &Options) -> Result<Self> {
        script.check_options(options)?;
        let mut options = options.clone();
        for option in script.options {
            if let Some(value) = option.in_environment() {
                options.entry(option.name.to_owned()).or_insert(value);
            }
            if option.is_secret
                && let Some(secret) = options.get(option.name)
            {
                secrets::conceal(secret);
            }
        }
        secrets::conceal_among(&options.values().cloned().collect::<Vec<_>>());
        let mut suite = Self {
            contents,
            script,
            options: options.clone(),
            withheld: BTreeMap::new(),
            is_namesake: false,
            target: None,
            attachment: None,
        };
        if let Some(prepare) = script.prepare {
            suite.target = prepare(&mut suite, &options)?;
        }
        Ok(suite)
    }

    /// The implementation that [`Suite::prepare`](super::Suite::prepare) gave.
    pub fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    /// Makes a case skip.
    pub fn withhold(&mut self, case: &str, obstacle: Obstacle, reason: String) {
        self.withheld
            .insert(case.to_owned(), Skip { obstacle, reason });
    }

    /// Keeps what preparing worked out, for the checks to read.
    pub fn attach(&mut self, attachment: impl Any + Send + Sync) {
        self.attachment = Some(Arc::new(attachment));
    }

    /// What was [attached](Self::attach), if it is of this type.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_ref()?.downcast_ref()
    }

    /// The suite's own options that are in force, each with its value.
    pub fn options(&self) -> impl Iterator<Item = (&'static SuiteOption, &str)> {
        let declared = self.script.options.iter();
        declared.filter_map(|option| Some((option, self.options.get(option.name)?.as_str())))
    }

    /// False of a binding whose suite only shares this one's name.
    pub fn is_bound_by(&self, binding: &Binding) -> bool {
        binding.suite.name() == self.definition().name && !self.is_namesake
    }

    /// The SHA-256 of the manifest alone.
    pub fn manifest_digest(&self) -> &str {
        &self.contents.manifest_digest
    }

    /// Whether it has read a corpus, and that is the one which its manifest pins.
    pub fn has_pinned_corpus(&self) -> bool {
        matches!(&self.contents.corpus, Some(corpus) if corpus.is_pinned)
    }

    /// Whether it has read a corpus, and its manifest says which cases that must have.
    pub fn pins_imported_cases(&self) -> bool {
        matches!(&self.contents.corpus, Some(corpus) if corpus.has_pinned_cases || corpus.is_pinned)
    }

    /// What the suite's own consistency check finds.
    pub fn own_findings(&self) -> Vec<String> {
        let check = self.script.self_check;
        check.map(|check| check(self)).unwrap_or_default()
    }

    /// The content of `suite.json`.
    pub fn definition(&self) -> &Definition {
        &self.contents.definition
    }

    /// For [`Suite::prepare`](super::Suite::prepare): the same, to add the clauses that its new
    /// cases cite.
    pub fn definition_mut(&mut self) -> &mut Definition {
        &mut self.contents.definition
    }

    /// Every case, in run order: by file, then as written.
    pub fn cases(&self) -> &Cases {
        &self.contents.cases
    }

    /// The SHA-256 of the manifest, and of any corpus that was read.
    pub fn digest(&self) -> &str {
        &self.contents.digest
    }

    /// For [`Suite::prepare`](super::Suite::prepare): makes the digest that of cases which were
    /// read from elsewhere.
    pub fn digest_cases(&mut self) {
        let mut digests = self.contents.manifest_digest.clone();
        for case in self.cases().iter() {
            digests += &sha256_hex(json::compact(&case));
        }
        self.contents.digest = sha256_hex(digests);
    }

    /// The root of the corpus that its cases were imported from.
    pub fn corpus(&self) -> Option<&Path> {
        Some(&self.contents.corpus.as_ref()?.root)
    }

    /// How many of the cases that it pins for this profile its corpus lacks.
    pub fn lacking_cases(&self, profile: &crate::model::Profile) -> usize {
        let corpus = self.contents.corpus.iter();
        corpus
            .flat_map(|corpus| corpus.lacking_for(profile))
            .count()
    }

    /// What became of that corpus's files and records.
    pub fn corpus_totals(&self) -> Option<&CorpusTotals> {
        Some(&self.contents.corpus.as_ref()?.totals)
    }

    /// The folder that the suite was read from, unless a crate embeds it.
    pub fn folder(&self) -> Option<&Path> {
        self.contents.folder.as_deref()
    }

    /// A pinned file, other than a file of cases.
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.contents.files.get(path)
    }

    /// The JSON Schema that the `schema` of an `expect` is, or is the path of.
    pub fn schema(&self, written: &Json) -> Result<Json> {
        self.contents.files.schema(written)
    }

    /// How errors name a file of the suite.
    pub fn place_of(&self, path: &str) -> String {
        self.contents.files.display(path)
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        self.contents.bytes(bytes)
    }
}
