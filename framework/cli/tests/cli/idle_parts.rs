//! Records that a mapping would lose, and demands that it would drop, without a word.

use serde_json::{Value, json};

use crate::imports::unlocked;
use crate::support::*;
use crate::text_corpora::{locked, refused, sent};

const PAIRS: &str = r#"[{"in":"a","out":"A","skip":true},{"in":"b","out":"B","skip":false}]"#;

fn of_json(changes: Value) -> Value {
    with(json!({ "read": "json" }), changes)
}

#[test]
fn false_null_and_an_empty_cell_switch_no_test_off() {
    let ignoring = |name| json!({ "rules": [{ "has": [name], "ignore": "off" }, {}] });
    refused(
        of_json(ignoring("skip")),
        PAIRS,
        &["`skip` is false", "skip|filled"],
    );
    refused(
        of_json(ignoring("skip")),
        &PAIRS.replace("false", "null"),
        &["is null"],
    );
    let table = |name| with(ignoring(name), json!({ "read": "csv" }));
    refused(table("skip"), "in,skip\na,yes\nb,\n", &["a:3"]);
    assert_eq!(
        sent(table("skip|filled"), json!("${in}"), "in,skip\na,yes\nb,\n"),
        [r#""b""#]
    );
    assert_eq!(
        sent(of_json(ignoring("skip|filled")), json!("${in}"), PAIRS),
        [r#""b""#]
    );
}

#[test]
fn a_text_layout_loses_no_part_of_a_record() {
    let read = |import, text| sent(import, json!("${in}"), text);
    let blocks = json!({ "read": "blocks", "comment": "#" });
    assert_eq!(read(blocks, "in = b#z # why\n"), [r#""b#z""#]);
    assert_eq!(
        read(json!({ "read": "csv" }), "in,out\n\"\",\"\"\n,\n , \n"),
        [r#""""#, r#"" ""#]
    );
    refused(
        json!({ "read": "csv" }),
        "in,out\na,\"5 inch\nb,x\nc,6\" wide\n",
        &["a:2", "stray quote"],
    );
    refused(
        json!({ "read": "sections", "sections": ["#in"] }),
        "#in\na\n#in \nb\n",
        &["a:3", "white space"],
    );
    let lines =
        json!({ "read": "lines", "separator": ";", "fields": ["in", "out"], "heading": "@.*" });
    refused(
        lines,
        "@One\na;A\n@b;@B\n",
        &["a:3", "both a heading and a record"],
    );
    refused(
        json!({ "read": "lines", "fields": ["in", "in"] }),
        "a b\n",
        &["`in` twice"],
    );
}

#[test]
fn a_headings_values_last_until_the_next_headings() {
    let text = "[A = 1, B = 2]\n[C = 3]\nx = 1\nA = 5\n\nx = 2\n\n[A = 4]\nx = 3\n";
    let import = json!({ "read": "blocks", "inherit": ["A"] });
    assert_eq!(
        sent(import, json!("${A}${B|or -}${C|or -}"), text),
        [r#""523""#, r#""523""#, r#""4--""#]
    );
}

#[test]
fn lock_refuses_what_would_leave_records_or_values_unread() {
    let like = json!({ "rules": [{ "like": { "in": ["a*", "z*"] } }, {}] });
    let groups = format!(r#"{{"valid":{PAIRS},"more":{PAIRS}}}"#);
    for (import, params, text, complaint) in [
        (
            json!({ "each": { "mode": [1, 2] } }),
            "${in}",
            PAIRS,
            "each/mode` is in nothing",
        ),
        (like, "${in}", PAIRS, "like/z*` matches no value"),
        (
            json!({}),
            "${in|after =>}",
            PAIRS,
            "after =>` cuts no value",
        ),
        (
            json!({}),
            "${in|else ni}",
            PAIRS,
            "ni` is a name that no record has",
        ),
        (
            json!({ "replacements": { "t": { "(a)": "$1x" } } }),
            "${in|replace t}",
            PAIRS,
            "no group `1x`",
        ),
        (
            json!({ "records": "/valid/*" }),
            "${in}",
            &groups,
            "`more` in a holds records",
        ),
    ] {
        locked(of_json(import), json!(params), text)
            .1
            .refuses(&[complaint]);
    }
}

#[test]
fn a_rules_each_is_combined_with_the_imports() {
    let each = json!({ "each": { "i": [1] }, "rules": [{ "each": { "j": [2, 3] } }] });
    assert_eq!(
        sent(of_json(each), json!("${i}${j}${0}"), "[[4]]"),
        [r#""124""#, r#""134""#]
    );
}

#[test]
fn a_record_cannot_empty_its_own_demand() {
    let outcomes = json!({ "$each": "outs", "$as": { "accepted": true, "output": "${t?}" } });
    for (expect, complaint) in [
        (
            json!({ "accepted": true, "contains": "${out|split}" }),
            "[] as `contains`",
        ),
        (json!({ "one_of": outcomes }), "any answer"),
    ] {
        let case = json!({ "id": "a", "input": "${out}", "expect": expect });
        let files = [("a", r#"[{"out":"","outs":[{"t":"A"},{"tt":"B"}]}]"#)];
        let project = unlocked(
            json!({}),
            json!({ "files": "a", "read": "json", "case": case }),
            &files,
        );
        project
            .plumbline(&["lock", "suite", "--corpus", "corpus"])
            .refuses(&[complaint]);
    }
}

#[test]
fn a_profile_replaces_the_usual_comparison_and_one_that_is_never_used_is_found() {
    let strict = json!({ "comparisons": { "own": { "json": { "strict": true } } } });
    let profiles = json!({ "profiles": [{ "id": "default" }, { "id": "strict", "comparisons": { "json": "own" } }] });
    let case = [
        json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "operation": "say", "params": "1.0", "expect": { "result": 1 } }),
    ];
    let project = Project::new(with(strict.clone(), profiles), &case);
    project.adapter(&[]).exits(0);
    project.adapter(&["--profile", "strict"]).exits(1);
    Project::new(strict, &case)
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("`own` is never used");
}
