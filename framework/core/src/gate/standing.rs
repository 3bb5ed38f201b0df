//! How one result stands to its entry in the baseline.

use crate::model::baseline::{Entry, Recorded};
use crate::model::report::{Attempt, CaseResult, Kind, Status};

const TOO_BRIEF: &str = "the baseline holds too little of this result to tell it from another; \
                         check that it is the known one, and bless again";

#[derive(PartialEq, Eq)]
pub(super) enum Standing {
    /// The entry lists this very result.
    Listed,
    /// The entry has nothing to say of it, as of a plain regression.
    Unlisted,
    /// It reaches no conclusion, for another cause than this one.
    OtherCause(String),
    /// The entry no longer holds, for this reason.
    Stale(String),
}

/// The attempts whose answers count. The log of a process that has seen other cases may not say why
/// it died, so of a crash only the last does.
pub(super) fn telling_attempts(result: &CaseResult) -> &[Attempt] {
    let details = result.details();
    match details.attempts.as_slice() {
        [_, repeat] if details.kind == Some(Kind::Crash) => std::slice::from_ref(repeat),
        attempts => attempts,
    }
}

/// The answer of an unverifiable case, if one came that could not be compared.
pub(super) fn unjudged_answer(result: &CaseResult) -> Option<&String> {
    result.details().attempts.last()?.answer.as_ref()
}

pub(super) fn standing(result: &CaseResult, entry: &Entry) -> Standing {
    let stale = |why: &str| Standing::Stale(why.to_owned());
    match (entry.recorded, result.status) {
        (Recorded::Pass, Status::Pass) | (Recorded::Skip, Status::Skip) => Standing::Listed,
        (Recorded::Pass, Status::Fail) if !result.gates && !entry.is_changed => {
            stale("this case used to pass, so its failure gates though its clause is only advice")
        }
        (Recorded::Skip, Status::Unverifiable) | (Recorded::Pass, Status::Fail) => {
            Standing::Unlisted
        }
        (Recorded::Skip, _) => stale("the baseline lists this case as a skip, but it now runs"),
        (_, Status::Skip) => stale("this case used to run, and now skips"),
        _ if result.is_unavailable() => stale("this case used to run, and is now unavailable"),
        (Recorded::Pass, _) => Standing::Unlisted,
        (Recorded::Fail | Recorded::Unverifiable, Status::Pass) => {
            let listed = match entry.recorded {
                Recorded::Fail => Status::Fail,
                _ => Status::Unverifiable,
            };
            let reason = &entry.reason;
            Standing::Stale(format!(
                "unexpected pass: the baseline lists this case as `{listed}` ({reason})"
            ))
        }
        _ if entry.is_changed => stale("this is another case than the one that the baseline lists"),
        (Recorded::Flaky, Status::Unverifiable) if !result.details().flaky => Standing::Unlisted,
        (Recorded::Flaky, _) => Standing::Listed,
        (Recorded::Unverifiable, Status::Unverifiable) => of_unverifiable(result, entry),
        (_, Status::Unverifiable) => Standing::Unlisted,
        (_, Status::Fail) => of_failure(result, entry),
    }
}

fn of_unverifiable(result: &CaseResult, entry: &Entry) -> Standing {
    let reason = result.details().reason.as_deref().unwrap_or_default();
    match &entry.cause {
        _ if !result.was_judged() => Standing::Unlisted,
        Some(cause) if !entry.has_cause(reason) => Standing::OtherCause(cause.clone()),
        Some(_) if entry.observed.as_ref() != unjudged_answer(result) => {
            Standing::Stale("a different answer from the one that the baseline pins".to_owned())
        }
        Some(_) if entry.fingerprint.is_some() => Standing::Listed,
        _ => Standing::Stale(TOO_BRIEF.to_owned()),
    }
}

fn of_failure(result: &CaseResult, entry: &Entry) -> Standing {
    let attempts = telling_attempts(result);
    if attempts.iter().all(|attempt| entry.pins(attempt)) {
        return Standing::Listed;
    }
    if attempts
        .iter()
        .any(|attempt| entry.is_too_brief_for(attempt))
    {
        return Standing::Stale(TOO_BRIEF.to_owned());
    }
    let kind = entry.kind.map(|kind| kind.to_string());
    let kind = kind.unwrap_or_else(|| Status::Unverifiable.to_string());
    let pinned = entry.observed.as_ref().or(entry.cause.as_ref());
    let pinned = pinned.map_or_else(|| "any".to_owned(), |pinned| pinned.replace('\n', "; "));
    Standing::Stale(format!(
        "a different failure from the one that the baseline pins ({kind}: {pinned})"
    ))
}
