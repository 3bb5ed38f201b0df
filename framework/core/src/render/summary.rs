//! The closing summary of a run: failures by clause, skips by reason, and what the baseline says.

use std::collections::BTreeMap;

use super::{BAD, BOLD, UNSURE, fact, paint, verdict};
use crate::base::count;
use crate::base::escape::{line, shorten};
use crate::model::report::{CaseResult, Change, Obstacle, Run, Status, Verdict};
use crate::model::{Clause, DEFAULT_PROFILE};

const IDS_LISTED: usize = 4;
const CLAUSE_SHOWN: usize = 160;

/// How many cases ended each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// Passes.
    pub passed: usize,
    /// Failures, known or not.
    pub failed: usize,
    /// Failures that the baseline lists.
    pub known: usize,
    /// Cases that the baseline lets pass or fail, whichever they did.
    pub flaky: usize,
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
            tally.flaky += usize::from(case.details().may_vary);
            match case.status {
                Status::Pass => tally.passed += 1,
                Status::Fail => tally.failed += 1,
                Status::Unverifiable => tally.unverifiable += 1,
                Status::Skip if case.selected() => tally.skipped += 1,
                Status::Skip => tally.unselected += 1,
            }
        }
        tally
    }
}

/// The summary, ending with the run's verdict.
pub fn summary(run: &Run) -> String {
    let mut lines = sections(run);
    for (reason, records) in run.suite.corpus.iter().flat_map(|corpus| &corpus.ignored) {
        let records = count(*records, "record");
        lines.push(format!(
            "the mapping leaves out {records}: {}",
            line(reason)
        ));
    }
    for (name, value) in &run.facts {
        let name = paint(BOLD, format!("{}:", line(name)));
        lines.push(format!("{name} {}", line(&fact(value))));
    }
    let mut note = |style, word: &str, text: &str| {
        lines.push(format!("{} {}", paint(style, word), line(text)))
    };
    if run.replayed {
        let started = line(&run.started);
        let text = format!("a recording made at {started}; it is only the last known state");
        note(UNSURE, "replayed:", &text);
    }
    for problem in &run.problems {
        note(BAD, "problem:", &problem.message);
    }
    for warning in &run.warnings {
        note(UNSURE, "warning:", warning);
    }
    let needs_record = |case: &CaseResult| case.verdict() == Verdict::Fail || case.change.is_some();
    if !run.bless.is_empty() && run.cases.iter().any(needs_record) {
        let command = line(&run.bless);
        lines.push(format!("to record this run as the baseline: {command}"));
    }
    lines.push(closing_line(run));
    lines.join("\n")
}

/// The same, with no styles.
pub fn plain_summary(run: &Run) -> String {
    anstream::adapter::strip_str(&summary(run)).to_string()
}

/// The cases that are worth a mention, in groups.
fn sections(run: &Run) -> Vec<String> {
    let of_clauses = |title| Section {
        clauses: &run.suite.clauses,
        ..Section::new(title)
    };
    let mut gating = of_clauses("failures by clause");
    let mut advisory = of_clauses("failures that this profile does not gate on");
    let mut known = Section::new("known failures, by the baseline's reason");
    let mut flaky = Section::new("flaky cases, which may pass or fail");
    let mut unverifiable = Section::new("unverifiable, by reason");
    let mut skips = Section {
        is_terse: true,
        ..Section::new("skips by reason")
    };
    for case in &run.cases {
        let excuse = case.details().baseline_reason.as_deref();
        if let Some(excuse) = excuse {
            let section = if case.details().may_vary {
                &mut flaky
            } else {
                &mut known
            };
            section.add(excuse, case);
        }
        if !case.selected() {
            continue;
        }
        let reason = case.details().reason.as_deref().unwrap_or_default();
        match case.status {
            Status::Fail if !case.baselined => {
                let section = if case.gates {
                    &mut gating
                } else {
                    &mut advisory
                };
                if let Some(clause) = case.blamed().first() {
                    section.add(clause, case);
                }
            }
            Status::Unverifiable if excuse.is_none() => unverifiable.add(reason, case),
            Status::Skip if excuse.is_none() => skips.add(reason, case),
            _ => {}
        }
    }
    let mut lines = Vec::new();
    for section in [gating, advisory, known, flaky, unverifiable, skips] {
        section.write(&mut lines);
    }
    if let Some(baseline) = &run.baseline {
        let path = line(&baseline.path);
        let version = line(&baseline.suite_version);
        let mut title = format!("against the baseline {path} (suite {version})");
        if let Some(label) = &baseline.label {
            title += &format!(", under the label {}", line(label));
        }
        let mut changes = Section::new(&title);
        for case in &run.cases {
            if let Some(standing) = standing(case) {
                changes.add(standing, case);
            }
        }
        changes.write(&mut lines);
    }
    lines
}

