//! A report as Markdown. Text is escaped, and a fence is longer than any run of backticks inside it.

use std::collections::BTreeMap;

use super::{Tally, by_cause, headline, label};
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
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!(
        "{fence}text\n{}\n{fence}\n",
        text.lines().map(line).collect::<Vec<_>>().join("\n")
    )
}

/// The exact request, and the start of its response.
pub fn exchange(exchange: &Exchange, most: usize) -> String {
    let headers: String = exchange
        .headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\n"))
        .collect();
    let status = exchange
        .status
        .map(|status| format!("status {status}"))
        .into_iter()
        .chain(exchange.error.clone());
    let request = format!(
        "{} {}\n{headers}\n{}",
        exchange.method,
        exchange.url,
        shorten(&exchange.body, most)
    );
    let outcome = status
        .chain([format!(
            "sent at {}, took {} ms",
            exchange.time, exchange.duration_ms
        )])
        .collect::<Vec<_>>()
        .join("; ");
    fenced(&format!(
        "{}\n\n<- {outcome}\n{}",
        request.trim_end(),
        shorten(&exchange.response, most)
    ))
}

/// A case's clauses with their sources, and its input, as a list.
pub fn grounds(case: &CaseResult, run: &Run) -> String {
    let mut list = String::new();
    let mut item = |name: &str, value: Option<&String>| {
        list.extend(value.map(|value| format!("- {name}: {}\n", text(value))))
    };
    for clause in run.clauses_of(case) {
        item(
            "Clause",
            Some(&format!("{} ({}) {}", clause.id, clause.level, clause.text)),
        );
        let source = [&clause.source, &clause.section, &clause.measured_at]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>();
        item(
            "Source",
            Some(&source.join(", ")).filter(|source| !source.is_empty()),
        );
        item("Quote", clause.quote.as_ref());
        item("Effect", clause.effect.as_ref());
    }
    item("From", case.details().origin.as_ref());
    item(
        "Input",
        case.details()
            .input
            .as_ref()
            .filter(|input| !input.contains('\n')),
    );
    item("Known", case.details().baseline_reason.as_ref());
    item("Baseline", case.details().stale.as_ref());
    list.extend(
        case.details()
            .input
            .iter()
            .filter(|input| input.contains('\n'))
            .map(|input| format!("- Input:\n\n{}", fenced(input))),
    );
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
    let seen = [
        ("Under", &attempt.under),
        ("Expected", &attempt.expected),
        ("Observed", &attempt.observed),
    ];
    parts.push(
        seen.into_iter()
            .filter_map(|(name, value)| Some(format!("- {name}: {}\n", text(value.as_ref()?))))
            .collect(),
    );
    parts.extend(
        attempt
            .diff
            .iter()
            .chain(&attempt.marked)
            .map(|shown| fenced(shown)),
    );
    let exchanges: Vec<_> = run
        .evidence_of(attempt)
        .filter(|_| attempt.status != Status::Pass)
        .collect();
    parts.extend(
        exchanges[exchanges.len().saturating_sub(most_exchanges)..]
            .iter()
            .map(|shown| exchange(shown, most)),
    );
    parts.extend((!attempt.log.is_empty()).then(|| fenced(&attempt.log)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

impl Report {
    /// The report as Markdown, in which text from suites and implementations stays text.
    pub fn to_markdown(&self) -> String {
        let details = self.runs.iter().map(|run| details(run, CASES_DETAILED));
        [overview(self)]
            .into_iter()
            .chain(details)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// The verdict, and a row for each run.
pub(super) fn overview(report: &Report) -> String {
    let ran = report.runs.iter().map(|run| {
        format!(
            "| {} | **{}** | {} |\n",
            text(&run.title()),
            run.verdict,
            Tally::of(run)
        )
    });
    let absent = report.unavailable.iter().map(|absent| {
        format!(
            "| {}, {} | not run | {} |\n",
            text(&absent.suite),
            text(&absent.binding),
            text(&absent.reason)
        )
    });
    format!(
        "# Plumbline: {}\n\n| Run | Verdict | Cases |\n|---|---|---|\n{}",
        report.verdict,
        ran.chain(absent).collect::<String>()
    )
}

pub(super) fn details(run: &Run, most_cases: usize) -> String {
    let mut parts = vec![format!("## {}\n", text(&run.title())), about(run)];
    let is_plain_skip =
        |case: &CaseResult| case.status == Status::Skip && case.verdict() == Verdict::Pass;
    let mut listed: Vec<_> = run
        .cases
        .iter()
        .filter(|case| {
            !is_plain_skip(case)
                && (case.status != Status::Pass
                    || case.details().stale.is_some()
                    || !case.details().attempts.is_empty())
        })
        .collect();
    listed.sort_by_key(|case| {
        (
            std::cmp::Reverse(case.verdict()),
            case.status == Status::Pass,
        )
    });
    if !listed.is_empty() {
        let row = |case: &&CaseResult| {
            let result = anstream::adapter::strip_str(&label(case)).to_string();
            format!(
                "| {} | {result} | {} |\n",
                text(&case.id),
                text(case.details().stale.as_ref().unwrap_or(&headline(case)))
            )
        };
        parts.push(format!(
            "| Case | Result | Reason |\n|---|---|---|\n{}",
            listed.iter().take(ROWS_LISTED).map(row).collect::<String>()
        ));
        parts.extend(more(listed.len(), ROWS_LISTED));
    }
    let mut skips: BTreeMap<_, usize> = BTreeMap::new();
    run.cases
        .iter()
        .filter(|case| is_plain_skip(case) && case.selected())
        .for_each(|case| *skips.entry(headline(case)).or_default() += 1);
    parts.extend((!skips.is_empty()).then(|| {
        skips
            .iter()
            .take(ROWS_LISTED)
            .map(|(reason, cases)| format!("- {cases} skipped: {}\n", text(reason)))
            .collect()
    }));

    listed.retain(|case| !case.details().attempts.is_empty() && !case.baselined);
    let listed: Vec<_> = by_cause(listed).into_iter().flat_map(told_apart).collect();
    for case in listed.iter().take(most_cases) {
        parts.extend([format!("### {}\n", text(&case.id)), grounds(case, run)]);
        parts.extend(
            (1..)
                .zip(&case.details().attempts)
                .map(|(ordinal, tried)| attempt(ordinal, tried, run, 3, EXCERPT_CHARACTERS)),
        );
        parts.extend(run.rerun_of(case).as_deref().map(fenced));
    }
    parts.extend(more(listed.len(), most_cases));
    parts.join("\n")
}

/// A broken clause is shown once, however many cases saw it.
fn told_apart(mut group: Vec<&CaseResult>) -> Vec<&CaseResult> {
    group.truncate(if group[0].details().breaks.is_some() {
        1
    } else {
        usize::MAX
    });
    group
}

fn about(run: &Run) -> String {
    let when = if run.replayed {
        "Replayed: only the last known state, recorded"
    } else {
        "Run"
    };
    let mut items = vec![
        format!(
            "{when} at {}, under the profile {}",
            run.started, run.profile.id
        ),
        format!("Suite digest {}", run.suite.digest),
    ];
    items.extend(
        run.shard
            .map(|shard| format!("Shard {} of {}", shard.index, shard.count)),
    );
    items.extend(
        run.facts
            .iter()
            .map(|(name, fact)| format!("Its {name}: {}", super::fact(fact))),
    );
    items.extend(
        run.problems
            .iter()
            .map(|problem| format!("Problem: {}", problem.message)),
    );
    items.extend(
        run.warnings
            .iter()
            .map(|warning| format!("Warning: {warning}")),
    );
    items
        .iter()
        .map(|item| format!("- {}\n", text(item)))
        .collect()
}

fn more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("The JSON report has {} more.\n", count(all - shown, "case")))
}
