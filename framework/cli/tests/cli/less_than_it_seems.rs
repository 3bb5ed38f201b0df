//! Greens of `diff`, `explore`, labels and mappings that would cover less than they seem to.

use serde_json::{Value, json};

use crate::explore::explore;
use crate::imports::unlocked;
use crate::support::*;

#[test]
fn diff_is_not_green_for_a_new_failure_or_for_a_later_run_of_less() {
    let project = Project::of(&[case("a", "a"), case("b", "b")]);
    let record = |file: &str, replies: Value, flags: &[&str]| {
        let report = project.dictate(replies).adapter(flags).report;
        project.write(file, report.to_string());
    };
    record("whole.json", json!({}), &[]);
    record("part.json", json!({}), &["--only", "b"]);
    record("skip.json", json!({ "a": { "skipped": "to do" } }), &[]);
    record("wrong.json", json!({ "a": { "output": "x" } }), &[]);
    let diff = |old, new| project.plumbline(&["diff", old, new]);
    diff("skip.json", "wrong.json").exits(1);
    diff("whole.json", "part.json")
        .exits(3)
        .says("did not select 1 case");
    diff("part.json", "whole.json").exits(0);
    record("broken.json", json!({ "a": { "error": "x" } }), &[]);
    diff("skip.json", "broken.json")
        .exits(3)
        .says("could not verify 1 case");
    project.set_suite(json!({}), &[case("b", "b")]);
    record("fewer.json", json!({}), &[]);
    diff("whole.json", "fewer.json")
        .exits(3)
        .says("lacks 1 case");
}

#[test]
fn a_run_that_cannot_start_leaves_no_earlier_report_in_its_place() {
    let project = Project::of(&[case("a", "a")]);
    project.adapter(&[]).exits(0);
    project
        .plumbline(&[
            "run",
            "suite",
            "--json",
            "report.json",
            "--adapter",
            "./gone",
        ])
        .exits(2);
    assert!(!project.path("report.json").exists());
}

#[test]
fn a_label_that_is_spelled_otherwise_is_refused() {
    let project = Project::of(&[case("a", "a")]);
    let run = |flags: &[&str]| project.adapter(&[&["--baseline", "known.json"], flags].concat());
    run(&["--label", "no-regex", "--bless"]).exits(0);
    run(&["--label", "no_regex"]).refuses(&["`no-regex`"]);
    run(&[]).exits(0).says("nothing in the baseline applies");
}

#[test]
#[cfg(unix)]
fn a_comparison_that_hides_its_own_error_passes_no_wrong_answer() {
    let judged = |program: &str, answer: &str| {
        let changes = json!({ "comparisons": { "own": { "command": program } }, "compare": "own" });
        let project = Project::new(changes, &[case("a", "a1")]);
        project
            .dictate(json!({ "a1": { "output": answer } }))
            .adapter(&[])
    };
    judged("sed -n /stranger/p", "wrong")
        .exits(3)
        .says("cannot fail");
    judged("tr 0-9 0", "A2").exits(0);
}

#[test]
#[cfg(unix)]
fn explore_is_incomplete_after_unreadable_answers_and_after_a_bad_end() {
    let json = with(case("a", "1"), json!({ "compare": "json" }));
    let usage = [
        "--cases",
        "5",
        "--command",
        "echo usage",
        "--command",
        "echo usage",
    ];
    explore(&Project::of(&[json]), &usage).exits(3);

    let adapter = unruly_as("adapter");
    let late = format!("sh -c \"{adapter}; exit 23\"");
    let flags = ["--cases", "1", "--adapter", &adapter, "--adapter", &late];
    explore(&Project::of(&[case("a", "a")]), &flags)
        .exits(3)
        .says("after its last answer");
}

