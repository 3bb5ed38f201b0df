//! A GitHub Actions step summary, and annotations.

use super::{by_cause, markdown, plain_failure};
use crate::base::escape::line;
use crate::base::output::Output;
use crate::base::{Error, Result};
use crate::model::report::{Report, Verdict};

/// GitHub shows no more error annotations than this for a step.
const MOST_ANNOTATIONS: usize = 10;
const CASES_DETAILED: usize = 20;
/// GitHub drops a summary of 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;

/// The file that GitHub gave this step for its summary.
pub fn summary_file() -> Result<Output> {
    let help = "ask for this only on GitHub Actions, or set it to a file";
    let file = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty());
    Output::new(
        file.ok_or_else(|| Error::new("GITHUB_STEP_SUMMARY is not set", help))?
            .as_ref(),
    )
}

/// Adds to the summary, which other commands of the step may have begun.
pub fn append_summary(file: &Output, report: &Report) -> Result<()> {
    let mut summary = markdown::overview(report);
    let room = SUMMARY_BYTES.saturating_sub(
        file.path()
            .metadata()
            .map_or(0, |metadata| metadata.len() as usize),
    );
    for details in report
        .runs
        .iter()
        .map(|run| markdown::details(run, CASES_DETAILED))
    {
        if summary.len() + details.len() < room {
            summary.extend(["\n", &details]);
        }
    }
    file.append_text(&(summary + "\n"))
}

/// A workflow command, on one line, for each of the first things that stop the gate.
pub fn annotations(report: &Report) -> Vec<String> {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let annotation = |title: String, message: &str| {
        format!(
            "::error title={}::{}",
            data(&line(&title)).replace(':', "%3A").replace(',', "%2C"),
            data(message)
        )
    };
    let of_runs = report.runs.iter().flat_map(|run| {
        let problems = run
            .problems
            .iter()
            .map(move |problem| annotation(run.title(), &line(&problem.message)));
        let stopping = run
            .cases
            .iter()
            .filter(|case| case.verdict() != Verdict::Pass);
        problems.chain(
            by_cause(stopping.collect())
                .into_iter()
                .map(|group| group[0])
                .map(move |case| {
                    annotation(
                        format!("{}: {}", run.title(), case.id),
                        &plain_failure(case, run),
                    )
                }),
        )
    });
    of_runs.take(MOST_ANNOTATIONS).collect()
}
