//! A report on the terminal.

use plumbline::report::{BOLD, CaseResult, Report, Run, Status, Tally, Verdict, paint};
use plumbline::text::{count, line};

use crate::output;

const FAILURES_SHOWN: usize = 20;

pub fn print(report: &Report, verbose: bool) {
    // Of several suites, one that passes has only its row.
    let is_overview = !verbose
        && report
            .runs
            .iter()
            .any(|run| run.suite.name != report.runs[0].suite.name);
    for run in &report.runs {
        if is_overview && run.verdict == Verdict::Pass {
            run.warnings
                .iter()
                .for_each(|warning| output::warn(&line(&format!("{}: {warning}", run.suite.name))));
        } else {
            print_cases(run, verbose);
            say!("{}\n", plumbline::report::summary(run));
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
        selected().for_each(|case| {
            say!(
                "{}",
                format!(
                    "{} {}  {}",
                    plumbline::report::label(case),
                    line(&case.id),
                    plumbline::report::headline(case)
                )
                .trim_end()
            )
        });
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
    cases.sort_by_key(|case| std::cmp::Reverse(case.verdict()));
    let groups = if verbose {
        cases.iter().map(|case| vec![*case]).collect()
    } else {
        plumbline::report::by_cause(cases)
    };
    let shown = if verbose {
        groups.len()
    } else {
        groups.len().min(FAILURES_SHOWN)
    };
    for group in &groups[..shown] {
        let others = (group.len() > 1).then(|| {
            format!(
                ", and {} of the same cause",
                count(group.len() - 1, "other case")
            )
        });
        let (case, others) = (group[0], others.unwrap_or_default());
        say!(
            "{} {}{others}\n{}\n",
            plumbline::report::label(case),
            paint(BOLD, line(&case.id)),
            plumbline::report::failure(case, run)
        );
    }
    if shown < groups.len() {
        say!(
            "and {} more; --verbose shows them all\n",
            groups[shown..].iter().map(Vec::len).sum::<usize>()
        );
    }
}

fn print_table(report: &Report, is_overview: bool) {
    let ran = report.runs.iter().map(|run| {
        let Tally {
            passed,
            failed,
            known,
            unverifiable,
            skipped,
            ..
        } = Tally::of(run);
        let text = |text: &str| line(text).into_owned();
        let [passed, failed, known, unverifiable, skipped] =
            [passed, failed, known, unverifiable, skipped].map(|number| number.to_string());
        let (binding, runtime) = (
            &run.binding,
            run.binding.runtime.as_deref().unwrap_or_default(),
        );
        // Versions tell implementations of one suite apart.
        let has_rival = report
            .runs
            .iter()
            .filter(|other| other.suite.name == run.suite.name)
            .count()
            > 1;
        let detail = |detail: &str| {
            if has_rival || !is_overview {
                text(detail)
            } else {
                String::new()
            }
        };
        [
            text(&run.suite.name),
            text(&binding.name),
            detail(&binding.version),
            detail(runtime),
            passed,
            failed,
            known,
            unverifiable,
            skipped,
            plumbline::report::verdict(run.verdict),
        ]
    });
    let absent = report.unavailable.iter().map(|absent| {
        let mut row: [String; 10] = Default::default();
        (row[0], row[1], row[9]) = (
            line(&absent.suite).into_owned(),
            line(&absent.binding).into_owned(),
            line(&absent.reason).into_owned(),
        );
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
    output::table(heading, &ran.chain(absent).collect::<Vec<_>>());
    let known = report
        .runs
        .iter()
        .any(|run| Tally::of(run).known > 0)
        .then_some("a known failure is one that the binding's baseline lists");
    let notes: Vec<_> = known
        .into_iter()
        .chain(
            is_overview
                .then_some("`plumbline run SUITE` or --verbose gives the reason for each skip"),
        )
        .collect();
    let notes = if notes.is_empty() {
        String::new()
    } else {
        format!(" ({})", notes.join("; "))
    };
    say!(
        "\nverdict: {}{notes}",
        plumbline::report::verdict(report.verdict)
    );
}
