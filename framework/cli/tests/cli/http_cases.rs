//! Folder suites with `http` cases, and the ways of naming a server.

use serde_json::{Value, json};

use crate::servers::*;
use crate::support::*;

pub fn http(requests: Value) -> Value {
    json!({ "id": "h", "clauses": ["U-1"], "seam": "http", "requests": requests })
}

pub fn get(expect: Value) -> Value {
    json!({ "method": "GET", "path": "/", "expect": with(json!({ "status": 200 }), expect) })
}

#[test]
fn each_expectation_holds_of_the_right_reply_and_fails_a_wrong_one() {
    let server = Mock::new(|_| {
        reply(
            200,
            "Content-Type: application/json; charset=utf-8\r\n",
            r#"{"n":1.0,"a":[2]}"#,
        )
    });
    for (right, wrong, complaint) in [
        (
            json!({ "status": [200, 201] }),
            json!({ "status": 404 }),
            "accepted-invalid",
        ),
        (
            json!({ "headers": { "content-type": "application/json" } }),
            json!({ "headers": { "ETag": "x" } }),
            "`ETag` is absent",
        ),
        (
            json!({ "json": { "/n": 1, "/a": [2] } }),
            json!({ "json": { "/a/0": 3 } }),
            "`/a/0` is 2, not 3",
        ),
        (
            json!({ "absent": ["/b"] }),
            json!({ "absent": ["/a"] }),
            "must be absent",
        ),
        (
            json!({ "schema": { "required": ["n"] } }),
            json!({ "schema": { "required": ["b"] } }),
            "breaks its schema",
        ),
    ] {
        Project::of(&[http(json!([get(right)]))])
            .run(&["--base", &server.base])
            .exits(0);
        Project::of(&[http(json!([get(wrong)]))])
            .run(&["--base", &server.base])
            .exits(1)
            .says(complaint);
    }
    let leaky = with(
        http(json!([get(json!({}))])),
        json!({ "expect": { "forbidden": ["utf-8"] } }),
    );
    Project::of(&[leaky])
        .run(&["--base", &server.base])
        .exits(1)
        .says("leak");
}

#[test]
fn captured_values_reach_the_next_request_and_secrets_reach_no_output() {
    let server = Mock::new(|_| {
        reply(
            200,
            "location: /there/7\r\n",
            r#"{"id":"a/b {{n}}","n":7,"key":"hush-hush"}"#,
        )
    });
    let first = with(
        get(json!({})),
        json!({ "capture": { "id": "/id", "n": "/n", "key": "/key", "at": "header:Location" }, "secrets": ["key"] }),
    );
    let located = with(get(json!({})), json!({ "path": "/{{at}}" }));
    let body = json!({ "n": "{{n}}", "text": "n={{n}}" });
    let last = json!({ "method": "PUT", "path": "/x/{{id}}", "headers": { "X-Key": "{{key}} {{env.PASS}}" }, "body": body, "expect": { "status": 204 } });
    let mut project = Project::of(&[http(json!([first, located, last]))]);
    project
        .run(&["--base", &server.base])
        .exits(3)
        .says("the variable PASS is not set");
    project
        .set("PASS", "swordfish")
        .run(&["--base", &server.base])
        .exits(1)
        .says("request 3")
        .never_says("hush-hush");
    assert_eq!(
        server.targets()[1..3],
        ["/there/7", "/x/a%2Fb%20%7B%7Bn%7D%7D"]
    );
    assert!(
        server.asked()[2]
            .head
            .contains("x-key: hush-hush swordfish")
            && server.asked()[2].body == r#"{"n":7,"text":"n=7"}"#
    );
    assert!(
        !project.read("report.json").contains("hush-hush")
            && !project.read("report.json").contains("swordfish")
    );
}

#[test]
fn a_request_that_could_never_be_sent_or_judged_does_not_load() {
    for (changes, complaint) in [
        (json!({ "path": "http://elsewhere/" }), "is not a path"),
        (json!({ "method": "get" }), "in capitals"),
        (json!({ "path": "/{{uniqe}}" }), "did you mean `unique`"),
        (
            json!({ "path": "/{{ unique }}" }),
            "spaces inside its braces",
        ),
        (json!({ "expect": {} }), "missing key `status`"),
        (
            json!({ "expect": { "status": 200, "json": { "id": 1 } } }),
            "write `/id`",
        ),
        (
            json!({ "secrets": ["token"] }),
            "unknown captured name `token`",
        ),
    ] {
        let project = Project::empty();
        project.write_suite(json!({}), &[http(json!([with(get(json!({})), changes)]))]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["all.jsonl:1", complaint]);
    }
    for (schema, complaint) in [
        (json!({ "type": "thing" }), "invalid JSON Schema"),
        (json!("none.json"), "no file `none.json`"),
    ] {
        let project = Project::empty();
        project.write_suite(
            json!({}),
            &[http(json!([get(json!({ "schema": schema }))]))],
        );
        project.plumbline(&["lock", "suite"]).refuses(&[complaint]);
    }
    Project::of(&[http(json!([get(json!({ "status": 404 }))]))])
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("no accepted neighbour");
}

