//! Baselines: what they excuse, what makes them stale, and how blessing writes them.

use serde_json::{Value, json};

use crate::support::*;

const BASELINE: [&str; 2] = ["--baseline", "baseline.json"];

fn capabilities() -> Value {
    json!({ "capabilities": [{ "id": "deep", "reason": "optional" }, { "id": "wide", "reason": "optional" }] })
}

fn cases() -> Vec<Value> {
    let needing = |id: &str| with(case(id, id), json!({ "requires": [id] }));
    vec![
        case("a", "a"),
        case("b", "b"),
        case("c", "c"),
        needing("deep"),
        needing("wide"),
    ]
}

fn bless(project: &Project, more: &[&str]) -> Ran {
    project.adapter(&[&BASELINE[..], &["--bless"], more].concat())
}

/// `a` is a known failure and `wide` a known skip.
fn blessed() -> Project {
    let mut project = Project::new(capabilities(), &cases());
    project
        .set("UNRULY_HAS", "deep")
        .set("UNRULY_BUG", "a=wrong")
        .adapter(&[])
        .exits(1);
    bless(&project, &["--reason", "first reason"]).exits(0);
    project
}

fn listed(project: &Project, list: &str) -> Vec<String> {
    let entry = |entry: &Value| {
        format!(
            "{}: {}",
            entry["id"].as_str().unwrap(),
            entry["reason"].as_str().unwrap()
        )
    };
    project.json("baseline.json")[list]
        .as_array()
        .unwrap()
        .iter()
        .map(entry)
        .collect()
}

#[test]
fn a_blessed_run_passes_and_still_reports_its_failures() {
    let project = blessed();
    let ran = project.adapter(&BASELINE).exits(0).says("first reason");
    assert_eq!(
        (&ran.case("a")["status"], &ran.case("a")["baselined"]),
        (&json!("fail"), &json!(true))
    );
    assert_eq!(
        project.json("baseline.json")["failures"][0]["observed"],
        "wrong"
    );
    assert_eq!(listed(&project, "skips"), ["wide: needs `wide`: optional"]);
    project.harness(&[]).exits(0);
}

#[test]
fn each_way_of_going_stale_fails_the_gate_and_says_how_to_update() {
    for (variable, value, complaint) in [
        ("UNRULY_BUG", "", "unexpected pass"),
        ("UNRULY_BUG", "a=otherwise", "a different failure"),
        ("UNRULY_BUG", "a=wrong b=too", "regressions"),
        ("UNRULY_HAS", "", "used to run, and now skips"),
        ("UNRULY_HAS", "deep wide", "but it now runs"),
    ] {
        let mut project = blessed();
        project
            .set(variable, value)
            .adapter(&BASELINE)
            .exits(1)
            .says(complaint)
            .says("--baseline baseline.json --bless");
        project
            .harness(&[])
            .exits(101)
            .says(complaint)
            .says("PLUMBLINE_BLESS=1");
        bless(&project, &["--reason", "again"]).exits(0);
        project.adapter(&BASELINE).exits(0);
    }
}

#[test]
fn a_case_that_now_skips_is_not_listed_as_ignored() {
    let mut project = blessed();
    assert_eq!(
        project
            .set("UNRULY_HAS", "")
            .harness(&["--list", "--ignored"])
            .stdout,
        "upper::unruly::wide: test\n"
    );
}

#[test]
fn a_long_wrong_answer_is_pinned_to_its_last_byte() {
    let mut project = blessed();
    bless(
        project.set("UNRULY_BUG", &format!("a={}1", "x".repeat(5000))),
        &[],
    )
    .exits(0);
    assert!(project.read("baseline.json").len() < 1000);
    project
        .set("UNRULY_BUG", &format!("a={}2", "x".repeat(5000)))
        .adapter(&BASELINE)
        .exits(1)
        .says("a different failure");
}

#[test]
fn an_entry_that_matches_no_case_fails_until_it_is_pruned() {
    let project = blessed();
    project.set_suite(capabilities(), &cases()[1..]);
    project
        .adapter(&BASELINE)
        .exits(1)
        .says("1 case that the suite does not have: a;");
    project
        .harness(&["--exact", "upper::unruly::gate"])
        .exits(101)
        .says("does not have");
    bless(&project, &["--only", "b"]).exits(1);
    bless(&project, &[]).exits(1).says("--prune");
    assert!(!listed(&project, "failures").is_empty());
    bless(&project, &["--prune"]).exits(0);
    assert!(listed(&project, "failures").is_empty());
}

