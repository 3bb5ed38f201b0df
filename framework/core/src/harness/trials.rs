//! Turns a run into libtest-mimic trials, which only replay what the engine has already concluded.

use libtest_mimic::{Completion, Trial};

use crate::base::escape;
use crate::model::GATE;
use crate::model::report::{CaseResult, ProblemKind, Run, Status, Verdict};
use crate::render;

/// In the name of a stand-in for a trial that was filtered out, so that libtest-mimic still counts
/// it.
pub(super) const FILTERED: &str = "\0";

pub(super) fn filtered_out() -> Trial {
    Trial::test(FILTERED, || Ok(()))
}

/// A trial that is only listed. nextest shows a skip as one only if it is listed as ignored.
pub(super) fn listed(name: String, ignored: bool) -> Trial {
    Trial::test(name, || Err("this trial was only listed".into())).with_ignored_flag(ignored)
}

/// A skip with its reason. nextest would show that as a pass, so one that it forces to run fails.
pub(super) fn skipped(name: String, reason: &str, nextest: bool) -> Trial {
    let reason = escape::line(reason).into_owned();
    Trial::ignorable_test(name, move || {
        if nextest {
            return Err(format!("this case cannot run: {reason}").into());
        }
        Ok(Completion::ignored_with(reason))
    })
}

/// Why a case that stops no gate was not run, if it was not.
fn skip_reason(case: &CaseResult) -> Option<&str> {
    let was_not_run = matches!(case.status, Status::Skip | Status::Unverifiable)
        && case.details().obstacle.is_some();
    was_not_run.then(|| case.details().reason.as_deref().unwrap_or_default())
}

/// A run, and which of its trials the filter keeps.
pub(super) struct Ran {
    pub run: Run,
    pub prefix: String,
    /// Whether each case is kept.
    pub chosen: Vec<bool>,
    /// Whether the gate is.
    pub gate: bool,
}

impl Ran {
    /// Adds a trial for each case, and one for the gate.
    pub fn add_to(&self, trials: &mut Vec<Trial>, nextest: bool) {
        let run = &self.run;
        let name = |id: &str| [&self.prefix, id].concat();
        for (result, is_chosen) in run.cases.iter().zip(&self.chosen) {
            trials.push(if *is_chosen {
                case(name(&result.id), result, run, nextest)
            } else {
                filtered_out()
            });
        }
        // No filter may hide a death.
        let mut kinds = run.problems.iter().map(|problem| problem.kind);
        let keeps_gate = self.gate || kinds.any(|kind| kind == ProblemKind::Unreproduced);
        trials.push(if keeps_gate {
            gate(name(GATE), run, !self.chosen.contains(&true))
        } else {
            filtered_out()
        });
    }
}

fn case(name: String, case: &CaseResult, run: &Run, nextest: bool) -> Trial {
    match (case.verdict(), skip_reason(case)) {
        (Verdict::Pass, Some(reason)) => skipped(name, reason, nextest),
        (Verdict::Pass, None) => Trial::test(name, || Ok(())),
        _ => concluded(name, vec![render::failure(case, run)]),
    }
}

/// What no single case shows. When it runs `alone`, that includes cases which fail only after
/// others.
fn gate(name: String, run: &Run, alone: bool) -> Trial {
    let mut failures = Vec::new();
    for problem in &run.problems {
        failures.push(escape::line(&problem.message).into_owned());
    }
    if alone {
        for case in run.cases.iter().filter(|case| case.details().flaky) {
            failures.push(format!("{}\n{}", case.id, render::failure(case, run)));
        }
    }
    concluded(name, failures)
}

fn concluded(name: String, failures: Vec<String>) -> Trial {
    Trial::test(name, move || {
        if failures.is_empty() {
            return Ok(());
        }
        Err(anstream::adapter::strip_str(&failures.join("\n")).into())
    })
}
