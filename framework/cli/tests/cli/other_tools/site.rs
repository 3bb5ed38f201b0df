//! Builds sites, and has `.ci/browser/site.mjs` try each in headless Chromium.

use serde_json::{Value, json};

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
fn the_page_of_all_suites_ranks_their_libraries_and_shows_findings() {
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
    project.run(&[
        "--binding",
        "reference",
        "--findings",
        "found.json",
        "--html",
        "r.html",
    ]);
    browse(&project, "seeds");
    // As examples/workflows/all-suites.yml does it.
    let mut reports = Vec::new();
    for (suite, flags) in [
        ("jcs", &["--binding", "json-canon", "reference"][..]),
        ("flop", &[]),
        ("hacp", &["--only", "canonical/*"]),
        ("mcp", &["--only", "*/ping"]),
    ] {
        for shard in ["1/2", "2/2"] {
            let file = format!("{suite}-{}.json", reports.len());
            project
                .plumbline(&[&["run", suite, "--shard", shard, "--json", &file], flags].concat());
            reports.push(file);
        }
    }
    let mut merge = vec!["report", "--findings", "found.json", "--html", "r.html"];
    merge.extend(reports.iter().map(String::as_str));
    project.plumbline(&merge).exits(0);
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

/// Sixty clauses with a case each. One case fails on another's clause, and one has a stale entry.
fn run_of_sixty(library: &str, profile: &str) -> Value {
    let clause = |at| {
        let source = if at == 1 {
            "javascript:alert(1)".to_owned()
        } else {
            format!("https://spec.invalid/{at}")
        };
        json!({ "id": format!("R-{at}"), "level": "must", "text": format!("Rule {at}."), "source": source })
    };
    let case = |at| {
        let odd = match at {
            1 => {
                json!({ "status": "fail", "kind": "mismatch", "breaks": "R-0", "reason": "the envelope is wrong" })
            }
            2 => json!({ "stale": "unexpected pass" }),
            _ => json!({}),
        };
        with(
            json!({ "id": format!("c/{at}"), "clauses": [format!("R-{at}")], "status": "pass" }),
            odd,
        )
    };
    let (clauses, cases): (Vec<_>, Vec<_>) = (0..60).map(|at| (clause(at), case(at))).unzip();
    json!({
        "suite": { "name": "upper", "version": "1", "digest": "0", "spec_source": "https://spec.invalid/", "clauses": clauses },
        "binding": { "name": library, "version": "1" }, "profile": { "id": profile }, "bless": "bless it", "cases": cases,
    })
}

fn browse_runs(runs: &[Value], scenario: &str) {
    let project = Project::empty();
    let report = json!({ "format": "plumbline-report/1", "verdict": "fail", "runs": runs });
    project.write("r.json", report.to_string());
    project
        .plumbline(&["report", "r.json", "--html", "r.html"])
        .exits(1);
    browse(&project, scenario);
}

#[test]
#[ignore = "needs Chromium"]
fn the_first_page_says_what_failed_and_why_and_the_views_agree() {
    browse_runs(&[run_of_sixty("mine", "default")], "answers");
}

#[test]
#[ignore = "needs Chromium"]
fn the_matrix_keeps_its_headings_their_profiles_and_the_readers_place() {
    browse_runs(
        &[
            run_of_sixty("one", "decoder"),
            run_of_sixty("other", "encoder"),
        ],
        "places",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_partial_run_does_not_bury_a_regression() {
    let ids = (0..30).map(|at| format!("c{at}"));
    let project = Project::of(&ids.map(|id| case(&id, &id)).collect::<Vec<_>>());
    for flags in [&[][..], &["--only", "c0"]] {
        project.adapter(flags).exits(0);
        project
            .plumbline(&["history", "runs", "--add", "report.json"])
            .exits(0);
    }
    project.dictate(json!({ "c29": { "output": "x" } }));
    project
        .adapter(&["--history", "runs", "--html", "r.html"])
        .exits(1);
    browse(&project, "partial");
}

#[test]
#[ignore = "needs Chromium"]
fn a_quote_that_has_left_its_page_is_said_to_have() {
    let (project, _server) = crate::sources::large();
    project.replace("docs/p37.md", "c0 is one", "c0 was one");
    run(&project, &["--sources", "docs", "--html", "r.html"]);
    browse(&project, "lost");
}
