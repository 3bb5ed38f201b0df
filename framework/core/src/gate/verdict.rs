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
    note_unmet_capabilities(run);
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
    let of_cases = run.cases.iter().map(CaseResult::verdict);
    let worst = of_cases.chain(problems).max();
    run.verdict = worst.unwrap_or(Verdict::Incomplete);
}

fn compare(result: &mut CaseResult, recorded: Status, entry: &Entry) {
    let details = result.details();
    if result.status == Status::Unverifiable
        && let Some(cause) = &entry.cause
        && details.reason.as_deref().map(cause_in).as_ref() != Some(cause)
    {
        if let Some(reason) = &mut result.details_mut().reason {
            *reason += &format!("; the baseline lists another cause: {cause}");
        }
        return;
    }
    let holds = match result.status {
        Status::Fail if entry.observed.is_none() => entry.kind == details.kind,
        Status::Fail => {
            let mut pins = details.attempts.iter().map(|attempt| attempt.pin());
            entry.kind == details.kind && pins.all(|pin| Some(pin) == entry.observed.as_deref())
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
            let reason = &entry.reason;
            format!("unexpected pass: the baseline lists this case as `{recorded}` ({reason})")
        }
        (_, Status::Skip) => "this case used to run, and now skips".to_owned(),
        (_, Status::Fail) => {
            let kind = entry.kind.map(|kind| kind.to_string());
            let kind = kind.unwrap_or_else(|| recorded.to_string());
            let pin = entry.observed.as_deref().unwrap_or("any");
            format!("a different failure from the one that the baseline pins ({kind}: {pin})")
        }
    };
    result.details_mut().stale = Some(stale);
}

fn orphans(run: &Run, baseline: &Baseline) -> Option<Problem> {
    let mut orphans = 0;
    let mut named = Vec::new();
    for (_, (_, entry)) in baseline.entries.iter().filter(|(key, _)| is_hashed(key)) {
        orphans += 1;
        if !is_hashed(&entry.id) && named.len() < ORPHANS_LISTED {
            named.push(entry.id.as_str());
        }
    }
    let listed = match (named.len(), orphans - named.len()) {
        (0, 0) => return None,
        (0, _) => "each passed or skipped".to_owned(),
        (_, 0) => named.join(", "),
        (_, more) => format!("{} and {more} more", named.join(", ")),
    };
    let kind = ProblemKind::Orphan;
    let message = format!(
        "the baseline lists {} that the suite does not have: {listed}; restore them or, if they \
         are gone for good, add --prune (PLUMBLINE_PRUNE=1 under Cargo) to: {}",
        count(orphans, "case"),
        run.bless
    );
    Some(Problem { kind, message })
}

fn note_unmet_capabilities(run: &mut Run) {
    for capability in &run.profile.requires {
        if !run.binding.capabilities.contains(capability) {
            let kind = ProblemKind::ProfileUnmet;
            let message = format!(
                "the profile `{}` requires `{capability}`, which the binding does not declare; \
                 declare it, or choose another profile",
                run.profile.id
            );
            run.problems.push(Problem { kind, message });
        }
    }
}

/// A shard may rightly be empty; only the merged shards can tell.
fn nothing_ran(run: &Run) -> Option<Problem> {
    let any = |status| run.cases.iter().any(|case| case.status == status);
    if any(Status::Pass) || any(Status::Fail) || run.shard.is_some_and(|shard| shard.count != 1) {
        return None;
    }
    let advice = if any(Status::Unverifiable) {
        "mend what made the cases unverifiable"
    } else {
        "every selected case skipped; serve a seam, or declare a capability, that the skips name"
    };
    let kind = ProblemKind::NothingRan;
    let message = format!("no case passed or failed, so this run shows nothing: {advice}");
    Some(Problem { kind, message })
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
