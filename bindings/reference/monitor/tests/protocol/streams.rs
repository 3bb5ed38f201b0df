//! Server-sent events.

use std::io::{BufRead, BufReader, Lines};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{self, BROKEN, Subscription, bearer};
use crate::harness::{DEFAULT, Target};

behaviours! {
    strict in [false, true];
    a_stream_follows_the_log: ["stream-stops-after-one-batch", "stream-commits"],
    a_stream_resumes_after_the_last_event: ["stream-ignores-last-event-id"],
    a_stream_ends_with_its_subscription: [],
}

/// Every chunk holds whole lines, so the chunked framing only adds lines that nothing here looks for.
struct Stream(Lines<BufReader<TcpStream>>);

impl Stream {
    fn open(reader: &Subscription, query: &str, headers: &str) -> Stream {
        let (path, headers) = (reader.path(&format!("stream?{query}")), bearer(&reader.token) + headers);
        Stream(BufReader::new(client::open(reader.site.server.base(), "GET", &path, &headers, "")).lines())
    }

    /// The value of the next field of this name, unless the stream ends first.
    fn next(&mut self, field: &str) -> Option<String> {
        // Heartbeats keep the socket's own timeout from ever firing.
        let deadline = Instant::now() + Duration::from_secs(15);
        let mut lines = self.0.by_ref().inspect(|_| assert!(Instant::now() < deadline, "no `{field}` in time"));
        lines.find_map(|line| Some(line.expect(BROKEN).strip_prefix(field)?.strip_prefix(": ")?.into()))
    }

    fn next_id(&mut self) -> Option<u64> {
        self.next("id").map(|id| id.parse().unwrap())
    }

    fn next_data(&mut self) -> Value {
        self.next("data").unwrap().parse().unwrap()
    }
}

fn a_stream_follows_the_log(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let reader = monitor.reader();
    let first = monitor.publish(json!({ "subject": "two\nlines" }));
    let mut stream = Stream::open(&reader, "", "");
    assert!(stream.next("content-type").unwrap().starts_with("text/event-stream"));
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
    assert_eq!(Stream::open(&reader, "", &format!("Last-Event-ID: {first}\r\n")).next_id(), Some(second));
    assert_eq!(Stream::open(&reader, &format!("cursor={third}"), "").next_id(), Some(third));
}

fn a_stream_ends_with_its_subscription(target: Target) {
    let site = target.start();
    let reader = site.monitor().reader();
    site.get(&reader.path("stream"), "wrong").refuses(401, "UNAUTHORIZED");
    let mut stream = Stream::open(&reader, "", "");
    assert!(stream.next("retry").is_some());
    reader.post("retire", json!({})).is(200);
    assert_eq!(stream.next_id(), None);
}

#[test]
fn an_idle_stream_sends_a_heartbeat() {
    let site = DEFAULT.start();
    let mut stream = Stream::open(&site.monitor().reader(), "", "");
    assert_eq!(stream.next("event").unwrap(), "heartbeat");
    assert_eq!(stream.next_data(), json!({ "head": 2, "cursor": 0 }));
}

#[test]
fn dropping_the_server_ends_its_streams() {
    let site = DEFAULT.start();
    let mut stream = Stream::open(&site.monitor().reader(), "", "");
    assert!(stream.next("retry").is_some());
    drop(site);
    assert_eq!(stream.next("event"), None);
}
