//! JUnit XML. Only what stops the gate is a failure or an error; a known failure is skipped, and says so.

use std::time::Duration;

use anyhow::Result;
use plumbline::report::{CaseResult, Report, Run, Status, Verdict, headline, plain_failure};
use plumbline::text::line;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub fn render(report: &Report) -> Result<String> {
    let mut junit = quick_junit::Report::new("plumbline");
    junit.add_test_suites(report.runs.iter().map(suite));
    if report.runs.is_empty() {
        let mut nothing = TestSuite::new("plumbline");
        nothing.add_test_case(TestCase::new(
            "gate",
            stopped(Verdict::Incomplete, "the report has no run"),
        ));
        junit.add_test_suite(nothing);
    }
    Ok(junit.to_string()?)
}

fn suite(run: &Run) -> TestSuite {
    let name = line(&format!("{}::{}", run.suite.name, run.binding.name)).into_owned();
    let mut suite = TestSuite::new(name.as_str());
    suite.set_time(Duration::from_millis(run.duration_ms));
    if let Ok(started) = chrono::DateTime::parse_from_rfc3339(&run.started) {
        suite.set_timestamp(started);
    }
    let properties = [
        ("verdict", run.verdict.to_string()),
        ("digest", run.suite.digest.clone()),
        ("replayed", run.replayed.to_string()),
    ];
    suite.add_properties(
        properties
            .iter()
            .map(|(name, value)| quick_junit::Property::new(*name, line(value).as_ref())),
    );

    let problems = run
        .problems
        .iter()
        .map(|problem| problem.message.as_str())
        .collect::<Vec<_>>()
        .join("; ");
    let gate = run
        .problems
        .iter()
        .map(|problem| problem.kind.verdict())
        .max()
        .map_or_else(TestCaseStatus::success, |verdict| {
            stopped(verdict, &problems)
        });
    let cases = run
        .cases
        .iter()
        .filter(|case| case.selected())
        .map(|case| (case.id.as_str(), status(case, run), case.duration_us));
    for (id, status, took) in cases.chain([("gate", gate, 0)]) {
        let mut case = TestCase::new(line(id).as_ref(), status);
        case.set_classname(name.as_str())
            .set_time(Duration::from_micros(took.into()));
        suite.add_test_case(case);
    }
    suite
}

fn status(case: &CaseResult, run: &Run) -> TestCaseStatus {
    let mut status = match (case.verdict(), case.status) {
        (Verdict::Pass, Status::Pass) => return TestCaseStatus::success(),
        (Verdict::Pass, status) => {
            let excuse = match status {
                _ if case.details().baseline_reason.is_some() => "known: ",
                Status::Fail => "does not gate: ",
                _ => "",
            };
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(format!("{excuse}{}", headline(case)));
            skipped
        }
        (verdict, _) => stopped(
            verdict,
            case.details().stale.as_ref().unwrap_or(&headline(case)),
        ),
    };
    if !case.details().attempts.is_empty() || case.details().stale.is_some() {
        status.set_description(plain_failure(case, run));
    }
    status
}

fn stopped(verdict: Verdict, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(if verdict == Verdict::Fail {
        NonSuccessKind::Failure
    } else {
        NonSuccessKind::Error
    });
    status.set_message(line(message).as_ref());
    status
}
