//! What both audits do with an implementation: run it whole, and look for a case that it fails.

use plumbline::driver::{Executor, Lane, Planned, Settings};
use plumbline::report::{Kind, Run, Status};
use plumbline::suite::{LoadedSuite, Target};

use crate::Result;

/// The user's settings, with the suite's `audit_profile` if they name no profile.
pub(crate) fn audit_settings(suite: &LoadedSuite, settings: &Settings) -> Settings {
    let usual = suite.definition().audit_profile().map(str::to_owned);
    Settings {
        profile: settings.profile.clone().or(usual),
        ..settings.clone()
    }
}

pub(crate) fn whole_run(suite: &LoadedSuite, target: &Target, settings: &Settings) -> Result<Run> {
    let planned = Planned::new(suite, target, settings.clone())?;
    Ok(planned.run(&|_| {})?.run)
}

/// The cases that passed, by their place in the suite.
pub(crate) fn passed(run: &Run) -> impl Iterator<Item = usize> {
    (0..run.cases.len()).filter(|case| run.cases[*case].status == Status::Pass)
}

/// The first case that fails, and fails again in a fresh worker.
pub(crate) fn first_failure(
    executor: &Executor<'_>,
    lane: &mut Lane<'_>,
    cases: &[usize],
) -> Option<(usize, Kind)> {
    lane.attempts(cases).find_map(|(case, tried)| {
        let stop = tried.err().filter(|stop| stop.is_failure())?;
        let confirmed = if stop.is_witnessed() {
            stop
        } else {
            executor.attempt_alone(case).err()?
        };
        Some((case, confirmed.kind()?))
    })
}
