//! The JSON-RPC binding.

use serde_json::{Value, json};

use crate::client::{READING, Site, seqs, text};
use crate::harness::DEFAULT;

fn call(site: &Site, token: &str, method: &str, params: Value) -> Value {
    site.post("/rpc", token, json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params })).is(200)
}

#[test]
fn calls_mirror_rest() {
    let site = DEFAULT.start();
    let result = |token: &str, method, params| call(&site, token, method, params)["result"].take();
    let owner = text(&result("", "monitors/create", json!({ "id": "m1" }))["owner_token"]);
    assert_eq!(result(&owner, "monitors/publish", json!({ "id": "m1", "type": READING }))["seq"], 2);
    assert_eq!(result(&owner, "monitors/get", json!({ "monitor": "m1" })), site.get("/monitors/m1", &owner).is(200));
    let subscribed = result(&owner, "feeds/subscribe", json!({ "monitor": "m1", "subscriber": "reader" }));
    let (id, token) = (&subscribed["subscription"]["id"], text(&subscribed["token"]));
    let page = result(&token, "feeds/pull", json!({ "subscription": id, "filter": { "types": [READING] } }));
    assert_eq!(seqs(&page), [2]);
    assert_eq!(result("", "feeds/ack", json!({ "subscription": id, "token": token, "cursor": 3 }))["cursor"], 3);
}

#[test]
fn a_failure_carries_the_rest_error() {
    let site = DEFAULT.start();
    let response = call(&site, "", "monitors/state", json!({ "id": "unknown" }));
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!(7), &json!(-32006)));
    assert_eq!(response["error"]["data"], site.get("/monitors/unknown/state", "").is(404));
    assert_eq!(call(&site, "", "monitors/nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(call(&site, "", "monitors/list", json!([]))["error"]["code"], -32602);
    assert_eq!(site.post("/rpc", "", json!([])).is(200)["error"]["code"], -32600);
}

#[test]
fn a_batch_runs_in_order_and_answers_no_notification() {
    let batch = json!([
        { "jsonrpc": "2.0", "method": "monitors/create", "params": { "id": "m1", "visibility": "public" } },
        { "jsonrpc": "2.0", "id": "a", "method": "monitors/get", "params": { "id": "m1" } },
        1,
    ]);
    let responses = DEFAULT.start().post("/rpc", "", batch).is(200);
    assert_eq!(responses.as_array().unwrap().len(), 2);
    assert_eq!((&responses[0]["id"], &responses[0]["result"]["id"]), (&json!("a"), &json!("m1")));
    assert_eq!(responses[1]["error"]["code"], -32600);
}
