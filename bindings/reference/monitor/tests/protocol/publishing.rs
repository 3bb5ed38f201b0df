//! Observations and their provenance.

use serde_json::{Value, json};

use crate::client::READING;
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    an_observation_is_a_cloud_event:
        ["no-specversion", "values-outside-the-vocabulary", "unpadded-sequence", "horizon-is-always-event"],
    defaults_follow_the_actor: ["agent-defaults-to-measured", "human-defaults-to-src", "human-defaults-to-verified"],
    an_agent_cannot_reach_the_top: ["agent-asserts-src", "trusts-declared-origin", "agent-certifies-itself"],
    a_machine_speaks_only_for_the_owner: ["machine-poses-as-human", "delegates-to-anyone", "forgets-the-principal"],
    unknown_vocabulary_is_refused: ["unknown-tier-gets-the-default"],
    a_refusal_is_logged_with_its_input: ["refused-publish-is-unlogged", "refusal-lacks-raw-input"],
    a_correction_leaves_the_original: ["drops-supersedes", "correction-erases-the-original"],
    provenance_in_the_data_is_replaced: ["publisher-forges-provenance"],
}

fn an_observation_is_a_cloud_event(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "id": "m1" }));
    let time = "2026-01-02T03:04:05.678Z";
    let body = json!({ "subject": "s", "actor": "probe:p", "time": time, "data": { "value": 1 }, "tags": { "k": "v" } });
    let published = monitor.try_publish(body).is(201)["observation"].take();
    let provenance = json!({
        "origin": "probe", "tier": "measured", "verification": "machine_verified", "actor": "probe:p",
        "attested": false, "on_behalf_of": null, "source_ref": "s", "rule": null, "supersedes": null,
        "wasDerivedFrom": [], "wasAttributedTo": "probe:p",
    });
    let expected = json!({
        "specversion": "1.0", "id": "2", "sequence": "00000000000000000002", "source": "monitor:m1", "type": READING,
        "subject": "s", "time": time, "datacontenttype": "application/json", "tier": "measured", "origin": "probe",
        "verified": "machine_verified", "horizon": "minute", "actor": "probe:p",
        "data": { "value": 1, "tags": { "k": "v", "monitor": "m1", "origin": "probe" }, "provenance": provenance },
    });
    assert_eq!(published, expected);
    assert_eq!(
        monitor.reader().pull("").is(200)["observations"],
        json!([expected])
    );
}

fn defaults_follow_the_actor(target: Target) {
    let site = target.start();
    for (owner, actor, expected) in [
        ("agent:o", "anyone", ["agent", "unverified", "unverified"]),
        ("agent:o", "human:h", ["agent", "unverified", "unverified"]),
        (
            "agent:o",
            "hook:h",
            ["webhook", "measured", "machine_verified"],
        ),
        (
            "agent:o",
            "system:s",
            ["system", "measured", "machine_verified"],
        ),
        ("human:o", "user:u", ["human", "measured", "reported"]),
    ] {
        let reply = site
            .monitor_with(json!({ "owner": owner }))
            .try_publish(json!({ "actor": actor }))
            .is(201);
        assert_eq!(
            ["origin", "tier", "verified"].map(|key| &reply["observation"][key]),
            expected.map(Value::from).each_ref()
        );
    }
}

fn an_agent_cannot_reach_the_top(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    monitor
        .try_publish(json!({ "tier": "src", "origin": "agent" }))
        .refuses(400, "TIER_NOT_ASSERTABLE");
    for claim in [
        json!({ "tier": "src", "origin": "human" }),
        json!({ "origin": "human", "actor": "human:h" }),
        json!({ "verification": "human_verified" }),
        json!({ "verification": "certified" }),
    ] {
        monitor
            .try_publish(claim)
            .refuses(403, "PROVENANCE_CEILING");
    }
}

fn a_machine_speaks_only_for_the_owner(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "owner": "human:owner" }));
    let publish_for = |principal: Value| {
        monitor.try_publish(json!({ "tier": "src", "origin": "human", "actor": "agent:a", "on_behalf_of": principal }))
    };
    publish_for(Value::Null).refuses(403, "PROVENANCE_CEILING");
    publish_for(json!("human:stranger")).refuses(403, "PROVENANCE_CEILING");
    let observation = publish_for(json!("human:owner")).is(201)["observation"].take();
    assert_eq!(
        (&observation["tier"], &observation["actor"]),
        (&json!("src"), &json!("agent:a"))
    );
    assert_eq!(
        observation["data"]["provenance"]["on_behalf_of"],
        "human:owner"
    );
}

fn unknown_vocabulary_is_refused(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for key in ["type", "tier", "origin", "verification"] {
        let refusal = monitor
            .try_publish(json!({ key: "nonsense" }))
            .refuses(400, "UNKNOWN_VOCABULARY");
        assert_eq!(refusal["invalid"], json!(["nonsense"]));
    }
}

fn a_refusal_is_logged_with_its_input(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    site.post(&monitor.path("/observations"), "wrong", json!({}))
        .is(401);
    assert_eq!(
        monitor.try_publish(json!({ "tier": "nonsense" })).is(400)["rejected_seq"],
        2
    );
    let records = monitor.records("rejected");
    assert_eq!(records.len(), 1);
    assert_eq!(
        records[0]["raw"],
        json!({ "type": READING, "tier": "nonsense" })
    );
    assert_eq!(records[0]["code"], "UNKNOWN_VOCABULARY");
}

fn a_correction_leaves_the_original(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let original = monitor.publish(json!({}));
    let pair = json!({ "source": format!("monitor:{}", monitor.id), "id": original.to_string() });
    let correction = monitor.try_publish(json!({ "supersedes": pair })).is(201);
    assert_eq!(
        correction["observation"]["data"]["provenance"]["supersedes"],
        pair
    );
    assert_eq!(monitor.reader().seqs(""), [original, original + 1]);
}

fn provenance_in_the_data_is_replaced(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    monitor.publish(json!({ "data": { "provenance": { "tier": "src" } } }));
    let page = monitor.reader().pull("").is(200);
    assert_eq!(
        page["observations"][0]["data"]["provenance"]["tier"],
        "unverified"
    );
}
