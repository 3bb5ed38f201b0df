//! Pulling, acknowledging and seeking.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::seqs;
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    pulling_never_commits: ["pull-commits"],
    the_cursor_is_inclusive: ["ignores-the-cursor", "cursor-off-by-one"],
    acks_go_only_forwards: ["ack-rewinds", "repeated-ack-is-refused"],
    a_cursor_is_a_whole_number: ["accepts-any-cursor"],
    a_replay_changes_nothing: ["ignores-replay-cursor", "replay-commits"],
    seek_goes_back_with_a_reason: ["seek-needs-no-reason", "seek-is-unlogged"],
    limit_caps_a_page: ["ignores-limit", "replay-ignores-limit"],
    a_long_poll_waits_for_a_match: ["ignores-wait"],
    head_is_the_monitors_own: ["server-wide-head", "head-follows-the-filter"],
    lag_counts_what_would_be_delivered: ["constant-lag", "lag-by-subtraction"],
    lag_ignores_other_monitors: ["lag-counts-other-monitors"],
}

fn pulling_never_commits(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let published = monitor.publish_three();
    let reader = monitor.reader();
    let answer = reader.pull("limit=2");
    assert_eq!(
        answer.header("x-mp-batch-type"),
        Some("application/cloudevents-batch+json")
    );
    assert_eq!(answer.is(200)["redelivered"], 0);
    let again = reader.pull("").is(200);
    assert_eq!(seqs(&again), published);
    assert_eq!(
        (&again["cursor"], &again["redelivered"]),
        (&json!(0), &json!(2))
    );
    assert_eq!(again["observations"][1]["redelivered"], true);
    assert_eq!(again["observations"][2].get("redelivered"), None);
}

fn the_cursor_is_inclusive(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [_, second, third] = monitor.publish_three();
    assert_eq!(reader.pull("limit=1").is(200)["next"], second);
    reader.ack(second).is(200);
    assert_eq!(reader.seqs(""), [second, third]);
}

fn acks_go_only_forwards(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [_, second, third] = monitor.publish_three();
    let first_result = reader.ack(third).is(200);
    assert_eq!(
        first_result,
        json!({ "subscription": reader.id, "cursor": third, "head": third, "lag": 1 })
    );
    let refusal = reader.ack(second).refuses(409, "CURSOR_BACKWARDS");
    assert_eq!(
        (&refusal["cursor"], &refusal["requested"]),
        (&json!(third), &json!(second))
    );
    assert_eq!(reader.ack(third).is(200), first_result);
    let clamped = reader.ack(999).is(200);
    assert_eq!(clamped["cursor"], clamped["head"].as_u64().unwrap() + 1);
}

fn a_cursor_is_a_whole_number(target: Target) {
    let site = target.start();
    let reader = site.monitor().reader();
    for cursor in [
        json!("abc"),
        json!(-1),
        json!(1.5),
        json!("+1"),
        json!("1234567890123456"),
        json!(null),
    ] {
        reader.ack(cursor).refuses(400, "INVALID");
    }
    reader.pull("cursor=abc").refuses(400, "INVALID");
    assert_eq!(reader.ack("2").is(200)["cursor"], 2);
}

fn a_replay_changes_nothing(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let published = monitor.publish_three();
    assert_eq!(
        reader.seqs(&format!("cursor={}", published[1])),
        published[1..]
    );
    let page = reader.pull("").is(200);
    assert_eq!(
        (seqs(&page), &page["redelivered"]),
        (published.into(), &json!(0))
    );
}

fn seek_goes_back_with_a_reason(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [_, second, third] = monitor.publish_three();
    reader.ack(third + 1).is(200);
    reader
        .post("seek", json!({ "cursor": second }))
        .refuses(400, "INVALID");
    assert_eq!(
        reader
            .post("seek", json!({ "cursor": second, "reason": "again" }))
            .is(200)["cursor"],
        second
    );
    assert_eq!(reader.seqs(""), [second, third]);
    assert_eq!(
        monitor.records("subscribed")[1]["seek"],
        json!({ "from": third + 1, "to": second })
    );
}

fn limit_caps_a_page(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for _ in 0..67 {
        monitor.publish_three();
    }
    let reader = monitor.reader();
    assert_eq!(
        ["", "limit=2", "limit=0", "limit=999"].map(|query| reader.seqs(query).len()),
        [50, 2, 1, 200]
    );
    assert_eq!(reader.seqs("cursor=1&limit=2").len(), 2);
}

fn a_long_poll_waits_for_a_match(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let start = Instant::now();
    let empty = reader.pull("wait=0.2").is(200);
    assert!(start.elapsed() >= Duration::from_millis(200));
    assert_eq!((seqs(&empty), &empty["next"]), (vec![], &json!(3)));
    thread::scope(|scope| {
        let poll = scope.spawn(|| reader.seqs("wait=50"));
        thread::sleep(Duration::from_millis(50));
        monitor.publish(json!({ "type": "test.unwanted" }));
        let wanted = monitor.publish(json!({}));
        assert_eq!(poll.join().unwrap(), [wanted]);
    });
}

fn head_is_the_monitors_own(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let head = monitor.publish(json!({ "type": "test.unwanted" }));
    site.monitor().publish_three();
    assert_eq!(reader.pull("").is(200)["head"], head);
}

fn lag_counts_what_would_be_delivered(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    monitor.publish_three();
    assert_eq!(reader.pull("limit=1").is(200)["lag"], 3);
}

fn lag_ignores_other_monitors(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    reader.ack(monitor.publish(json!({})) + 1).is(200);
    site.monitor().publish_three();
    assert_eq!(reader.pull("").is(200)["lag"], 0);
}
