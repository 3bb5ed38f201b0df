//! The verdict on a run, computed here and nowhere else.

use crate::base::count;
use crate::model::baseline::{Baseline, Entry, cause_in, is_hashed};
use crate::model::report::{
    BaselineInfo, CaseResult, Change, Problem, ProblemKind, Run, Status, Verdict,
};

const NONE_PASSED: &str = "no case passed: each one that ran is a known failure, or does not gate";
const EMPTY_SHARD: &str = "no case of this shard ran; only the merged shards can show that any did";
const ORPHANS_LISTED: usize = 10;

pub(super) fn gate(run: &mut Run, baseline: Option<&Baseline>) {
    if let Some(baseline) = baseline {
        run.baseline = Some(BaselineInfo {
            path: baseline.path.clone(),
            suite_version: baseline.suite_version.clone(),
        });
        for result in run.cases.iter_mut().filter(|result| result.is_telling()) {
            match baseline.entries.get(result.id.as_str()) {
                None => result.change = Some(Change::New),
                Some((status, entry)) => {
                    result.change = entry.is_changed.then_some(Change::Changed);
                    compare(result, *status, entry);
                }
            }
        }
        run.problems.extend(orphans(run, baseline));
    }
    run.problems.extend(unmet_capabilities(run));
    conclude(run);
}

/// What follows from the cases alone, and so is worked out again when a run is read or merged.
pub(super) fn conclude(run: &mut Run) {
    run.problems
        .retain(|problem| problem.kind != ProblemKind::NothingRan);
    run.problems.extend(nothing_ran(run));
    run.warnings
        .retain(|warning| ![NONE_PASSED, EMPTY_SHARD].contains(&warning.as_str()));
    run.warnings.extend(hollow_green(run).map(str::to_owned));
    let problems = run.problems.iter().map(|problem| problem.kind.verdict());
    run.verdict = run
        .cases
        .iter()
        .map(CaseResult::verdict)
        .chain(problems)
        .max()
        .unwrap_or(Verdict::Incomplete);
}

fn compare(result: &mut CaseResult, recorded: Status, entry: &Entry) {
    let is_other = |cause: &&String| {
        result
            .details()
            .reason
            .as_deref()
            .is_none_or(|reason| cause_in(reason) != **cause)
    };
    if let Some(cause) = entry
        .cause
        .as_ref()
        .filter(|_| result.status == Status::Unverifiable)
        .filter(is_other)
    {
        if let Some(reason) = &mut result.details_mut().reason {
            *reason += &format!("; the baseline lists another cause: {cause}");
        }
        return;
    }
    let holds = match result.status {
        Status::Fail if entry.observed.is_none() => entry.kind == result.details().kind,
        Status::Fail => {
            entry.kind == result.details().kind
                && result
                    .details()
                    .attempts
                    .iter()
                    .all(|attempt| Some(attempt.pin()) == entry.observed.as_deref())
        }
        Status::Unverifiable => result.was_judged(),
        Status::Pass | Status::Skip => true,
    };
    let stale = match (recorded, result.status) {
        (Status::Pass, Status::Pass) => return,
        _ if recorded == result.status && holds => {
            result.baselined = true;
            if recorded != Status::Skip {
                result.details_mut().baseline_reason = Some(entry.reason.clone());
            }
            return;
        }
        // Neither says anything of the entry: one is a plain failure, the other no conclusion.
        (Status::Pass, Status::Fail) | (_, Status::Unverifiable) => return,
        (Status::Skip, _) => "the baseline lists this case as a skip, but it now runs".to_owned(),
        (_, Status::Pass) => {
            format!(
                "unexpected pass: the baseline lists this case as `{recorded}` ({})",
                entry.reason
            )
        }
        (_, Status::Skip) => "this case used to run, and now skips".to_owned(),
        (_, Status::Fail) => {
            let kind = entry
                .kind
                .map_or_else(|| recorded.to_string(), |kind| kind.to_string());
            format!(
                "a different failure from the one that the baseline pins ({kind}: {})",
                entry.observed.as_deref().unwrap_or("any")
            )
        }
    };
    result.details_mut().stale = Some(stale);
}

fn orphans(run: &Run, baseline: &Baseline) -> Option<Problem> {
    let orphans: Vec<_> = baseline
        .entries
        .iter()
        .filter(|(key, _)| is_hashed(key))
        .map(|(_, (_, entry))| &entry.id)
        .collect();
    let named: Vec<_> = orphans
        .iter()
        .filter(|id| !is_hashed(id))
        .take(ORPHANS_LISTED)
        .map(|id| id.as_str())
        .collect();
    let listed = match orphans.len() - named.len() {
        _ if named.is_empty() => "each passed or skipped".to_owned(),
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    };
    let message = format!(
        "the baseline lists {} that the suite does not have: {listed}; to update it, with no filter or shard: {}",
        count(orphans.len(), "case"),
        run.bless
    );
    (!orphans.is_empty()).then_some(Problem {
        kind: ProblemKind::Orphan,
        message,
    })
}

fn unmet_capabilities(run: &Run) -> Vec<Problem> {
    let lacking = run
        .profile
        .requires
        .iter()
        .filter(|capability| !run.binding.capabilities.contains(capability));
    let problem = |capability| Problem {
        kind: ProblemKind::ProfileUnmet,
        message: format!(
            "the profile `{}` requires `{capability}`, which the binding does not declare; declare it, or choose another profile",
            run.profile.id
        ),
    };
    lacking.map(problem).collect()
}

/// A shard may rightly be empty; only the merged shards can tell.
fn nothing_ran(run: &Run) -> Option<Problem> {
    let concluded = run
        .cases
        .iter()
        .any(|case| matches!(case.status, Status::Pass | Status::Fail));
    let advice = match run
        .cases
        .iter()
        .any(|case| case.status == Status::Unverifiable)
    {
        true => "mend what made the cases unverifiable",
        false => {
            "every selected case skipped; serve a seam, or declare a capability, that the skips name"
        }
    };
    let problem = Problem {
        kind: ProblemKind::NothingRan,
        message: format!("no case passed or failed, so this run shows nothing: {advice}"),
    };
    (!concluded && run.shard.is_none_or(|shard| shard.count == 1)).then_some(problem)
}

/// Runs that the gate lets through, though no case passed.
fn hollow_green(run: &Run) -> Option<&'static str> {
    let any = |status| run.cases.iter().any(|case| case.status == status);
    if any(Status::Pass) || run.cases.iter().any(|case| case.verdict() != Verdict::Pass) {
        None
    } else if any(Status::Fail) {
        Some(NONE_PASSED)
    } else {
        run.shard.map(|_| EMPTY_SHARD)
    }
}
