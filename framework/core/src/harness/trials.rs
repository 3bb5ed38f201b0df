//! Turns a run into libtest-mimic trials, which only replay what the engine has already concluded.

use libtest_mimic::{Completion, Trial};

use crate::base::escape;
use crate::model::report::{CaseResult, Run, Status, Verdict};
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

pub(super) fn case(name: String, case: &CaseResult, run: &Run, nextest: bool) -> Trial {
    match (case.verdict(), case.status) {
        (Verdict::Pass, Status::Skip | Status::Unverifiable) if case.obstacle.is_some() => {
            skipped(name, case.reason.as_deref().unwrap_or_default(), nextest)
        }
        (Verdict::Pass, _) => Trial::test(name, || Ok(())),
        _ => concluded(name, vec![render::failure(case, run)]),
    }
}

/// What no single case shows. When it runs `alone`, that includes cases which fail only after others.
pub(super) fn gate(name: String, run: &Run, alone: bool) -> Trial {
    let problems = run.problems.iter().map(|problem| escape::line(&problem.message).into_owned());
    let unsteady = run
        .cases
        .iter()
        .filter(|case| alone && case.flaky)
        .map(|case| format!("{}\n{}", case.id, render::failure(case, run)));
    concluded(name, problems.chain(unsteady).collect())
}

fn concluded(name: String, failures: Vec<String>) -> Trial {
    Trial::test(name, move || match failures.is_empty() {
        true => Ok(()),
        false => Err(anstream::adapter::strip_str(&failures.join("\n")).into()),
    })
}
