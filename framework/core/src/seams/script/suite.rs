//! A suite as Rust declares it.

use super::{LoadedSuite, Shared, Stop, Subject, SuiteCommand, SuiteOption};
use crate::base::{Error, Result};
use crate::model::report::Run;
use crate::model::{Case, NearMiss, Options};
use crate::seams::Target;

/// A scripted case. It passes by returning `Ok` after at least one answer from the binding.
pub type Check = fn(&mut Subject<'_>) -> std::result::Result<(), Stop>;

/// A suite's own comparison, given what was expected and what was answered.
/// A failure names the first place that differs.
pub type Compare = fn(&[u8], &[u8]) -> std::result::Result<(), Stop>;

/// Adjusts a suite once it is loaded: derives what its cases need, or replaces them.
/// It gives the implementation to test if its options name one, or if the suite has one of its own.
pub type Prepare = fn(&mut LoadedSuite, &Options) -> Result<Option<Target>>;

/// Finishes a near miss so that only one thing is wrong with it, as by correcting its checksum.
pub type Seal = fn(&mut Case, &NearMiss) -> Result<()>;

/// Completes a run with what its checks shared.
pub type Finish = fn(&LoadedSuite, &Shared, &mut Run) -> Result<()>;

/// A suite's own consistency check for `plumbline check`. It returns one message for each fault.
pub type SelfCheck = fn(&LoadedSuite) -> Vec<String>;

/// A suite that bindings can name: a folder of data, and any Rust that goes with it.
///
/// ```
/// // A suite with no Rust in it, checked out beside the implementation.
/// static BASE64: plumbline::Suite = plumbline::Suite::folder("base64", "../base64-suite");
/// ```
#[derive(Debug)]
pub struct Suite {
    name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) script: Script,
}

#[derive(Debug)]
pub(crate) enum Origin {
    Folder(&'static str),
    Embedded(&'static include_dir::Dir<'static>),
}

/// A folder compiled into a crate by [`embed!`](crate::embed).
#[derive(Debug)]
pub struct Embedded(&'static include_dir::Dir<'static>);

impl Embedded {
    /// For the macro.
    pub const fn new(folder: &'static include_dir::Dir<'static>) -> Self {
        Self(folder)
    }
}

/// The Rust side of a suite.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Script {
    pub checks: &'static [(&'static str, Check)],
    pub comparisons: &'static [(&'static str, Compare)],
    pub seals: &'static [(&'static str, Seal)],
    pub prepare: Option<Prepare>,
    pub self_check: Option<SelfCheck>,
    pub finish: Option<Finish>,
    pub options: &'static [SuiteOption],
    commands: &'static [SuiteCommand],
}

impl Script {
    const NONE: Self = Self {
        checks: &[],
        comparisons: &[],
        seals: &[],
        prepare: None,
        self_check: None,
        finish: None,
        options: &[],
        commands: &[],
    };

    pub fn check_options(&self, options: &Options) -> Result<()> {
        let known = || self.options.iter().map(|option| option.name);
        let Some(name) = options.keys().find(|name| !known().any(|id| id == *name)) else {
            return Ok(());
        };
        if self.options.is_empty() {
            let message = format!("this suite has no option `{name}`");
            return Err(Error::new(message, "leave it out"));
        }
        Err(Error::unknown("suite option", name, known()))
    }

    pub fn check(&self, name: &str) -> Option<Check> {
        let (_, check) = self.checks.iter().find(|(known, _)| *known == name)?;
        Some(*check)
    }
}

impl Suite {
    /// A suite read from a folder at run time.
    /// Under Cargo, a relative path starts at the package's root.
    pub const fn folder(name: &'static str, path: &'static str) -> Self {
        Self {
            name,
            origin: Origin::Folder(path),
            script: Script::NONE,
        }
    }

    /// A suite whose folder is compiled into the crate.
    pub const fn embedded(name: &'static str, folder: Embedded) -> Self {
        Self {
            name,
            origin: Origin::Embedded(folder.0),
            script: Script::NONE,
        }
    }

    /// Adds the functions that cases name under `check`.
    #[must_use]
    pub const fn checks(mut self, checks: &'static [(&'static str, Check)]) -> Self {
        self.script.checks = checks;
        self
    }

    /// Adds the functions that `suite.json` declares under `comparisons` with `"rust": true`.
    #[must_use]
    pub const fn comparisons(mut self, comparisons: &'static [(&'static str, Compare)]) -> Self {
        self.script.comparisons = comparisons;
        self
    }

    /// Adds the functions that cases name under `near_misses.seal`.
    #[must_use]
    pub const fn seals(mut self, seals: &'static [(&'static str, Seal)]) -> Self {
        self.script.seals = seals;
        self
    }

    /// Adds a step that runs after loading, and the options that it reads.
    #[must_use]
    pub const fn prepare(mut self, prepare: Prepare, options: &'static [SuiteOption]) -> Self {
        self.script.prepare = Some(prepare);
        self.script.options = options;
        self
    }

    /// Adds to what `plumbline check` verifies.
    #[must_use]
    pub const fn self_check(mut self, self_check: SelfCheck) -> Self {
        self.script.self_check = Some(self_check);
        self
    }

    /// Adds a step that runs after the last case, with what the checks shared.
    #[must_use]
    pub const fn finish(mut self, finish: Finish) -> Self {
        self.script.finish = Some(finish);
        self
    }

    /// Adds commands under `plumbline suite NAME`.
    #[must_use]
    pub const fn commands(mut self, commands: &'static [SuiteCommand]) -> Self {
        self.script.commands = commands;
        self
    }

    /// The suite's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The options that the suite declares for a run.
    pub fn declared_options(&self) -> &'static [SuiteOption] {
        self.script.options
    }

    /// The commands that the suite declares.
    pub fn declared_commands(&self) -> &'static [SuiteCommand] {
        self.script.commands
    }
}
