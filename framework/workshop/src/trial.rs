//! What both audits do with an implementation: run it whole, and look for a case that it fails.

use plumbline::driver::{Executor, Lane, Planned, Settings};
use plumbline::report::{Kind, Run, Status};
use plumbline::suite::{LoadedSuite, Stop, Target};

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

/// What a search for a failing case found.
pub(crate) enum Found {
    /// The first case that fails, and fails again in a fresh worker.
    Failure(usize, Kind),
    /// There is none, but this case has no verdict, for this reason.
    Doubt(usize, String),
    Nothing,
}

impl Found {
    pub fn failed_case(&self) -> Option<usize> {
        match self {
            Self::Failure(case, _) => Some(*case),
            _ => None,
        }
    }
}

pub(crate) fn first_failure(
    executor: &Executor<'_>,
    lane: &mut Lane<'_>,
    cases: &[usize],
) -> Found {
    let mut doubt = None;
    for (case, tried) in lane.attempts(cases) {
        let Err(first) = tried else { continue };
        let confirmed = if first.is_failure() && !first.is_witnessed() {
            executor.attempt_alone(case).err().unwrap_or_else(|| {
                let once = first.reason();
                Stop::unverifiable(format!("it failed once and not when repeated ({once})"))
            })
        } else {
            first
        };
        if let Some(kind) = confirmed.kind().filter(|_| confirmed.is_failure()) {
            return Found::Failure(case, kind);
        }
        if confirmed.status() == Status::Unverifiable {
            doubt.get_or_insert(Found::Doubt(case, confirmed.reason().to_owned()));
        }
    }
    doubt.unwrap_or(Found::Nothing)
}