#[test]
fn blessing_keeps_reasons_and_demands_one_for_each_new_failure() {
    let mut project = blessed();
    let before = project.read("baseline.json");
    bless(&project, &["--reason", "unused"]).exits(0);
    assert_eq!(project.read("baseline.json"), before);
    project.set("UNRULY_BUG", "a=changed b=new");
    bless(&project, &[]).refuses(&["nothing was written", "`b`", "--reason"]);
    bless(&project, &["--reason", " "]).refuses(&["no reason"]);
    assert_eq!(project.read("baseline.json"), before);
    bless(&project, &["--reason", "second reason"]).exits(0);
    assert_eq!(
        listed(&project, "failures"),
        ["a: first reason", "b: second reason"]
    );
}

#[test]
fn a_filtered_or_sharded_bless_keeps_what_it_did_not_run() {
    let mut project = blessed();
    let before = project.read("baseline.json");
    for narrowing in [
        ["--only", "b"],
        ["--shard", "1/3"],
        ["--shard", "2/3"],
        ["--shard", "3/3"],
    ] {
        bless(&project, &narrowing).exits(0);
        assert_eq!(project.read("baseline.json"), before, "{narrowing:?}");
    }
    project
        .set("PLUMBLINE_BLESS", "1")
        .set("UNRULY_BUG", "")
        .harness(&["::b"])
        .exits(0);
    assert_eq!(project.read("baseline.json"), before);
}

#[test]
fn a_flaky_result_cannot_be_blessed_but_a_steady_unverifiable_one_can() {
    let project = Project::of(&[
        case("fine", "a"),
        case("fickle", "fickle"),
        case("broken", "error"),
    ]);
    bless(&project, &["--reason", "why"])
        .exits(3)
        .says("cannot be blessed");
    assert!(!project.read("baseline.json").contains("fickle"));
    assert_eq!(listed(&project, "unverifiable"), ["broken: why"]);
    project.adapter(&BASELINE).exits(0);
}

#[test]
fn after_an_upgrade_new_and_changed_cases_are_apart_from_regressions() {
    let mut project = blessed();
    let mut cases = cases();
    cases[2]["expect"]["output"] = "stricter".into();
    cases[3]["title"] = "a title is no change".into();
    cases.extend([case("fresh-pass", "p"), case("fresh-fail", "f")]);
    project.set_suite(with(capabilities(), json!({ "version": "1.1.0" })), &cases);
    let ran = project
        .set("UNRULY_BUG", "a=wrong b=regressed f=no")
        .adapter(&BASELINE)
        .exits(1)
        .says("(suite 1.0.0)");
    let groups = [
        ("changed cases whose entry no longer holds", "c"),
        ("new cases that fail", "fresh-fail"),
        ("new cases that need no action", "fresh-pass"),
        ("regressions", "b"),
    ];
    groups.iter().fold(
        ran.never_says("changed cases that do not fail"),
        |ran, (group, id)| ran.says(&format!("1  {group}\n        - {id}\n")),
    );
}

#[test]
fn a_malformed_baseline_is_refused_and_left_alone() {
    for (from, to, words) in [
        (
            "\"first reason\"",
            "\" \"",
            &["baseline.json:7", "has no reason"][..],
        ),
        (
            "\"observed\"",
            "\"observd\"",
            &["baseline.json:7", "did you mean `observed`"],
        ),
        (
            "baseline/2",
            "baseline/3",
            &["unknown format", "upgrade Plumbline"],
        ),
        ("\"upper\"", "\"lower\"", &["for the suite `lower`"]),
        ("\"id\":\"wide\"", "\"id\":\"a\"", &["listed twice"]),
        ("\"b\":", "\"c\":", &["duplicate key `c`"]),
        ("\"mismatch\"", "\"mismach\"", &["did you mean `mismatch`"]),
    ] {
        let project = blessed();
        project.replace("baseline.json", from, to);
        let before = project.read("baseline.json");
        bless(&project, &[]).refuses(words);
        assert_eq!(project.read("baseline.json"), before);
    }
    blessed()
        .adapter(&["--baseline", "typo.json"])
        .refuses(&["typo.json", "no such baseline"]);
    blessed()
        .adapter(&["--bless"])
        .refuses(&["--baseline FILE"]);
}

#[test]
fn a_baseline_saved_on_windows_loads_the_same() {
    let project = blessed();
    project.write(
        "baseline.json",
        format!(
            "\u{FEFF}\r\n{}",
            project.read("baseline.json").replace('\n', "\r\n\r\n")
        ),
    );
    project.adapter(&BASELINE).exits(0).says("first reason");
}
