//! The server and its mutants, as a client sees them over HTTP.

mod client;

use client::{Client, Reply};
use plumbline_mcp_reference::{Server, mutants::MUTANTS};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::Read;
use std::time::{Duration, Instant};

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

/// The replies to an exchange that touches every clause.
fn transcript(server: &Server) -> Vec<Reply> {
    let mut client = Client::connect(server);
    let mut replies: Vec<_> = include_str!("script.jsonl").lines().map(|line| client.send("POST", "", line)).collect();
    replies.push(client.send("POST", "MCP-Protocol-Version: 1999-01-01\r\n", PING));
    replies.push(client.send("DELETE", "", ""));
    replies.push(client.send("POST", "", PING));
    replies
}

#[test]
fn over_http_exactly_the_mutants_it_concerns_change_a_reply() {
    let expected = transcript(&Server::start(0).unwrap());
    for mutant in MUTANTS {
        let unchanged = transcript(&mutant.start(0).unwrap()) == expected;
        assert_eq!(unchanged, mutant.breaks.starts_with("MCP-STDIO-"), "{}", mutant.name);
    }
    assert_eq!(MUTANTS.iter().map(|mutant| mutant.name).collect::<BTreeSet<_>>().len(), MUTANTS.len());
    assert_eq!(MUTANTS.iter().map(|mutant| mutant.breaks).collect::<BTreeSet<_>>().len(), 17);
}

#[test]
fn statuses_and_media_types_follow_the_transport() {
    let replies = transcript(&Server::start(0).unwrap());
    let statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    assert_eq!(statuses, [200, 202, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 400, 200, 404]);
    let (notified, pinged, called) = (&replies[1], &replies[2], &replies[7]);
    assert_eq!(notified.body, "");
    assert_eq!(pinged.content_type.as_deref(), Some("application/json"));
    assert_eq!(called.content_type.as_deref(), Some("text/event-stream"));
    let data: Vec<_> = called.body.lines().filter_map(|line| line.strip_prefix("data: ")).collect();
    assert!(matches!(data[..], ["", notice, answer] if notice.contains("notifications/") && answer.contains("sum")));
}

#[test]
fn an_unknown_revision_is_answered_with_the_newest() {
    let server = Server::start(0).unwrap();
    for (asked, offered) in [("2025-03-26", "2025-03-26"), ("2025-06-18", "2025-06-18"), ("2099-01-01", "2025-11-25")] {
        assert_eq!(Client::connect(&server).initialize(asked)["result"]["protocolVersion"], offered);
    }
}

#[test]
fn three_pages_list_each_tool_once() {
    let server = Server::start(0).unwrap();
    let mut client = Client::initialized(&server);
    let mut pages = vec![client.request("tools/list", json!({}))["result"].take()];
    while let Some(cursor) = pages.last().unwrap().get("nextCursor") {
        pages.push(client.request("tools/list", json!({"cursor": cursor}))["result"].take());
    }
    let tools = pages.iter().flat_map(|page| page["tools"].as_array().unwrap());
    let names: Vec<_> = tools.map(|tool| tool["name"].clone()).collect();
    assert_eq!(names, ["add", "echo", "append_note", "status", "format_point"]);
    assert_eq!(pages.len(), 3);
    assert_eq!(client.request("tools/list", json!({"cursor": "1"}))["error"]["code"], -32602);
}

#[test]
fn bad_calls_are_refused_and_still_recorded() {
    let server = Server::start(0).unwrap();
    let mut client = Client::initialized(&server);
    let bad = [
        ("add", json!({"a": 1, "b": "2"})),
        ("add", json!({"a": 1e308, "b": 1e308})),
        ("append_note", json!({})),
        ("format_point", json!({"point": [1]})),
        ("format_point", json!({"point": [1, null]})),
    ];
    for (tool, arguments) in &bad {
        assert_eq!(client.call(tool, arguments.clone())["result"]["isError"], true, "{tool} {arguments}");
    }
    assert_eq!(server.calls(), bad.map(|(tool, arguments)| (tool.to_owned(), arguments)));
    assert_eq!(client.call("no_such", json!({}))["error"]["code"], -32602);
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
}

#[test]
fn status_counts_notes_and_gives_a_text_copy() {
    let server = Server::start(0).unwrap();
    let mut client = Client::initialized(&server);
    client.call("append_note", json!({"note": "one"}));
    let result = client.call("status", json!({}))["result"].take();
    assert_eq!(result["structuredContent"], json!({"state": "ready", "notes": 1}));
    let copy: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(copy, result["structuredContent"]);
}

#[test]
fn bodies_may_be_chunked_but_not_huge_or_foreign() {
    let server = Server::start(0).unwrap();
    let client = || Client::initialized(&server);
    let chunks = format!("1\r\n{{\r\n{:x}\r\n{}\r\n0\r\n\r\n", PING.len() - 1, &PING[1..]);
    assert_eq!(client().send_framed("POST", "Transfer-Encoding: chunked\r\n", &chunks).status, 200);
    assert_eq!(client().send_framed("POST", "Content-Length: 900000000000000\r\n", "").status, 413);
    assert_eq!(client().send("POST", "", &" ".repeat(2 << 20)).status, 413);
    assert_eq!(client().send("POST", "", "{").status, 400);
    assert_eq!(client().send("POST", "Origin: http://localhost.test\r\n", PING).status, 403);
    assert_eq!(client().send("POST", "Origin: http://localhost:3000\r\n", PING).status, 200);
    assert_eq!(Client::connect(&server).send("POST", "", PING).status, 400);
}

#[test]
fn many_connections_keep_their_own_sessions_until_the_server_drops() {
    let server = Server::start(0).unwrap();
    let mut clients: Vec<_> = (0..32).map(|_| Client::connect(&server)).collect();
    std::thread::scope(|scope| {
        for (index, client) in clients.iter_mut().enumerate() {
            scope.spawn(move || {
                client.initialize("2025-11-25");
                let ended = index % 2 == 0 && client.send("DELETE", "", "").status == 200;
                assert_eq!(client.send("POST", "", PING).status, if ended { 404 } else { 200 });
            });
        }
    });
    drop(server);
    for client in &mut clients {
        assert_eq!(client.stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn replies_on_a_kept_connection_do_not_stall() {
    let server = Server::start(0).unwrap();
    let mut client = Client::initialized(&server);
    let mut times = [(); 51].map(|()| {
        let started = Instant::now();
        client.call("echo", json!({"message": "x".repeat(2000)}));
        started.elapsed()
    });
    times.sort();
    // The median, so that a busy machine does not fail it; a delayed ACK costs 40 ms each time.
    assert!(times[25] < Duration::from_millis(30), "{times:?}");
}
