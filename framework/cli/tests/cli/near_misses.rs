//! Refusals that are derived from a schema.

use serde_json::{Value, json};

use crate::http_cases::http;
use crate::servers::*;
use crate::support::*;

fn schema() -> Value {
    json!({
        "type": "object", "required": ["name", "size"], "additionalProperties": false,
        "properties": {
            "name": { "type": "string", "pattern": "^[a-z]+$", "maxLength": 3 },
            "size": { "type": "integer", "minimum": 1, "exclusiveMaximum": 10 },
            "tags": { "type": "array", "maxItems": 2, "uniqueItems": true, "items": { "$ref": "#/$defs/tag" } },
        },
        "$defs": { "tag": { "enum": ["x", "y", "z"] } },
    })
}

fn valid() -> Value {
    json!({ "name": "ab", "size": 2, "tags": ["x"] })
}

fn call(near_misses: Value) -> Value {
    json!({
        "id": "put", "clauses": ["U-1"], "seam": "call", "operation": "echo", "params": valid(),
        "expect": { "accepted": true }, "near_misses": near_misses,
    })
}

#[test]
fn each_rule_is_broken_under_a_stable_id_and_accepting_it_fails() {
    let ran = Project::of(&[call(json!({ "schema": schema(), "except": "*/null" }))])
        .adapter(&[])
        .exits(1);
    let mut derived: Vec<_> = ran
        .others()
        .iter()
        .map(|other| other.replace(": accepted-invalid", ""))
        .collect();
    derived.sort();
    let expected = "put/extra put/name/absent put/name/maxLength put/name/pattern put/name/type put/size/absent \
                    put/size/exclusiveMaximum put/size/integer put/size/minimum put/size/type put/tags/0/enum \
                    put/tags/maxItems put/tags/type put/tags/uniqueItems put/type";
    assert_eq!(derived.join(" "), expected);
}

#[test]
fn a_validator_that_we_did_not_write_finds_just_one_fault_in_each_body() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let server = Mock::new(move |asked| {
        match validator
            .iter_errors(&serde_json::from_str(&asked.body).unwrap())
            .count()
        {
            0 => reply(201, "", ""),
            1 => reply(422, "", ""),
            _ => reply(500, "", ""),
        }
    });
    let post =
        json!({ "method": "POST", "path": "/", "body": valid(), "expect": { "status": 201 } });
    let project = Project::of(&[with(
        http(json!([post])),
        json!({ "near_misses": { "schema": schema() } }),
    )]);
    assert!(
        project
            .run(&["--base", &server.base])
            .exits(0)
            .cases()
            .len()
            > 15
    );
    project
        .run(&["--base", &Mock::always(201, "").base])
        .exits(1)
        .says("1 passed");
}

#[test]
#[cfg(unix)]
fn a_runner_gets_them_on_stdin_and_the_schema_may_describe_a_part() {
    let (project, input) = (Project::empty(), r#"{"big":1e400,"item":{"name":"ab"}}"#);
    project.write(
        "suite/item.json",
        json!({ "$defs": { "item": { "required": ["name"] } } }).to_string(),
    );
    let near_misses = json!({ "schema": "item.json#/$defs/item", "at": "/item", "expect": { "stdout": r#"{"big":1e400,"item":{}}"# } });
    let case = json!({ "id": "r", "clauses": ["U-1"], "seam": "runner", "input": input, "expect": { "exit": 0 }, "near_misses": near_misses });
    project.set_suite(json!({}), &[case]);
    assert_eq!(
        project
            .run(&["--command", "cat"])
            .exits(0)
            .case("r/name/absent")["status"],
        "pass"
    );
}

#[test]
fn what_cannot_give_sound_cases_is_refused() {
    for (case, complaint) in [
        (
            call(json!({ "schema": { "required": ["other"] } })),
            "own input breaks the schema",
        ),
        (call(json!({ "schema": {} })), "no rule that can be broken"),
        (
            call(json!({ "schema": "gone.json" })),
            "no file `gone.json`",
        ),
        (
            call(json!({ "schema": schema(), "at": "/nowhere" })),
            "nothing at `/nowhere`",
        ),
        (
            with(
                call(json!({ "schema": schema() })),
                json!({ "expect": { "rejected": true } }),
            ),
            "may be refused",
        ),
    ] {
        let project = Project::empty();
        project.write_suite(json!({}), &[case]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&[complaint, "all.jsonl:1"]);
    }
}
