//! Each variant differs from the reference, and still serves an ordinary client.

use plumbline_monitor_reference::Options;
use plumbline_monitor_reference::variants::VARIANTS;
use serde_json::{Value, json};

use crate::client::{BROKEN, READING, Site};
use crate::harness::DEFAULT;

fn start(name: &str) -> Site {
    let variant = VARIANTS.iter().find(|variant| variant.name == name);
    let options = Options {
        port: 0,
        ..Options::default()
    };
    Site {
        server: variant.expect(BROKEN).start(options).expect(BROKEN),
    }
}

/// What `probe` sees on the reference, and then on the variant.
fn compare(name: &str, probe: fn(&Site) -> Value) -> [Value; 2] {
    [DEFAULT.start(), start(name)].each_ref().map(probe)
}

#[test]
fn every_variant_serves_an_ordinary_client_and_survives_an_odd_one() {
    for variant in VARIANTS {
        let site = start(variant.name);
        let monitor = site.monitor();
        let (reader, worker) = (monitor.reader(), monitor.worker("a"));
        let seq = monitor.publish(json!({}));
        assert_eq!(reader.seqs(""), [seq], "{}", variant.name);
        assert_eq!(reader.ack(seq + 1).is(200)["lag"], 0, "{}", variant.name);
        worker.lease("claim").is(201);
        worker.lease("complete").is(200);
        for path in ["/monitors", "/subscriptions", &worker.path("seek")] {
            site.post(path, &monitor.token, json!([1])).is(400);
        }
    }
}

#[test]
fn a_clash_can_send_the_whole_filter() {
    let seen = compare("clash-sends-whole-filter", |site| {
        let clash = site.monitor().reader().pull("types=test.contradiction");
        clash.refuses(400, "INVALID_FILTER")["stored"].take()
    });
    assert_eq!(seen, [json!([READING]), json!({ "types": [READING] })]);
}

#[test]
fn a_monitors_floor_can_start_at_zero() {
    let seen = compare("floor-starts-at-zero", |site| {
        let monitor = site.monitor();
        let read_back = site.get(&monitor.path(""), "").is(200);
        let served = [&monitor.created["monitor"], &read_back];
        json!(served.map(|monitor| &monitor["limits"]["retention_floor"]))
    });
    assert_eq!(seen, [json!([null, null]), json!([0, 1])]);
}

#[test]
fn an_id_can_be_trimmed() {
    let seen = compare("trims-ids", |site| {
        site.post("/monitors", "", json!({ "id": "abc\n" })).body["monitor"]["id"].clone()
    });
    assert_eq!(seen, [Value::Null, json!("abc")]);
}

#[test]
fn never_pulled_can_be_zero() {
    let seen = compare("never-pulled-is-zero", |site| {
        let monitor = site.monitor();
        let age = || monitor.state()["ages"]["since_last_pull_s"].take();
        let before = age();
        monitor.reader();
        json!([before, age()])
    });
    assert_eq!(seen, [json!([null, null]), json!([null, 0])]);
}

#[test]
fn another_form_of_source_still_filters() {
    let site = start("other-choices");
    let monitor = site.monitor();
    let mut published = monitor.try_publish(json!({})).is(201);
    let filter = json!({ "types": [READING], "sources": [published["observation"]["source"]] });
    let reader = monitor.subscribe(json!({ "filter": filter }));
    assert_eq!(reader.object["filter"], filter);
    assert_eq!(
        reader.pull("").is(200)["observations"],
        json!([published["observation"].take()])
    );
}

#[test]
fn the_other_refusal_is_the_one_logged() {
    let seen = compare("other-choices", |site| {
        let monitor = site.monitor();
        monitor.post("pause", json!({})).is(200);
        let refusal = monitor.try_publish(json!({ "tier": "nonsense" })).body;
        assert_eq!(monitor.records("rejected")[0]["code"], refusal["code"]);
        refusal["code"].clone()
    });
    assert_eq!(seen, ["UNAVAILABLE", "UNKNOWN_VOCABULARY"]);
}
