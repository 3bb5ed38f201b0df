//! Builds sites, and has `.ci/browser/site.mjs` try each in headless Chromium.

use serde_json::json;

use crate::claims::{catalogue, claim, run};
use crate::servers::*;
use crate::support::*;

#[track_caller]
fn browse(project: &Project, scenario: &str) {
    let script = repository().join(".ci/browser/site.mjs");
    // Chromium refuses a temporary folder with a long path.
    let mut node = project.command("node", &[script.to_str().unwrap(), scenario, "r.html"]);
    Ran::of(node.env_remove("TMPDIR"))
        .exits(0)
        .says(&format!("{scenario}: ok"));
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
    crate::claims::run(
        &project,
        &["--replay", "tape", "--history", "runs", "--html", "r.html"],
    )
    .exits(1);
    browse(&project, "history");
}

#[test]
#[ignore = "needs Chromium"]
fn the_history_opens_with_this_run_and_keeps_what_an_earlier_failure_saw() {
    let server = Mock::new(|asked| match asked.target.as_str() {
        "/broken" => reply(200, "", r#"{"n":2}"#),
        "/mended" if asked.ordinal < 2 => reply(200, "", r#"{"n":"as it was"}"#),
        _ => reply(200, "", r#"{"n":1}"#),
    });
    let project = catalogue(&server, json!({}), &["mended", "broken"].map(claim));
    for _ in 0..20 {
        run(&project, &[]).exits(1);
        project
            .plumbline(&["history", "runs", "--add", "report.json"])
            .exits(0);
    }
    run(&project, &["--history", "runs", "--html", "r.html"]).exits(1);
    browse(&project, "timeline");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_opens_into_its_blocks() {
    let (project, _server) = crate::sources::large();
    run(&project, &["--sources", "docs", "--html", "r.html"]).exits(1);
    browse(&project, "sources");
}

#[test]
#[ignore = "needs Chromium"]
fn coverage_and_the_audit_claim_only_what_was_run_and_lead_on() {
    let clause = |id| json!({ "id": id, "level": "must", "text": "A rule." });
    let command = |line| json!({ "command": line });
    let mutant = with(command("tr a A"), json!({ "id": "lazy", "breaks": "U-1" }));
    let suite = json!({ "clauses": (["U-1", "U-2", "U-3"].map(clause)), "reference": command("tr a-z A-Z"), "mutants": [mutant] });
    let off = with(
        case("off", "c"),
        json!({ "clauses": ["U-2"], "disabled": "for now" }),
    );
    let project = Project::empty();
    for (file, input) in [("old.json", "bb"), ("new.json", "ab")] {
        project.set_suite(suite.clone(), &[case("on", input), off.clone()]);
        project.write(
            file,
            project.plumbline(&["audit", "suite", "--json"]).stdout,
        );
    }
    project
        .run(&[
            "--audit", "old.json", "--audit", "new.json", "--html", "r.html",
        ])
        .exits(0);
    browse(&project, "gaps");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_all_suites_is_short_and_shows_findings() {
    let project = crate::explore::trivial();
    let flags = [
        "--binding",
        "reference",
        "json-canon",
        "serde_jcs",
        "--cases",
        "1000",
        "--json",
        "found.json",
    ];
    crate::explore::explore(&project, &flags).exits(1);
    for (suite, only) in [
        ("jcs", "literals/*"),
        ("flop", "*"),
        ("hacp", "canonical/*"),
        ("mcp", "*/ping"),
    ] {
        project
            .plumbline(&[
                "run",
                suite,
                "--only",
                only,
                "--json",
                &format!("{suite}.json"),
            ])
            .exits(0);
    }
    project
        .plumbline(&[
            "report",
            "jcs.json",
            "flop.json",
            "hacp.json",
            "mcp.json",
            "--findings",
            "found.json",
            "--html",
            "r.html",
        ])
        .exits(0);
    browse(&project, "suites");
}

#[test]
#[ignore = "needs Chromium"]
fn the_matrix_works_by_link_by_keyboard_in_the_dark_and_on_a_phone() {
    let project = Project::empty();
    project.plumbline(&["new", "suite", "small"]).exits(0);
    project.write(
        "audit.json",
        project
            .plumbline(&["audit", "small", "--json"])
            .exits(0)
            .stdout,
    );
    project
        .run_suite(
            "jcs",
            &[
                "--binding",
                "reference",
                "json-canon",
                "--audit",
                "audit.json",
                "--html",
                "r.html",
            ],
        )
        .exits(0);
    browse(&project, "matrix");
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_of_many_cases_is_paged() {
    let project = Project::empty();
    let cases: Vec<_> = (0..250)
        .map(|at| json!({ "id": format!("c/{at}"), "clauses": ["U-1"], "status": "pass" }))
        .collect();
    let suite = json!({ "name": "upper", "version": "1", "digest": "0" });
    let run =
        json!({ "suite": suite, "binding": { "name": "mine", "version": "1" }, "cases": cases });
    project.write(
        "r.json",
        json!({ "format": "plumbline-report/1", "verdict": "pass", "runs": [run] }).to_string(),
    );
    project
        .plumbline(&["report", "r.json", "--html", "r.html"])
        .exits(0);
    browse(&project, "paging");
}
