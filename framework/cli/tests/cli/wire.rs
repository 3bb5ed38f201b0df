//! `audit --wire`: each change that no case notices is named, and can be killed or waived.

use std::io::Write;

use serde_json::{Value, json};

use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

fn wire(project: &Project, way_in: &[&str]) -> Ran {
    project.plumbline(&[&["audit", "suite", "--wire", "--json"], way_in].concat())
}

fn survivors(ran: Ran) -> Value {
    ran.json()["wire"]["survivors"].clone()
}

#[test]
fn what_no_case_reads_survives_until_one_does() {
    let server = Mock::new(|asked| match asked.head.contains("Bearer right") {
        true => reply(
            200,
            "",
            json!({ "n": 1, "all": asked.target.contains("all") }).to_string(),
        ),
        false => reply(401, "", ""),
    });
    let ask = |token: &str, expect| {
        with(
            get(expect),
            json!({ "path": "/a?all=1", "headers": { "Authorization": format!("Bearer {token}") } }),
        )
    };
    let weak = Project::of(&[http(json!([ask("right", json!({ "json": { "/n": 1 } }))]))]);
    assert_eq!(
        survivors(wire(&weak, &["--base", &server.base]).exits(1)),
        json!({ "GET /a": ["token replaced", "?all ignored"], "GET /a 200": ["/all dropped", "/all altered", "/all retyped"] })
    );
    let requests = [
        ask("right", json!({ "json": { "/n": 1, "/all": true } })),
        ask("wrong", json!({ "status": 401 })),
    ];
    wire(
        &Project::of(&[http(json!(requests))]),
        &["--base", &server.base],
    )
    .exits(0)
    .says("0 waived, 0 survived");
}

#[test]
fn an_answer_to_a_call_is_changed_and_a_waiver_must_match_something() {
    let case = json!({ "id": "c", "clauses": ["U-1"], "seam": "call", "operation": "echo", "params": { "a": 1, "b": "x" }, "expect": { "json": { "/a": 1 } } });
    let waiving = |only: &str| {
        let waivers =
            json!({ "waivers": [{ "check": "wire", "only": only, "reason": "it is free" }] });
        wire(
            &Project::new(waivers, std::slice::from_ref(&case)),
            &["--adapter", &unruly_as("adapter")],
        )
    };
    assert_eq!(
        survivors(waiving("echo /b altered").exits(1)),
        json!({ "echo": ["/b dropped", "/b retyped"] })
    );
    waiving("echo /b *")
        .exits(0)
        .says("3 waived")
        .says("waived: it is free\n  echo: /b dropped, /b altered, /b retyped");
    waiving("echo /c *").exits(1).says("matches no change");
}

#[test]
#[cfg(unix)]
fn a_runners_output_and_exit_code_are_changed() {
    let case = json!({ "id": "r", "clauses": ["U-1"], "seam": "runner", "input": "one", "expect": { "stdout": "one" } });
    assert_eq!(
        survivors(wire(&Project::of(&[case]), &["--command", "cat"]).exits(1)),
        json!({ "exit 0": ["status changed"] })
    );
}

/// The docs give the totals, so they are written past the harness's capture and into CI's log.
fn passes_the_wire_audit(suite: &str, jobs: &str) {
    let ran = Project::empty().plumbline(&["audit", suite, "--wire", "--jobs", jobs]);
    let ran = ran.exits(0);
    let mut lines = ran.text.lines();
    let totals = lines.find(|line| line.starts_with("wire audit of"));
    let mut log = std::io::stderr().lock();
    writeln!(log, "{}", totals.unwrap()).unwrap();
}

#[test]
#[ignore = "takes minutes"]
fn slow_every_change_to_the_monitors_traffic_is_caught_or_waived() {
    passes_the_wire_audit("monitor", "8");
}

#[test]
#[ignore = "takes minutes"]
fn slow_every_change_to_mcp_traffic_is_caught_or_waived() {
    // Many changes leave a request with no reply, so these trials mostly wait.
    passes_the_wire_audit("mcp", "32");
}

#[test]
fn a_case_that_reads_some_text_of_a_body_catches_only_changes_to_that() {
    let spaced = Mock::always(200, "{\"kind\": \"note\", \"price\": 5}\n");
    let weak = Project::of(&[http(json!([get(
        json!({ "contains": "{\"kind\": \"note\"" })
    )]))]);
    assert_eq!(
        survivors(wire(&weak, &["--base", &spaced.base]).exits(1)),
        json!({ "GET / 200": ["/price dropped", "/price altered", "/price retyped"] })
    );
    let plain = Mock::always(200, "abc");
    let blind = Project::of(&[http(json!([get(json!({}))]))]);
    assert_eq!(
        survivors(wire(&blind, &["--base", &plain.base]).exits(1)),
        json!({ "GET / 200": ["answer altered", "answer retyped"] })
    );
}

#[test]
fn a_change_survives_though_another_ends_its_only_case_before_it_is_made() {
    let server = Mock::new(|asked| match asked.head.contains("late") {
        true => reply(200, "", json!({ "unread": 1 }).to_string()),
        false => reply(200, "", json!({ "read": 1 }).to_string()),
    });
    let requests = [
        with(
            get(json!({ "json": { "/read": 1 } })),
            json!({ "capture": { "n": "/read" } }),
        ),
        with(
            get(json!({})),
            json!({ "headers": { "Accept": "late {{n}}" } }),
        ),
    ];
    let project = Project::of(&[http(json!(requests))]);
    assert_eq!(
        survivors(wire(&project, &["--base", &server.base]).exits(1))["GET / 200"],
        json!(["/unread dropped", "/unread altered", "/unread retyped"])
    );
}
