//! Comparison by meaning, correct variants, and waivers.

use serde_json::{Value, json};

use crate::support::*;

/// Against `cat`, whose answer is the input.
fn compared(id: &str, compare: &str, answer: &str, output: &str) -> Value {
    with(
        case(id, answer),
        json!({ "compare": compare, "expect": { "output": output } }),
    )
}

#[test]
fn json_is_compared_by_value_and_a_failure_names_the_place() {
    let project = Project::of(&[
        compared(
            "same",
            "json",
            "{\"b\": 1.0,\n\"a\": []}",
            r#"{"a":[],"b":1}"#,
        ),
        compared("other", "json", r#"{"a":[1,3]}"#, r#"{"a":[1,2]}"#),
        compared("broken", "json", "{", "{}"),
        compared("shuffled", "unordered", "[2,1,1]", "[1,2,1]"),
        compared("fewer", "unordered", "[2,1]", "[1,2,1]"),
        compared("ordered", "json", "[2,1]", "[1,2]"),
    ]);
    let ran = project
        .run(&["--command", "cat"])
        .says("at `/a/1`: expected 2, got 3")
        .says("expected 1, which is missing");
    assert_eq!(
        ran.others(),
        [
            "other: mismatch",
            "broken: mismatch",
            "fewer: mismatch",
            "ordered: mismatch"
        ]
    );
    project.write_suite(json!({}), &[compared("a", "json", "1", "one")]);
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["compared as JSON, but expects what is not"]);
}

#[test]
fn text_may_be_searched_and_an_input_of_several_lines_is_shown_as_lines() {
    let expecting = |id, expect| with(case(id, "one\ntwo "), json!({ "expect": expect }));
    let project = Project::of(&[
        expecting(
            "has",
            json!({ "contains": ["one", "two"], "matches": "^o.e\\s+t" }),
        ),
        expecting("lacks", json!({ "contains": ["one", "three"] })),
        expecting("unlike", json!({ "matches": "^two" })),
    ]);
    let ran = project
        .run(&["--command", "cat"])
        .says("  input    | one\n           | two<U+0020>\n           (no final newline)\n");
    assert_eq!(
        ran.says("does not contain `three`").others(),
        ["lacks: mismatch", "unlike: mismatch"]
    );
}

fn with_comparison(program: Value, cases: &[Value]) -> Project {
    Project::new(
        json!({ "comparisons": { "caseless": program }, "reference": { "command": "cat" } }),
        cases,
    )
}

#[test]
fn both_sides_go_through_a_suites_own_program() {
    let cases = [
        compared("same", "caseless", "aB", "Ab"),
        compared("other", "caseless", "ab", "ac"),
        compared("unreadable", "caseless", "é", "a"),
        compared("badly-written", "caseless", "a", "é"),
    ];
    let ran = with_comparison(json!({ "adapter": unruly_as("adapter") }), &cases)
        .run(&[])
        .says("- AC")
        .says("+ AB");
    assert_eq!(
        ran.others(),
        [
            "other: mismatch",
            "unreadable: mismatch",
            "badly-written: unverifiable"
        ]
    );
    with_comparison(json!({ "adapter": "no-such-program" }), &cases)
        .run(&[])
        .refuses(&["comparison `caseless`"]);
    with_comparison(json!({ "rust": true }), &cases)
        .run(&[])
        .refuses(&["unknown comparison in Rust"]);
}

#[test]
fn the_audit_finds_a_comparison_that_cannot_fail_though_other_cases_bite() {
    let cases = [
        compared("a", "caseless", "a", "A"),
        compared("b", "caseless", "b", "B"),
        compared("c", "bytes", "c", "c"),
    ];
    let fate = |command: &str| {
        let audit = with_comparison(json!({ "command": command }), &cases)
            .plumbline(&["audit", "suite", "--json"])
            .json();
        let mut mutants = audit["mutants"].as_array().unwrap().iter();
        mutants
            .find(|mutant| mutant["name"] == "constant (comparison caseless)")
            .unwrap()["result"]
            .clone()
    };
    assert_eq!(
        [fate("tr a-z A-Z"), fate("tr -cd x0-9")],
        ["caught", "survived"]
    );
}

#[test]
fn the_audit_fails_when_a_correct_variant_does_not_pass() {
    let suite = |compare: &str| {
        let programs = json!({
            "compare": compare,
            "reference": { "command": "tr a 1" },
            "mutants": [{ "id": "wrong", "breaks": "U-1", "command": "tr a 2" }],
            "variants": [{ "id": "spacious", "command": "sh -c 'tr a 1; echo'" }],
        });
        let expecting =
            |id, input, output| with(case(id, input), json!({ "expect": { "output": output } }));
        Project::new(
            programs,
            &[expecting("one", "a", "1"), expecting("two", "[a]", "[1]")],
        )
    };
    suite("bytes")
        .plumbline(&["audit", "suite"])
        .exits(1)
        .says("`spacious` is said to be right, but it does not pass 2 cases");
    suite("json")
        .plumbline(&["audit", "suite"])
        .exits(0)
        .says("the variant `spacious` passes");
}

#[test]
fn a_finding_can_be_waived_with_a_reason_for_as_long_as_it_is_there() {
    let check = |waiver: Value| {
        let project = Project::new(
            json!({ "waivers": [waiver] }),
            &[refusal("bad/1", "a"), refusal("bad/2", "b")],
        );
        project.plumbline(&["check", "suite"])
    };
    check(json!({ "check": "neighbours", "only": "bad/*", "reason": "upstream's" })).exits(0);
    check(json!({ "check": "neighbours", "only": "bad/1", "reason": "upstream's" }))
        .exits(1)
        .says("`bad/2`")
        .never_says("`bad/1`");
    check(json!({ "check": "limits", "reason": "upstream's" }))
        .exits(1)
        .says("covers no finding");
}

#[test]
fn lock_refuses_a_suite_that_would_not_load() {
    let project = Project::empty();
    let request =
        json!({ "method": "GET", "path": "/", "expect": { "status": 200, "schema": "gone.json" } });
    project.write_suite(
        json!({}),
        &[json!({ "id": "a", "clauses": ["U-1"], "seam": "http", "requests": [request] })],
    );
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["no file `gone.json`"]);
    project.write_suite(json!({ "catalogue": "gone.yaml" }), &[case("a", "a")]);
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["catalogue is not there"]);
    assert!(!project.path("suite/manifest.json").exists());
    project.write_suite(
        json!({}),
        &[with(case("a", "a"), json!({ "check": "mine" }))],
    );
    project
        .with_rust(&["mine"])
        .plumbline(&["lock", "suite"])
        .exits(0)
        .says("only where a crate gives it its Rust");
}
