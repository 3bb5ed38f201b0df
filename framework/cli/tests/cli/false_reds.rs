//! Servers and files as people have them, which must not be blamed or refused.

use serde_json::{Value, json};

use crate::claims::{self, catalogue, claim};
use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

#[test]
fn a_header_is_compared_as_http_means_it() {
    let cookies = "set-cookie: a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT\r\nset-cookie: b=2; Path=/; HttpOnly\r\n";
    let server = Mock::new(move |_| {
        reply(
            200,
            &format!("{cookies}content-type: Application/JSON;Charset=\"UTF-8\"\r\netag: aB\r\n"),
            "",
        )
    });
    for (name, value, exit) in [
        ("Set-Cookie", "b=2", 0),
        ("Set-Cookie", "b=2; httponly, a=1", 0),
        ("Set-Cookie", "b=2; Secure", 1),
        ("Content-Type", "application/json", 0),
        ("Content-Type", "application/json; charset=utf-8", 0),
        ("Content-Type", "application/json; charset=utf-16", 1),
        ("ETag", "ab", 1),
    ] {
        Project::of(&[http(json!([get(json!({ "headers": { name: value } }))]))])
            .run(&["--base", &server.base])
            .exits(exit);
    }
}

#[test]
fn a_base_keeps_its_final_slash_where_no_path_follows() {
    let server = Mock::always(404, "");
    let base = format!("{}/mcp/", server.base);
    Project::empty().run_suite("mcp", &["--base", &base]);
    assert!(
        server.targets().iter().all(|target| target == "/mcp/"),
        "{:?}",
        server.targets()
    );
    Project::of(&[http(json!([with(get(json!({})), json!({ "path": "/a" }))]))])
        .run(&["--base", &base]);
    assert_eq!(server.targets().pop().unwrap(), "/mcp/a");
}

#[test]
fn a_stream_may_end_its_lines_with_a_lone_carriage_return() {
    let server = Mock::new(|asked| {
        let id = &serde_json::from_str::<Value>(&asked.body).unwrap()["id"];
        let tools =
            json!([{ "name": "t", "inputSchema": {}, "annotations": { "readOnlyHint": true } }]);
        let result =
            json!({ "tools": tools, "content": [{ "type": "text", "text": "{\"n\":1}" }] });
        let event = format!(
            "data: {}\r\r: caf",
            json!({ "jsonrpc": "2.0", "id": id, "result": result })
        );
        [
            b"HTTP/1.1 200 X\r\ncontent-type: text/event-stream\r\n\r\n",
            event.as_bytes(),
            b"\xC3",
        ]
        .concat()
    });
    let endpoints = json!({ "endpoints": { "api": { "url": server.base, "protocol": "mcp-without-handshake" } } });
    let by_tool = with(claim("aa"), json!({ "path": null, "tool": "t" }));
    claims::run(
        &catalogue(&server, endpoints, &[by_tool]),
        &["--timeout", "2"],
    )
    .exits(0);
}

