//! JUnit XML. Only what stops the gate is a failure or an error; a known failure is
//! skipped, and says so.

use std::time::Duration;

use anyhow::Result;
use chrono::DateTime;
use plumbline::report::{CaseResult, Report, Run, Status, Verdict, headline, plain_failure};
use plumbline::text::line;
use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};

pub fn render(report: &Report) -> Result<String> {
    let mut junit = quick_junit::Report::new("plumbline");
    junit.add_test_suites(report.runs.iter().map(suite));
    if report.runs.is_empty() {
        let mut nothing = TestSuite::new("plumbline");
        let status = stopped(Verdict::Incomplete, "the report has no run");
        nothing.add_test_case(TestCase::new("gate", status));
        junit.add_test_suite(nothing);
    }
    Ok(junit.to_string()?)
}

fn suite(run: &Run) -> TestSuite {
    let name = line(&format!("{}::{}", run.suite.name, run.binding.name)).into_owned();
    let mut suite = TestSuite::new(name.as_str());
    suite.set_time(Duration::from_millis(run.duration_ms));
    if let Ok(started) = DateTime::parse_from_rfc3339(&run.started) {
        suite.set_timestamp(started);
    }
    let properties = [
        ("verdict", run.verdict.to_string()),
        ("digest", run.suite.digest.clone()),
        ("replayed", run.replayed.to_string()),
    ];
    for (name, value) in properties {
        suite.add_property(Property::new(name, line(&value).as_ref()));
    }

    let selected = run.cases.iter().filter(|case| case.selected());
    let cases = selected.map(|case| (case.id.as_str(), status(case, run), case.duration_us));
    for (id, status, took) in cases.chain([("gate", gate(run), 0)]) {
        let mut case = TestCase::new(line(id).as_ref(), status);
        case.set_classname(name.as_str())
            .set_time(Duration::from_micros(took.into()));
        suite.add_test_case(case);
    }
    suite
}

fn gate(run: &Run) -> TestCaseStatus {
    let problems = run.problems.iter();
    let messages: Vec<_> = problems.clone().map(|problem| &*problem.message).collect();
    match problems.map(|problem| problem.kind.verdict()).max() {
        Some(worst) => stopped(worst, &messages.join("; ")),
        None => TestCaseStatus::success(),
    }
}

fn status(case: &CaseResult, run: &Run) -> TestCaseStatus {
    let details = case.details();
    let mut status = match (case.verdict(), case.status) {
        (Verdict::Pass, Status::Pass) => return TestCaseStatus::success(),
        (Verdict::Pass, status) => {
            let excuse = match (&details.baseline_reason, status) {
                (Some(_), _) => "known: ",
                (None, Status::Fail) => "does not gate: ",
                (None, _) => "",
            };
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(format!("{excuse}{}", headline(case)));
            skipped
        }
        (verdict, _) => stopped(verdict, details.stale.as_ref().unwrap_or(&headline(case))),
    };
    if !details.attempts.is_empty() || details.stale.is_some() {
        status.set_description(plain_failure(case, run));
    }
    status
}

fn stopped(verdict: Verdict, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(match verdict {
        Verdict::Fail => NonSuccessKind::Failure,
        _ => NonSuccessKind::Error,
    });
    status.set_message(line(message).as_ref());
    status
}
