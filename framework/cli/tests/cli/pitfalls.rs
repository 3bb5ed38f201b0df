//! Slips that would otherwise give a hollow green, or destroy a file.

use serde_json::{Value, json};

use crate::support::*;

fn runner(changes: Value) -> Value {
    with(
        json!({ "id": "r", "clauses": ["U-1"], "seam": "runner", "expect": { "exit": 0 } }),
        changes,
    )
}

#[test]
fn a_case_that_could_never_be_built_does_not_load() {
    let history = json!({ "commits": [{ "name": "only", "files": { "gone": null } }] });
    for (changes, complaint) in [
        (
            json!({ "files": { "a": "", "a/b": "" } }),
            "both a file and a folder",
        ),
        (json!({ "git": history }), "no earlier commit has it"),
        (json!({ "args": ["a\u{0}"] }), "holds a NUL"),
        (json!({ "args": [{ "hex": "ff" }] }), "not UTF-8"),
        (json!({ "expect": { "exit": 256 } }), "from 0 to 255"),
    ] {
        let project = Project::empty();
        project.write_suite(json!({}), &[runner(changes)]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["all.jsonl:1", complaint]);
    }
}

#[test]
fn a_definition_that_would_check_nothing_does_not_load() {
    for (changes, complaint) in [
        (
            json!({ "diagnostics": { "pointer": "codes" } }),
            "write `/codes`",
        ),
        (
            json!({ "spec": { "clause_pattern": "U" } }),
            "without `file`",
        ),
        (
            json!({ "spec": { "file": "s.md", "tables": [{ "heading": "T", "cases": "*" }] } }),
            "put `{row}`",
        ),
    ] {
        let project = Project::empty();
        project.write_suite(changes, &[case("a", "a")]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["suite.json:", complaint]);
    }
}

#[test]
fn a_live_spec_that_matches_nothing_fails_the_check() {
    let table = json!([{ "heading": "T", "cases": "{row}*" }]);
    for (spec, text, complaint) in [
        (json!({}), "\n", "is empty"),
        (json!({ "clause_pattern": "V-\\d" }), "U-1", "finds no id"),
        (
            json!({ "tables": table }),
            "# T\n\n| x | y |\n|-|-|\n| | z |\n",
            "would match any case",
        ),
    ] {
        let project = Project::new(
            json!({ "spec": with(spec, json!({ "file": "../spec.md" })) }),
            &[case("a", "a")],
        );
        project.write("spec.md", text);
        project
            .plumbline(&["check", "suite"])
            .exits(1)
            .says(complaint);
    }
}

#[test]
fn a_file_of_cases_with_another_ending_is_refused() {
    for name in ["more.JSON", "more.ndjson", "more.yaml"] {
        let project = Project::of(&[case("a", "a")]);
        project.write(&format!("suite/cases/{name}"), "[]");
        project
            .plumbline(&["lock", "suite"])
            .refuses(&[name, "no case would be read"]);
    }
}

#[test]
fn the_two_sides_of_a_limit_must_differ() {
    let at = |case, at: u8| {
        with(
            case,
            json!({ "input": "a", "limit": { "id": "size", "at": at } }),
        )
    };
    let limits = json!({ "limits": [{ "id": "size", "value": 1 }] });
    let project = Project::new(
        limits,
        &[at(case("n", "a"), 1), at(refusal("past", "a"), 2)],
    );
    project
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("send the same");
}

#[test]
fn an_exit_code_that_is_a_result_needs_no_accepted_neighbour() {
    let cases = [runner(json!({ "expect": { "exit": 1 } }))];
    Project::of(&cases)
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("neighbours");
    Project::new(json!({ "result_exits": [1] }), &cases)
        .plumbline(&["check", "suite"])
        .exits(0);
}

#[test]
fn no_output_replaces_an_input() {
    let project = Project::of(&[case("a", "a")]);
    project
        .adapter(&["--baseline", "known.json", "--bless"])
        .exits(0);
    let (adapter, before) = (unruly_as("adapter"), project.read("known.json"));
    for (flags, complaint) in [
        (
            &["--baseline", "known.json", "--json", "./known.json"][..],
            "an input",
        ),
        (
            &[
                "--baseline",
                "known.json",
                "--bless",
                "--json",
                "known.json",
            ],
            "would write over a baseline",
        ),
        (
            &["--baseline", "new.json", "--bless", "--json", "new.json"],
            "another output",
        ),
        (&["--json", "suite/suite.json"], "inside an input"),
        (
            &["--baseline", "suite/known.json", "--bless"],
            "inside an input",
        ),
    ] {
        project
            .plumbline(&[&["run", "suite", "--adapter", &adapter], flags].concat())
            .refuses(&[complaint]);
    }
    assert_eq!(project.read("known.json"), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_was_lost_on_its_way_out_is_no_success() {
    let full = std::fs::OpenOptions::new()
        .write(true)
        .open("/dev/full")
        .unwrap();
    Ran::of(
        Project::empty()
            .command(PLUMBLINE, &["list", "jcs", "--json"])
            .stdout(full),
    )
    .refuses(&["stdout"]);
}

#[test]
fn a_shard_in_which_nothing_ran_says_so() {
    let project = Project::of(&[case("a", "a")]);
    let shards = ["1/2", "2/2"].map(|shard| project.adapter(&["--shard", shard]).text);
    assert_eq!(
        shards
            .iter()
            .filter(|text| text.contains("no case of this shard ran"))
            .count(),
        1
    );
}

#[test]
#[cfg(unix)]
fn a_runner_keeps_its_name_and_never_sees_the_users_repository() {
    let script = json!({ "args": ["-c", "printf %s \"$0 ${GIT_DIR-unset}\""], "expect": { "stdout": "sh unset" } });
    Project::of(&[runner(script)])
        .set("GIT_DIR", "elsewhere")
        .run(&["--command", "sh"])
        .exits(0);
}
