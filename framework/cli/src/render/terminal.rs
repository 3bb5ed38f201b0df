//! A report on the terminal.

use std::cmp::Reverse;
use std::collections::HashMap;

use plumbline::report::{self, BOLD, CaseResult, Report, Run, Status, Tally, Verdict, paint};
use plumbline::text::{count, line};

use crate::output::{self, cell};

const FAILURES_SHOWN: usize = 10;

pub fn print(report: &Report, verbose: bool) {
    // Of several suites, one that passes has only its row.
    let is_of_another_suite = |run: &Run| run.suite.name != report.runs[0].suite.name;
    let is_overview = !verbose && report.runs.iter().any(is_of_another_suite);
    for run in &report.runs {
        if is_overview && run.verdict == Verdict::Pass {
            for warning in &run.warnings {
                output::warn(&line(&format!("{}: {warning}", run.suite.name)));
            }
        } else {
            print_cases(run, verbose);
            say!("{}\n", report::summary(run));
        }
    }
    if report.runs.len() + report.unavailable.len() > 1 {
        print_table(report, is_overview);
    }
}

/// Lists the cases if asked, then shows in full each one that needs attention.
pub fn print_cases(run: &Run, verbose: bool) {
    let selected = || run.cases.iter().filter(|case| case.selected());
    if verbose {
        for case in selected() {
            let label = report::label(case);
            let row = format!("{label} {}  {}", line(&case.id), report::headline(case));
            say!("{}", row.trim_end());
        }
        say!("");
    }
    // One who asks for a single case wants to see it, even if it is known.
    let everything = verbose || selected().count() == 1;
    let of_note = |case: &&CaseResult| {
        case.verdict() != Verdict::Pass
            || matches!(case.status, Status::Fail | Status::Unverifiable)
                && (everything || !case.baselined)
    };
    let mut cases: Vec<_> = selected()
        .filter(of_note)
        .filter(|case| !case.details().attempts.is_empty() || case.details().stale.is_some())
        .collect();
    cases.sort_by_key(|case| Reverse(case.verdict()));
    let mut groups: Vec<_> = if verbose {
        cases.iter().map(|case| vec![*case]).collect()
    } else {
        report::by_cause(cases)
    };
    let most = if verbose { usize::MAX } else { FAILURES_SHOWN };
    if groups.len() > most {
        // Each clause gets its turn before any has a second.
        let mut turns: HashMap<_, usize> = HashMap::new();
        groups.sort_by_cached_key(|group| {
            let turn = turns.entry(group[0].blamed().first()).or_default();
            *turn += 1;
            (Reverse(group[0].verdict()), *turn)
        });
    }
    for group in groups.iter().take(most) {
        let case = group[0];
        let others = match group.len() - 1 {
            0 => String::new(),
            others => format!(", and {} of the same cause", count(others, "other case")),
        };
        let id = paint(BOLD, line(&case.id));
        say!(
            "{} {id}{others}\n{}\n",
            report::label(case),
            report::failure(case, run)
        );
    }
    if groups.len() > most {
        let hidden: usize = groups[most..].iter().map(Vec::len).sum();
        say!("and {hidden} more; --verbose shows them all\n");
    }
}

fn print_table(report: &Report, is_overview: bool) {
    let ran = report.runs.iter().map(|run| {
        // Versions tell implementations of one suite apart.
        let is_of_its_suite = |other: &&Run| other.suite.name == run.suite.name;
        let has_rival = report.runs.iter().filter(is_of_its_suite).count() > 1;
        let detail = |text| cell(if has_rival || !is_overview { text } else { "" });
        let tally = Tally::of(run);
        [
            cell(&run.suite.name),
            cell(&run.binding.name),
            detail(&run.binding.version),
            detail(run.binding.runtime.as_deref().unwrap_or_default()),
            tally.passed.to_string(),
            tally.failed.to_string(),
            tally.known.to_string(),
            tally.unverifiable.to_string(),
            tally.skipped.to_string(),
            report::verdict(run.verdict),
        ]
    });
    let absent = report.unavailable.iter().map(|absent| {
        let mut row: [String; 10] = Default::default();
        row[0] = cell(&absent.suite);
        row[1] = cell(&absent.binding);
        row[9] = cell(&absent.reason);
        row
    });
    let heading = [
        "suite",
        "binding",
        "version",
        "runtime",
        "pass",
        "fail",
        "known",
        "unverifiable",
        "skip",
        "gate",
    ];
    output::table(heading, ran.chain(absent));

    let mut notes = Vec::new();
    if report.runs.iter().any(|run| Tally::of(run).known > 0) {
        notes.push("a known failure is one that the binding's baseline lists");
    }
    if is_overview {
        notes.push("`plumbline run SUITE` or --verbose gives the reason for each skip");
    }
    let verdict = report::verdict(report.verdict);
    if notes.is_empty() {
        say!("\nverdict: {verdict}");
    } else {
        say!("\nverdict: {verdict} ({})", notes.join("; "));
    }
}
