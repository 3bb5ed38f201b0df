//! A loaded suite, as its script and the engine see it.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use super::{Script, SuiteOption};
use crate::base::{Result, gathered, json, secrets, sha256_hex};
use crate::model::report::Obstacle;
use crate::model::{Aim, Bytes, Case, Contents, Definition, Options, Skip, Steering};
use crate::seams::Binding;

/// A suite whose manifest has been verified and whose cases have been read.
#[derive(Debug, Clone)]
pub struct LoadedSuite {
    pub(crate) contents: Contents,
    pub(crate) steering: Steering,
    pub(crate) script: Script,
    pub(crate) options: Options,
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

impl LoadedSuite {
    /// Gives the contents their script, which then prepares them.
    pub(crate) fn prepared(contents: Contents, script: Script, options: &Options) -> Result<Self> {
        script.check_options(options)?;
        let declared = || script.options.iter();
        let inherited = declared()
            .filter_map(|option| Some((option.name.to_owned(), option.in_environment()?)));
        let options: Options = gathered(inherited.chain(options.clone()));
        let secrets = declared()
            .filter(|option| option.is_secret)
            .filter_map(|option| options.get(option.name));
        secrets.for_each(|secret| secrets::conceal(secret));
        secrets::conceal_among(&options.values().cloned().collect::<Vec<_>>());
        let mut suite = Self {
            contents,
            steering: Steering::default(),
            script,
            options: options.clone(),
            attachment: None,
        };
        script
            .prepare
            .map_or(Ok(()), |prepare| prepare(&mut suite, &options))?;
        Ok(suite)
    }
}

/// For the framework's other crates.
#[doc(hidden)]
impl LoadedSuite {
    /// Names the server to run against when the user names none.
    pub fn aim_at(&mut self, aim: Aim) {
        self.steering.aim = Some(aim);
    }

    pub fn manifest_digest(&self) -> &str {
        &self.contents.manifest_digest
    }

    /// Each file that was read of its corpus.
    pub fn corpus_files(&self) -> impl Iterator<Item = std::path::PathBuf> {
        self.contents
            .corpus
            .iter()
            .flat_map(|corpus| corpus.files.iter().map(|file| corpus.root.join(file)))
    }

    pub fn has_pinned_corpus(&self) -> bool {
        self.contents
            .corpus
            .as_ref()
            .is_some_and(|corpus| corpus.is_pinned)
    }

    pub fn aim(&self) -> Option<&Aim> {
        self.steering.aim.as_ref()
    }

    /// Makes a case skip.
    pub fn withhold(&mut self, case: &str, obstacle: Obstacle, reason: String) {
        self.steering
            .withheld
            .insert(case.to_owned(), Skip { obstacle, reason });
    }

    pub fn is_bound_by(&self, binding: &Binding) -> bool {
        binding.suite.name() == self.definition().name && !self.steering.is_namesake
    }

    /// Keeps what preparing worked out, for the checks to read.
    pub fn attach(&mut self, attachment: impl Any + Send + Sync) {
        self.attachment = Some(Arc::new(attachment));
    }

    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_ref()?.downcast_ref()
    }

    /// The options in force, and whether each is secret.
    pub fn options(&self) -> impl Iterator<Item = (&'static SuiteOption, &str)> {
        self.script
            .options
            .iter()
            .filter_map(|option| Some((option, self.options.get(option.name)?.as_str())))
    }
}

impl LoadedSuite {
    /// The content of `suite.json`.
    pub fn definition(&self) -> &Definition {
        &self.contents.definition
    }

    /// For [`Suite::prepare`](super::Suite::prepare): the same, to add the clauses that its new cases cite.
    pub fn definition_mut(&mut self) -> &mut Definition {
        self.contents.definition.index = Default::default();
        &mut self.contents.definition
    }

    /// Every case, in run order: by file, then as written.
    pub fn cases(&self) -> &[Case] {
        &self.contents.cases
    }

    /// The SHA-256 of the manifest, and of any corpus that was read.
    pub fn digest(&self) -> &str {
        &self.contents.digest
    }

    /// For [`Suite::prepare`](super::Suite::prepare): makes the digest that of cases which were read from elsewhere.
    pub fn digest_cases(&mut self) {
        let cases: String = self
            .cases()
            .iter()
            .map(|case| sha256_hex(json::compact(case)))
            .collect();
        self.contents.digest = sha256_hex(self.contents.manifest_digest.clone() + &cases);
    }

    /// The root of the corpus that its cases were imported from.
    pub fn corpus(&self) -> Option<&Path> {
        self.contents
            .corpus
            .as_ref()
            .map(|corpus| corpus.root.as_path())
    }

    /// The folder that the suite was read from, unless a crate embeds it.
    pub fn folder(&self) -> Option<&Path> {
        self.contents.folder.as_deref()
    }

    /// A pinned file, other than a file of cases.
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.contents.files.get(path)
    }

    /// How errors name a file of the suite.
    #[doc(hidden)]
    pub fn place_of(&self, path: &str) -> String {
        self.contents.files.display(path)
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        self.contents.bytes(bytes)
    }
}
