//! The verdict on a run, computed here and nowhere else.

use super::accounting;
use super::standing::{Standing, standing};
use crate::model::baseline::{Baseline, Entry, Recorded};
use crate::model::report::{
    BaselineInfo, CaseResult, Change, Obstacle, Problem, ProblemKind, Run, Status, Verdict,
};
use crate::model::{Contents, Seam};

const NONE_PASSED: &str = "no case passed: each one that ran is a known failure, or does not gate";
const EMPTY_SHARD: &str = "no case of this shard ran; only the merged shards can show that any did";

pub(super) fn gate(run: &mut Run, suite: &Contents, baseline: Option<&Baseline>) {
    if let Some(baseline) = baseline {
        run.baseline = Some(BaselineInfo {
            path: baseline.path.clone(),
            suite_version: baseline.suite_version.clone(),
            label: baseline.label.clone(),
        });
        if baseline
            .sections()
            .all(|section| section.entries().next().is_none())
            && !baseline.labels.is_empty()
        {
            let labels = Vec::from_iter(baseline.labels.keys().map(String::as_str)).join(", ");
            let warning =
                format!("nothing in the baseline applies to this run; its labels are: {labels}");
            run.warnings.push(warning);
        }
        for (case, result) in run.cases.iter_mut().enumerate() {
            hold_to(baseline.entry(case), result);
        }
    }
    if !suite.is_excerpt {
        let lacking = accounting::problems(run, suite.corpus.as_ref(), baseline);
        run.problems.extend(lacking);
    }
    note_unmet_requirements(run, suite);
    conclude_part(run, suite.is_excerpt);
}

/// What follows from the cases alone, and so is worked out again when a run is read or merged.
pub(super) fn conclude(run: &mut Run) {
    conclude_part(run, false);
}

fn conclude_part(run: &mut Run, is_excerpt: bool) {
    let is_derived = |kind| matches!(kind, ProblemKind::NothingRan | ProblemKind::NonePassed);
    run.problems.retain(|problem| !is_derived(problem.kind));
    run.warnings
        .retain(|warning| ![NONE_PASSED, EMPTY_SHARD].contains(&warning.as_str()));
    if run.cases.iter().all(|case| case.status != Status::Pass) {
        note_lack_of_passes(run, is_excerpt);
    }
    let problems = run.problems.iter().map(|problem| problem.kind.verdict());
    let of_cases = run.cases.iter().map(CaseResult::verdict);
    let worst = of_cases.chain(problems).max();
    run.verdict = worst.unwrap_or(Verdict::Incomplete);
}

/// Notes in a result how it stands to its entry.
pub(super) fn hold_to(entry: Option<&Entry>, result: &mut CaseResult) {
    if !result.is_telling() {
        return;
    }
    let Some(entry) = entry else {
        result.change = (!result.is_unavailable()).then_some(Change::New);
        return;
    };
    result.change = entry.is_changed.then_some(Change::Changed);
    match standing(result, entry) {
        Standing::Listed => {
            result.baselined = entry.recorded != Recorded::Pass;
            if !matches!(entry.recorded, Recorded::Pass | Recorded::Skip) {
                let details = result.details_mut();
                details.baseline_reason = Some(entry.reason.clone());
                details.may_vary = entry.recorded == Recorded::Flaky;
            }
        }
        Standing::Unlisted => {}
        Standing::OtherCause(cause) => {
            let reason = result.details_mut().reason.get_or_insert_default();
            *reason += &format!("; the baseline lists another cause: {cause}");
        }
        Standing::Stale(why) => result.details_mut().stale = Some(why),
    }
}

fn note_unmet_requirements(run: &mut Run, suite: &Contents) {
    let binding = &run.binding;
    for required in &run.profile.requires {
        let is_met = if suite.definition.operations.contains(required) {
            let served = binding.operations.as_ref();
            binding.seams.contains(&Seam::Call) && served.is_none_or(|all| all.contains(required))
        } else {
            binding.capabilities.contains(required)
        };
        if !is_met {
            let kind = ProblemKind::ProfileUnmet;
            let message = format!(
                "the profile `{}` requires `{required}`, which the binding does not declare; \
                 declare it, or choose another profile",
                run.profile.id
            );
            run.problems.push(Problem { kind, message });
        }
    }
}

/// A filter or a shard may rightly hold no case that passes, and a shard none that runs.
fn note_lack_of_passes(run: &mut Run, is_excerpt: bool) {
    let any = |status| run.cases.iter().any(|case| case.status == status);
    let is_shard = run.shard.is_some_and(|shard| shard.count != 1);
    let is_left_out = |case: &CaseResult| case.details().obstacle == Some(Obstacle::Selection);
    let is_part = is_shard || is_excerpt || run.cases.iter().any(is_left_out);
    let is_green = run.cases.iter().all(|case| case.verdict() == Verdict::Pass);
    let has_failed = any(Status::Fail) || run.cases.iter().any(|case| case.details().may_vary);
    if !has_failed && !is_shard {
        let advice = if any(Status::Unverifiable) {
            "mend what made the cases unverifiable"
        } else {
            "every selected case skipped; serve a seam, or declare a capability, that the skips name"
        };
        let kind = ProblemKind::NothingRan;
        let message = format!("no case passed or failed, so this run shows nothing: {advice}");
        run.problems.push(Problem { kind, message });
    } else if is_green && is_part {
        let warning = if has_failed { NONE_PASSED } else { EMPTY_SHARD };
        run.warnings.push(warning.to_owned());
    } else if is_green {
        let kind = ProblemKind::NonePassed;
        let message = format!("{NONE_PASSED}; check that the binding calls the implementation");
        run.problems.push(Problem { kind, message });
    }
}
