//! Builds sites, and has `.ci/browser/site.mjs` try each in headless Chromium.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn browse(project: &Project, scenario: &str) {
    let script = repository().join(".ci/browser/site.mjs");
    // Chromium refuses a temporary folder with a long path.
    let mut node = project.command("node", &[script.to_str().unwrap(), scenario, "r.html"]);
    Ran::of(node.env_remove("TMPDIR")).exits(0).says(&format!("{scenario}: ok"));
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_stays_text_in_a_browser() {
    browse(&crate::reports::hostile_run().0, "hostile");
}

#[test]
#[ignore = "needs Chromium"]
fn a_regression_a_gap_and_a_recording_show_as_such() {
    let project = crate::history::three_runs();
    crate::claims::run(&project, &["--replay", "tape", "--history", "runs", "--html", "r.html"]).exits(1);
    browse(&project, "history");
}

#[test]
#[ignore = "needs Chromium"]
fn the_matrix_works_by_link_by_keyboard_in_the_dark_and_on_a_phone() {
    let project = Project::empty();
    project.plumbline(&["new", "suite", "small"]).exits(0);
    project.write("audit.json", project.plumbline(&["audit", "small", "--json"]).exits(0).stdout);
    project
        .run_suite("jcs", &["--binding", "reference", "json-canon", "--audit", "audit.json", "--html", "r.html"])
        .exits(0);
    browse(&project, "matrix");
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_of_many_cases_is_paged() {
    let project = Project::empty();
    let cases: Vec<_> =
        (0..250).map(|at| json!({ "id": format!("c/{at}"), "clauses": ["U-1"], "status": "pass" })).collect();
    let suite = json!({ "name": "upper", "version": "1", "digest": "0" });
    let run = json!({ "suite": suite, "binding": { "name": "mine", "version": "1" }, "cases": cases });
    project.write("r.json", json!({ "format": "plumbline-report/1", "verdict": "pass", "runs": [run] }).to_string());
    project.plumbline(&["report", "r.json", "--html", "r.html"]).exits(0);
    browse(&project, "paging");
}
