//! Suites: their files, their model, and the Rust that a suite may add to its data.

mod bytes;
mod case;
mod definition;
mod files;
pub(crate) mod load;
pub(crate) mod manifest;
mod rare;
pub(crate) mod self_check;
mod step;
#[cfg(test)]
mod tests;
pub(crate) mod validate;

use std::path::Path;

pub use bytes::{Bytes, Symbols};
pub use case::{Case, Commit, Expect, History, LimitProbe, ObjectFormat, Seam};
pub use definition::{
    Capability, Clause, Definition, Diagnostics, Level, Limit, Profile, Program, Spec, SpecTable, Stream,
};
pub(crate) use files::Files;
pub use load::{LoadedSuite, Options};
pub use rare::Rare;
pub use step::{Response, Statuses, Step};

pub use crate::engine::stop::Stop;
pub use crate::engine::subject::{Invocation, Subject};
use crate::error::{Error, Result};
#[cfg(feature = "git")]
pub use crate::git::Repository;
pub use crate::platform::Scratch;

const DEFINITION: &str = "suite.json";
/// The symbol for a runner case's working directory.
pub(crate) const DIR_SYMBOL: &str = "dir";

/// The check that every http case names. `plumbline-live` supplies it.
pub(crate) const HTTP_CHECK: &str = "http";

fn is_case_file(path: &str) -> bool {
    path.starts_with("cases/") && (path.ends_with(".json") || path.ends_with(".jsonl"))
}

/// A scripted case. It passes by returning `Ok` after at least one answer from the binding.
pub type Check = fn(&mut Subject<'_>) -> std::result::Result<(), Stop>;

/// Adjusts a suite once it is loaded: derives what its cases need, or replaces them.
pub type Prepare = fn(&mut LoadedSuite, &Options) -> Result<()>;

/// Completes a run with what its checks shared.
#[doc(hidden)]
pub type Finish = fn(&LoadedSuite, &crate::engine::ledger::Shared, &mut crate::report::Run) -> Result<()>;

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
    origin: Origin,
    script: Script,
}

#[derive(Debug)]
enum Origin {
    Folder(&'static str),
    Embedded(&'static include_dir::Dir<'static>),
}

/// A folder compiled into a crate by [`embed!`](crate::embed).
#[derive(Debug)]
pub struct Embedded(#[doc(hidden)] pub &'static include_dir::Dir<'static>);

/// The Rust side of a suite.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Script {
    checks: &'static [(&'static str, Check)],
    prepare: Option<Prepare>,
    self_check: Option<SelfCheck>,
    pub finish: Option<Finish>,
    options: &'static [SuiteOption],
    commands: &'static [SuiteCommand],
}

impl Script {
    const NONE: Self = Self { checks: &[], prepare: None, self_check: None, finish: None, options: &[], commands: &[] };

    pub fn check_options(&self, options: &Options) -> Result<()> {
        let known = || self.options.iter().map(|option| option.name);
        match options.keys().find(|name| !known().any(|known| known == *name)) {
            Some(name) if self.options.is_empty() => {
                Err(Error::new(format!("this suite has no option `{name}`"), "leave it out"))
            }
            Some(name) => Err(Error::unknown("suite option", name, known())),
            None => Ok(()),
        }
    }

    pub fn check(&self, name: &str) -> Option<Check> {
        self.checks.iter().find(|(known, _)| *known == name).map(|(_, check)| *check)
    }
}

/// An option: `--NAME VALUE` on the command line, or `PLUMBLINE_NAME` in the environment.
#[derive(Debug)]
#[non_exhaustive]
pub struct SuiteOption {
    /// Its name, in kebab case.
    pub name: &'static str,
    /// What help calls its value, such as `DIR`. Empty for a switch.
    pub value: &'static str,
    /// What it does.
    pub help: &'static str,
    /// Its value is redacted from every output.
    pub is_secret: bool,
    /// It may be given many times, and its values are joined by commas.
    pub is_list: bool,
}

