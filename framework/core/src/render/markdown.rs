//! A report as Markdown. Text is escaped, and a fence is longer than any run of backticks inside
//! it.

use std::collections::BTreeMap;

use super::{Tally, by_cause, fact, headline, label, tail};
use crate::base::count;
use crate::base::escape::{line, shorten};
use crate::model::report::{Attempt, CaseResult, Exchange, Report, Run, Status, Verdict};

const ROWS_LISTED: usize = 500;
const CASES_DETAILED: usize = 250;
const EXCERPT_CHARACTERS: usize = 1024;

/// Text on one line that no renderer takes for markup, a link or a mention.
pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for character in line(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '!' | '$' | '@' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", "\\://")
}

/// A block of code.
pub fn fenced(text: &str) -> String {
    let ticks = text.split(|character| character != '`');
    let longest = ticks.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let lines: Vec<_> = text.lines().map(line).collect();
    format!("{fence}text\n{}\n{fence}\n", lines.join("\n"))
}

/// The exact request, and the start of its response.
pub fn exchange(exchange: &Exchange, most: usize) -> String {
    let mut request = format!("{} {}\n", exchange.method, exchange.url);
    for (name, value) in &exchange.headers {
        request += &format!("{name}: {value}\n");
    }
    request += &format!("\n{}", shorten(&exchange.body, most));
    let mut outcome = String::new();
    if let Some(status) = exchange.status {
        outcome += &format!("status {status}; ");
    }
    if let Some(error) = &exchange.error {
        outcome += &format!("{error}; ");
    }
    let took = exchange.duration_ms;
    outcome += &format!("sent at {}, took {took} ms", exchange.time);
    let request = request.trim_end();
    let response = shorten(&exchange.response, most);
    fenced(&format!("{request}\n\n<- {outcome}\n{response}"))
}

/// An item of a list, or nothing if there is no value.
fn item(name: &str, value: Option<&String>) -> String {
    match value {
        Some(value) => format!("- {name}: {}\n", text(value)),
        None => String::new(),
    }
}

/// A case's clauses with their sources, and its input, as a list.
pub fn grounds(case: &CaseResult, run: &Run) -> String {
    let mut list = String::new();
    for clause in run.clauses_of(case) {
        let whole = format!("{} ({}) {}", clause.id, clause.level, clause.text);
        list += &item("Clause", Some(&whole));
        let source = [&clause.source, &clause.section, &clause.measured_at];
        let source: Vec<_> = source.into_iter().filter_map(Option::as_deref).collect();
        let source = source.join(", ");
        if !source.is_empty() {
            list += &item("Source", Some(&source));
        }
        list += &item("Quote", clause.quote.as_ref());
        list += &item("Effect", clause.effect.as_ref());
    }
    let details = case.details();
    let input = details.input.as_ref();
    list += &item("From", details.origin.as_ref());
    list += &item("Input", input.filter(|input| !input.contains('\n')));
    list += &item("Known", details.baseline_reason.as_ref());
    list += &item("Baseline", details.stale.as_ref());
    if let Some(input) = input.filter(|input| input.contains('\n')) {
        list += &format!("- Input:\n\n{}", fenced(input));
    }
    list
}

