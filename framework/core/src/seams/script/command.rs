//! A suite's own commands.

use super::{LoadedSuite, SuiteOption};
use crate::base::Result;
use crate::model::Options;
use crate::model::report::Run;

/// Runs a suite's own command, and returns its exit code. It is given a way to start
/// the binding that the user chose, to which it hands cases of its own.
pub type CommandFn = fn(&Options, &dyn Host) -> Result<u8>;

/// What the command line lends to a suite's own command.
pub trait Host {
    /// Runs a suite against the chosen binding, with no baseline.
    fn run(&self, suite: &LoadedSuite) -> Result<Run>;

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
    pub const fn new(
        name: &'static str,
        help: &'static str,
        options: &'static [SuiteOption],
        run: CommandFn,
    ) -> Self {
        Self {
            name,
            help,
            options,
            run,
        }
    }
}
