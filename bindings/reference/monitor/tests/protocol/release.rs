//! What release 0.2.0 changes.

use std::fs;

use plumbline_monitor_reference::{Options, Release};
use serde_json::{Value, json};

use crate::client::{Site, Subscription, text};
use crate::harness::{DEFAULT, Target};

behaviours! {
    strict in [false, true];
    a_name_in_use_needs_its_token_or_the_owners: ["name-alone-takes-over"],
    a_holder_keeps_its_grant_until_it_drops_it: ["holder-gets-a-strangers-grant"],
    a_dead_letter_is_final: ["dead-letter-is-not-final"],
    only_the_monitors_own_subjects_are_claimable: ["claims-unpublished-subjects"],
    subjects_outlast_compaction_and_a_restart: ["compaction-forgets-subjects"],
    only_a_strict_server_shows_a_hidden_monitor_to_a_holder: [],
}

fn options() -> Options {
    Options {
        release: Release::V0_2_0,
        allow_admin: true,
        ..Options::default()
    }
}

fn a_name_in_use_needs_its_token_or_the_owners(target: Target) {
    let site = target.start_with(options());
    let monitor = site.monitor_with(json!({ "subscribe_token": true }));
    let (replaced, reader, other) = (monitor.reader(), monitor.reader(), monitor.worker("other"));
    for token in [
        "",
        &replaced.token,
        &other.token,
        &text(&monitor.created["subscribe_token"]),
    ] {
        let body = json!({ "subscriber": " reader ", "capabilities": ["act"] });
        let refusal = monitor
            .try_subscribe(token, body)
            .refuses(401, "UNAUTHORIZED");
        assert_eq!(
            (&refusal["subscription"], &refusal["existing"]),
            (&json!(reader.id), &json!(true))
        );
    }
    monitor
        .try_subscribe("", json!({ "capabilities": ["rule"] }))
        .refuses(400, "UNKNOWN_VOCABULARY");
    reader.post("retire", json!({})).is(200);
    monitor
        .try_subscribe("", json!({}))
        .refuses(401, "UNAUTHORIZED");
    assert_eq!(
        monitor.try_subscribe(&reader.token, json!({})).is(201)["subscription"]["id"],
        reader.id
    );
    site.monitor().try_subscribe("", json!({})).is(201);
}

fn a_holder_keeps_its_grant_until_it_drops_it(target: Target) {
    let site = target.start_with(options());
    let monitor = site.monitor();
    let again = |token: &str, capability| {
        monitor.try_subscribe(token, json!({ "capabilities": [capability] }))
    };
    let kept = text(&again(&monitor.worker("reader").token, "act").is(201)["token"]);
    assert_eq!(
        again(&kept, "react").refuses(403, "CAPABILITY_MISSING")["granted"],
        json!(["observe", "act"])
    );
    let dropped = text(&again(&kept, "observe").is(201)["token"]);
    again(&dropped, "act").refuses(403, "CAPABILITY_MISSING");
}

fn only_a_strict_server_shows_a_hidden_monitor_to_a_holder(target: Target) {
    let site = target.start_with(options());
    let monitor = site.monitor_with(json!({ "visibility": "private" }));
    monitor
        .try_subscribe(&monitor.reader().token, json!({}))
        .is(if target.strict { 201 } else { 404 });
}

fn a_dead_letter_is_final(target: Target) {
    let site = target.start_with(options());
    let monitor = site.monitor();
    monitor.publish(json!({ "subject": "job" }));
    let worker = monitor.worker("a");
    for action in ["reject", "reject", "reject", "reject", "release", "reject"] {
        assert_eq!(worker.lease("claim").is(201)["lease"]["dead_letter"], false);
        worker.lease(action).is(200);
    }
    monitor.publish(json!({ "subject": "job" }));
    for claimant in [worker, monitor.worker("b")] {
        let refusal = claimant.lease("claim").refuses(409, "DEAD_LETTERED");
        assert_eq!(
            (&refusal["attempts"], &refusal["delivery_count_limit"]),
            (&json!(6), &json!(5))
        );
        claimant.lease("complete").refuses(409, "LEASE_LOST");
    }
}

fn only_the_monitors_own_subjects_are_claimable(target: Target) {
    let site = target.start_with(options());
    let (monitor, other) = (site.monitor(), site.monitor());
    other.publish(json!({ "subject": "job" }));
    other.worker("a").lease("claim").is(201);
    monitor
        .try_publish(json!({ "subject": "job", "tier": "nonsense" }))
        .is(400);
    monitor.publish(json!({ "subject": "job", "type": "ai.mentu.monitor.contradiction" }));
    let worker = monitor.worker("a");
    let refusal = worker.lease("claim").refuses(404, "NOT_FOUND");
    assert_eq!(
        (&refusal["subject"], &refusal["monitor"]),
        (&json!("job"), &json!(monitor.id))
    );
    monitor.publish(json!({ "subject": "job" }));
    worker.lease("claim").refuses(409, "LEASE_HELD");
}

/// Publishes `job` and runs `meanwhile`, then claims it from a server that has only the edited state file.
fn claim_after_restart(target: Target, meanwhile: fn(&Site, u64), edit: fn(&mut Value)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    let options = Options {
        state: Some(path.clone()),
        ..options()
    };
    let site = target.start_with(options.clone());
    let monitor = site.monitor();
    let Subscription {
        id, token, object, ..
    } = monitor.worker("a");
    meanwhile(&site, monitor.publish(json!({ "subject": "job" })));
    drop(site);

    let mut state = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut state);
    fs::write(path, state.to_string()).unwrap();
    Subscription {
        site: &target.start_with(options),
        id,
        token,
        object,
    }
    .lease("claim")
    .is(201);
}

fn subjects_outlast_compaction_and_a_restart(target: Target) {
    claim_after_restart(target, |site, seq| drop(site.compact(seq)), |_| ());
}

#[test]
fn an_old_state_file_gets_its_subjects_from_the_log() {
    claim_after_restart(
        DEFAULT,
        |_, _| (),
        |state| {
            drop(
                state["log"]
                    .as_object_mut()
                    .unwrap()
                    .remove("subjects")
                    .unwrap(),
            )
        },
    );
}
