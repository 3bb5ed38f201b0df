//! The JSON-RPC binding.

use plumbline_monitor_reference::{Options, Release};
use serde_json::{Value, json};

use crate::client::{READING, Site, seqs, text};
use crate::harness::{DEFAULT, Target};

behaviours! {
    strict in [false, true];
    the_first_token_present_is_judged: ["rpc-needs-no-token", "rpc-ignores-bearer"],
    a_failure_carries_the_rest_error: ["rpc-errors-share-one-number"],
    an_unpublished_subject_is_named: ["rpc-not-found-lacks-its-extras"],
}

fn call(site: &Site, token: &str, method: &str, params: Value) -> Value {
    site.post(
        "/rpc",
        token,
        json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }),
    )
    .is(200)
}

#[test]
fn calls_mirror_rest() {
    let site = DEFAULT.start();
    let result = |token: &str, method, params| call(&site, token, method, params)["result"].take();
    let owner = text(&result("", "monitors/create", json!({ "id": "m1" }))["owner_token"]);
    assert_eq!(
        result(
            &owner,
            "monitors/publish",
            json!({ "id": "m1", "type": READING })
        )["seq"],
        2
    );
    assert_eq!(
        result(&owner, "monitors/get", json!({ "monitor": "m1" })),
        site.get("/monitors/m1", &owner).is(200)
    );
    let subscribed = result(
        &owner,
        "feeds/subscribe",
        json!({ "monitor": "m1", "subscriber": "reader" }),
    );
    let (id, token) = (
        &subscribed["subscription"]["id"],
        text(&subscribed["token"]),
    );
    let page = result(
        &token,
        "feeds/pull",
        json!({ "subscription": id, "filter": { "types": [READING] } }),
    );
    assert_eq!(seqs(&page), [2]);
    assert_eq!(
        result(
            "",
            "feeds/ack",
            json!({ "subscription": id, "bearer": token, "cursor": 3 })
        )["cursor"],
        3
    );
}

fn a_failure_carries_the_rest_error(target: Target) {
    let site = target.start();
    let response = call(&site, "", "monitors/state", json!({ "id": "unknown" }));
    assert_eq!(
        (&response["id"], &response["error"]["code"]),
        (&json!(7), &json!(-32006))
    );
    assert_eq!(
        response["error"]["data"],
        site.get("/monitors/unknown/state", "").is(404)
    );
    assert_eq!(
        call(&site, "", "monitors/nothing", json!({}))["error"]["code"],
        -32006
    );
    assert_eq!(
        call(&site, "", "monitors/list", json!([]))["error"]["code"],
        -32003
    );
    assert_eq!(
        site.post("/rpc", "", json!([])).is(200)["error"]["code"],
        -32003
    );
}

#[test]
fn a_batch_runs_in_order_and_answers_every_call() {
    let batch = json!([
        { "jsonrpc": "2.0", "method": "monitors/create", "params": { "id": "m1", "visibility": "public" } },
        { "jsonrpc": "2.0", "id": "a", "method": "monitors/get", "params": { "id": "m1" } },
        1,
    ]);
    let responses = DEFAULT.start().post("/rpc", "", batch).is(200);
    assert_eq!(responses.as_array().unwrap().len(), 3);
    assert_eq!(
        (
            responses[0].get("id"),
            &responses[0]["result"]["monitor"]["id"]
        ),
        (Some(&Value::Null), &json!("m1"))
    );
    assert_eq!(
        (&responses[1]["id"], &responses[1]["result"]["id"]),
        (&json!("a"), &json!("m1"))
    );
    assert_eq!(responses[2]["error"]["code"], -32003);
}

fn the_first_token_present_is_judged(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let right = monitor.token.as_str();
    for (header, in_meta, bearer, admitted) in [
        ("", None, None, false),
        ("", None, Some(right), true),
        ("", Some(right), Some("wrong"), true),
        ("", Some("wrong"), Some(right), false),
        (right, Some("wrong"), Some("wrong"), true),
        ("wrong", Some(right), Some(right), false),
    ] {
        let params =
            json!({ "id": monitor.id, "_meta": { "ai.mentu/bearer": in_meta }, "bearer": bearer });
        assert_eq!(
            call(&site, header, "monitors/resume", params)
                .get("result")
                .is_some(),
            admitted
        );
    }
}

#[test]
fn a_refused_call_logs_no_token() {
    let site = DEFAULT.start();
    let monitor = site.monitor();
    let token = &monitor.token;
    let params = json!({ "id": monitor.id, "type": "Bad", "_meta": { "ai.mentu/bearer": token }, "bearer": token });
    call(&site, token, "monitors/publish", params);
    assert_eq!(
        monitor.records("rejected")[0]["raw"],
        json!({ "type": "Bad" })
    );
}

#[test]
fn create_reads_only_its_own_parameter() {
    let site = DEFAULT.start_with(Options {
        registration_token: Some("key".into()),
        ..Options::default()
    });
    assert_eq!(
        call(&site, "key", "monitors/create", json!({ "bearer": "key" }))["error"]["code"],
        -32005
    );
    let created = call(
        &site,
        "wrong",
        "monitors/create",
        json!({ "registration_token": "key" }),
    );
    assert_eq!(created["result"]["monitor"]["attested"], true);
}

#[test]
fn a_pulls_filter_is_the_object_as_given() {
    let site = DEFAULT.start();
    let monitor = site.monitor();
    let [listed, _] = ["a,b", "a"].map(|subject| monitor.publish(json!({ "subject": subject })));
    let reader = monitor.reader();
    let pull = |filter| {
        call(
            &site,
            &reader.token,
            "feeds/pull",
            json!({ "id": reader.id, "filter": filter }),
        )
    };
    assert_eq!(
        seqs(&pull(json!({ "subjects": ["a,b"], "#k": [null] }))["result"]),
        [listed]
    );
    assert_eq!(pull(json!({ "cursor": 1 }))["error"]["code"], -32000);
}

fn an_unpublished_subject_is_named(target: Target) {
    let site = target.start_with(Options {
        release: Release::V0_2_0,
        ..Options::default()
    });
    let monitor = site.monitor();
    let worker = monitor.worker("a");
    let params = json!({ "subscription": worker.id, "subject": "job" });
    let response = call(&site, &worker.token, "leases/claim", params);
    assert_eq!(response["error"]["data"]["subject"], "job");
    assert_eq!(response["error"]["data"]["monitor"], monitor.id);
}
