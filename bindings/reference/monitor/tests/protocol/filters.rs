//! Stored and inline filters.

use serde_json::json;

use crate::client::READING;
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    a_bad_filter_is_refused: ["drops-unknown-filter-keys", "accepts-unknown-types"],
    types_select_by_name_or_prefix: ["ignores-stored-types", "type-prefix-never-matches"],
    each_key_selects: ["ignores-subjects", "ignores-tags"],
    an_inline_filter_only_narrows: ["inline-filter-widens"],
    the_monitors_filter_applies_too: ["ignores-the-monitors-filter"],
    a_stored_and_an_inline_text_make_one_phrase: [],
    a_refused_publish_is_found_by_its_subject: [],
}

fn a_bad_filter_is_refused(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for (filter, invalid) in [
        (json!({ "typo": ["a"] }), "typo"),
        (json!({ "types": ["test.nothing"] }), "test.nothing"),
        (json!({ "types": ["other.*"] }), "other.*"),
        (json!({ "tiers": ["gold"] }), "tiers"),
        (json!({ "limit": 0 }), "limit"),
        (json!({ "#1": ["a"] }), "#1"),
    ] {
        let refusal = monitor
            .try_subscribe("", json!({ "filter": filter }))
            .refuses(400, "INVALID_FILTER");
        assert_eq!(refusal["invalid"], json!([invalid]));
        assert_eq!(refusal["known_keys"][11], "#<tag>");
        assert!(
            refusal["known_types"]
                .as_array()
                .unwrap()
                .contains(&json!(READING))
        );
    }
    monitor.publish(json!({ "type": "other.logged" }));
    monitor
        .try_subscribe("", json!({ "filter": { "types": ["other.*"] } }))
        .is(201);
}

fn types_select_by_name_or_prefix(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [reading, longer, _] =
        [READING, "test.reading.raw", "other.a"].map(|it| monitor.publish(json!({ "type": it })));
    assert_eq!(monitor.reader().seqs(""), [reading]);
    assert_eq!(
        monitor
            .subscribe(json!({ "filter": { "types": ["test.*"] } }))
            .seqs(""),
        [reading, longer]
    );
}

fn each_key_selects(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "id": "m1" }));
    let (early, late) = ("2026-01-01T00:00:00.000Z", "2026-02-01T00:00:00.000Z");
    let a = monitor.publish(
        json!({ "subject": "a", "actor": "probe:p", "time": early, "tags": { "k": "v" } }),
    );
    let b = monitor.publish(json!({ "subject": "b", "time": late, "data": { "note": "Needle" } }));
    for (mut filter, expected) in [
        (json!({ "subjects": ["a", "c"] }), vec![a]),
        (json!({ "subjects": [] }), vec![a, b]),
        (
            json!({ "subjects": ["a"], "tiers": ["unverified"] }),
            vec![],
        ),
        (json!({ "actors": ["probe:p"] }), vec![a]),
        (json!({ "origins": ["agent"] }), vec![b]),
        (json!({ "horizons": ["day"] }), vec![]),
        (json!({ "sources": ["monitor:m1"] }), vec![a, b]),
        (json!({ "sources": ["monitor:m2"] }), vec![]),
        (json!({ "since": late }), vec![b]),
        (json!({ "until": early }), vec![a]),
        (json!({ "text": "nEEDLE" }), vec![b]),
        (json!({ "#k": ["v"] }), vec![a]),
        (json!({ "#k": [null] }), vec![b]),
        (json!({ "#k": [] }), vec![]),
    ] {
        filter["types"] = json!([READING]);
        assert_eq!(
            monitor.subscribe(json!({ "filter": filter })).seqs(""),
            expected,
            "{filter}"
        );
    }
}

fn an_inline_filter_only_narrows(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [a, b, _] =
        ["a", "b", "c"].map(|it| monitor.publish(json!({ "subject": it, "tags": { "k": it } })));
    let reader = monitor.subscribe(json!({ "filter": { "subjects": ["a", "b"] } }));
    assert_eq!(reader.seqs("subjects=b,c"), [b]);
    assert_eq!(reader.seqs("subjects=b&subjects=a"), [a, b]);
    assert_eq!(reader.seqs("%23k=a"), [a]);
    let clash = reader.pull("subjects=c").refuses(400, "INVALID_FILTER");
    assert_eq!(
        (&clash["key"], &clash["stored"]),
        (&json!("subjects"), &json!(["a", "b"]))
    );
    reader.pull("typo=a").refuses(400, "INVALID_FILTER");
}

fn the_monitors_filter_applies_too(target: Target) {
    let site = target.start();
    let monitor = site.monitor_with(json!({ "filter": { "subjects": ["a"] } }));
    let [a, _] = ["a", "b"].map(|subject| monitor.publish(json!({ "subject": subject })));
    assert_eq!(monitor.subscribe(json!({})).seqs(""), [a]);
}

fn a_stored_and_an_inline_text_make_one_phrase(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [phrase, _] =
        ["disk full", "full disk"].map(|subject| monitor.publish(json!({ "subject": subject })));
    assert_eq!(
        monitor
            .subscribe(json!({ "filter": { "text": "disk" } }))
            .seqs("text=full"),
        [phrase]
    );
}

fn a_refused_publish_is_found_by_its_subject(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let refusal = monitor
        .try_publish(json!({ "subject": "a", "tier": "nonsense" }))
        .is(400);
    assert_eq!(
        monitor.subscribe(json!({})).seqs("subjects=a"),
        [refusal["rejected_seq"].as_u64().unwrap()]
    );
}
