//! A baseline that several people and several machines share.

use serde_json::{Value, json};

use crate::support::*;

const BASELINE: [&str; 2] = ["--baseline", "baseline.json"];

fn run(project: &Project, flags: &[&str]) -> Ran {
    project.adapter(&[&BASELINE, flags].concat())
}

fn bless(project: &Project, reason: &str, flags: &[&str]) -> Ran {
    run(project, &[&["--bless", "--reason", reason], flags].concat())
}

/// Thirty cases, of which those that are named are answered wrongly.
fn project() -> Project {
    let cases: Vec<_> = (10..40)
        .map(|at| case(&format!("c{at}"), &format!("c{at}")))
        .collect();
    Project::of(&cases)
}

fn fail<'p>(project: &'p Project, cases: &[usize]) -> &'p Project {
    let replies = cases
        .iter()
        .map(|at| (format!("c{at}"), json!({ "output": "wrong" })));
    project.dictate(Value::Object(replies.collect()))
}

/// Blesses each branch from the present baseline, and has Git merge them. Gives its exit code.
fn merge(project: &Project, branches: [(&[usize], &str); 2], flags: &[&str]) -> Option<i32> {
    let base = project.read("baseline.json");
    project.write("base.json", &base);
    for (failing, reason) in branches {
        project.write("theirs.json", project.read("baseline.json"));
        project.write("baseline.json", &base);
        bless(fail(project, failing), reason, flags).exits(0);
    }
    let files = [
        "merge-file",
        "--diff3",
        "baseline.json",
        "base.json",
        "theirs.json",
    ];
    Ran::of(&mut project.command("git", &files)).code
}

