//! Runs that must not be green: an answer that was rewritten, a demand that went unchecked, or nothing run.

use std::io::Write;

use serde_json::{Value, json};

use crate::claims::{self, catalogue, claim};
use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

fn serving(headers: &'static str, body: impl Into<Vec<u8>>) -> Mock {
    let body = body.into();
    Mock::new(move |_| reply(200, headers, &body))
}

fn against(server: &Mock, case: Value) -> Ran {
    Project::of(&[case]).run(&["--base", &server.base])
}

fn schema_claim(server: &Mock, schema: Value) -> Ran {
    let claim = with(
        claim("aa"),
        json!({ "check": "schema", "with": { "schema": schema } }),
    );
    claims::run(&catalogue(server, json!({}), &[claim]), &[])
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn bytes_that_are_not_text_equal_no_text() {
    let server = serving("", *b"{\"n\":\"\xFF\"}");
    against(
        &server,
        http(json!([get(json!({ "json": { "/n": "<FF>" } }))])),
    )
    .exits(1);
    against(&server, http(json!([get(json!({}))]))).exits(0);
    let claim = with(claim("aa"), json!({ "with": { "json": { "/n": "<FF>" } } }));
    claims::run(&catalogue(&server, json!({}), &[claim]), &[]).exits(3);
}

#[test]
fn an_id_that_is_not_text_equals_no_text() {
    let id = with(
        case("a", ""),
        json!({ "seam": "identifier", "kind": "k", "expect": { "value": "\u{FFFD}" } }),
    );
    Project::of(&[id])
        .run(&["--command", r#"sh -c "printf '\\377'""#])
        .exits(3)
        .says("not UTF-8");
}

#[test]
fn a_line_of_stdio_that_is_not_text_is_no_reply() {
    let project = Project::empty();
    let result = r#"{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"\377","version":"1"}}"#;
    project.write(
        "server.sh",
        format!("read line; printf '{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{result}}}\\n'"),
    );
    let ran = project.run_suite("mcp", &["--stdio", "sh server.sh", "--timeout", "1"]);
    assert!(ran.cases().iter().all(|case| case["status"] != "pass"));
}

#[test]
fn a_step_sends_compares_and_captures_numbers_with_all_their_digits() {
    let server = serving(
        "",
        r#"{"n":18446744073709551617,"x":[0.10000000000000000001]}"#,
    );
    let run = |expected: &str| {
        let project = Project::empty();
        let second = json!({ "method": "PUT", "path": "/{{n}}", "body": ["{{n}}", "BIG"], "expect": { "status": 200 } });
        let first = with(
            get(json!({ "json": "DUE" })),
            json!({ "capture": { "n": "/n" } }),
        );
        project.write_suite(json!({}), &[http(json!([first, second]))]);
        project.replace("suite/cases/all.jsonl", "\"DUE\"", expected);
        project.replace("suite/cases/all.jsonl", "\"BIG\"", "36893488147419103233");
        project.plumbline(&["lock", "suite"]).exits(0);
        project.run(&["--base", &server.base])
    };
    run(r#"{"/n":18446744073709551618}"#)
        .exits(1)
        .says("not 18446744073709551618");
    run(r#"{"/x":[0.1]}"#).exits(1);
    run(r#"{"/n":18446744073709551617}"#).exits(0);
    let last = server.asked().pop().unwrap();
    assert_eq!(
        [last.target, last.body],
        [
            "/18446744073709551617",
            "[18446744073709551617,36893488147419103233]"
        ]
    );
}

#[test]
fn a_claim_compares_nested_numbers_exactly_whatever_their_size() {
    let server = serving("", r#"{"n":[9007199254740993.0]}"#);
    let project = catalogue(
        &server,
        json!({}),
        &[with(
            claim("aa"),
            json!({ "with": { "json": { "/n": [9007199254740992_u64] } } }),
        )],
    );
    claims::run(&project, &[]).exits(1);
    project.replace("catalogue.json", "9007199254740992", "18446744073709551617");
    claims::run(&project, &[])
        .exits(1)
        .says("not [18446744073709551617]");
    project.replace("catalogue.json", "18446744073709551617", "9007199254740993");
    claims::run(&project, &[]).exits(0);
}

#[test]
fn a_leak_is_found_however_the_reply_is_packed() {
    let leaky = || {
        with(
            http(json!([get(json!({}))])),
            json!({ "expect": { "forbidden": ["clé/1"] } }),
        )
    };
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all("clé/1".as_bytes()).unwrap();
    let rows = [
        ("content-encoding: gzip\r\n", gzip("clé/1".as_bytes()), 1),
        ("", r#"["clé\/1"]"#.into(), 1),
        (
            "content-type: text/plain; charset=ISO-8859-1\r\n",
            b"cl\xE9/1".into(),
            1,
        ),
        ("content-encoding: deflate\r\n", zlib.finish().unwrap(), 1),
        ("", r#"["cl\u00E9/\u0031"]"#.into(), 1),
        (
            "content-type: text/plain; charset=utf-16le\r\n",
            "clé/1".encode_utf16().flat_map(u16::to_le_bytes).collect(),
            1,
        ),
        ("", b"cl\xE9/1".into(), 1),
        ("", b"\xFF\xFEopaque".into(), 3),
        ("content-encoding: br\r\n", b"opaque".into(), 3),
        ("content-encoding: gzip\r\n", gzip(&vec![0; 9 << 20]), 3),
        ("content-encoding: gzip\r\n", gzip(b"nothing"), 0),
        ("content-encoding: gzip\r\n", Vec::new(), 0),
    ];
    let exits = rows
        .iter()
        .map(|(headers, body, _)| against(&serving(headers, body.clone()), leaky()).code);
    assert_eq!(exits.collect::<Vec<_>>(), rows.map(|(.., exit)| Some(exit)));
}

#[test]
fn an_escaped_leak_is_found_in_a_result_and_is_no_leak_from_a_codec() {
    let expect = json!({ "accepted": true, "forbidden": ["a/b"] });
    let call = with(
        case("a", ""),
        json!({ "seam": "call", "operation": "o", "input": null, "expect": expect }),
    );
    let escaping = ["--command", r#"sh -c 'printf %s "\"a\\/b\""'"#];
    Project::of(&[call]).run(&escaping).exits(1).says("leak");
    Project::of(&[with(case("a", ""), json!({ "expect": expect }))])
        .run(&escaping)
        .exits(0);
}

#[test]
fn a_schema_passes_on_nothing_that_it_does_not_describe() {
    for (status, body, exit) in [
        (200, "<html>", 3),
        (204, "", 3),
        (200, "[1]", 3),
        (200, "null", 3),
        (200, r#"{"id":1}"#, 0),
    ] {
        schema_claim(&Mock::always(status, body), json!({ "required": ["id"] })).exits(exit);
    }
    against(
        &serving("", "7"),
        http(json!([get(json!({ "schema": { "required": ["id"] } }))])),
    )
    .exits(3);
}

#[test]
fn a_format_is_checked_or_refused() {
    for (format, exit) in [("date-time", 1), ("email", 1), ("uuid", 1), ("datetime", 2)] {
        schema_claim(
            &serving("", "\"yesterday\""),
            json!({ "type": "string", "format": format }),
        )
        .exits(exit);
    }
    schema_claim(
        &serving("", "\"2026-01-01T00:00:00Z\""),
        json!({ "format": "date-time" }),
    )
    .exits(0);
}

#[test]
fn a_keyword_that_would_check_nothing_is_refused() {
    let old = |schema| {
        with(
            json!({ "$schema": "http://json-schema.org/draft-07/schema#" }),
            schema,
        )
    };
    for schema in [
        old(json!({ "prefixItems": [false] })),
        old(json!({ "properties": { "a": { "dependentRequired": { "a": ["b"] } } } })),
        old(json!({ "$ref": "#/definitions/a", "required": ["a"], "definitions": { "a": {} } })),
        json!({ "then": false }),
        json!({ "minContains": 2 }),
        json!({ "additionalItems": false }),
        json!({ "contentMediaType": "application/json" }),
        json!({ "const": 1e20 }),
    ] {
        schema_claim(&serving("", "{}"), schema).refuses(&["would check nothing"]);
    }
    schema_claim(
        &serving("", r#"{"a":1}"#),
        json!({ "dependencies": { "a": ["b"] } }),
    )
    .exits(1);
}

#[test]
fn an_empty_list_shows_nothing_wherever_its_items_are_described() {
    let list = json!({ "items": { "type": "integer" } });
    for schema in [
        json!({ "properties": { "data": { "$ref": "#/$defs/list" } }, "$defs": { "list": list } }),
        json!({ "allOf": [{ "properties": { "data": list } }] }),
        json!({ "properties": { "data": { "anyOf": [list, { "type": "null" }] } } }),
        json!({ "additionalProperties": list }),
    ] {
        schema_claim(&serving("", r#"{"data":[]}"#), schema.clone())
            .exits(3)
            .says("`/data` is empty");
        schema_claim(&serving("", r#"{"data":[1]}"#), schema).exits(0);
    }
}

#[test]
fn a_captured_name_is_filled_in_wherever_it_stands() {
    let server = serving("", r#"{"id":"k7","k7":1}"#);
    let after_capture = |expect, changes| {
        let first = with(get(json!({})), json!({ "capture": { "id": "/id" } }));
        against(&server, with(http(json!([first, get(expect)])), changes))
    };
    let id = |schema| json!({ "schema": { "properties": { "id": schema } } });
    after_capture(id(json!({ "not": { "const": "{{id}}" } })), json!({})).exits(1);
    after_capture(id(json!({ "const": "{{id}}" })), json!({})).exits(0);
    after_capture(json!({ "absent": ["/{{id}}"] }), json!({})).exits(1);
    after_capture(json!({}), json!({ "expect": { "forbidden": ["{{id}}"] } }))
        .exits(1)
        .says("leak");
}

#[test]
fn cases_in_a_file_that_is_not_read_are_refused() {
    for path in [
        "cases/more.jsonl.txt",
        "cases/more",
        "case/more.jsonl",
        "cases.jsonl",
    ] {
        let project = Project::of(&[case("a", "a")]);
        project.write(&format!("suite/{path}"), case("b", "b").to_string());
        project
            .plumbline(&["lock", "suite"])
            .refuses(&[path, "no case would be read"]);
    }
}

#[test]
fn a_folder_and_a_bundled_suite_of_one_name_are_kept_apart() {
    let project = Project::new(
        json!({ "name": "jcs" }),
        &[with(case("a", "1"), json!({ "expect": { "output": "1" } }))],
    );
    project.copy_in(&project.path("suite"), "jcs");
    project
        .run_suite("jcs", &["--only", "numbers/print/1e21"])
        .exits(0)
        .says("write ./jcs");
    project
        .run_suite("./jcs", &[])
        .refuses(&["name the implementation"]);

    let own = Project::new(json!({ "name": "flop" }), &[http(json!([get(json!({}))]))]);
    own.run(&["--base", &serving("", "").base]).exits(0);
}

#[test]
fn a_diff_that_compares_nothing_is_refused() {
    let project = Project::of(&[case("a", "a"), case("b", "b")]);
    let report = |name: &str, flags: &[&str]| {
        project.adapter(flags);
        project.write(name, project.read("report.json"));
    };
    report("a.json", &["--only", "a"]);
    report("b.json", &["--only", "b"]);
    project
        .plumbline(&["diff", "a.json", "b.json"])
        .refuses(&["no case in common"]);
    project.set_suite(json!({}), &[case("c", "c")]);
    report("c.json", &[]);
    project
        .plumbline(&["diff", "a.json", "c.json"])
        .refuses(&["no case in common"]);
    project.plumbline(&["diff", "c.json", "c.json"]).exits(0);
}

#[test]
fn a_claim_whose_page_is_gone_is_unverifiable() {
    let by_path = json!({ "url": "https://docs.example/api", "path": "Limits", "measuredAt": "2026-01-01T00:00:00Z" });
    for claim in [claim("aa"), with(claim("aa"), json!({ "source": by_path }))] {
        let project = catalogue(&serving("", r#"{"n":1}"#), json!({}), &[claim]);
        project.write("docs/other.md", "Else.");
        claims::run(&project, &["--sources", "docs"])
            .exits(3)
            .says("is not among the documents");
        project.write("docs/api.md", "aa is one");
        claims::run(&project, &["--sources", "docs"]).exits(0);
    }
}

#[test]
fn a_filter_that_selects_only_skips_says_so() {
    let capabilities = json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] });
    let project = Project::new(
        capabilities,
        &[
            case("runs", "a"),
            with(case("skips", "b"), json!({ "requires": ["deep"] })),
        ],
    );
    project.harness(&["skips"]).says("nothing was tested");
    project
        .harness(&["runs"])
        .exits(0)
        .never_says("nothing was tested");
}

#[test]
fn a_test_that_has_moved_finds_its_baseline_where_its_package_is_now() {
    let mut project = Project::of(&[case("a", "a")]);
    let (here, baseline) = (project.path(""), "baselines/upper/unruly.json");
    project
        .set("CARGO_PKG_NAME", "plumbline-cli")
        .set("CARGO_MANIFEST_DIR", here.to_str().unwrap());
    project.write(baseline, "{}");
    project
        .set("UNRULY_BASELINE", baseline)
        .harness(&[])
        .refuses(&[baseline]);
}

#[test]
fn a_baseline_excuses_an_unverifiable_case_for_one_cause_only() {
    let project = catalogue(&Mock::always(200, ""), json!({}), &["aa", "bb"].map(claim));
    let run = |status, flags: &[&str]| {
        let server = Mock::new(move |asked| {
            if asked.target == "/aa" {
                reply(status, "", "")
            } else {
                reply(200, "", r#"{"n":1}"#)
            }
        });
        claims::run(
            &project,
            &[&["--base", &server.base, "--baseline", "b.json"], flags].concat(),
        )
    };
    run(401, &["--bless", "--reason", "no account"]).exits(0);
    run(401, &[]).exits(0);
    run(404, &[])
        .exits(3)
        .says("the baseline lists another cause: the status is 401");
}

#[test]
fn a_claim_that_would_check_less_than_it_says_is_refused() {
    let server = Mock::always(404, r#"{"error":"fine"}"#);
    for (demand, complaint) in [
        (
            json!({ "one_of": [{ "contains": "fine" }, { "status": 201 }] }),
            "only some outcomes",
        ),
        (
            json!({ "status": 404, "schema": null }),
            "`schema` has no value",
        ),
    ] {
        let project = catalogue(
            &server,
            json!({}),
            &[with(claim("aa"), json!({ "with": demand }))],
        );
        claims::run(&project, &[]).refuses(&[complaint]);
    }
}

#[test]
fn an_adapter_that_fails_after_its_last_answer_is_not_green() {
    let project = Project::of(&[case("a", "a")]);
    for (ending, exit) in [
        ("exit 0", 0),
        ("echo 8 bytes lost >&2; exit 23", 3),
        ("kill -ABRT $$", 3),
    ] {
        let adapter = format!(
            "sh -c {}",
            plumbline::text::shell_word(&format!("{}; {ending}", unruly_as("adapter")))
        );
        let ran = project.run(&["--adapter", &adapter]).exits(exit);
        assert_eq!(
            ran.text.contains("its last words were `8 bytes lost`"),
            ending.contains("lost")
        );
    }
}

#[test]
fn a_line_of_a_skip_list_excuses_no_case_whose_id_is_its_start() {
    let project = Project::of(&[case("float/1", "a"), case("float/1.5", "a")]);
    let bless = [
        "--command",
        "cat",
        "--baseline",
        "b.json",
        "--bless",
        "--skip-list",
        "skips",
    ];
    project.write("skips", "# known\nfloat/1.5\n");
    project.run(&bless).refuses(&["the first being `float/1`"]);
    project.write("skips", "# known\nfloat/1.5\ntests/float/1.toml\n");
    project.run(&bless).says("2 failed (2 known)");
}
