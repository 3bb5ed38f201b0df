//! The tools that ask the client something.

use crate::LEGACY;
use crate::client::{Client, MODERN};
use plumbline_mcp_reference::Server;
use serde_json::{Value, json};

const TOOLS: [(&str, &str, &str); 3] = [
    ("confirm", "elicitation", "elicitation/create"),
    ("summarize", "sampling", "sampling/createMessage"),
    ("workspace", "roots", "roots/list"),
];

fn assert_plain(reply: &Value) {
    assert!(reply["result"]["content"].is_array(), "{reply}");
    assert_eq!(reply["result"].get("isError"), None);
}

#[test]
fn a_client_is_asked_only_what_it_declared() {
    let server = Server::start(0).unwrap();
    let clients = [
        Client::declaring(&server, "2025-03-26", json!({"elicitation": {}})),
        Client::declaring(&server, LEGACY, json!({"elicitation": {"url": {}}})),
        Client::open(&server, MODERN),
    ];
    for client in clients {
        for (tool, ..) in TOOLS {
            assert_plain(&client.call(tool, json!({})).next_with_id());
        }
    }
}

#[test]
fn a_legacy_client_that_fails_still_gets_a_result() {
    let server = Server::start(0).unwrap();
    for (tool, capability, method) in TOOLS {
        let client = Client::declaring(&server, LEGACY, json!({capability: {}}));
        let mut stream = client.call(tool, json!({}));
        let request = stream.next_with_id();
        assert_eq!(request["method"], method);
        let error = json!({"code": -1, "message": "no"});
        client.post(&json!({"jsonrpc": "2.0", "id": request["id"], "error": error}));
        assert_plain(&stream.last());
    }
}

#[test]
fn a_modern_client_is_asked_once() {
    let server = Server::start(0).unwrap();
    for (tool, capability, method) in TOOLS {
        let client = Client::declaring(&server, MODERN, json!({capability: {}}));
        let asked = client.call(tool, json!({})).last()["result"].take();
        assert_eq!(asked["inputRequests"]["question"]["method"], method);
        for responses in [json!({}), json!({"question": {"action": "decline"}})] {
            let state = &asked["requestState"];
            let retry = json!({"name": tool, "requestState": state, "inputResponses": responses});
            assert_plain(&client.request("tools/call", retry).last());
        }
    }
}
