//! Exploring: what it finds, what it must not find, and what it keeps.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use crate::support::*;

/// Three trivial cases under the name of `jcs`, so that its bindings apply.
pub fn trivial() -> Project {
    let jcs: Value = serde_json::from_slice(
        &std::fs::read(repository().join("vectors/jcs/suite.json")).unwrap(),
    )
    .unwrap();
    let cases = [("a", r#"{"a":1}"#), ("b", "[true]"), ("c", r#""x""#)]
        .map(|(id, text)| with(case(id, text), json!({ "expect": { "output": text } })));
    Project::new(
        json!({ "name": "jcs", "spec": { "title": jcs["spec"]["title"] }, "capabilities": jcs["capabilities"] }),
        &cases,
    )
}

pub fn explore(project: &Project, flags: &[&str]) -> Ran {
    project.plumbline(&[&["explore", "suite"], flags].concat())
}

fn inputs(findings: &Value) -> Vec<Vec<u8>> {
    let all = findings["findings"].as_array().unwrap().iter();
    all.map(|found| BASE64.decode(found["input"].as_str().unwrap()).unwrap())
        .collect()
}

fn faulty(setting: &str) -> String {
    format!("env {setting} {}", unruly_as("adapter"))
}

#[test]
fn a_fault_that_no_case_shows_is_found_and_shrunk_and_one_seed_gives_one_result() {
    let project = trivial();
    project.run(&["--binding", "sorts-by-code-point"]).exits(0);
    let flags = [
        "--binding",
        "reference",
        "sorts-by-code-point",
        "--cases",
        "6000",
        "--json",
        "-",
    ];
    let findings = explore(&project, &flags).exits(1).json();
    assert_eq!(
        [&findings["format"], &findings["tried"]],
        [&json!("plumbline-findings/1"), &json!(6000)]
    );
    let smallest = inputs(&findings).into_iter().min_by_key(Vec::len).unwrap();
    let names: serde_json::Map<_, _> = serde_json::from_slice(&smallest).unwrap();
    assert!(
        names.len() == 2
            && names
                .keys()
                .any(|name| name.chars().any(|letter| letter > '\u{FFFF}')),
        "{names:?}"
    );
    assert_eq!(findings, explore(&project, &flags).json());
}

#[test]
fn two_that_agree_give_no_finding_and_two_that_accept_nothing_give_no_pass() {
    let (project, right) = (Project::of(&[case("a", "ab")]), unruly_as("adapter"));
    explore(
        &project,
        &["--adapter", &right, "--adapter", &right, "--cases", "500"],
    )
    .exits(0)
    .says("0 findings");
    let project = Project::of(&[refusal("a", "ab")]);
    explore(
        &project,
        &["--adapter", &right, "--adapter", &right, "--cases", "1"],
    )
    .exits(3);
    explore(&project, &["--adapter", &right]).refuses(&["two or more"]);
}

#[test]
fn the_one_that_stands_alone_is_named_and_its_draft_does_not_load() {
    let (project, right) = (Project::of(&[case("a", "ab")]), unruly_as("adapter"));
    let flags = [
        "--adapter",
        &right,
        "--adapter",
        &right,
        "--adapter",
        &faulty("UNRULY_BUG=a=b"),
        "--cases",
        "500",
    ];
    explore(
        &project,
        &[&flags[..], &["--drafts", "drafts", "--json", "found.json"]].concat(),
    )
    .exits(1)
    .says("unruly (3) stands alone");
    assert_eq!(inputs(&project.json("found.json"))[0], b"a");
    project.copy_in(&project.path("drafts"), "suite/cases");
    project.plumbline(&["lock", "suite"]).refuses(&["found-"]);
}

#[test]
fn a_crash_is_a_finding_though_all_share_it() {
    let (project, right) = (
        Project::of(&[case("a", "ab"), case("b", "throw")]),
        unruly_as("adapter"),
    );
    explore(
        &project,
        &["--adapter", &right, "--adapter", &right, "--cases", "2"],
    )
    .exits(1)
    .says("crashed: an exception");
}

#[test]
fn what_a_capability_explains_can_be_set_aside() {
    let flags = [
        "explore",
        "jcs",
        "--binding",
        "reference",
        "serde_jcs",
        "--cases",
        "3000",
        "--json",
        "-",
    ];
    let all = Project::empty().plumbline(&flags).exits(1).json();
    let rest = Project::empty()
        .plumbline(&[&flags[..], &["--set-aside"]].concat())
        .says("set aside under")
        .json();
    assert!(inputs(&rest).len() < inputs(&all).len());
}

#[test]
#[cfg(unix)]
fn an_interrupted_search_keeps_its_findings() {
    let (project, right, wrong) = (
        Project::of(&[case("a", "ab")]),
        unruly_as("adapter"),
        faulty("UNRULY_BUG=a=b"),
    );
    let flags = [
        "explore",
        "suite",
        "--adapter",
        &right,
        "--adapter",
        &wrong,
        "--seconds",
        "600",
        "--json",
        "found.json",
    ];
    let mut search = project
        .command(PLUMBLINE, &flags)
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let was_saved = eventually(|| project.path("found.json").exists());
    Ran::of(&mut project.command("kill", &["-INT", &search.id().to_string()])).exits(0);
    assert!(!search.wait().unwrap().success() && was_saved);
    assert_eq!(inputs(&project.json("found.json"))[0], b"a");
    project.assert_nothing_is_left();
}

#[test]
#[cfg(unix)]
fn what_grows_from_a_refusal_is_compared_as_the_accepted_cases_are() {
    let valid = json!({ "expect": { "output": "[1]" }, "compare": "json" });
    let project = Project::of(&[refusal("bad", "[1]"), with(case("good", "[1]"), valid)]);
    project.write(
        "echo.sh",
        r#"read -r text; case $text in '[1]'*) echo "[1]$1" ;; *) exit 1 ;; esac"#,
    );
    explore(
        &project,
        &[
            "--command",
            "sh echo.sh",
            "--command",
            "sh echo.sh ' '",
            "--cases",
            "2",
        ],
    )
    .exits(0);
}
