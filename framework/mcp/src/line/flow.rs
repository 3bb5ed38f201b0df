//! The rules of one HTTP response, judged as its pieces arrive.

use std::time::{Duration, Instant};

use plumbline::suite::Headers;
use plumbline::text::{sha256, text_of};
use plumbline_http::{EventReader, RawEvent};
use serde_json::Value;

use super::{Line, Sent};

use crate::watch::Carrier;

const JSON: &str = "application/json";
pub(super) const STREAM: &str = "text/event-stream";

/// A request, and its response so far.
pub(super) struct Flow {
    pub sent: Sent,
    pub verb: String,
    pub began: Instant,
    /// The stream that it is, or that it resumes.
    pub origin: usize,
    pub head: Option<(u16, Headers)>,
    /// Unless it is a stream.
    pub body: Vec<u8>,
    pub reader: Option<EventReader>,
    /// A whole message, in an event that no blank line has ended yet.
    pub unended: Option<RawEvent>,
    pub event_ids: Vec<String>,
    pub retry: Option<Duration>,
    /// Once it is over: any trouble that ended it.
    pub end: Option<Result<(), String>>,
}

impl Flow {
    pub fn new(sent: Sent, verb: String) -> Self {
        Self {
            origin: sent.number,
            sent,
            verb,
            began: Instant::now(),
            head: None,
            body: Vec::new(),
            reader: None,
            unended: None,
            event_ids: Vec::new(),
            retry: None,
            end: None,
        }
    }

    pub fn status(&self) -> u16 {
        self.head.as_ref().map_or(0, |(status, _)| *status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.as_ref()?.1.get(name).map(String::as_str)
    }

    fn media_type(&self) -> String {
        let header = self.header("content-type").unwrap_or_default();
        let essence = header.split(';').next().unwrap_or_default();
        essence.trim().to_ascii_lowercase()
    }

    fn is_resumed(&self) -> bool {
        self.origin != self.sent.number
    }

    fn is_success(&self) -> bool {
        (200..300).contains(&self.status())
    }
}

fn is_error(body: &[u8]) -> bool {
    let message: Value = serde_json::from_slice(body).unwrap_or_default();
    message.get("jsonrpc").and(message.get("error")).is_some()
}

impl Line {
    pub(super) fn take_head(&mut self, flow: &mut Flow) {
        flow.reader = (flow.media_type() == STREAM).then(EventReader::default);
        if !flow.is_success() {
            return;
        }
        self.judge_head(flow);
        if flow.sent.method == "initialize"
            && let Some(id) = flow.header("mcp-session-id")
        {
            if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
                let what = "the session's id is empty, or has a byte outside 0x21 to 0x7E";
                self.breach(flow.sent.number, "MCP-HTTP-SESSION-ID", what, "");
            }
            self.endpoint().session = Some(id.to_owned());
        }
    }

    fn judge_head(&mut self, flow: &Flow) {
        let number = flow.sent.number;
        let kind = flow.media_type();
        let status = flow.status();
        let is_request = flow.verb == "POST" && flow.sent.id.is_some();
        let buffering = flow.header("x-accel-buffering");
        let is_unbuffered = buffering.is_some_and(|value| value.eq_ignore_ascii_case("no"));
        if is_request && (status != 200 || ![JSON, STREAM].contains(&kind.as_str())) {
            let kind = match kind.as_str() {
                "" => "no content type".to_owned(),
                kind => format!("`{kind}`"),
            };
            let what = format!(
                "a request was answered with the status {status} and {kind}, \
                 not with 200 and {JSON} or {STREAM}"
            );
            self.breach(number, "MCP-HTTP-CONTENT-TYPE", what, "");
        } else if flow.verb == "POST" && !is_request && status != 202 {
            let what = format!("a notification or a reply got the status {status}, not 202");
            self.breach(number, "MCP-HTTP-NOTIFICATION", what, "");
        } else if kind == STREAM && self.watcher.revision.is_stateless() && !is_unbuffered {
            let what = "a stream has no `X-Accel-Buffering: no`";
            self.breach(number, "MCP-HTTP-BUFFERING", what, "");
        }
    }

    pub(super) fn take_bytes(&mut self, flow: &mut Flow, bytes: &[u8]) {
        self.record(flow.sent.number, bytes);
        let Some(reader) = &mut flow.reader else {
            return flow.body.extend(bytes);
        };
        let events = reader.push(bytes);
        let may_end_message = matches!(bytes.trim_ascii_end().last(), None | Some(b'}' | b']'));
        let is_message = |event: &RawEvent| serde_json::from_slice::<Value>(&event.data).is_ok();
        flow.unended = may_end_message
            .then(|| reader.unended())
            .flatten()
            .filter(is_message);
        for event in events {
            self.take_event(flow, event);
        }
    }

    /// No client would see such an event. It is taken all the same, so that it hides no other fault.
    pub(super) fn take_unended(&mut self, flow: &mut Flow) {
        if let Some(event) = flow.unended.take() {
            let what = "an event is not ended by a blank line, so a client never sees its message";
            self.breach(
                flow.sent.number,
                "MCP-HTTP-EVENT-END",
                what,
                &text_of(&event.data),
            );
            flow.reader = Some(EventReader::default());
            self.take_event(flow, event);
        }
    }

