//! Statuses and a baseline to a verdict.

mod accounting;
mod bless;
mod excuses;
mod layout;
mod merge;
mod standing;
mod stepwise;
mod verdict;

use std::path::Path;

use crate::base::{Error, Redactor, Result};
use crate::engine::Planned;
use crate::load;
use crate::model::report::{Problem, ProblemKind, Report, Run};

pub use stepwise::Stepwise;

/// A run with its verdict.
#[derive(Debug)]
#[non_exhaustive]
pub struct Gated {
    /// The run, which is never green if there is a refusal.
    pub run: Run,
    /// Why it was not recorded as the baseline, though that was asked for. Report the run first,
    /// and then this.
    pub refusal: Option<Error>,
}

impl Planned<'_> {
    /// Executes the plan, records it if that was asked for, and gates. `progress` is told how many
    /// more cases are done.
    pub fn run(mut self, progress: &(dyn Fn(usize) + Sync)) -> Result<Gated> {
        let run = self.execute(progress)?;
        Ok(self.gate(run))
    }

    fn gate(&mut self, mut run: Run) -> Gated {
        let mut refusal = None;
        if self.settings.bless {
            match bless::bless(&mut run, &self.suite.contents, &self.settings) {
                Ok(blessed) => self.baseline = blessed,
                Err(fault) => {
                    let kind = ProblemKind::NotBlessed;
                    let why = fault.message();
                    let message = format!("the run was not recorded as the baseline: {why}");
                    run.problems.push(Problem { kind, message });
                    refusal = Some(fault);
                }
            }
        }
        verdict::gate(&mut run, &self.suite.contents, self.baseline.as_ref());
        Gated { run, refusal }
    }
}

// These are inline, as are the functions behind them, so that only a program which calls them
// compiles them.
impl Report {
    /// Reads a report that any release wrote.
    #[inline]
    pub fn read(path: &Path) -> std::result::Result<Self, Error> {
        let mut report = load::report::read(path)?;
        let secrets = Redactor::default().and_given();
        for run in &mut report.runs {
            // The verdict is the gate's, whatever a hand may have written in the file.
            verdict::conclude(run);
            run.redact(&secrets);
        }
        Ok(Self::new(report.runs, report.unavailable))
    }

    /// Joins shards into whole runs. It refuses missing or overlapping shards, and two digests of
    /// one suite.
    #[inline]
    pub fn merge(reports: Vec<Self>) -> std::result::Result<Self, Error> {
        merge::merge(reports)
    }
}