/// What one attempt saw. One that did not pass has its last requests too.
pub fn attempt(
    ordinal: usize,
    attempt: &Attempt,
    run: &Run,
    most_exchanges: usize,
    most: usize,
) -> String {
    let reason = if attempt.reason.is_empty() {
        String::new()
    } else {
        format!(": {}", text(&attempt.reason))
    };
    let mut parts = vec![format!("Attempt {ordinal}, {}{reason}\n", attempt.status)];
    let mut seen = item("Under", attempt.under.as_ref());
    seen += &item("Expected", attempt.expected.as_ref());
    seen += &item("Observed", attempt.observed.as_ref());
    parts.push(seen);
    parts.extend(attempt.diff.as_deref().map(fenced));
    parts.extend(attempt.marked.as_deref().map(fenced));
    if attempt.status != Status::Pass {
        let exchanges: Vec<_> = run.evidence_of(attempt).collect();
        for shown in tail(&exchanges, most_exchanges) {
            parts.push(exchange(shown, most));
        }
    }
    if !attempt.log.is_empty() {
        parts.push(fenced(&attempt.log));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

impl Report {
    /// The report as Markdown, in which text from suites and implementations stays text.
    pub fn to_markdown(&self) -> String {
        let mut whole = overview(self);
        for run in &self.runs {
            whole.extend(["\n", &details(run, CASES_DETAILED)]);
        }
        whole
    }
}

/// The verdict, and a row for each run.
pub(super) fn overview(report: &Report) -> String {
    let mut table = format!("# Plumbline: {}\n\n", report.verdict);
    table += "| Run | Verdict | Cases |\n|---|---|---|\n";
    for run in &report.runs {
        let title = text(&run.title());
        table += &format!("| {title} | **{}** | {} |\n", run.verdict, Tally::of(run));
    }
    for absent in &report.unavailable {
        let names = format!("{}, {}", text(&absent.suite), text(&absent.binding));
        table += &format!("| {names} | not run | {} |\n", text(&absent.reason));
    }
    table
}

pub(super) fn details(run: &Run, most_cases: usize) -> String {
    let mut parts = vec![format!("## {}\n", text(&run.title())), about(run)];
    // The worst verdict comes first, and within each verdict the passes come last.
    let mut ranks: [Vec<&CaseResult>; 6] = Default::default();
    let mut skips: BTreeMap<_, usize> = BTreeMap::new();
    for case in &run.cases {
        let details = case.details();
        let has_more = details.stale.is_some() || !details.attempts.is_empty();
        if case.status == Status::Skip && case.verdict() == Verdict::Pass {
            if case.selected() {
                *skips.entry(headline(case)).or_default() += 1;
            }
        } else if case.status != Status::Pass || has_more {
            let rank = match case.verdict() {
                Verdict::Fail => 0,
                Verdict::Incomplete => 2,
                Verdict::Pass => 4,
            };
            ranks[rank + usize::from(case.status == Status::Pass)].push(case);
        }
    }
    let mut listed = ranks.concat();
    if !listed.is_empty() {
        parts.push(case_table(&listed));
        parts.extend(more(listed.len(), ROWS_LISTED));
    }
    if !skips.is_empty() {
        let row = |(reason, cases): (&String, _)| format!("- {cases} skipped: {}\n", text(reason));
        parts.push(skips.iter().take(ROWS_LISTED).map(row).collect());
    }

    listed.retain(|case| !case.details().attempts.is_empty() && !case.baselined);
    let mut detailed = Vec::new();
    for mut group in by_cause(listed) {
        // A broken clause is shown once, however many cases saw it.
        if group[0].details().breaks.is_some() {
            group.truncate(1);
        }
        detailed.extend(group);
    }
    for case in detailed.iter().take(most_cases) {
        parts.extend([format!("### {}\n", text(&case.id)), grounds(case, run)]);
        for (ordinal, tried) in (1..).zip(&case.details().attempts) {
            parts.push(attempt(ordinal, tried, run, 3, EXCERPT_CHARACTERS));
        }
        parts.extend(run.rerun_of(case).as_deref().map(fenced));
    }
    parts.extend(more(detailed.len(), most_cases));
    parts.join("\n")
}

fn case_table(cases: &[&CaseResult]) -> String {
    let mut table = "| Case | Result | Reason |\n|---|---|---|\n".to_owned();
    for case in cases.iter().take(ROWS_LISTED) {
        let result = anstream::adapter::strip_str(&label(case)).to_string();
        let reason = text(case.details().stale.as_ref().unwrap_or(&headline(case)));
        table += &format!("| {} | {result} | {reason} |\n", text(&case.id));
    }
    table
}

fn about(run: &Run) -> String {
    let mut list = String::new();
    let mut add = |item: String| list += &format!("- {}\n", text(&item));
    let when = if run.replayed {
        "Replayed: only the last known state, recorded"
    } else {
        "Run"
    };
    let started = format!("{when} at {}", run.started);
    add(format!("{started}, under the profile {}", run.profile.id));
    add(format!("Suite digest {}", run.suite.digest));
    if let Some(shard) = run.shard {
        add(format!("Shard {} of {}", shard.index, shard.count));
    }
    for (name, value) in &run.facts {
        add(format!("Its {name}: {}", fact(value)));
    }
    for problem in &run.problems {
        add(format!("Problem: {}", problem.message));
    }
    for warning in &run.warnings {
        add(format!("Warning: {warning}"));
    }
    list
}

fn more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("The JSON report has {} more.\n", count(all - shown, "case")))
}
