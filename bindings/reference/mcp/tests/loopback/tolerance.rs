//! What a client may vary, and what it may not.

use crate::client::Client;
use crate::{LEGACY, PING};
use plumbline_mcp_reference::{Server, TOKEN};
use serde_json::json;

#[test]
fn an_unusual_client_is_served() {
    let server = Server::start(0).unwrap();
    let mut client = Client::declaring(&server, LEGACY, json!({"unheard-of": {}}));
    client.types = "Content-Type: application/json; charset=utf-8\r\n\
        Accept: text/event-stream;q=0.9, application/json;q=0.8\r\n";
    let meta = json!({"example.com/padding": "x".repeat(300_000)});
    let requests = [
        json!({"method": "tools/list"}),
        json!({"method": "tools/call", "params": {"name": "toggle", "_meta": meta}}),
        json!({"method": "prompts/get", "params": {"name": "describe_image"}}),
    ];
    for mut request in requests {
        request["jsonrpc"] = "2.0".into();
        request["id"] = 1.into();
        let reply = client.send("POST /mcp", "", &format!("{request:#}")).last();
        assert!(reply["result"].is_object(), "{reply}");
    }
}

#[test]
fn the_scheme_of_a_token_may_be_in_lower_case() {
    let server = Server::start_guarded(0).unwrap();
    let mut client = Client::new(&server, crate::MODERN);
    client.headers += &format!("Authorization: bearer {TOKEN}\r\n");
    assert_eq!(client.request("tools/list", json!({})).status, 200);
}

#[test]
fn a_bad_version_gets_400_whatever_the_method() {
    let server = Server::start(0).unwrap();
    for revision in ["2025-06-18", LEGACY] {
        let mut client = Client::open(&server, revision);
        client.headers = client.headers.replace(revision, "1999-01-01");
        for (target, body) in [("POST /mcp", PING), ("GET /mcp", ""), ("DELETE /mcp", "")] {
            assert_eq!(client.send(target, "", body).status, 400);
        }
    }
}

#[test]
fn a_subscriber_with_no_stream_is_told_of_its_own_change() {
    let server = Server::start(0).unwrap();
    let client = Client::open(&server, LEGACY);
    // So that no log comes first.
    client.request("logging/setLevel", json!({"level": "error"}));
    let first = || {
        client
            .call("append_note", json!({"note": "one"}))
            .next_message()
            .unwrap()
    };
    let notes = json!({"uri": "reference://notes"});
    client.request("resources/subscribe", notes.clone());
    assert_eq!(first()["params"], notes);
    client.request("resources/unsubscribe", notes);
    assert!(first()["result"].is_object());
}
