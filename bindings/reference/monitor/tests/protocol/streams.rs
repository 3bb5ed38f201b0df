//! Server-sent events.

use std::io::{BufRead, BufReader, Lines};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{self, BROKEN, READING, Subscription, bearer};
use crate::harness::{DEFAULT, Target};

behaviours! {
    strict in [false, true];
    a_stream_follows_the_log: ["stream-stops-after-one-batch", "stream-commits"],
    a_stream_resumes_after_the_last_event: ["stream-ignores-last-event-id"],
    a_stream_needs_the_token: ["open-stream"],
    a_later_refusal_is_the_last_event: ["stream-outlives-its-token"],
    only_stored_filters_apply: ["stream-ignores-the-filter"],
    a_start_under_the_floor_gives_only_an_error: [],
}

/// Every chunk holds whole lines, so the chunked framing only adds lines that nothing here looks for.
struct Stream(Lines<BufReader<TcpStream>>);

impl Stream {
    fn open(reader: &Subscription, query: &str, headers: &str) -> Stream {
        let (path, headers) = (
            reader.path(&format!("stream?{query}")),
            bearer(&reader.token) + headers,
        );
        Stream(
            BufReader::new(client::open(
                reader.site.server.base(),
                "GET",
                &path,
                &headers,
                "",
            ))
            .lines(),
        )
    }

    /// The value of the next field of this name, unless the stream ends first.
    fn next(&mut self, field: &str) -> Option<String> {
        // Heartbeats keep the socket's own timeout from ever firing.
        let deadline = Instant::now() + Duration::from_secs(15);
        let mut lines = self
            .0
            .by_ref()
            .inspect(|_| assert!(Instant::now() < deadline, "no `{field}` in time"));
        lines.find_map(|line| {
            Some(
                line.expect(BROKEN)
                    .strip_prefix(field)?
                    .strip_prefix(": ")?
                    .into(),
            )
        })
    }

    fn next_id(&mut self) -> Option<u64> {
        self.next("id").map(|id| id.parse().unwrap())
    }

    fn next_data(&mut self) -> Value {
        self.next("data").unwrap().parse().unwrap()
    }

    /// The body of the error that must come next, and last.
    fn final_error(mut self) -> Value {
        assert_eq!(self.next("event").unwrap(), "error");
        let body = self.next_data();
        assert_eq!(self.next("event"), None);
        body
    }
}

fn a_stream_follows_the_log(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let first = monitor.publish(json!({ "subject": "two\nlines" }));
    reader.ack(1).is(200);
    let mut stream = Stream::open(&reader, "", "");
    assert!(
        stream
            .next("content-type")
            .unwrap()
            .starts_with("text/event-stream")
    );
    assert_eq!(stream.next("retry").unwrap(), "3000");
    assert_eq!(stream.next_id(), Some(first));
    assert_eq!(stream.next("event").unwrap(), "observation");
    assert_eq!(stream.next_data()["subject"], "two\nlines");
    let second = monitor.publish(json!({}));
    assert_eq!(stream.next_id(), Some(second));
    assert_eq!(reader.seqs(""), [first, second]);
}

fn a_stream_resumes_after_the_last_event(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let [first, second, third] = monitor.publish_three();
    assert_eq!(
        Stream::open(&reader, "", &format!("Last-Event-ID: {first}\r\n")).next_id(),
        Some(second)
    );
    assert_eq!(
        Stream::open(&reader, &format!("cursor={third}"), "").next_id(),
        Some(third)
    );
}

fn a_stream_needs_the_token(target: Target) {
    let site = target.start();
    let reader = site.monitor().reader();
    // A start that is refused too, so that no server answers with an endless body.
    let path = reader.path("stream?cursor=abc");
    site.get(&path, "").refuses(401, "UNAUTHORIZED");
    site.get(&path, &reader.token).refuses(400, "INVALID");
}

fn a_later_refusal_is_the_last_event(target: Target) {
    for (action, code) in [("renew", "UNAUTHORIZED"), ("retire", "NOT_FOUND")] {
        let site = target.start();
        let monitor = site.monitor();
        let reader = monitor.reader();
        let mut stream = Stream::open(&reader, "cursor=1", "");
        assert!(stream.next("retry").is_some());
        reader.post(action, json!({})).is(200);
        monitor.publish(json!({}));
        assert_eq!(stream.final_error()["code"], code);
    }
}

fn only_stored_filters_apply(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let [_, reading] = ["test.unwanted", READING].map(|it| monitor.publish(json!({ "type": it })));
    assert_eq!(
        Stream::open(&monitor.reader(), "cursor=1&subjects=other&typo=a", "").next_id(),
        Some(reading)
    );
}

fn a_start_under_the_floor_gives_only_an_error(target: Target) {
    let site = target.start();
    let error = Stream::open(&site.monitor().reader(), "cursor=0", "").final_error();
    assert_eq!(
        (&error["code"], &error["retention_floor"]),
        (&json!("CURSOR_EXPIRED"), &json!(1))
    );
}

#[test]
fn only_a_strict_server_streams_from_a_new_subscriptions_cursor() {
    for (strict, event) in [(false, "error"), (true, "observation")] {
        let site = Target { strict, ..DEFAULT }.start();
        assert_eq!(
            Stream::open(&site.monitor().subscribe(json!({})), "", "")
                .next("event")
                .unwrap(),
            event
        );
    }
}

#[test]
fn only_a_strict_server_leaves_a_streams_first_observation_unflagged() {
    for strict in [false, true] {
        let site = Target { strict, ..DEFAULT }.start();
        let monitor = site.monitor();
        monitor.publish_three();
        let mut stream = Stream::open(&monitor.reader(), "cursor=1", "");
        assert_eq!(
            [0, 1].map(|_| stream.next_data()["redelivered"] == true),
            [!strict, false]
        );
    }
}

#[test]
fn an_idle_stream_sends_a_heartbeat() {
    let site = DEFAULT.start();
    let mut stream = Stream::open(&site.monitor().reader(), "cursor=3", "");
    assert_eq!(stream.next("event").unwrap(), "heartbeat");
    assert_eq!(stream.next_data(), json!({ "head": 2, "cursor": 3 }));
}

#[test]
fn dropping_the_server_ends_its_streams() {
    let site = DEFAULT.start();
    let mut stream = Stream::open(&site.monitor().reader(), "cursor=1", "");
    assert!(stream.next("retry").is_some());
    drop(site);
    assert_eq!(stream.next("event"), None);
}
