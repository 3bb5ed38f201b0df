//! Tasks, from creation to result.

use crate::LEGACY;
use crate::client::{Client, MODERN};
use plumbline_mcp_reference::Server;
use serde_json::{Value, json};

/// The parameters that name the new task.
pub fn start(client: &Client, tool: &str) -> Value {
    let reply = client
        .request("tools/call", json!({"name": tool, "task": {}}))
        .last();
    json!({"taskId": reply["result"]["task"]["taskId"]})
}

#[test]
fn a_result_waits_for_its_task() {
    let server = Server::start(0).unwrap();
    let client = Client::open(&server, LEGACY);
    let task = start(&client, "report");
    let send = |method| client.request(method, task.clone()).last();
    let meta = &send("tasks/result")["result"]["_meta"];
    assert_eq!(meta["io.modelcontextprotocol/related-task"], task);
    assert_eq!(send("tasks/get")["result"]["status"], "completed");
    assert_eq!(send("tasks/cancel")["error"]["code"], -32602);
}

#[test]
fn a_cancelled_task_stays_cancelled_and_in_its_session() {
    let server = Server::start(0).unwrap();
    let client = Client::open(&server, LEGACY);
    let other = Client::open(&server, LEGACY);
    let task = start(&client, "slow");
    let cancelled = client.request("tasks/cancel", task.clone()).last();
    assert_eq!(cancelled["result"]["status"], "cancelled");
    // This takes as long as the task would have.
    client.call("slow", json!({})).last();
    let list = |client: &Client| client.request("tasks/list", json!({})).last();
    assert_eq!(
        list(&client)["result"]["tasks"],
        json!([cancelled["result"]])
    );
    assert_eq!(list(&other)["result"]["tasks"], json!([]));
    assert_eq!(
        other.request("tasks/get", task).last()["error"]["code"],
        -32602
    );
}

#[test]
fn only_one_revision_has_tasks() {
    let server = Server::start(0).unwrap();
    for revision in ["2025-03-26", "2025-06-18", LEGACY, MODERN] {
        let client = Client::open(&server, revision);
        let is_refused =
            |method, params| client.request(method, params).last()["error"]["code"] == -32601;
        let has_tasks = revision == LEGACY;
        assert_eq!(
            is_refused("tools/call", json!({"name": "report"})),
            has_tasks
        );
        assert_eq!(
            is_refused("tools/call", json!({"name": "status", "task": {}})),
            has_tasks
        );
        assert_eq!(is_refused("tasks/list", json!({})), !has_tasks);
    }
}
