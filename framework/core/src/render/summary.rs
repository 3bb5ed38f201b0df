//! The closing summary of a run: failures by clause, skips by reason, and what the baseline says.

use std::collections::BTreeMap;

use super::{BAD, BOLD, UNSURE, paint};
use crate::base::count;
use crate::base::escape::line;
use crate::model::DEFAULT_PROFILE;
use crate::model::report::{CaseResult, Change, Obstacle, Run, Status, Verdict};

const IDS_LISTED: usize = 4;

/// How many cases ended each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// Passes.
    pub passed: usize,
    /// Failures, known or not.
    pub failed: usize,
    /// Failures that the baseline lists.
    pub known: usize,
    /// Cases with no conclusion.
    pub unverifiable: usize,
    /// Selected cases that met an obstacle.
    pub skipped: usize,
    /// Cases that were not selected.
    pub unselected: usize,
}

impl Tally {
    /// Counts a run.
    pub fn of(run: &Run) -> Self {
        let mut tally = Self::default();
        for case in &run.cases {
            tally.known += usize::from(case.status == Status::Fail && case.baselined);
            *match case.status {
                Status::Pass => &mut tally.passed,
                Status::Fail => &mut tally.failed,
                Status::Unverifiable => &mut tally.unverifiable,
                Status::Skip if case.selected() => &mut tally.skipped,
                Status::Skip => &mut tally.unselected,
            } += 1;
        }
        tally
    }
}

/// The summary, ending with the run's verdict.
pub fn summary(run: &Run) -> String {
    let with = |status| {
        run.cases
            .iter()
            .filter(move |case| case.status == status && case.selected())
    };
    let failures =
        |gates| with(Status::Fail).filter(move |case| !case.baselined && case.gates == gates);
    let by_clause = |gates| {
        failures(gates).flat_map(|case| {
            case.blamed()
                .iter()
                .map(move |clause| (clause.as_str(), case))
        })
    };
    let by_reason = |status| {
        with(status)
            .filter(|case| case.details().baseline_reason.is_none())
            .map(|case| (case.details().reason.as_deref().unwrap_or_default(), case))
    };
    let mut known = run
        .cases
        .iter()
        .filter_map(|case| Some((case.details().baseline_reason.as_deref()?, case)));

    let mut lines = Vec::new();
    lines.extend(section("failures by clause", &mut by_clause(true)));
    lines.extend(section(
        "failures that this profile does not gate on",
        &mut by_clause(false),
    ));
    lines.extend(section(
        "known failures, by the baseline's reason",
        &mut known,
    ));
    lines.extend(section(
        "unverifiable, by reason",
        &mut by_reason(Status::Unverifiable),
    ));
    lines.extend(section("skips by reason", &mut by_reason(Status::Skip)));
    if let Some(baseline) = &run.baseline {
        let title = format!(
            "against the baseline {} (suite {})",
            line(&baseline.path),
            line(&baseline.suite_version)
        );
        lines.extend(section(
            &title,
            &mut run
                .cases
                .iter()
                .filter_map(|case| Some((standing(case)?, case))),
        ));
    }
    lines.extend(run.facts.iter().map(|(name, fact)| {
        format!(
            "{} {}",
            paint(BOLD, format!("{}:", line(name))),
            line(&super::fact(fact))
        )
    }));
    lines.extend(run.replayed.then(|| {
        format!(
            "{} a recording made at {}; it is only the last known state",
            paint(UNSURE, "replayed:"),
            line(&run.started)
        )
    }));
    lines.extend(
        run.problems
            .iter()
            .map(|problem| format!("{} {}", paint(BAD, "problem:"), line(&problem.message))),
    );
    lines.extend(
        run.warnings
            .iter()
            .map(|warning| format!("{} {}", paint(UNSURE, "warning:"), line(warning))),
    );
    if !run.bless.is_empty()
        && run
            .cases
            .iter()
            .any(|case| case.verdict() == Verdict::Fail || case.change.is_some())
    {
        lines.push(format!(
            "to record this run as the baseline: {}",
            line(&run.bless)
        ));
    }
    lines.push(closing_line(run));
    lines.join("\n")
}

/// Keeps what an upgrade of the suite brought apart from what the implementation did.
fn standing(case: &CaseResult) -> Option<&'static str> {
    Some(match (case.change, case.verdict()) {
        (Some(Change::New), Verdict::Fail) => "new cases that fail",
        (Some(Change::New), _) => "new cases that need no action",
        (Some(Change::Changed), Verdict::Fail) => "changed cases whose entry no longer holds",
        (Some(Change::Changed), _) => "changed cases that need no action",
        (None, Verdict::Fail) if case.status == Status::Pass => "stale entries, which now pass",
        (None, Verdict::Fail) => "regressions",
        (None, _) => return None,
    })
}

fn section<'a>(
    title: &str,
    entries: &mut dyn Iterator<Item = (&'a str, &'a CaseResult)>,
) -> Vec<String> {
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (key, case) in entries {
        groups.entry(key).or_default().push(&case.id);
    }
    let heading = (!groups.is_empty()).then(|| paint(BOLD, format!("{title}:")));
    let rows = groups.iter().map(|(key, ids)| {
        let more = ids
            .len()
            .checked_sub(IDS_LISTED)
            .filter(|more| *more > 0)
            .map(|more| format!(", and {more} more"));
        let listed = ids[..ids.len().min(IDS_LISTED)].join(", ");
        format!(
            "  {:>4}  {}\n        - {}{}",
            ids.len(),
            line(key),
            line(&listed),
            more.unwrap_or_default()
        )
    });
    heading.into_iter().chain(rows).collect()
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            passed,
            failed,
            known,
            unverifiable,
            skipped,
            unselected,
        } = *self;
        let some = |number: usize, before: &str, after: &str| {
            if number > 0 {
                format!("{before}{number}{after}")
            } else {
                String::new()
            }
        };
        let (known, unverifiable) = (
            some(known, " (", " known)"),
            some(unverifiable, ", ", " unverifiable"),
        );
        write!(
            out,
            "{passed} passed, {failed} failed{known}{unverifiable}, {skipped} skipped{}",
            some(unselected, ", ", " not selected")
        )
    }
}

fn closing_line(run: &Run) -> String {
    // `default` is worth naming only where it leaves something out.
    let leaves_out = run
        .cases
        .iter()
        .any(|case| case.details().obstacle == Some(Obstacle::Profile));
    let profile = Some(run.profile.id.as_str())
        .filter(|id| leaves_out || !["", DEFAULT_PROFILE].contains(id));
    // A stale entry fails the gate without being a failure, so the tally alone would not explain the verdict.
    let stale = Some(
        run.cases
            .iter()
            .filter(|case| case.details().stale.is_some())
            .count(),
    )
    .filter(|stale| *stale > 0);
    format!(
        "{}{}: {}. {}: {}{}",
        line(&run.title()),
        profile
            .map(|profile| format!(", profile {}", line(profile)))
            .unwrap_or_default(),
        super::verdict(run.verdict),
        count(run.cases.len(), "case"),
        Tally::of(run),
        stale
            .map(|stale| format!("; the baseline is stale for {}", count(stale, "case")))
            .unwrap_or_default()
    )
}
