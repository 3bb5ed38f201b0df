//! Creating, configuring and reading monitors.

use plumbline_monitor_reference::Options;
use serde_json::{Value, json};

use crate::client::{READING, text};
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    create_fills_in_defaults: ["public-by-default", "monitor-version-is-a-string"],
    create_refuses_bad_input: ["rule-actions-are-unchecked"],
    loose_input_is_served_in_the_shape_of_the_schema: [],
    ids_are_unique: ["duplicate-id-overwrites"],
    only_registration_attests: ["always-attested"],
    only_the_owner_writes: ["open-publish", "open-pause"],
    a_private_monitor_is_hidden: ["lists-private-monitors", "private-state-is-readable"],
    a_shared_monitor_needs_its_token: ["shared-is-world-readable"],
    only_update_raises_the_version: ["update-keeps-the-version"],
    every_change_is_logged: ["pause-is-unlogged", "update-is-unlogged"],
    an_inactive_monitor_takes_no_publish: ["pause-is-only-a-label", "retired-monitor-takes-writes"],
    confidence_is_never_invented: ["invented-confidence"],
    state_follows_from_the_log: ["counters-stay-at-zero", "contradictions-never-close"],
    coverage_ends_where_the_source_was_last_seen: [],
    state_counts_what_the_filter_matches_and_pairs_nothing: [],
    a_listing_shows_no_token: ["listing-shows-owner-tokens"],
    a_states_record_is_whole: ["state-record-lacks-contradictions"],
}

fn create_fills_in_defaults(target: Target) {
    let created = target.start().post("/monitors", "", json!({})).is(201);
    let monitor = &created["monitor"];
    let id = text(&monitor["id"]);
    assert!(id.starts_with("mon-") && id.len() == 10);
    let defaults = json!({
        "name": id, "owner": "agent:owner", "horizon": "event", "visibility": "private", "version": 1, "filter": {},
        "capabilities": ["observe"], "default_grant": ["observe"], "attested": false, "active": true, "head": 1,
    });
    for (key, value) in defaults.as_object().unwrap() {
        assert_eq!(monitor[key], *value, "{key}");
    }
    let shape: String = text(&monitor["created"])
        .chars()
        .map(|c| if c.is_ascii_digit() { '0' } else { c })
        .collect();
    assert_eq!(shape, "0000-00-00T00:00:00.000Z");
    assert_eq!(created.get("subscribe_token"), None);
}

fn create_refuses_bad_input(target: Target) {
    let site = target.start();
    for (body, code) in [
        (json!({ "id": "a/b", "horizon": "aeon" }), "INVALID"),
        (
            json!({ "horizon": "aeon", "filter": { "typo": [] } }),
            "UNKNOWN_VOCABULARY",
        ),
        (json!({ "visibility": "secret" }), "UNKNOWN_VOCABULARY"),
        (json!({ "capabilities": ["rule"] }), "UNKNOWN_VOCABULARY"),
        (
            json!({ "source": { "kind": "pigeon" } }),
            "UNKNOWN_VOCABULARY",
        ),
        (
            json!({ "rules": [{ "id": "r", "when": {}, "then": "run:" }] }),
            "UNKNOWN_VOCABULARY",
        ),
        (json!({ "types": ["undotted"] }), "UNKNOWN_VOCABULARY"),
        (
            json!({ "filter": { "typo": [] }, "default_grant": ["act"] }),
            "INVALID_FILTER",
        ),
        (json!({ "default_grant": ["act"] }), "UNKNOWN_VOCABULARY"),
    ] {
        site.post("/monitors", "", body).refuses(400, code);
    }
}

fn loose_input_is_served_in_the_shape_of_the_schema(target: Target) {
    let loose = json!({ "capabilities": ["observe", "observe"], "filter": { "tiers": "src" }, "rules": [{ "then": "run:x" }] });
    let monitor = target.start().post("/monitors", "", loose).is(201)["monitor"].take();
    assert_eq!(monitor["capabilities"], json!(["observe"]));
    assert_eq!(monitor["filter"], json!({ "tiers": ["src"] }));
    assert_eq!(
        monitor["rules"],
        json!([{ "id": "rule-1", "when": {}, "then": "run:x" }])
    );
}

