//! The client against scripted transports.

mod authorization;

use crate::connection::{MODERN, NEWEST_LEGACY, SESSION, VERSION};
use crate::error::Result;
use crate::mutants::MUTANTS;
use crate::transport::{Headers, Request, Response, Transport};
use crate::{events, mirror, url};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

const URL: &str = "http://127.0.0.1/mcp";

/// Gives its responses in order, each as a status, headers and a stream, and keeps the requests.
struct Script {
    responses: Vec<(u16, Headers, String)>,
    requests: Mutex<Vec<Request>>,
}

impl Transport for Script {
    fn send(&self, request: Request) -> Result<Response> {
        let mut requests = self.requests.lock().unwrap();
        let (status, headers, stream) = self
            .responses
            .get(requests.len())
            .cloned()
            .unwrap_or(bare(500));
        requests.push(request);
        Ok(Response {
            status,
            headers,
            events: events::parse(Box::new(std::io::Cursor::new(stream))),
        })
    }
}

fn script(responses: Vec<(u16, Headers, String)>) -> Script {
    Script {
        responses,
        requests: Mutex::default(),
    }
}

fn bare(status: u16) -> (u16, Headers, String) {
    (status, Headers::new(), String::new())
}

fn body(status: u16, data: Value) -> (u16, Headers, String) {
    (
        status,
        Headers::from([(SESSION.into(), "s".into())]),
        format!("data: {data}\n\n"),
    )
}

fn result(id: u8, result: Value) -> (u16, Headers, String) {
    body(200, json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

fn opened(id: u8) -> (u16, Headers, String) {
    result(
        id,
        json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}),
    )
}

fn done(id: u8) -> (u16, Headers, String) {
    result(id, json!({"content": [{"type": "text", "text": "done"}]}))
}

#[test]
fn a_legacy_run_survives_a_lost_session_a_ping_and_a_broken_stream() {
    let ping = (
        200,
        Headers::new(),
        "id: e\rdata: {\"id\": 6,\r\ndata: \"method\": \"ping\"}\n\nid: f\n".into(),
    );
    let tools = result(5, json!({"tools": [{"name": "t"}]}));
    let server = script(vec![
        bare(400),
        opened(2),
        bare(202),
        bare(404),
        opened(4),
        bare(202),
        tools,
        ping,
        bare(202),
        done(6),
    ]);
    assert_eq!(crate::run_over(&server, URL).unwrap(), "done");
    let sent = server.requests.into_inner().unwrap();
    assert_eq!(
        sent[1].message()["params"]["protocolVersion"],
        NEWEST_LEGACY
    );
    assert!(sent[4].calls("initialize") && !sent[4].headers.contains_key(SESSION));
    assert_eq!(
        sent[8].message(),
        json!({"jsonrpc": "2.0", "id": 6, "result": {}})
    );
    assert_eq!(sent[9].headers["last-event-id"], "e");
    assert_eq!(
        (sent[10].verb, &*sent[10].headers[VERSION]),
        ("DELETE", "2025-06-18")
    );
}

#[test]
fn a_modern_run_follows_an_empty_cursor_mirrors_arguments_and_gives_input() {
    let property = |kind| json!({"type": kind, "default": "é", "x-mcp-header": "A"});
    let tool = |kind| json!({"name": kind, "inputSchema": {"properties": {"a": property(kind)}}});
    let asks =
        json!({"resultType": "input_required", "inputRequests": {"k": {"method": "roots/list"}}});
    let server = script(vec![
        result(1, json!({"supportedVersions": [MODERN]})),
        result(2, json!({"tools": [tool("number")], "nextCursor": ""})),
        result(3, json!({"tools": [tool("string")]})),
        result(4, asks),
        done(5),
    ]);
    assert_eq!(crate::run_over(&server, URL).unwrap(), "done");
    let last = server.requests.into_inner().unwrap().pop().unwrap();
    assert_eq!(
        (&*last.headers["mcp-name"], &*last.headers["mcp-param-a"]),
        ("string", "=?base64?w6k=?=")
    );
    assert_eq!(
        last.message()["params"]["inputResponses"],
        json!({"k": {"roots": [{"uri": "file:///example/project"}]}})
    );
    assert!(!last.headers.contains_key(SESSION));
}

