use plumbline_flop_reference::Server;
use serde_json::{Value, json};

use crate::client::Client;

fn start() -> (Client, Server) {
    let server = Server::start(0).unwrap();
    (Client::connect(&server), server)
}

#[test]
fn health_admits_to_being_a_stand_in() {
    let (mut client, _server) = start();
    assert_eq!(
        client.value("health", json!({}))["chain"],
        "Plumbline stand-in (not the FLOP network)"
    );
}

#[test]
fn all_34_tools_are_read_only() {
    let (mut client, _server) = start();
    let reply = client.rpc("tools/list", json!({}));
    let tools = reply["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 34);
    assert!(
        tools
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true)
    );
}

#[test]
fn every_probe_finds_a_record() {
    let (mut client, _server) = start();
    for (tool, arguments) in client.probes() {
        assert!(client.value(tool, arguments).is_object(), "{tool}");
    }
}

#[test]
fn settlements_balance_over_three_pages_with_amounts_beyond_u64() {
    let (mut client, _server) = start();
    let amount = |row: &Value, field: &str| row[field].as_str().unwrap().parse::<u128>().unwrap();
    for (offset, has_more) in [(0, true), (100, true), (200, false)] {
        let page = client.value("list_settlements", json!({"limit": 100, "offset": offset}));
        assert_eq!(
            page["pagination"],
            json!({"total": 230, "limit": 100, "offset": offset, "hasMore": has_more})
        );
        let rows = page["data"].as_array().unwrap();
        assert!(
            rows.iter()
                .any(|row| amount(row, "escrow") > u64::MAX.into())
        );
        for row in rows {
            let spent =
                amount(row, "minerPaid") + amount(row, "unusedEscrow") + amount(row, "burned");
            assert_eq!(spent, amount(row, "escrow"));
        }
    }
}

#[test]
fn arguments_outside_the_schema_are_tool_errors() {
    let (mut client, _server) = start();
    for (tool, arguments) in [
        ("list_settlements", json!({"limit": 0})),
        ("list_settlements", json!({"limit": 101})),
        ("list_settlements", json!({"limit": 1.5})),
        ("list_settlements", json!({"offset": -1})),
        ("list_settlements", json!({"offset": u64::MAX})),
        ("list_settlements", json!({"colour": "red"})),
        ("get_block", json!({"number": "5"})),
        ("get_block", json!({})),
        ("health", json!([])),
    ] {
        assert_eq!(
            client.call(tool, arguments.clone())["result"]["isError"],
            true,
            "{tool} {arguments}"
        );
    }
}

#[test]
fn a_missing_record_is_prose_and_no_error() {
    let (mut client, _server) = start();
    let reply = client.call("check_htlc", json!({"hash_lock": "0x00"}));
    assert_eq!(
        reply["result"],
        json!({"content": [{"type": "text", "text": "The stand-in has no such hash lock."}]})
    );
}

#[test]
fn protocol_mistakes_get_json_rpc_errors() {
    let (mut client, _server) = start();
    assert_eq!(client.rpc("initialize", json!({}))["error"]["code"], -32601);
    assert_eq!(
        client.call("run_session", json!({}))["error"]["code"],
        -32602
    );
    assert_eq!(client.message("[]")["error"]["code"], -32600);
    assert_eq!(client.message("{")["error"]["code"], -32700);
}

#[test]
fn a_notification_gets_no_reply() {
    let (mut client, _server) = start();
    assert_eq!(
        client.post(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#),
        (202, String::new())
    );
}