#[test]
#[cfg(unix)]
fn explore_says_what_one_implementation_kept_the_others_from() {
    let call = json!({ "seam": "call", "operation": "echo", "input": null, "expect": { "accepted": true } });
    let project = Project::of(&[case("a", "a"), with(case("call", "b"), call)]);
    let adapter = unruly_as("adapter");
    let both = ["--cases", "1", "--adapter", &adapter, "--adapter", &adapter];
    let third = ["--command", "tr a-z A-Z", "--seam", "codec"];
    explore(&project, &[&both[..], &third].concat())
        .exits(3)
        .says("not started from: 1 case")
        .says("explore without it too");
}

#[test]
#[cfg(unix)]
fn a_message_that_is_given_for_anything_sets_nothing_aside() {
    let deep = with(case("deep", "[[["), json!({ "requires": ["deep"] }));
    let changes = json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] });
    let project = Project::new(changes, &[case("a", "a"), case("b", "b"), deep]);
    project.write(
        "picky.sh",
        "grep -v '[a[]' >/dev/null || { echo invalid input >&2; exit 1; }; printf B",
    );
    let commands = ["--command", "tr a-z A-Z", "--command", "sh picky.sh"];
    explore(
        &project,
        &[&["--cases", "2", "--set-aside"][..], &commands].concat(),
    )
    .exits(1);
}

#[test]
fn a_mapping_loses_no_demand_and_no_record() {
    let expect = json!({ "accepted": true, "output": "${out}" });
    let case = json!({ "id": "${in}", "input": "${in}", "expect": expect });
    let import = json!({ "files": "*", "read": "json", "records": "/*/tests/*", "case": case });
    let good = json!({ "tests": [{ "in": "a", "out": "A" }] });
    for (group, complaint) in [
        (
            json!({ "tests": [{ "in": "z", "out": null }] }),
            "null as `output`",
        ),
        (json!({ "tests": [], "groups": [good] }), "lie deeper"),
    ] {
        let records = json!([good, group]).to_string();
        unlocked(json!({}), import.clone(), &[("t.json", &records)])
            .plumbline(&["lock", "suite", "--corpus", "corpus"])
            .refuses(&[complaint]);
    }

    let case = json!({ "id": "${@index}", "input": "${in}", "expect": { "output": "${out}" } });
    let examples = json!({ "fence": "example", "parts": ["in", "out"] });
    let import = json!({ "files": "*", "read": "markdown", "examples": examples, "case": case });
    let text = ["example", "Example", "example,x"].map(|info| format!("```{info}\na\n.\nA\n```\n"));
    unlocked(json!({}), import, &[("t.md", &text.concat())])
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .says("3 cases");
}

#[test]
fn own_cases_that_test_nothing_are_refused() {
    let project = Project::of(&[case("a", "a")]);
    project.write("own/a.jsonl", case("z", "z").to_string());
    project.write("own/lost.jsonl", "");
    project
        .adapter(&["--cases", "own"])
        .refuses(&["lost.jsonl"]);
    let any = with(case("y", "y"), json!({ "expect": { "matches": "Y*" } }));
    project.write("own/lost.jsonl", any.to_string());
    project
        .adapter(&["--cases", "own"])
        .refuses(&["in every answer"]);
}

#[test]
fn a_run_of_some_cases_prunes_none() {
    let project = Project::of(&[case("a", "a"), case("b", "b")]);
    project
        .adapter(&[
            "--baseline",
            "known.json",
            "--bless",
            "--prune",
            "--only",
            "a",
        ])
        .refuses(&["outside the selection"]);
}

#[test]
#[cfg(unix)]
fn explore_finds_a_missing_member_whichever_implementation_comes_first() {
    let changes = json!({ "compare": "own", "comparisons": { "own": { "json": { "only_expected": true } } } });
    let project = Project::new(changes, &[case("a", "1")]);
    let [less, more] = [r#"echo '{"a":1}'"#, r#"echo '{"a":1,"b":2}'"#];
    for (one, other) in [(less, more), (more, less)] {
        project
            .plumbline(&[
                "explore",
                "suite",
                "--cases",
                "1",
                "--command",
                one,
                "--command",
                other,
            ])
            .exits(1);
    }
}
