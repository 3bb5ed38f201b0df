//! Comparisons that a suite gives as data.

use serde_json::{Value, json};

use crate::support::*;

/// Each row is what is expected and what is answered.
fn suite(rules: Value, rows: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write_suite(
        json!({ "compare": "own", "comparisons": { "own": { "json": rules } } }),
        &[],
    );
    let line = |(at, (expected, answer)): (usize, &(&str, &str))| {
        let call = format!(
            r#""seam":"call","operation":"say","params":{}"#,
            json!(answer)
        );
        format!(
            "{{\"id\":\"{at}\",\"clauses\":[\"U-1\"],{call},\"expect\":{{\"result\":{expected}}}}}\n"
        )
    };
    project.write(
        "suite/cases/all.jsonl",
        rows.iter().enumerate().map(line).collect::<String>(),
    );
    project
}

fn tells(rules: Value, alike: &[(&str, &str)], unlike: &[(&str, &str)]) {
    let project = suite(rules, &[alike, unlike].concat());
    project.plumbline(&["lock", "suite"]).exits(0);
    let failed = (alike.len()..alike.len() + unlike.len()).map(|at| format!("{at}: mismatch"));
    assert_eq!(project.adapter(&[]).others(), failed.collect::<Vec<_>>());
}

#[test]
fn numbers_are_compared_as_the_rules_say() {
    let huge = ("1e400", "1e500");
    tells(
        json!({ "within": 0.01 }),
        &[("[1]", "[1.005]")],
        &[("1", "1.02"), ("1", "\"1\""), ("0", "null"), huge],
    );
    tells(
        json!({ "relative": 0.01 }),
        &[("-1000", "-1005")],
        &[("1", "1.5"), ("0", "1e-400")],
    );
    let long = ("9007199254740993", "9007199254740992");
    tells(json!({ "within": 0.5 }), &[], &[long]);
    tells(json!({ "within": 1 }), &[long], &[]);
    tells(
        json!({ "doubles": true }),
        &[("0.1", "0.10000000000000001"), long],
        &[("0.1", "0.1000000000000001"), huge],
    );
    tells(
        json!({ "strict": true }),
        &[("1.0", "1.00"), ("100.0", "1e2")],
        &[
            ("1.0", "1"),
            ("1", "1.0"),
            ("-0.0", "0"),
            ("-0.0", "0.0"),
            ("0", "-0.0"),
        ],
    );
    tells(
        json!({ "strict": true, "doubles": true }),
        &[("0.1", "0.10000000000000001")],
        &[long],
    );
}

#[test]
fn order_and_members_are_free_where_the_rules_say() {
    tells(
        json!({ "any_order": true }),
        &[(r#"[1,{"a":[2,3]},1]"#, r#"[{"a":[3,2]},1.0,1]"#)],
        &[("[1,1,2]", "[1,2,2]"), ("[1]", "[1,1]"), ("[]", "{}")],
    );
    tells(
        json!({ "only_expected": true }),
        &[(r#"{"a":[{"b":1}]}"#, r#"{"a":[{"b":1,"c":2}],"d":3}"#)],
        &[
            (r#"{"a":null}"#, "{}"),
            (r#"{"a":[1]}"#, r#"{"a":[1,2]}"#),
            (r#"{"a":1}"#, r#"{"a":2,"a":1}"#),
        ],
    );
    // Pairing the two 2s would leave 1 and 3.
    tells(
        json!({ "any_order": true, "within": 1 }),
        &[("[1,2]", "[2,3]")],
        &[("[1,2]", "[3,3]")],
    );
    let aimed =
        json!([{ "at": "/*/a", "any_order": true }, { "at": "/0/a/*", "any_order": false }]);
    tells(
        aimed,
        &[(r#"[{"a":[1,[2,3]]}]"#, r#"[{"a":[[2,3],1]}]"#)],
        &[
            (r#"[{"a":[[2,3]]}]"#, r#"[{"a":[[3,2]]}]"#),
            (r#"[{"b":[1,2]}]"#, r#"[{"b":[2,1]}]"#),
        ],
    );
}

#[test]
fn a_comparison_that_cannot_fail_or_is_aimed_at_nothing_is_refused() {
    let lock = |rules, expected| suite(rules, &[(expected, "1")]).plumbline(&["lock", "suite"]);
    lock(json!({ "only_expected": true }), "{}").refuses(&["would pass on any object"]);
    lock(json!({ "relative": 1 }), "1").refuses(&["`relative`"]);
    lock(json!({ "any_ordr": true }), "1").refuses(&["any_order"]);
    let project = suite(
        json!({ "at": "/totl", "strict": true }),
        &[(r#"{"total":1.0}"#, "1")],
    );
    project.plumbline(&["lock", "suite"]).exits(0);
    project
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("/totl, where nothing is expected");
}

#[test]
fn a_baseline_holds_in_any_free_order_and_sees_a_strict_number_change() {
    let project = suite(
        json!({ "any_order": true, "strict": true }),
        &[("[1.0]", "[2,3]"), ("1", "1")],
    );
    let run = |more: &[&str]| {
        project.plumbline(&["lock", "suite"]).exits(0);
        project.adapter(&[&["--baseline", "known.json"], more].concat())
    };
    run(&["--bless", "--reason", "known"]).exits(0);
    assert!(project.read("known.json").contains("[2,3]"));
    project.replace("suite/cases/all.jsonl", "[1.0]", "[1]");
    run(&[]).exits(1);
    project.replace("suite/cases/all.jsonl", "[2,3]", "[3,2]");
    run(&["--bless"]).exits(0);
    assert!(project.read("known.json").contains(r#""observed":"[2,3]""#));
}
