//! The server, as a client sees it over HTTP.

mod asking;
mod client;
mod faults;
mod tasks;
mod tolerance;

use client::{Client, MODERN};
use plumbline_mcp_reference::{Server, TOKEN, mutants::MUTANTS, variants::VARIANTS};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const LEGACY: &str = "2025-11-25";
const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

fn variant(name: &str) -> Server {
    VARIANTS
        .iter()
        .find(|variant| variant.name == name)
        .unwrap()
        .start(0)
        .unwrap()
}

fn pages(client: &Client) -> usize {
    let list = |params| client.request("tools/list", params).last()["result"].take();
    let next = |page: &Value| {
        page.get("nextCursor")
            .map(|cursor| list(json!({"cursor": cursor})))
    };
    std::iter::successors(Some(list(json!({}))), next).count()
}

#[test]
fn every_mutant_has_its_own_name_and_can_be_talked_to() {
    assert_eq!(
        MUTANTS
            .iter()
            .map(|mutant| mutant.name)
            .collect::<BTreeSet<_>>()
            .len(),
        MUTANTS.len()
    );
    for mutant in MUTANTS
        .iter()
        .filter(|mutant| mutant.breaks != "MCP-HTTP-LOOPBACK")
    {
        let server = mutant.start(0).unwrap();
        let reply = Client::open(&server, MODERN)
            .request("tools/list", json!({}))
            .last();
        assert_eq!(
            reply["result"]["tools"].as_array().map(Vec::is_empty),
            Some(false),
            "{}",
            mutant.name
        );
    }
}

#[test]
fn lists_are_paged() {
    let (server, long) = (Server::start(0).unwrap(), variant("many-pages"));
    let client = Client::open(&server, LEGACY);
    assert_eq!(
        (pages(&client), pages(&Client::open(&long, MODERN))),
        (5, 124)
    );
    assert_eq!(
        client.request("tools/list", json!({"cursor": "1"})).last()["error"]["code"],
        -32602
    );
}

#[test]
fn each_revision_gets_its_own_forms() {
    let server = Server::start(0).unwrap();
    for revision in ["2025-03-26", "2025-06-18", LEGACY, MODERN] {
        let client = Client::open(&server, revision);
        let result = client.call("add", json!({"a": 2, "b": 3})).last()["result"].take();
        assert_eq!(
            result["structuredContent"]["sum"] == 5,
            revision > "2025-03-26"
        );
        assert_eq!(result["resultType"] == "complete", revision == MODERN);
        assert_eq!(
            client.call("add", json!({"a": 2})).last()["result"]["isError"] == true,
            revision >= LEGACY
        );
        assert_eq!(
            client
                .send("POST /mcp", "", &format!("[{PING}]"))
                .last()
                .is_array(),
            revision == "2025-03-26"
        );
    }
    assert_eq!(
        server.calls()[..2],
        [
            ("add".into(), json!({"a": 2, "b": 3})),
            ("add".into(), json!({"a": 2}))
        ]
    );
}

#[test]
fn bad_requests_get_the_status_that_fits() {
    let server = Server::start(0).unwrap();
    let (client, modern) = (Client::open(&server, LEGACY), Client::open(&server, MODERN));
    assert_eq!(
        client.send("POST /mcp", "", &" ".repeat(2 << 20)).status,
        413
    );
    assert_eq!(client.send("POST /mcp", "", "{").status, 400);
    assert_eq!(
        client
            .send("POST /mcp", "Origin: http://localhost.test\r\n", PING)
            .status,
        403
    );
    assert_eq!(
        client
            .send("POST /mcp", "Origin: http://localhost:3000\r\n", PING)
            .status,
        200
    );
    assert_eq!(
        Client::new(&server, LEGACY)
            .send("POST /mcp", "", PING)
            .status,
        400
    );
    assert_eq!(client.send("DELETE /mcp", "", "").status, 200);
    assert_eq!(client.send("POST /mcp", "", PING).status, 404);
    assert_eq!(modern.request("ping", json!({})).status, 404);
    assert_eq!(modern.send("POST /mcp", "", PING).status, 400);
    assert_eq!(
        modern.call("locate", json!({"region": "north"})).last()["error"]["code"],
        -32020
    );
}

#[test]
fn a_stream_that_was_hung_up_resumes_and_carries_a_ping() {
    let server = variant("hangs-up");
    let client = Client::open(&server, LEGACY);
    let id = client.call("ask", json!({})).field("id").unwrap();
    let mut resumed = client.send("GET /mcp", &format!("Last-Event-ID: {id}\r\n"), "");
    let ping = std::iter::from_fn(|| resumed.next_message())
        .find(|message| message["method"] == "ping")
        .unwrap();
    assert_eq!(
        client
            .post(&json!({"jsonrpc": "2.0", "id": ping["id"], "result": {}}))
            .status,
        202
    );
    assert_eq!(
        resumed.last()["result"]["content"][0]["text"],
        "the client named 0 roots"
    );
}

#[test]
fn changes_reach_those_who_listen() {
    let server = Server::start(0).unwrap();
    let (legacy, modern) = (Client::open(&server, LEGACY), Client::open(&server, MODERN));
    let mut session = legacy.send("GET /mcp", "", "");
    let mut subscription = modern.request(
        "subscriptions/listen",
        json!({"notifications": {"toolsListChanged": true}}),
    );
    legacy.request("resources/subscribe", json!({"uri": "reference://notes"}));
    modern.call("toggle", json!({})).last();
    modern.call("append_note", json!({"note": "one"})).last();
    legacy.call("toggle", json!({})).last();
    for name in ["subscriptions/acknowledged", "tools/list_changed"] {
        assert_eq!(
            subscription.next_message().unwrap()["method"],
            format!("notifications/{name}")
        );
    }
    for name in ["resources/updated", "tools/list_changed"] {
        assert_eq!(
            session.next_message().unwrap()["method"],
            format!("notifications/{name}")
        );
    }
    drop(server);
    assert_eq!(session.next_message(), None);
}

#[test]
fn a_guarded_server_wants_its_token_and_says_where_to_look() {
    let server = Server::start_guarded(0).unwrap();
    let mut client = Client::new(&server, MODERN);
    let refusal = client.request("server/discover", json!({}));
    assert!(
        refusal.status == 401
            && refusal
                .header("Www-Authenticate")
                .unwrap()
                .contains("resource_metadata=")
    );
    assert_eq!(
        client
            .send("POST /mcp", "Authorization: Bearer other\r\n", PING)
            .status,
        401
    );
    assert_eq!(
        client
            .send("GET /.well-known/oauth-protected-resource/mcp", "", "")
            .last()["resource"],
        server.url()
    );
    client.headers += &format!("Authorization: Bearer {TOKEN}\r\n");
    assert_eq!(client.request("server/discover", json!({})).status, 200);
}

#[test]
fn public_lists_need_no_token_but_calls_do() {
    let public = VARIANTS
        .iter()
        .find(|variant| variant.name == "public-lists");
    let server = public.unwrap().start_guarded(0).unwrap();
    let mut client = Client::open(&server, LEGACY);
    assert_eq!(client.request("tools/list", json!({})).status, 200);
    assert_eq!(client.call("status", json!({})).status, 401);
    client.headers += "Authorization: Bearer other\r\n";
    assert_eq!(client.request("tools/list", json!({})).status, 401);
}
