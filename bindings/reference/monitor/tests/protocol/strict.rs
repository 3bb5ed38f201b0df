//! What strict mode changes.

use std::thread;

use serde_json::{Value, json};

use crate::client::{READING, Subscription, seqs};
use crate::harness::{DEFAULT, Target, held, mutant};

behaviours! {
    strict in [true];
    records_do_not_default_to_the_top: ["lax-records-are-human-verified"],
    refused_subscribes_and_acks_are_logged: ["lax-logs-only-refused-publishes"],
    update_validates_source_and_types: ["lax-update-is-unvalidated"],
    an_array_of_filters_is_a_union: ["lax-no-unions-or-stored-limits"],
    a_stored_limit_caps_a_page: ["lax-no-unions-or-stored-limits"],
    the_start_is_not_flagged_at_first: ["lax-start-is-flagged-redelivered"],
    from_earliest_starts_at_the_floor: ["lax-no-from-earliest"],
    an_overtaken_cursor_is_gone: ["lax-committed-cursor-never-expires"],
    a_repeated_complete_returns_the_same: ["lax-second-complete-is-lost"],
    a_dead_letter_cannot_be_claimed: ["lax-dead-letter-is-claimable"],
    reading_state_logs_it: ["lax-state-is-not-emitted"],
}

#[test]
fn none_of_this_holds_by_default() {
    for &(run, exposed) in BEHAVIOURS {
        assert!(
            !held(thread::spawn(move || run(DEFAULT)).join()),
            "{exposed:?}"
        );
    }
}

#[test]
fn a_lax_mutant_restores_its_own_departure_and_no_other() {
    for name in BEHAVIOURS.iter().flat_map(|(_, exposed)| *exposed) {
        let target = Target {
            mutant: Some(mutant(name)),
            strict: false,
        };
        for &(run, exposed) in BEHAVIOURS {
            assert_eq!(
                held(thread::spawn(move || run(target)).join()),
                !exposed.contains(name),
                "{name}, {exposed:?}"
            );
        }
    }
}

fn records_do_not_default_to_the_top(target: Target) {
    let site = target.start();
    for (owner, origin) in [("human:owner", "human"), ("agent:owner", "agent")] {
        let monitor = site.monitor_with(json!({ "owner": owner }));
        monitor.post("update", json!({})).is(200);
        let page = monitor
            .subscribe(json!({ "subscriber": "human:reader" }))
            .pull("")
            .is(200);
        assert_eq!(seqs(&page).len(), 3);
        for record in page["observations"].as_array().unwrap() {
            assert_ne!(record["verified"], "human_verified");
            assert_eq!(record["origin"], origin);
        }
    }
}

fn refused_subscribes_and_acks_are_logged(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    monitor
        .try_subscribe("", json!({ "filter": { "typo": [] } }))
        .is(400);
    reader.ack("abc").is(400);
    site.post(&reader.path("ack"), "wrong", json!({})).is(401);
    let records = monitor.records("rejected");
    assert_eq!(records.len(), 2);
    assert_eq!(records[0]["raw"]["filter"], json!({ "typo": [] }));
    assert_eq!(records[1]["raw"], json!({ "cursor": "abc" }));
}

fn update_validates_source_and_types(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for patch in [
        json!({ "source": { "kind": "pigeon" } }),
        json!({ "types": ["Undotted"] }),
    ] {
        monitor
            .post("update", json!({ "patch": patch }))
            .refuses(400, "UNKNOWN_VOCABULARY");
    }
}

fn an_array_of_filters_is_a_union(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [a, _, c] = ["a", "b", "c"].map(|subject| monitor.publish(json!({ "subject": subject })));
    let union = json!([{ "subjects": ["a"] }, { "subjects": ["c"] }]);
    let reader = Subscription::of(
        &site,
        monitor
            .try_subscribe("", json!({ "filter": union }))
            .is(201),
    );
    assert_eq!(reader.seqs(""), [a, c]);
    assert_eq!(reader.seqs("subjects=c"), [c]);
    reader.pull("subjects=b").refuses(400, "INVALID_FILTER");
}

fn a_stored_limit_caps_a_page(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    monitor.publish_three();
    let reader = monitor.subscribe(json!({ "filter": { "limit": 2 } }));
    assert_eq!(
        ["", "limit=1", "limit=3"].map(|query| reader.seqs(query).len()),
        [2, 1, 2]
    );
}

fn the_start_is_not_flagged_at_first(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor
        .subscribe(json!({ "from": monitor.publish(json!({})), "filter": { "types": [READING] } }));
    assert_eq!(
        [0, 1].map(|_| reader.pull("").is(200)["redelivered"].take()),
        [0, 1].map(Value::from)
    );
}

fn from_earliest_starts_at_the_floor(target: Target) {
    let site = target.start_with_admin();
    let monitor = site.monitor();
    let [first, second, _] = monitor.publish_three();
    site.compact(first);
    assert_eq!(
        monitor
            .try_subscribe("", json!({ "from": "earliest" }))
            .is(201)["subscription"]["cursor"],
        second
    );
}

fn an_overtaken_cursor_is_gone(target: Target) {
    let site = target.start_with_admin();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [_, second, third] = monitor.publish_three();
    site.compact(second);
    let refusal = reader.pull("").refuses(410, "CURSOR_EXPIRED");
    assert!(refusal["relist"].is_string());
    reader.ack(refusal["retention_floor"].clone()).is(200);
    assert_eq!(reader.seqs(""), [third]);
}

fn a_repeated_complete_returns_the_same(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let worker = monitor.worker("a");
    worker.lease("claim").is(201);
    assert_eq!(
        worker.lease("complete").is(200),
        worker.lease("complete").is(200)
    );
    monitor
        .worker("b")
        .lease("complete")
        .refuses(409, "LEASE_LOST");
    assert_eq!(monitor.logged_actions("lease"), ["claim", "complete"]);
}

fn a_dead_letter_cannot_be_claimed(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    for _ in 0..5 {
        worker.lease("claim").is(201);
        worker.lease("reject").is(200);
    }
    assert_eq!(
        worker.lease("claim").refuses(409, "LEASE_LOST")["dead_letter"],
        true
    );
}

fn reading_state_logs_it(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let states = [monitor.state(), monitor.state()];
    assert_eq!(monitor.records("state"), states);
    assert_eq!(
        states[1]["supersedes"],
        json!({ "source": format!("monitor:{}", monitor.id), "id": "2" })
    );
}
