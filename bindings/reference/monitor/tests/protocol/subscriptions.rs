//! A subscription's life cycle.

use std::thread::sleep;
use std::time::Duration;

use plumbline_monitor_reference::Options;
use serde_json::json;

use crate::client::{READING, Subscription};
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    subscribe_fills_in_defaults: ["subscription-lacks-protocol", "log-leaks-the-token"],
    subscribe_refuses_bad_input: ["grants-act-on-request"],
    every_call_needs_the_token: ["no-authentication", "open-ack"],
    from_sets_the_start: [],
    a_name_is_trimmed: [],
    renewing_replaces_the_token: ["renew-keeps-the-token"],
    retiring_keeps_the_cursor: ["subscription-retirement-is-unlogged", "resubscribing-forgets-the-cursor"],
    silence_retires: ["silence-never-retires", "whole-second-clock"],
    pulling_or_waiting_is_not_silence: ["pulling-is-silence"],
    an_empty_pull_is_not_silence: ["empty-pull-is-silence"],
}

fn subscribe_fills_in_defaults(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.subscribe(json!({}));
    let defaults = json!({
        "monitor": monitor.id, "subscriber": "reader", "capabilities": ["observe"], "cursor": 0, "filter": {},
        "protocol": "pull", "reset_policy": "none", "active": true,
    });
    for (key, value) in defaults.as_object().unwrap() {
        assert_eq!(reader.object[key], *value, "{key}");
    }
    let record = &monitor.records("subscribed")[0];
    assert_eq!(record["subscription"], reader.id);
    assert!(!record.to_string().contains(&reader.token));
}

fn subscribe_refuses_bad_input(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for (body, status, code) in [
        (
            json!({ "monitor": "unknown", "subscriber": " " }),
            404,
            "NOT_FOUND",
        ),
        (
            json!({ "subscriber": " ", "capabilities": ["rule"] }),
            400,
            "INVALID",
        ),
        (
            json!({ "capabilities": ["act", "rule"] }),
            400,
            "UNKNOWN_VOCABULARY",
        ),
        (
            json!({ "capabilities": ["act"], "filter": 1 }),
            403,
            "CAPABILITY_MISSING",
        ),
        (
            json!({ "filter": 1, "protocol": "pigeon" }),
            400,
            "INVALID_FILTER",
        ),
        (
            json!({ "reset_policy": "never", "from": "tail" }),
            400,
            "UNKNOWN_VOCABULARY",
        ),
        (json!({ "from": "tail" }), 400, "INVALID"),
    ] {
        monitor.try_subscribe("", body).refuses(status, code);
    }
    site.monitor_with(json!({ "subscribe_token": true }))
        .try_subscribe("", json!({}))
        .refuses(401, "UNAUTHORIZED");
}

fn every_call_needs_the_token(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let worker = monitor.worker("worker");
    for token in ["", "wrong", &monitor.token] {
        site.get(&worker.path("pull"), token)
            .refuses(401, "UNAUTHORIZED");
        for action in [
            "ack",
            "seek",
            "renew",
            "retire",
            "leases/claim",
            "leases/complete",
        ] {
            site.post(&worker.path(action), token, json!({ "cursor": 1 }))
                .refuses(401, "UNAUTHORIZED");
        }
    }
    site.get("/subscriptions/unknown/pull", "")
        .refuses(404, "NOT_FOUND");
}

fn from_sets_the_start(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [first, _, third] = monitor.publish_three();
    let from = |start| json!({ "from": start, "filter": { "types": [READING] } });
    assert_eq!(monitor.subscribe(from(json!(third))).seqs(""), [third]);
    monitor
        .try_subscribe("", from(json!(first)))
        .refuses(409, "CURSOR_BACKWARDS");
    let reader = monitor.subscribe(from(json!("head")));
    let later = monitor.publish(json!({}));
    assert_eq!(reader.seqs(""), [later]);
}

fn renewing_replaces_the_token(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let old = monitor.reader();
    let renewed = Subscription::of(&site, old.post("renew", json!({})).is(200));
    assert_eq!((old.pull("").status, renewed.pull("").status), (401, 200));
    let resubscribed = monitor.reader();
    assert_eq!(
        (renewed.pull("").status, resubscribed.pull("").status),
        (401, 200)
    );
}

fn retiring_keeps_the_cursor(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    reader.ack(2).is(200);
    assert_eq!(
        reader.post("retire", json!({ "reason": "done" })).is(200)["cursor_kept"],
        2
    );
    let gone = site.get(&reader.path("pull"), "").refuses(404, "NOT_FOUND");
    assert_eq!(
        (&gone["retired"], &gone["cursor"]),
        (&json!(true), &json!(2))
    );
    assert_eq!(monitor.records("subscription_retired").len(), 1);
    let back = monitor.try_subscribe("", json!({})).is(201)["subscription"].take();
    assert_eq!(
        (&back["id"], &back["cursor"], &back["active"]),
        (&json!(reader.id), &json!(2), &json!(true))
    );
}

fn silence_retires(target: Target) {
    let site = target.start_with(Options {
        retire_after_mute: 1,
        ..Options::default()
    });
    let patient = site.monitor_with(json!({ "retire_after_mute_seconds": 600 }));
    let by_server = site.monitor().reader();
    let by_monitor = patient.reader();
    let by_itself =
        patient.subscribe(json!({ "subscriber": "brief", "retire_after_mute_seconds": 1 }));
    sleep(Duration::from_millis(1050));
    assert_eq!(
        [&by_server, &by_monitor, &by_itself].map(|reader| reader.pull("").status),
        [404, 200, 404]
    );
    let record = &patient.records("subscription_retired")[0];
    assert_eq!(
        (&record["subscription"], &record["reason"]),
        (&json!(by_itself.id), &json!("mute"))
    );
}

fn pulling_or_waiting_is_not_silence(target: Target) {
    let site = target.start();
    let reader = site
        .monitor()
        .subscribe(json!({ "retire_after_mute_seconds": 2, "filter": { "types": [READING] } }));
    reader.pull("wait=2.1").is(200);
    reader.pull("").is(200);
}

fn a_name_is_trimmed(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let padded = monitor.subscribe(json!({ "subscriber": " reader\t" }));
    assert_eq!(
        (&padded.object["subscriber"], padded.id),
        (&json!("reader"), monitor.reader().id)
    );
}

fn an_empty_pull_is_not_silence(target: Target) {
    let site = target.start();
    let terms = json!({ "retire_after_mute_seconds": 2, "filter": { "types": [READING] } });
    let reader = site.monitor().subscribe(terms);
    for _ in 0..5 {
        sleep(Duration::from_millis(500));
        reader.pull("").is(200);
    }
}