#[test]
#[ignore = "needs git"]
fn slow_fixes_of_any_two_failures_that_are_not_neighbours_merge() {
    let mut random = fastrand::Rng::with_seed(6716);
    let project = project();
    for round in 0..24 {
        let mut failing = random.choose_multiple(10..40, 3 + round % 4);
        failing.sort_unstable();
        let first = random.usize(..failing.len() - 2);
        let [one, other] = [
            failing[first],
            failing[random.usize(first + 2..failing.len())],
        ];
        let without = |fixed: &[usize]| {
            Vec::from_iter(failing.iter().copied().filter(|at| !fixed.contains(at)))
        };
        let _ = std::fs::remove_file(project.path("baseline.json"));
        let label: &[&str] = if round % 3 == 0 {
            &["--label", "old"]
        } else {
            &[]
        };
        bless(fail(&project, &[]), "none", &[]).exits(0);
        bless(fail(&project, &failing), "known", label).exits(0);
        let branches = [
            (&without(&[one])[..], "known"),
            (&without(&[other])[..], "known"),
        ];
        assert_eq!(
            merge(&project, branches, label),
            Some(0),
            "{one} and {other} of {failing:?}"
        );
        run(fail(&project, &without(&[one, other])), label).exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn slow_blessing_a_conflict_keeps_the_reasons_of_both_sides() {
    let project = project();
    bless(fail(&project, &[10, 11]), "old", &[]).exits(0);
    assert_ne!(
        merge(
            &project,
            [(&[11, 20, 21], "theirs"), (&[10, 21, 22], "ours")],
            &[]
        ),
        Some(0)
    );
    fail(&project, &[20, 21, 22]);
    run(&project, &[]).refuses(&["baseline.json:", "merge conflict", "--bless"]);
    run(&project, &["--bless"]).exits(0);
    let failures = project.json("baseline.json")["failures"].clone();
    let reasons: Vec<_> = failures
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["reason"])
        .collect();
    assert_eq!(reasons, ["theirs", "ours; theirs", "ours"]);
}

#[test]
fn a_label_records_what_differs_and_changes_nothing_without_it() {
    let mut project = project();
    let windows = ["--label", "windows"];
    bless(fail(&project, &[10, 11]), "everywhere", &[]).exits(0);
    let before = project.json("baseline.json");
    run(fail(&project, &[11, 12]), &windows)
        .exits(1)
        .says("--label windows --bless");
    bless(&project, "only there", &windows).exits(0);
    let mut after = project.json("baseline.json");
    let labels = after.as_object_mut().unwrap().remove("labels").unwrap();
    assert_eq!(after, before);
    assert_eq!(labels["windows"]["failures"].as_array().unwrap().len(), 1);

    run(&project, &windows)
        .exits(0)
        .says("only there")
        .says("everywhere");
    run(&project, &[]).exits(1);
    run(&project, &["--label", "other"]).exits(1);
    run(fail(&project, &[10, 11]), &windows).exits(1);
    run(&project, &["--bless"]).exits(0);
    assert_eq!(project.json("baseline.json")["labels"], labels);
    project
        .set("UNRULY_BUG", "c11=wrong c12=wrong")
        .harness(&[])
        .exits(101);
    project
        .set("PLUMBLINE_LABEL", "windows")
        .harness(&[])
        .exits(0);
    run(fail(&project, &[11, 12]), &[]).exits(0);
}

#[test]
fn a_flaky_case_may_pass_fail_or_die_once_but_it_still_runs() {
    let project = Project::of(&[
        case("a", "a"),
        case("b", "b"),
        case("odd", "fickle"),
        case("once", "brittle"),
    ]);
    let afresh = || _ = std::fs::remove_file(project.path("happened-once"));
    bless(&project, "a race", &["--flaky"]).exits(2);
    bless(&project, "a race", &["--flaky", "--only", "o*"]).exits(0);
    for flags in [&["--jobs", "1"][..], &["--skip", "odd"], &["--bless"]] {
        afresh();
        run(&project, flags)
            .exits(0)
            .says("listed as flaky")
            .says("a race");
    }
    run(&project, &[])
        .exits(0)
        .says("4 passed, 0 failed, 0 skipped; 2 listed as flaky");
    run(
        project.dictate(json!({ "fickle": { "skipped": "tired" } })),
        &[],
    )
    .exits(1);
    run(
        project.dictate(json!({ "fickle": { "error": "broken" } })),
        &[],
    )
    .exits(3);
    run(project.dictate(json!({ "a": { "output": "" } })), &[]).exits(1);
}

#[test]
fn a_binding_may_skip_a_case_with_its_reason_but_not_one_that_used_to_run() {
    let project = Project::of(&[case("a", "a"), case("b", "b"), case("later", "skip")]);
    assert_eq!(
        project.adapter(&[]).exits(0).says("not today").others(),
        ["later: skip"]
    );
    project.harness(&[]).exits(0).says("ignored (not today)");
    bless(&project, "none", &[]).exits(0);
    run(project.dictate(json!({ "b": { "skipped": "hard" } })), &[])
        .exits(1)
        .says("used to run");
    project
        .dictate(json!({ "b": { "skipped": " " } }))
        .adapter(&[])
        .exits(3)
        .says("gave no reason");
    project
        .dictate(json!({ "b": { "skipped": "hard", "output": "B" } }))
        .adapter(&[])
        .exits(3);
}

#[test]
fn a_reason_outlives_a_bless_in_which_its_case_skips() {
    let project = project();
    bless(fail(&project, &[10]), "a long story", &[]).exits(0);
    for _ in 0..2 {
        run(
            project.dictate(json!({ "c10": { "skipped": "not here" } })),
            &["--bless"],
        )
        .exits(0);
    }
    run(fail(&project, &[10]), &["--bless"]).exits(0);
    assert_eq!(
        project.json("baseline.json")["failures"][0]["reason"],
        "a long story"
    );
}

#[test]
fn a_profile_that_compares_otherwise_is_blessed_under_a_label() {
    let profiles = json!({ "compare": "bytes", "profiles": [{ "id": "loose", "comparisons": { "bytes": "json" } }] });
    let project = Project::new(profiles, &[case("a", "1"), case("b", "2")]);
    bless(
        project.dictate(json!({ "2": { "output": "2.0" } })),
        "a point",
        &[],
    )
    .exits(0);
    bless(&project, "none", &["--profile", "loose"]).refuses(&["compares otherwise", "--label"]);
    bless(
        &project,
        "none",
        &["--profile", "loose", "--label", "loose"],
    )
    .exits(0);
    run(&project, &[]).exits(0).says("a point");
}
