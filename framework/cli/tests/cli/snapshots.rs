//! The main outputs and errors, word for word. `INSTA_UPDATE=always` writes them again.

use insta::assert_snapshot;
use regex_lite::Regex;
use serde_json::json;

use crate::support::*;

/// Less what differs between machines.
fn steady(ran: Ran) -> String {
    ran.text.replace(&unruly().display().to_string(), "unruly")
}

fn mixed() -> Project {
    let needs = json!({ "capabilities": [{ "id": "deep", "reason": "depth is optional" }] });
    let wrong = with(case("wrong", "ab"), json!({ "expect": { "output": "AC" } }));
    Project::new(
        needs,
        &[
            case("right", "ab"),
            wrong,
            with(case("deep", "ab"), json!({ "requires": ["deep"] })),
        ],
    )
}

#[test]
fn a_run_of_every_suite_fits_a_screen() {
    let shown = steady(Project::empty().plumbline(&["run"]).exits(0));
    assert!(
        shown.lines().count() <= 24 && shown.lines().all(|line| line.chars().count() <= 100),
        "{shown}"
    );
    assert_snapshot!(shown);
}

#[test]
fn a_failure_then_a_baseline() {
    let project = mixed();
    assert_snapshot!(steady(project.adapter(&[]).exits(1)));
    assert_snapshot!(steady(
        project
            .adapter(&["--baseline", "known.json", "--bless", "--reason", "a bug"])
            .exits(0)
    ));
}

#[test]
fn an_audit_of_a_failing_implementation_offers_no_bless_command() {
    let ran = mixed()
        .plumbline(&["audit", "suite", "--adapter", &unruly_as("adapter")])
        .exits(1);
    assert_snapshot!(steady(ran.never_says("bless")));
}

#[test]
fn help_gives_a_suites_options_only_with_that_suite() {
    let help = |words: &[&str]| {
        Project::empty()
            .plumbline(&[&["run"], words, &["--help"]].concat())
            .exits(0)
    };
    assert_snapshot!(steady(help(&[]).never_says("--allow-tool")));
    help(&["mcp"])
        .says("--allow-tool")
        .never_says("--admin-token");
}

#[test]
fn errors() {
    let project = mixed();
    let mut said = vec![
        project.plumbline(&["run", "jsc"]),
        project.run(&[]),
        project.run(&["--adapter", "no-such-program"]),
    ];
    said.push(project.adapter(&["--only", "rihgt"]));
    project.replace("suite/cases/all.jsonl", "AC", "AB");
    said.push(project.adapter(&[]));
    project.replace("suite/cases/all.jsonl", "expect", "expects");
    said.push(project.adapter(&[]));
    assert_snapshot!(
        said.into_iter()
            .map(|ran| steady(ran.exits(2)))
            .collect::<Vec<_>>()
            .join("\n")
    );
}

#[test]
fn junit_gives_each_case_that_ran_its_time() {
    let project = Project::of(&[case("quick", "ab"), case("slow", "hang")]);
    project
        .adapter(&["--timeout", "0.3", "--junit", "r.xml"])
        .exits(1);
    let (xml, time) = (
        project.read("r.xml"),
        Regex::new(r#"<testcase name="slow"[^>]* time="([0-9.]+)""#).unwrap(),
    );
    assert!(
        time.captures(&xml).unwrap()[1].parse::<f64>().unwrap() >= 0.3,
        "{xml}"
    );
}

#[test]
fn a_refusal_by_another_exit_code_names_the_flag_and_a_bless_command_keeps_the_selection() {
    let project = Project::of(&[case("a", "a"), refusal("no", "b")]);
    let run = |flags: &[&str]| {
        project
            .run(&[&["--command", &unruly_as("command")], flags].concat())
            .exits(1)
    };
    run(&["--only", "n*"])
        .says("add --reject-exit 3")
        .says("--only 'n*' --baseline baseline.json --bless");
    run(&["--reject-exit", "4"]).never_says("add --reject-exit");
}
