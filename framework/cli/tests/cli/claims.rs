//! Catalogues: the general checks, their files, and what a run keeps.

mod restraint;

use std::time::Duration;

use serde_json::{Value, json};

use crate::servers::*;
use crate::support::*;

/// Holds if the JSON at `/ID` has `"n": 1`.
pub fn claim(id: &str) -> Value {
    json!({
        "id": id, "title": "A claim.", "expected": "n is 1", "kind": "http", "risk": "read-only",
        "source": { "url": "https://docs.example/api", "quote": format!("{id} is one"), "measuredAt": "2026-01-01T00:00:00Z" },
        "check": "value", "path": format!("/{id}"), "with": { "json": { "/n": 1 } },
    })
}

pub fn catalogue(server: &Mock, changes: Value, claims: &[Value]) -> Project {
    let usual = json!({
        "format": "plumbline-catalogue/1", "name": "demo", "version": "1", "budget": 20, "paceMs": 0,
        "endpoints": { "api": { "url": server.base } }, "claims": claims,
    });
    let project = Project::empty();
    project.write("catalogue.json", format!("{:#}", with(usual, changes)));
    project
}

pub fn run(project: &Project, flags: &[&str]) -> Ran {
    project.run_suite("catalogue.json", flags)
}

fn three() -> [Value; 3] {
    ["aa", "bb", "cc"].map(claim)
}

#[test]
fn each_general_check_passes_fails_and_refuses_to_pass_on_nothing() {
    let list =
        json!({ "schema": { "properties": { "data": { "items": { "type": "integer" } } } } });
    let rows = [
        (
            "value",
            json!({ "json": { "/data/*/n": 1 } }),
            r#"{"data":[{"n":1},{"n":1.0}]}"#,
            r#"{"data":[{"n":1},{"n":1.00000000000000000001}]}"#,
            r#"{"data":[]}"#,
        ),
        (
            "schema",
            list,
            r#"{"data":[1]}"#,
            r#"{"data":["1"]}"#,
            r#"{"data":[]}"#,
        ),
        (
            "quantity",
            json!({ "pointer": "/n", "unit": "base units", "equals": "96 FLOP" }),
            r#"{"n":96000000000000000000}"#,
            r#"{"n":"96000000000000000001"}"#,
            "{}",
        ),
    ];
    for (check, parameters, right, wrong, empty) in rows {
        for (body, exit) in [(right, 0), (wrong, 1), (empty, 3)] {
            run(
                &catalogue(
                    &Mock::always(200, body),
                    json!({}),
                    &[with(
                        claim("aa"),
                        json!({ "check": check, "with": parameters }),
                    )],
                ),
                &[],
            )
            .exits(exit);
        }
    }
    for (status, exit) in [(400, 0), (200, 1), (404, 1), (401, 3)] {
        run(
            &catalogue(
                &Mock::always(status, "{}"),
                json!({}),
                &[with(
                    claim("aa"),
                    json!({ "check": "bad-input", "with": null }),
                )],
            ),
            &[],
        )
        .exits(exit);
    }
}

#[test]
fn a_run_keeps_its_report_and_a_confirmed_failure_becomes_a_draft() {
    let server = Mock::new(|asked| {
        reply(
            200,
            "",
            if asked.target == "/aa" {
                r#"{"n":2}"#
            } else {
                r#"{"n":1}"#
            },
        )
    });
    let project = catalogue(&server, json!({}), &three());
    project
        .plumbline(&["run", "catalogue.json", "--no-last-run"])
        .exits(1);
    assert!(!project.path("last-run.json").exists());
    project.plumbline(&["run", "catalogue.json"]).exits(1);
    assert!(project.read("last-run.md").contains("- Quote: bb is one"));
    assert_eq!(
        project.json("last-run.json")["runs"][0]["facts"]["network"]["name"],
        Value::Null
    );
    let draft = project
        .plumbline(&["draft", "aa"])
        .exits(0)
        .says("aa is one")
        .says("Attempt 2, fail")
        .says(&format!("GET {}/aa", server.base));
    draft
        .says("plumbline run catalogue.json --only aa")
        .says("Source revision: not looked up")
        .says("## Unknown");
    project
        .plumbline(&["draft", "aa", "--checkout", "tmp"])
        .exits(0)
        .says("Source revision: not found");
    let draft = project
        .plumbline(&["draft", "aa", "--tracker", "tmp"])
        .exits(0)
        .says("- Title: A claim");
    draft
        .says("Head of the tracker")
        .says("Which network or deployment");
    project
        .plumbline(&["draft", "bb"])
        .refuses(&["its status is pass"]);
}