fn ids_are_unique(target: Target) {
    let site = target.start();
    let id = site.monitor().id;
    assert_eq!(
        site.post("/monitors", "", json!({ "id": id }))
            .refuses(409, "DUPLICATE")["id"],
        id
    );
    site.get("/monitors/unknown", "").refuses(404, "NOT_FOUND");
    site.post("/monitors/unknown/pause", "", json!({}))
        .refuses(404, "NOT_FOUND");
}

fn only_registration_attests(target: Target) {
    let is_flagged = |state: Value| {
        state["confidence"]["gaps"]
            .as_array()
            .unwrap()
            .contains(&json!("unattested_origin"))
    };
    assert!(is_flagged(target.start().monitor().state()));

    let site = target.start_with(Options {
        registration_token: Some("key".into()),
        ..Options::default()
    });
    site.post("/monitors", "wrong", json!({}))
        .refuses(401, "UNAUTHORIZED");
    let monitor = site.post("/monitors", "key", json!({})).is(201)["monitor"].take();
    assert_eq!(
        (&monitor["attested"], &monitor["owner"]),
        (&json!(true), &json!("human:owner"))
    );
    assert!(!is_flagged(
        site.monitor_with(json!({ "registration_token": "key" }))
            .state()
    ));
}

fn only_the_owner_writes(target: Target) {
    let site = target.start();
    let (monitor, other) = (site.monitor(), site.monitor());
    for action in ["/observations", "/update", "/pause", "/resume", "/retire"] {
        for token in ["", &other.token] {
            site.post(&monitor.path(action), token, json!({ "type": READING }))
                .refuses(401, "UNAUTHORIZED");
        }
    }
}

fn a_private_monitor_is_hidden(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "visibility": "private" }));
    assert_eq!(site.get("/monitors", "").is(200)["monitors"], json!([]));
    assert_eq!(
        site.get("/monitors", &monitor.token).is(200)["monitors"][0]["id"],
        monitor.id
    );
    for rest in ["", "/state"] {
        site.get(&monitor.path(rest), "").refuses(404, "NOT_FOUND");
        site.get(&monitor.path(rest), &monitor.token).is(200);
    }
    monitor
        .try_subscribe("", json!({}))
        .refuses(404, "NOT_FOUND");
}

fn a_shared_monitor_needs_its_token(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "visibility": "shared" }));
    let token = text(&monitor.created["subscribe_token"]);
    site.get(&monitor.path(""), "").is(404);
    monitor.try_subscribe("", json!({})).is(404);
    site.get(&monitor.path(""), &token).is(200);
    monitor
        .try_subscribe(&token, json!({ "capabilities": ["act"] }))
        .is(201);
    site.post(&monitor.path("/pause"), &token, json!({}))
        .is(401);
}

fn only_update_raises_the_version(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    monitor
        .post(
            "update",
            json!({ "patch": { "name": "lost", "horizon": "aeon" } }),
        )
        .is(400);
    let paused = monitor.post("pause", json!({})).is(200)["monitor"].take();
    assert_eq!(
        (&paused["version"], &paused["name"]),
        (&json!(1), &json!(monitor.id))
    );
    let updated = monitor
        .post(
            "update",
            json!({ "patch": { "name": "new", "owner": "human:me" } }),
        )
        .is(200);
    assert_eq!(
        (&updated["monitor"]["version"], &updated["monitor"]["name"]),
        (&json!(2), &json!("new"))
    );
    assert_eq!(updated["monitor"]["owner"], "agent:owner");
}