    fn take_event(&mut self, flow: &mut Flow, event: RawEvent) {
        let number = flow.sent.number;
        flow.retry = event.retry.map(Duration::from_millis).or(flow.retry);
        let message: Value = serde_json::from_slice(&event.data).unwrap_or_default();
        if let Some(id) = event.id.filter(|id| !id.is_empty()) {
            flow.event_ids.push(id.clone());
            if self.is_replay(flow, id, &message, &event.data) {
                return;
            }
        }
        if event.data.trim_ascii().is_empty() || !["", "message"].contains(&event.name.as_str()) {
            return;
        }
        let is_reply = message.get("method").is_none() && message.get("id").is_some();
        if is_reply && flow.verb != "POST" {
            let id = &message["id"];
            if flow.sent.id.is_none() && !flow.is_resumed() {
                let what = "a reply came on the stream of a GET";
                return self.breach(number, "MCP-HTTP-GET", what, &text_of(&event.data));
            }
            if flow.sent.id.as_ref() != Some(id) && self.watcher.has_used(id) {
                let what = "a resumed stream has the reply of another stream";
                return self.breach(number, "MCP-HTTP-REPLAY", what, &text_of(&event.data));
            }
            if !self.watcher.awaits(id) {
                // This replays a reply that has already come.
                return;
            }
        }
        self.deliver(flow, &event.data);
    }

    /// Records and judges an event's id. A replay of an earlier event is not to be delivered.
    fn is_replay(&mut self, flow: &Flow, id: String, message: &Value, data: &[u8]) -> bool {
        let number = flow.sent.number;

        let digest = sha256(message.to_string());
        let streams = &mut self.endpoint().event_streams;
        let Some((first, first_digest)) = streams.insert(id, (flow.origin, digest.clone())) else {
            return false;
        };
        let is_own = first == flow.origin;
        if !flow.is_resumed() {
            if !self.watcher.revision.is_stateless() {
                let what = "two events for one client have the same id";
                self.breach(number, "MCP-HTTP-EVENT-IDS", what, "");
            }
            return false;
        }
        if !is_own {
            let what = "a resumed stream has an event of another stream";
            self.breach(number, "MCP-HTTP-REPLAY", what, &text_of(data));
        } else if first_digest != digest {
            let what = "a replayed event is not the message that first had its id";
            self.breach(number, "MCP-HTTP-REPLAY", what, &text_of(data));
        }
        true
    }

    fn deliver(&mut self, flow: &Flow, bytes: &[u8]) {
        let carrier = match &flow.sent.id {
            id if !flow.is_success() => Carrier::Refusal(id.as_ref().unwrap_or(&Value::Null)),
            Some(id) => Carrier::Response(id),
            None => Carrier::Http,
        };
        self.take_in(bytes, carrier, flow.sent.number);
    }

    pub(super) fn take_end(&mut self, flow: &mut Flow) {
        if flow.end == Some(Ok(())) {
            self.take_unended(flow);
        }
        if flow.verb != "POST" && flow.status() >= 400 && is_error(&flow.body) {
            return self.deliver(flow, flow.body.trim_ascii());
        }
        if flow.verb != "POST" || flow.reader.is_some() || flow.end != Some(Ok(())) {
            return;
        }
        let number = flow.sent.number;
        let body = flow.body.trim_ascii();
        if flow.is_success() && flow.sent.id.is_none() {
            if !flow.body.is_empty() {
                let what = "a notification or a reply was answered with a body";
                self.breach(number, "MCP-HTTP-NOTIFICATION", what, &text_of(body));
            }
            return;
        }
        let parsed: Value = serde_json::from_slice(body).unwrap_or_default();
        let events = if flow.is_success() && parsed.is_null() {
            EventReader::default().push(&flow.body)
        } else {
            Vec::new()
        };
        if !events.is_empty() {
            let what = format!("a stream of events is not marked as {STREAM}");
            self.breach(number, "MCP-HTTP-CONTENT-TYPE", what, "");
            for event in events.iter().filter(|event| !event.data.is_empty()) {
                self.deliver(flow, &event.data);
            }
        } else if flow.status() == 200 || parsed.get("jsonrpc").is_some() {
            // The body of an HTTP error need be no message at all.
            self.deliver(flow, body);
        }
        self.judge_error_status(flow, &parsed["error"]["code"]);
    }

    fn judge_error_status(&mut self, flow: &Flow, code: &Value) {
        let rule = match code.as_i64() {
            Some(-32020) => "MCP-HTTP-HEADERS",
            Some(-32021) => "MCP-META",
            Some(-32022) => "MCP-UNSUPPORTED-VERSION",
            _ => return,
        };
        let status = flow.status();
        if self.watcher.revision.is_stateless() && status != 400 {
            let what = format!("the error {code} came with the status {status}, not 400");
            self.breach(flow.sent.number, rule, what, "");
        }
    }
}