impl SuiteOption {
    /// An option with its help.
    pub const fn new(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { name, value, help, is_secret: false, is_list: false }
    }

    /// An option that takes no value.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self::new(name, "", help)
    }

    /// Redacts its value from every output.
    #[must_use]
    pub const fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    /// Lets it be given many times.
    #[must_use]
    pub const fn list(self) -> Self {
        Self { is_list: true, ..self }
    }

    fn in_environment(&self) -> Option<String> {
        let value = std::env::var(format!("PLUMBLINE_{}", self.name.replace('-', "_").to_uppercase())).ok()?;
        let unset = value.is_empty() || self.value.is_empty() && matches!(value.as_str(), "0" | "false");
        (!unset).then_some(value)
    }
}

/// Runs a suite's own command, and returns its exit code. It is given a way to start
/// the binding that the user chose, to which it hands cases of its own.
pub type CommandFn = fn(&Options, &dyn Host) -> Result<u8>;

/// What the command line lends to a suite's own command.
pub trait Host {
    /// Runs a suite against the chosen binding, with no baseline.
    fn run(&self, suite: &LoadedSuite) -> Result<crate::report::Run>;

    /// Refuses a file that cannot be written, or that is among `inputs` or inside one of them.
    fn check_destination(&self, file: &Path, inputs: &[&Path]) -> Result<()>;

    /// Reads a file, within the limit of size.
    fn read(&self, file: &Path) -> Result<Vec<u8>>;

    /// Replaces a file in one step.
    fn write(&self, file: &Path, content: &[u8]) -> Result<()>;

    /// The command as the user could type it again.
    fn command_line(&self) -> String;
}

/// A suite's own command: `plumbline suite SUITE NAME`.
#[derive(Debug)]
#[non_exhaustive]
pub struct SuiteCommand {
    /// Its name.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// The options that it takes.
    pub options: &'static [SuiteOption],
    /// Runs it.
    pub run: CommandFn,
}

impl SuiteCommand {
    /// A command with its help and options.
    pub const fn new(name: &'static str, help: &'static str, options: &'static [SuiteOption], run: CommandFn) -> Self {
        Self { name, help, options, run }
    }
}

impl Suite {
    /// A suite read from a folder at run time. Under Cargo, a relative path starts at the package's root.
    pub const fn folder(name: &'static str, path: &'static str) -> Self {
        Self { name, origin: Origin::Folder(path), script: Script::NONE }
    }

    /// A suite whose folder is compiled into the crate.
    pub const fn embedded(name: &'static str, folder: Embedded) -> Self {
        Self { name, origin: Origin::Embedded(folder.0), script: Script::NONE }
    }

    /// Adds the functions that cases name under `check`.
    #[must_use]
    pub const fn checks(mut self, checks: &'static [(&'static str, Check)]) -> Self {
        self.script.checks = checks;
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

    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn declared_options(&self) -> &'static [SuiteOption] {
        self.script.options
    }

    /// The commands that the suite declares.
    #[doc(hidden)]
    pub fn declared_commands(&self) -> &'static [SuiteCommand] {
        self.script.commands
    }

    /// Reads the suite and verifies its manifest.
    pub fn load(&self, options: &Options) -> Result<LoadedSuite> {
        let (files, folder) = match self.origin {
            Origin::Folder(path) => (Files::from_folder(Path::new(path))?, Some(Path::new(path))),
            Origin::Embedded(folder) => (Files::embedded(self.name, folder), None),
        };
        let suite = load::load(files, folder, |_| self.script, options)?;
        if suite.definition.name != self.name {
            let message =
                format!("the suite is called `{}`, but Rust declares it as `{}`", suite.definition.name, self.name);
            return Err(Error::new(message, "use one name in both").at(suite.files.display(DEFINITION)));
        }
        Ok(suite)
    }
}
