//! What is kept: through compaction, and over a restart.

use std::fs;

use plumbline_monitor_reference::{Options, Server};
use serde_json::json;

use crate::client::{Monitor, Subscription, text};
use crate::harness::{DEFAULT, Target};

behaviours! {
    strict in [false, true];
    an_explicit_cursor_under_the_floor_is_gone: ["expired-cursor-skips-ahead"],
    compaction_spares_readers_who_lost_nothing: [],
    confirmed_work_survives_a_restart: ["acks-lost-on-restart"],
    a_renewed_token_survives_a_restart: ["renewed-token-lost-on-restart"],
    the_sequence_outlasts_its_log: ["sequence-restarts-after-compaction"],
}

fn an_explicit_cursor_under_the_floor_is_gone(target: Target) {
    let site = target.start_with_admin();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [_, second, third] = monitor.publish_three();
    assert_eq!(reader.pull("cursor=0").is(410)["retention_floor"], 1);
    assert_eq!(
        site.compact(second),
        json!({ "compacted": second, "retention_floor": third })
    );
    // Upstream's runners read the floor from this reply, whatever its status.
    assert_eq!(reader.pull("").body["retention_floor"], third);
    let refusal = reader
        .pull(&format!("cursor={second}"))
        .refuses(410, "CURSOR_EXPIRED");
    assert_eq!(
        refusal["relist"],
        format!("monitors/state?id={}", monitor.id)
    );
    reader
        .post("seek", json!({ "cursor": second, "reason": "back" }))
        .refuses(410, "CURSOR_EXPIRED");
    assert_eq!(reader.seqs(&format!("cursor={third}")), [third]);
}

fn compaction_spares_readers_who_lost_nothing(target: Target) {
    let site = target.start_with_admin();
    let monitor = site.monitor();
    let caught_up = monitor.reader();
    let head = monitor.publish(json!({}));
    caught_up.ack(head + 1).is(200);
    let [.., last] = site.monitor().publish_three();
    assert_eq!(site.compact(999)["retention_floor"], last + 1);
    assert_eq!(caught_up.pull("").is(200)["head"], head);
    assert_eq!(
        monitor
            .subscribe(json!({ "subscriber": "newcomer" }))
            .seqs(""),
        [last + 1]
    );
}

fn confirmed_work_survives_a_restart(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        state: Some(folder.path().join("state.json")),
        ..Options::default()
    };
    let site = target.start_with(options.clone());
    let monitor = site.monitor();
    let worker = monitor.worker("a");
    worker.lease("claim").is(201);
    let [_, second, third] = monitor.publish_three();
    worker.ack(second).is(200);
    let (
        Monitor {
            id, token, created, ..
        },
        Subscription {
            id: worker_id,
            token: worker_token,
            object,
            ..
        },
    ) = (monitor, worker);
    drop(site);

    let site = &target.start_with(options);
    let monitor = Monitor {
        site,
        id,
        token,
        created,
    };
    let worker = Subscription {
        site,
        id: worker_id,
        token: worker_token,
        object,
    };
    assert_eq!(worker.seqs(""), [second, third]);
    assert_eq!(monitor.publish(json!({})), third + 1);
    worker.lease("complete").is(200);
}

#[test]
fn a_change_that_cannot_be_saved_is_refused_and_undone() {
    let folder = tempfile::tempdir().unwrap();
    let site = DEFAULT.start_with(Options {
        state: Some(folder.path().join("state.json")),
        ..Options::default()
    });
    fs::remove_dir_all(folder.path()).unwrap();
    assert_eq!(
        site.post("/monitors", "", json!({ "id": "m1" }))
            .refuses(500, "INVALID")
            .get("done"),
        None
    );
    fs::create_dir(folder.path()).unwrap();
    site.post("/monitors", "", json!({ "id": "m1" })).is(201);
}

#[test]
fn a_damaged_state_file_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    fs::write(&path, "{ damaged").unwrap();
    let error = Server::start(Options {
        port: 0,
        state: Some(path.clone()),
        ..Options::default()
    })
    .unwrap_err();
    assert!(error.to_string().contains("state.json"), "{error}");
    assert_eq!(fs::read_to_string(path).unwrap(), "{ damaged");
}

fn a_renewed_token_survives_a_restart(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        state: Some(folder.path().join("state.json")),
        ..Options::default()
    };
    let site = target.start_with(options.clone());
    let reader = site.monitor().reader();
    let token = text(&reader.post("renew", json!({})).is(200)["token"]);
    let path = reader.path("pull");
    drop(site);

    target.start_with(options).get(&path, &token).is(200);
}

fn the_sequence_outlasts_its_log(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        state: Some(folder.path().join("state.json")),
        allow_admin: true,
        ..Options::default()
    };
    let site = target.start_with(options.clone());
    let monitor = site.monitor();
    let last = monitor.publish(json!({}));
    site.compact(last);
    let Monitor {
        id, token, created, ..
    } = monitor;
    drop(site);

    let site = &target.start_with(options);
    let monitor = Monitor {
        site,
        id,
        token,
        created,
    };
    assert_eq!(monitor.publish(json!({})), last + 1);
}