#[test]
fn a_header_comes_from_the_environment_and_is_redacted_even_where_the_server_echoes_it() {
    let server = Mock::new(|asked| reply(200, "", json!({ "n": asked.head }).to_string()));
    let endpoints = json!({ "api": { "url": server.base, "headers": { "X-Key": { "text": "key ", "env": "KEY" } } } });
    let mut project = catalogue(&server, json!({ "endpoints": endpoints }), &[claim("aa")]);
    run(&project, &[])
        .exits(3)
        .says("the variable KEY is not set");
    run(
        project.set("KEY", "swordfish"),
        &["--record", "tape", "--html", "r.html"],
    )
    .exits(1)
    .never_says("swordfish");
    assert!(server.asked()[0].head.contains("x-key: key swordfish"));
    let recorded = project
        .path("tape")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for file in
        recorded.chain(["report.json", "last-run.md", "r.html"].map(|file| project.path(file)))
    {
        assert!(
            !std::fs::read_to_string(&file)
                .unwrap()
                .contains("swordfish"),
            "{file:?}"
        );
    }
}

#[test]
fn a_placeholder_is_filled_from_a_read_and_cannot_leave_the_endpoint() {
    let placeholders =
        json!({ "placeholders": { "id": [{ "path": "/list", "pointer": "/open=true/id" }] } });
    for (list, exit, asked) in [
        (r#"[{"id":0},{"open":true,"id":"a/b"}]"#, 0, 2),
        (r#"[{"open":true,"id":".."}]"#, 3, 1),
        ("[]", 3, 1),
    ] {
        let server = Mock::new(move |asked| {
            reply(
                200,
                "",
                if asked.target == "/list" {
                    list
                } else {
                    r#"{"n":1}"#
                },
            )
        });
        let claims = [with(
            claim("aa"),
            json!({ "path": "/items/$id", "args": { "of": "$id", "price": "$$5" } }),
        )];
        run(&catalogue(&server, placeholders.clone(), &claims), &[]).exits(exit);
        assert_eq!(
            server.targets(),
            ["/list", "/items/a%2Fb?of=a%2Fb&price=%245"][..asked]
        );
    }
}

#[test]
fn a_replay_equals_its_recording_and_asks_nothing() {
    let large = json!({ "n": 1, "padding": "é\"".repeat(49_000) }).to_string();
    let server = Mock::new(move |asked| match (asked.target.as_str(), asked.ordinal) {
        (_, 0) => reply(503, "", ""),
        ("/bb", _) => reply(200, "", r#"{"n":2}"#),
        _ => reply(200, "", &large),
    });
    let claims = [
        claim("aa"),
        with(claim("again"), json!({ "path": "/aa" })),
        claim("bb"),
        claim("cc"),
        claim("dd"),
    ];
    let project = catalogue(&server, json!({ "budget": 5 }), &claims);
    let recorded = run(&project, &["--record", "tape"])
        .exits(1)
        .says("3 passed, 1 failed, 1 skipped")
        .report;
    let replayed = run(&project, &["--replay", "tape"])
        .exits(1)
        .says("only the last known state")
        .report;
    assert_eq!(server.asked().len(), 5);
    let marked = with(untimed(&recorded), json!({ "replayed": true }));
    assert_eq!(
        untimed(&replayed).to_string().replace(" --replay tape", ""),
        marked.to_string()
    );
    assert!(
        project.path("tape").read_dir().unwrap().all(|file| file
            .unwrap()
            .metadata()
            .unwrap()
            .len()
            < 200_000)
    );

    run(&project, &["--record", "tape"]).refuses(&["a folder of its own"]);
    project.replace("tape/exchange-3.1.txt", "2", "1");
    run(&project, &["--replay", "tape"]).refuses(&["has changed"]);
    std::fs::remove_file(project.path("tape/exchange-2.2.txt")).unwrap();
    run(&project, &["--replay", "tape"]).refuses(&["exchange-2.2.txt"]);
}

#[test]
fn a_bad_catalogue_is_refused_before_any_request() {
    let server = Mock::always(200, "");
    for (changes, complaint) in [
        (json!({ "chek": "value" }), "did you mean `check`"),
        (json!({ "check": "valeu" }), "did you mean `value`"),
        (json!({ "with": { "jsn": {} } }), "did you mean `json`"),
        (json!({ "with": {} }), "nothing to compare"),
        (json!({ "id": "bb" }), "duplicate claim `bb`"),
        (json!({ "path": "/a/%2e%2e/b" }), "invalid path"),
        (json!({ "path": "@elsewhere/" }), "invalid path"),
        (json!({ "path": "/$who" }), "unknown placeholder `who`"),
        (json!({ "risk": "spends-test-funds" }), "no write path"),
        (
            json!({ "source": { "url": "u", "measuredAt": "2026-01-01T00:00:00Z" } }),
            "cites nothing",
        ),
        (
            json!({ "check": "quantity", "with": { "pointer": "/n", "unit": "blocks", "equals": "1 s" } }),
            "cannot be compared",
        ),
    ] {
        run(
            &catalogue(
                &server,
                json!({}),
                &[with(claim("aa"), changes), claim("bb")],
            ),
            &[],
        )
        .refuses(&["catalogue.json:", complaint]);
    }
    assert!(server.asked().is_empty());
}

#[test]
fn yaml_loads_alike_with_a_bom_and_crlf_and_its_errors_name_the_line() {
    let (project, text) = (
        Project::empty(),
        std::fs::read_to_string(repository().join("examples/docs-claims/catalogue.yaml")).unwrap(),
    );
    let cases = |text: &str| {
        project.write("c.yaml", text);
        project.plumbline(&["list", "c.yaml", "--json"])
    };
    assert_eq!(
        cases(&text).json()["suites"][0]["clauses"],
        cases(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).json()["suites"][0]["clauses"]
    );
    cases(&text.replace("budget", "budgte")).refuses(&["c.yaml:9", "did you mean `budget`"]);
    cases(&text.replace("paceMs: 100", "paceMs: [")).refuses(&["c.yaml:"]);
    cases(&"[".repeat(100_000)).refuses(&["c.yaml"]);
}

#[test]
fn a_library_call_runs_and_renders_as_the_command_does() {
    let server = Mock::always(200, r#"{"n":2}"#);
    let project = catalogue(&server, json!({}), &three());
    run(&project, &["--record", "tape"]).exits(1);
    run(&project, &["--replay", "tape", "--markdown", "r.md"]).exits(1);
    let options = [(
        "replay".to_owned(),
        project.path("tape").display().to_string(),
    )]
    .into();
    let loaded = plumbline_claims::load(&project.path("catalogue.json"), &options).unwrap();
    let report = plumbline_claims::run(&loaded, None).unwrap();
    // Only the command knows a command line to offer.
    let command = regex_lite::Regex::new("\n```text\nplumbline run .*\n```\n").unwrap();
    assert_eq!(
        (report.verdict.exit_code(), report.to_markdown()),
        (
            1,
            command.replace_all(&project.read("r.md"), "").into_owned()
        )
    );
}

#[test]
fn a_tool_is_called_only_if_it_is_listed_read_only_and_given_what_it_takes() {
    let server = plumbline_mcp_reference::Server::start(0).unwrap();
    let probe = |id, tool, args| {
        with(
            claim(id),
            json!({ "check": "probe", "path": null, "with": null, "tool": tool, "args": args }),
        )
    };
    let claims = [
        probe("adds", "add", json!({ "a": 1, "b": 2 })),
        probe("writes", "append_note", json!({ "note": "x" })),
        probe("misfit", "add", json!({ "a": "1" })),
        probe("absent", "subtract", json!({})),
    ];
    let project = catalogue(
        &Mock::always(200, ""),
        json!({ "endpoints": { "tools": { "url": server.url(), "protocol": "mcp" } } }),
        &claims,
    );
    let ran = run(&project, &["--record", "tape"])
        .exits(3)
        .says("not marked read-only")
        .says("do not fit")
        .says("does not list it");
    assert_eq!(
        server.calls(),
        [("add".to_owned(), json!({ "a": 1, "b": 2 }))]
    );
    assert_eq!(run(&project, &["--replay", "tape"]).others(), ran.others());
}