#[test]
fn a_filter_in_a_pointer_takes_a_pointers_escapes() {
    let server = Mock::always(200, r#"[{"type":"text/html","n":1}]"#);
    let by_type = with(
        claim("aa"),
        json!({ "with": { "json": { "/type=text~1html/n": 1 } } }),
    );
    claims::run(&catalogue(&server, json!({}), &[by_type]), &[]).exits(0);
}

fn yaml(server: &Mock, claims: usize, args: &str) -> Project {
    let head = format!(
        "format: plumbline-catalogue/1\nname: d\nversion: '1'\nbudget: 9\npaceMs: 0\nendpoints: {{api: {{url: '{}'}}}}\nclaims:\n",
        server.base
    );
    let claim = |at| {
        let source = if at == 0 {
            "&s {url: 'https://docs.example/', quote: q, measuredAt: '2026-01-01T00:00:00Z'}"
        } else {
            "*s"
        };
        format!(
            "- id: c{at}\n  title: t\n  expected: e\n  kind: k\n  risk: read-only\n  source: {source}\n  check: value\n  path: /a\n  args: {args}\n  with: {{status: 200}}\n"
        )
    };
    let project = Project::empty();
    project.write("c.yaml", head + &(0..claims).map(claim).collect::<String>());
    project
}

#[test]
fn yaml_keeps_a_leading_zero() {
    let server = Mock::always(200, "");
    yaml(&server, 1, "{zip: 01234, code: -007, n: 0}")
        .run_suite("c.yaml", &[])
        .exits(0);
    assert_eq!(server.targets(), ["/a?code=-007&n=0&zip=01234"]);
}

#[test]
fn a_catalogue_may_be_long_and_repeat_an_anchor_but_not_multiply_one() {
    let server = Mock::always(200, "");
    yaml(&server, 121, "{}")
        .plumbline(&["check", "c.yaml"])
        .exits(0);
    yaml(&server, 10_000, "{}")
        .plumbline(&["check", "c.yaml"])
        .exits(0)
        .says("10000 cases");
    let levels: String = (1..30)
        .map(|at| format!(", a{at}: &a{at} [*a{0}, *a{0}, *a{0}]", at - 1))
        .collect();
    yaml(&server, 1, &format!("{{a0: &a0 x{levels}}}"))
        .plumbline(&["check", "c.yaml"])
        .refuses(&["past the limit"]);
}

#[test]
fn a_file_that_was_emptied_or_pasted_is_refused_with_the_cause() {
    type Slip = fn(&str) -> String;
    let slips: [(Slip, &str); 5] = [
        (|_| "\n".to_owned(), "the file is empty"),
        (|text| format!("```json\n{text}\n```\n"), "Markdown fence"),
        (
            |text| text.replacen("\":", "\":\u{A0}", 1),
            "no-break space",
        ),
        (|text| text.replacen('"', "“", 1), "curly quotation mark"),
        (|text| format!("<<<<<<< HEAD\n{text}"), "merge conflict"),
    ];
    for (slip, cause) in slips {
        for file in ["suite/suite.json", "b.json"] {
            let project = Project::of(&[case("a", "a")]);
            project
                .adapter(&["--baseline", "b.json", "--bless"])
                .exits(0);
            project.write(file, slip(&project.read(file)));
            project
                .adapter(&["--baseline", "b.json"])
                .refuses(&[file, cause]);
        }
    }
    let server = Mock::always(200, "");
    let of_yaml: [(Slip, &str); 4] = [
        (slips[0].0, "the file is empty"),
        (slips[1].0, "Markdown fence"),
        (
            |text| text.replace("title: ", "title:\u{A0}"),
            "c.yaml:9: a no-break space",
        ),
        (
            |text| text.replace("  kind", "\u{A0}\u{A0}kind"),
            "c.yaml:11: a no-break space",
        ),
    ];
    for (slip, cause) in of_yaml {
        let project = yaml(&server, 1, "{}");
        project.write("c.yaml", slip(&project.read("c.yaml")));
        project.plumbline(&["check", "c.yaml"]).refuses(&[cause]);
    }
}

#[test]
fn the_printed_command_reruns_that_case_alone_and_in_the_same_way() {
    let ids = ["-0", "is-?", "is-a", "*", "--json", "it's $HOME"];
    let mut project = Project::new(
        json!({ "profiles": [{ "id": "p" }] }),
        &ids.map(|id| case(id, "a")),
    );
    project.write("docs/a.md", "A.");
    let ran = project
        .put_plumbline_on_path()
        .run(&["--command", "cat", "--profile", "p", "--sources", "docs"])
        .exits(1);
    for id in ids {
        let rerun = ran.case(id)["rerun"].as_str().unwrap();
        assert!(
            rerun.contains("--profile p") && rerun.contains("--sources docs"),
            "{rerun}"
        );
        Ran::of(&mut project.command("sh", &["-c", rerun]))
            .exits(1)
            .says(&format!("FAIL {id}\n"))
            .says(" 1 failed");
    }
}

#[test]
fn a_case_that_is_too_large_in_all_does_not_load() {
    let large = json!({ "repeat": "a", "times": 32 << 20 });
    let files: Value = (0..100).map(|at| (at.to_string(), large.clone())).collect();
    let runner = |keys| {
        with(
            json!({ "id": "a", "clauses": ["U-1"], "seam": "runner", "expect": { "exit": 0 } }),
            keys,
        )
    };
    let alternatives = json!({ "expect": { "one_of": vec![json!({ "stdout": large }); 100] } });
    for keys in [
        json!({ "files": files }),
        alternatives,
        json!({ "args": vec![&large; 100] }),
    ] {
        let project = Project::empty();
        project.write_suite(json!({}), &[runner(keys)]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["in all past the limit of 128 MiB"]);
    }
}

#[test]
fn a_second_document_in_a_catalogue_is_named_as_the_cause() {
    let project = Project::empty();
    project.write(
        "c.yaml",
        "format: plumbline-catalogue/1\n---\nname: other\n",
    );
    project
        .plumbline(&["list", "c.yaml"])
        .refuses(&["c.yaml:3", "several YAML documents"]);
}

#[test]
fn a_claim_asks_the_base_with_its_last_slash() {
    let server = Mock::new(|asked| match asked.target.as_str() {
        "/rpc/" | "/rpc/bb" => reply(200, "", r#"{"n":1}"#),
        _ => reply(404, "", ""),
    });
    let claims = [
        with(crate::claims::claim("aa"), json!({ "path": null })),
        crate::claims::claim("bb"),
    ];
    let project = crate::claims::catalogue(&server, json!({}), &claims);
    crate::claims::run(&project, &["--base", &format!("{}/rpc/", server.base)])
        .exits(0)
        .says("2 passed");
}

#[test]
fn no_request_holds_a_character_at_which_some_host_ends_a_line() {
    let params = json!(["a\u{2028}b\u{2029}c\u{85}é"]);
    let call = json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "operation": "echo", "params": params, "expect": { "result": params } });
    let project = Project::of(&[call]);
    project
        .run(&[
            "--adapter",
            &format!("sh -c \"tee sent | {}\"", unruly_as("adapter")),
        ])
        .exits(0);
    assert!(
        project
            .read("sent")
            .contains(r#"["a\u2028b\u2029c\u0085é"]"#)
    );
}