#[test]
fn a_server_that_cannot_be_named_or_started_is_invalid_input() {
    let project = Project::of(&[http(json!([get(json!({}))]))]);
    project.run(&[]).refuses(&["--base URL or --start CMD"]);
    project
        .run(&["--base", "127.0.0.1:1"])
        .refuses(&["is not an HTTP URL"]);
    project
        .run(&["--base", "http://me:pw@127.0.0.1:1"])
        .refuses(&["credentials"])
        .never_says("pw@");
    project
        .run(&[
            "--start",
            &format!("'{PLUMBLINE}' reference monitor --no-such-flag"),
        ])
        .refuses(&["ended before it listened", "no-such-flag"]);
    project.harness(&[]).refuses(&["plumbline_http::folder"]);
}

#[test]
#[cfg(unix)]
fn a_server_gets_no_port_that_the_system_could_give_to_another_program_while_it_starts() {
    const FIRST_THAT_SYSTEMS_GIVE: u16 = 32768;
    let project = Project::of(&[http(json!([get(json!({ "status": 200 }))]))]);
    project
        .run(&["--start", "sh -c 'echo $PORT >> ports'"])
        .refuses(&["ended before it listened"]);
    let ports = project.read("ports");
    let highest = ports.lines().map(|port| port.parse::<u16>().unwrap()).max();
    assert!(highest.unwrap() < FIRST_THAT_SYSTEMS_GIVE, "{ports}");
}

#[test]
fn a_redirect_is_an_answer_and_is_not_followed() {
    let server = Mock::new(|_| reply(302, "location: /elsewhere\r\n", ""));
    Project::of(&[http(json!([get(json!({ "status": 302 }))]))])
        .run(&["--base", &server.base])
        .exits(0);
    assert_eq!(server.targets(), ["/"]);
}

#[test]
fn a_case_that_runs_alone_comes_after_all_the_others() {
    let server = Mock::always(200, "");
    let at = |id: &str| {
        with(
            http(json!([with(
                get(json!({})),
                json!({ "path": format!("/{id}") })
            )])),
            json!({ "id": id, "alone": id == "a" }),
        )
    };
    Project::of(&["a", "b", "c", "d"].map(at))
        .run(&["--base", &server.base])
        .exits(0);
    assert_eq!(server.targets()[3], "/a");
}

#[test]
fn a_refusal_that_comes_before_the_body_is_read_still_counts() {
    use std::io::{Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            stream
                .read_exact(&mut [0; 16])
                .and_then(|()| stream.write_all(&reply(413, "", "")))
                .unwrap();
        }
    });
    let post = json!({ "method": "POST", "path": "/", "body": "x".repeat(16 << 20), "expect": { "status": 413 } });
    Project::of(&[http(json!([post]))])
        .run(&["--base", &base])
        .exits(0);
}

#[test]
fn a_captured_value_stands_for_itself_in_each_key_that_reads_text() {
    let server = Mock::always(200, r#"{"v":"a.c","none":"","w":"abc"}"#);
    let capture = with(
        get(json!({})),
        json!({ "capture": { "v": "/v", "none": "/none" } }),
    );
    let whole = json!([r#"{"v":""#, "{{v}}", r#"","none":"","w":"abc"}"#]);
    for (expect, exit) in [
        (json!({ "matches": "v\":\"{{v}}\"" }), 0),
        (json!({ "matches": "w\":\"{{v}}\"" }), 1),
        (json!({ "output": whole }), 0),
        (json!({ "contains": "{{none}}" }), 3),
        (json!({ "forbidden": ["{{none}}"] }), 3),
    ] {
        let project = Project::of(&[http(json!([capture, get(expect)]))]);
        project.run(&["--base", &server.base]).exits(exit);
    }
}

#[test]
fn a_header_may_differ_only_as_http_allows() {
    let rows = [
        (
            "content-security-policy",
            "default-src 'none'",
            "default-src 'none'; script-src *",
            false,
        ),
        (
            "content-security-policy",
            "default-src 'none'; img-src a",
            "default-src 'none';img-src a;",
            true,
        ),
        (
            "strict-transport-security",
            "max-age=9",
            "max-age=9; preload",
            false,
        ),
        ("x-frame-options", "DENY", "DENY; ALLOWALL", false),
        (
            "cache-control",
            "no-store, private",
            "no-store,private",
            true,
        ),
        ("cache-control", "no-store, private", "no-store", false),
        ("vary", "Accept, Origin", "origin, accept", true),
        ("allow", "GET, PUT", "PUT,GET", true),
        ("allow", "GET", "get", false),
        (
            "content-disposition",
            "attachment",
            "attachment; filename=a",
            true,
        ),
    ];
    for (name, expected, sent, passes) in rows {
        let server = Mock::new(move |_| reply(200, &format!("{name}: {sent}\r\n"), ""));
        let project = Project::of(&[http(json!([get(json!({ "headers": { name: expected } }))]))]);
        project
            .run(&["--base", &server.base])
            .exits(i32::from(!passes));
    }
}

#[test]
fn a_charset_has_no_effect_on_json() {
    let project = Project::of(&[http(json!([get(json!({ "json": { "/0": "é" } }))]))]);
    for kind in [
        "json; charset=iso-8859-1",
        "json; charset=nonsense",
        "problem+json; charset=utf-16",
    ] {
        let head = format!("content-type: application/{kind}\r\n");
        let server = Mock::new(move |_| reply(200, &head, r#"["é"]"#));
        project.run(&["--base", &server.base]).exits(0);
    }
}