/// Keeps what an upgrade of the suite brought apart from what the implementation did.
fn standing(case: &CaseResult) -> Option<&'static str> {
    Some(match (case.change, case.verdict()) {
        (Some(Change::New), Verdict::Fail) => "new cases that fail",
        (Some(Change::New), _) => "new cases that need no action",
        (Some(Change::Changed), Verdict::Fail) => "changed cases whose entry no longer holds",
        (Some(Change::Changed), _) => "changed cases that do not fail",
        (None, Verdict::Fail) if case.status == Status::Pass => "stale entries, which now pass",
        (None, Verdict::Fail) => "regressions",
        (None, _) => return None,
    })
}

/// The ids of cases, grouped by what they have in common.
struct Section<'a> {
    title: &'a str,
    groups: BTreeMap<&'a str, Vec<&'a str>>,
    /// A group that is too large to list is only counted.
    is_terse: bool,
    /// Where the groups are clauses, their texts.
    clauses: &'a [Clause],
}

impl<'a> Section<'a> {
    fn new(title: &'a str) -> Self {
        let groups = BTreeMap::new();
        Self {
            title,
            groups,
            is_terse: false,
            clauses: &[],
        }
    }

    fn add(&mut self, key: &'a str, case: &'a CaseResult) {
        self.groups.entry(key).or_default().push(&case.id);
    }

    fn write(&self, lines: &mut Vec<String>) {
        if !self.groups.is_empty() {
            lines.push(paint(BOLD, format!("{}:", self.title)));
        }
        for (key, ids) in &self.groups {
            let all = ids.len();
            if self.is_terse && all > IDS_LISTED {
                lines.push(format!("  {all:>4}  {}", line(key)));
                continue;
            }
            let mut listed = line(&ids[..all.min(IDS_LISTED)].join(", ")).into_owned();
            if all > IDS_LISTED {
                listed += &format!(", and {} more", all - IDS_LISTED);
            }
            let heading = match self.clauses.iter().find(|clause| clause.id == *key) {
                Some(clause) => format!("{key}: {}", shorten(&clause.text, CLAUSE_SHOWN)),
                None => (*key).to_owned(),
            };
            lines.push(format!(
                "  {all:>4}  {}\n        - {listed}",
                line(&heading)
            ));
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} passed, {} failed", self.passed, self.failed)?;
        if self.known > 0 {
            write!(out, " ({} known)", self.known)?;
        }
        if self.unverifiable > 0 {
            write!(out, ", {} unverifiable", self.unverifiable)?;
        }
        write!(out, ", {} skipped", self.skipped)?;
        if self.unselected > 0 {
            write!(out, ", {} not selected", self.unselected)?;
        }
        if self.flaky > 0 {
            write!(out, "; {} listed as flaky", self.flaky)?;
        }
        Ok(())
    }
}

fn closing_line(run: &Run) -> String {
    let mut closing = line(&run.title()).into_owned();
    let details = || run.cases.iter().map(CaseResult::details);
    // `default` is worth naming only where it leaves something out.
    let leaves_out = details().any(|case| case.obstacle == Some(Obstacle::Profile));
    if leaves_out || !["", DEFAULT_PROFILE].contains(&run.profile.id.as_str()) {
        closing += &format!(", profile {}", line(&run.profile.id));
    }
    let cases = count(run.cases.len(), "case");
    closing += &format!(": {}. {cases}: {}", verdict(run.verdict), Tally::of(run));
    // A stale entry fails the gate without being a failure, so the tally alone would not explain
    // the verdict.
    let stale = details().filter(|case| case.stale.is_some()).count();
    if stale > 0 {
        closing += &format!("; the baseline is stale for {}", count(stale, "case"));
    }
    closing
}
