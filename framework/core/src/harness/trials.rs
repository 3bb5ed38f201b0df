//! Turns a run into libtest-mimic trials, which only replay what the engine has already concluded.

use libtest_mimic::{Completion, Trial};

use crate::base::escape;
use crate::model::GATE;
use crate::model::report::{CaseResult, ProblemKind, Run, Status, Verdict};
use crate::render;

/// In the name of a stand-in for a trial that was filtered out, so that libtest-mimic still counts it.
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
    Trial::ignorable_test(name, move || match nextest {
        true => Err(format!("this case cannot run: {reason}").into()),
        false => Ok(Completion::ignored_with(reason)),
    })
}

/// Why a case that stops no gate was not run, if it was not.
fn skip_reason(case: &CaseResult) -> Option<&str> {
    let was_not_run = matches!(case.status, Status::Skip | Status::Unverifiable)
        && case.details().obstacle.is_some();
    was_not_run.then(|| case.details().reason.as_deref().unwrap_or_default())
}

/// Adds one for each case, and the gate, of which the filter keeps those that are `chosen`.
pub(super) fn add(
    trials: &mut Vec<Trial>,
    run: &Run,
    prefix: &str,
    chosen: &[bool],
    keeps_gate: bool,
    nextest: bool,
) {
    let name = |id: &str| [prefix, id].concat();
    for (result, is_chosen) in run.cases.iter().zip(chosen) {
        trials.push(if *is_chosen {
            case(name(&result.id), result, run, nextest)
        } else {
            filtered_out()
        });
    }
    // No filter may hide a death.
    let keeps_gate = keeps_gate
        || run
            .problems
            .iter()
            .any(|problem| problem.kind == ProblemKind::Unreproduced);
    trials.push(if keeps_gate {
        gate(name(GATE), run, !chosen.contains(&true))
    } else {
        filtered_out()
    });
}

fn case(name: String, case: &CaseResult, run: &Run, nextest: bool) -> Trial {
    match (case.verdict(), skip_reason(case)) {
        (Verdict::Pass, Some(reason)) => skipped(name, reason, nextest),
        (Verdict::Pass, None) => Trial::test(name, || Ok(())),
        _ => concluded(name, vec![render::failure(case, run)]),
    }
}

/// What no single case shows. When it runs `alone`, that includes cases which fail only after others.
fn gate(name: String, run: &Run, alone: bool) -> Trial {
    let problems = run
        .problems
        .iter()
        .map(|problem| escape::line(&problem.message).into_owned());
    let unsteady = run
        .cases
        .iter()
        .filter(|case| alone && case.details().flaky)
        .map(|case| format!("{}\n{}", case.id, render::failure(case, run)));
    concluded(name, problems.chain(unsteady).collect())
}

fn concluded(name: String, failures: Vec<String>) -> Trial {
    Trial::test(name, move || match failures.is_empty() {
        true => Ok(()),
        false => Err(anstream::adapter::strip_str(&failures.join("\n")).into()),
    })
}