fn every_change_is_logged(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for action in ["update", "pause", "resume", "retire"] {
        monitor
            .post(
                action,
                json!({ "patch": { "horizon": "day" }, "reason": "why" }),
            )
            .is(200);
    }
    assert_eq!(
        monitor.logged_actions("configured"),
        ["create", "update", "pause", "resume", "retire"]
    );
    let update = &monitor.records("configured")[1];
    assert_eq!(
        update["diff"]["horizon"],
        json!({ "from": "minute", "to": "day" })
    );
    assert_eq!(
        (&update["reason"], &update["after"]["version"]),
        (&json!("why"), &json!(2))
    );
}

fn an_inactive_monitor_takes_no_publish(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for (action, reason) in [("pause", "paused"), ("retire", "retired")] {
        monitor.try_publish(json!({})).is(201);
        assert_eq!(
            monitor.post(action, json!({})).is(200)["monitor"]["active"],
            false
        );
        let live = json!({ "value": false, "reason": reason });
        assert_eq!(
            monitor
                .try_publish(json!({ "tier": "nonsense" }))
                .refuses(409, "UNAVAILABLE")["live"],
            live
        );
        assert_eq!(monitor.state()["live"], live);
        monitor.post("resume", json!({})).is(200);
    }
}

fn confidence_is_never_invented(target: Target) {
    let state = target.start().monitor().state();
    assert_eq!(state["live"], json!({ "value": true, "reason": null }));
    assert_eq!(state["confidence"].get("value"), Some(&Value::Null));
    assert_eq!(
        state["confidence"]["inputs"]["missing"],
        json!(["independence", "corroboration", "track_record"])
    );
    assert_eq!(state["confidence"]["gaps"][0], "independence_unknown");
}

fn state_follows_from_the_log(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let worker = monitor.worker("worker");
    for subject in ["a", "b"] {
        monitor.publish(json!({ "type": "test.contradiction", "subject": subject }));
    }
    worker.pull("").is(200);
    worker.lease("claim").is(201);
    worker.lease("complete").is(200);
    monitor.try_publish(json!({ "tier": "nonsense" })).is(400);
    let last = monitor.publish(json!({ "type": "test.contradiction_resolved", "subject": "a" }));
    let state = monitor.state();
    let counters = json!({ "observations": 8, "delivered": 4, "acted": 1, "subscriptions_active": 1, "rejected": 1 });
    assert_eq!(state["counters"], counters);
    assert_eq!(state["contradictions_open"], 1);
    assert_eq!(
        (&state["head"], &state["last"]["seq"]),
        (&json!(last), &json!(last))
    );
    assert!(state["ages"]["since_last_pull_s"].is_u64());
}

fn coverage_ends_where_the_source_was_last_seen(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for _ in 0..2 {
        assert_eq!(
            monitor.state()["covers_until"],
            monitor.created["monitor"]["created"]
        );
    }
    monitor.publish(json!({ "time": "2026-01-01T00:00:00.000Z" }));
    monitor.reader();
    assert_eq!(monitor.state()["covers_until"], "2026-01-01T00:00:00.000Z");
}

fn state_counts_what_the_filter_matches_and_pairs_nothing(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "filter": { "subjects": ["a", "b"] } }));
    for subject in ["a", "a", "c"] {
        monitor.publish(json!({ "type": "test.contradiction", "subject": subject }));
    }
    monitor.publish(json!({ "type": "test.contradiction_resolved", "subject": "b" }));
    let state = monitor.state();
    assert_eq!(
        (
            &state["counters"]["observations"],
            &state["contradictions_open"]
        ),
        (&json!(3), &json!(1))
    );
}

fn a_listing_shows_no_token(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    monitor.publish(json!({}));
    assert!(
        !site
            .get("/monitors", "")
            .is(200)
            .to_string()
            .contains(&monitor.token)
    );
}

fn a_states_record_is_whole(target: Target) {
    // Only a strict server logs a state.
    let site = Target {
        strict: true,
        ..target
    }
    .start();
    let monitor = site.monitor();
    let state = monitor.state();
    assert_eq!(monitor.records("state"), [state]);
}
