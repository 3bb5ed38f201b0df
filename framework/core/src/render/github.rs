//! A GitHub Actions step summary, and annotations.

use super::{by_cause, markdown, plain_failure};
use crate::base::escape::line;
use crate::base::output::Output;
use crate::base::{Error, Result};
use crate::model::report::{CaseResult, Report, Verdict};

/// GitHub shows no more error annotations than this for a step.
const MOST_ANNOTATIONS: usize = 10;
const CASES_DETAILED: usize = 20;
/// GitHub drops a summary of 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;

/// The file that GitHub gave this step for its summary.
pub fn summary_file() -> Result<Output> {
    let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty()) else {
        let help = "ask for this only on GitHub Actions, or set it to a file";
        return Err(Error::new("GITHUB_STEP_SUMMARY is not set", help));
    };
    Output::new(file.as_ref())
}

/// Adds to the summary, which other commands of the step may have begun.
pub fn append_summary(file: &Output, report: &Report) -> Result<()> {
    let mut summary = markdown::overview(report);
    let used = file.path().metadata().map_or(0, |metadata| metadata.len());
    let room = SUMMARY_BYTES.saturating_sub(used as usize);
    for run in &report.runs {
        let details = markdown::details(run, CASES_DETAILED);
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
    let annotation = |title: &str, message: &str| {
        let title = data(&line(title)).replace(':', "%3A").replace(',', "%2C");
        format!("::error title={title}::{}", data(message))
    };
    let mut all = Vec::new();
    for run in &report.runs {
        for problem in &run.problems {
            all.push(annotation(&run.title(), &line(&problem.message)));
        }
        let stops_gate = |case: &&CaseResult| case.verdict() != Verdict::Pass;
        let groups = by_cause(run.cases.iter().filter(stops_gate).collect());
        for group in groups.iter().take(MOST_ANNOTATIONS) {
            let title = format!("{}: {}", run.title(), group[0].id);
            all.push(annotation(&title, &plain_failure(group[0], run)));
        }
        if all.len() >= MOST_ANNOTATIONS {
            break;
        }
    }
    all.truncate(MOST_ANNOTATIONS);
    all
}