#[test]
fn a_refused_version_is_retried_by_the_client_but_not_by_its_mutant() {
    let refusal = || {
        script(vec![body(
            400,
            json!({"error": {"code": -32022, "data": {"supported": ["2025-06-18"]}}}),
        )])
    };
    let (server, other) = (refusal(), Arc::new(refusal()));
    crate::run_over(&server, URL).unwrap_err();
    assert_eq!(
        server.requests.lock().unwrap()[1].message()["params"]["protocolVersion"],
        "2025-06-18"
    );
    MUTANTS
        .iter()
        .find(|it| it.name == "no-version-retry")
        .unwrap()
        .run_over(other.clone(), URL)
        .unwrap_err();
    assert_eq!(other.requests.lock().unwrap().len(), 1);
}

#[test]
fn a_code_from_another_issuer_is_not_redeemed() {
    let at = "http://127.0.0.1/as";
    let metadata = json!({
        "issuer": at,
        "registration_endpoint": at,
        "authorization_endpoint": at,
        "code_challenge_methods_supported": ["S256"],
    });
    let server = script(vec![
        bare(401),
        bare(404),
        body(200, json!({"resource": URL, "authorization_servers": [at]})),
        body(200, metadata),
        body(201, json!({"client_id": "c"})),
        (
            302,
            Headers::from([("location".into(), "/callback?code=c&iss=other".into())]),
            String::new(),
        ),
    ]);
    assert!(
        crate::run_over(&server, URL)
            .unwrap_err()
            .contains("expected issuer")
    );
    let sent = server.requests.into_inner().unwrap();
    assert_eq!(
        sent[1].url,
        "http://127.0.0.1/.well-known/oauth-protected-resource/mcp"
    );
    assert_eq!(
        (sent.len(), url::field(&sent[5].url, "resource").as_deref()),
        (6, Some(URL))
    );
}

#[test]
fn a_header_marked_twice_or_outside_properties_is_invalid() {
    let marked = |name| json!({"type": "string", "x-mcp-header": name});
    for schema in [
        json!({"properties": {"a": marked("A"), "b": marked("a")}}),
        json!({"anyOf": [marked("A")]}),
    ] {
        assert_eq!(mirror::headers(&schema, &json!({})), None, "{schema}");
    }
}

#[test]
fn a_mutant_percent_encodes_what_should_be_base64() {
    let discovered = result(1, json!({"supportedVersions": [MODERN]}));
    let server = Arc::new(script(vec![
        discovered,
        result(2, json!({"tools": [{"name": "é"}]})),
        done(3),
    ]));
    MUTANTS
        .iter()
        .find(|it| it.name == "percent-encodes-headers")
        .unwrap()
        .run_over(server.clone(), URL)
        .unwrap();
    assert_eq!(
        server.requests.lock().unwrap()[2].headers["mcp-name"],
        "%C3%A9"
    );
}

#[test]
fn a_mutant_gives_an_https_root() {
    let asks =
        json!({"resultType": "input_required", "inputRequests": {"k": {"method": "roots/list"}}});
    let server = Arc::new(script(vec![
        result(1, json!({"supportedVersions": [MODERN]})),
        result(2, json!({"tools": [{"name": "t"}]})),
        result(3, asks),
        done(4),
    ]));
    let mutant = MUTANTS.iter().find(|it| it.name == "https-root").unwrap();
    mutant.run_over(server.clone(), URL).unwrap();
    let retry = server.requests.lock().unwrap()[3].message();
    assert_eq!(
        retry["params"]["inputResponses"]["k"]["roots"],
        json!([{"uri": "https://example.invalid/project"}])
    );
}

#[test]
fn bad_arguments_exit_with_2() {
    for line in [
        "",
        "--nope",
        "--mutant",
        "--mutant no-delete",
        "--mutant nope URL",
        "URL URL",
    ] {
        assert_eq!(
            crate::main(
                &line
                    .split_whitespace()
                    .map(String::from)
                    .collect::<Vec<_>>()
            ),
            2,
            "{line}"
        );
    }
}
