//! Statuses and a baseline to a verdict.

mod bless;
mod layout;
mod merge;
mod verdict;

use std::path::Path;

use crate::base::{Error, Result};
use crate::engine::{Executed, Planned};
use crate::load;
use crate::model::report::{Report, Run};

/// Executes a plan, records it if that was asked for, and gates. `progress` is told how many more cases are done.
pub fn run(planned: Planned<'_>, progress: &(dyn Fn(usize) + Sync)) -> Result<Run> {
    let Executed {
        mut run,
        suite,
        settings,
        mut baseline,
    } = planned.execute(progress)?;
    if settings.bless {
        baseline = bless::bless(&mut run, suite, &settings)?;
    }
    verdict::gate(&mut run, baseline.as_ref());
    Ok(run)
}

// These are inline, as are the functions behind them, so that only a program which calls them compiles them.
impl Report {
    /// Reads a report that any release wrote.
    #[inline]
    pub fn read(path: &Path) -> std::result::Result<Self, Error> {
        let mut report = load::report::read(path)?;
        // The verdict is the gate's, whatever a hand may have written in the file.
        report.runs.iter_mut().for_each(verdict::conclude);
        Ok(Self::new(report.runs, report.unavailable))
    }

    /// Joins shards into whole runs. It refuses missing or overlapping shards, and two digests of one suite.
    #[inline]
    pub fn merge(reports: Vec<Self>) -> std::result::Result<Self, Error> {
        merge::merge(reports)
    }
}
