//! The rules of one HTTP response, judged as its pieces arrive.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use plumbline::text::text_of;
use plumbline_http::{EventReader, RawEvent};
use serde_json::Value;

use super::{Line, Sent};
use crate::revision::Revision;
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
    pub head: Option<(u16, BTreeMap<String, String>)>,
    /// Unless it is a stream.
    pub body: Vec<u8>,
    pub reader: Option<EventReader>,
    pub event_ids: Vec<String>,
    pub retry: Option<Duration>,
    /// Once it is over: any trouble that ended it.
    pub end: Option<Result<(), String>>,
}

impl Flow {
    pub fn new(sent: Sent, verb: String) -> Self {
        let (origin, began, (head, body, reader, event_ids, retry, end)) =
            (sent.number, Instant::now(), Default::default());
        Self {
            sent,
            verb,
            began,
            origin,
            head,
            body,
            reader,
            event_ids,
            retry,
            end,
        }
    }

    pub fn status(&self) -> u16 {
        self.head.as_ref().map_or(0, |(status, _)| *status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.as_ref()?.1.get(name).map(String::as_str)
    }

    pub fn media_type(&self) -> String {
        self.header("content-type")
            .unwrap_or_default()
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
    }

    fn is_success(&self) -> bool {
        (200..300).contains(&self.status())
    }
}

impl Line {
    pub(super) fn take_head(&mut self, flow: &mut Flow) {
        let (number, kind, status) = (flow.sent.number, flow.media_type(), flow.status());
        let is_request = flow.verb == "POST" && flow.sent.id.is_some();
        flow.reader = (kind == STREAM).then(EventReader::default);
        if !flow.is_success() {
            return;
        } else if is_request && (status != 200 || ![JSON, STREAM].contains(&kind.as_str())) {
            let kind = if kind.is_empty() {
                "no content type".to_owned()
            } else {
                format!("`{kind}`")
            };
            let what = format!(
                "a request was answered with the status {status} and {kind}, not with 200 and {JSON} or {STREAM}"
            );
            self.breach(number, "MCP-HTTP-CONTENT-TYPE", what, "");
        } else if flow.verb == "POST" && !is_request && status != 202 {
            self.breach(
                number,
                "MCP-HTTP-NOTIFICATION",
                format!("a notification or a reply got the status {status}, not 202"),
                "",
            );
        } else if kind == STREAM
            && self.watcher.revision.is_stateless()
            && !flow
                .header("x-accel-buffering")
                .is_some_and(|value| value.eq_ignore_ascii_case("no"))
        {
            self.breach(
                number,
                "MCP-HTTP-BUFFERING",
                "a stream has no `X-Accel-Buffering: no`",
                "",
            );
        }
        if let Some(id) = flow
            .header("mcp-session-id")
            .filter(|_| flow.sent.method == "initialize")
        {
            if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
                self.breach(
                    number,
                    "MCP-HTTP-SESSION-ID",
                    "the session's id is empty, or has a byte outside 0x21 to 0x7E",
                    "",
                );
            }
            self.endpoint().session = Some(id.to_owned());
        }
    }

    pub(super) fn take_bytes(&mut self, flow: &mut Flow, bytes: &[u8]) {
        self.record(flow.sent.number, bytes);
        match &mut flow.reader {
            Some(reader) => reader
                .push(bytes)
                .into_iter()
                .for_each(|event| self.take_event(flow, event)),
            None => flow.body.extend(bytes),
        }
    }

    fn take_event(&mut self, flow: &mut Flow, event: RawEvent) {
        let (number, is_resumed) = (flow.sent.number, flow.origin != flow.sent.number);
        flow.retry = event.retry.map(Duration::from_millis).or(flow.retry);
        let message: Value = serde_json::from_slice(&event.data).unwrap_or_default();
        if let Some(id) = event.id.filter(|id| !id.is_empty()) {
            flow.event_ids.push(id.clone());
            let endpoint = self.endpoint();
            let has_session = endpoint.session.is_some();
            let digest = plumbline::text::sha256(message.to_string());
            match endpoint
                .event_streams
                .insert(id, (flow.origin, digest.clone()))
            {
                Some((first, sent)) if is_resumed && first == flow.origin => {
                    if sent != digest {
                        let what = "a replayed event is not the message that first had its id";
                        self.breach(number, "MCP-HTTP-REPLAY", what, &text_of(&event.data));
                    }
                    return;
                }
                Some(_) if is_resumed && has_session => {
                    return self.breach(
                        number,
                        "MCP-HTTP-REPLAY",
                        "a resumed stream has an event of another stream",
                        &text_of(&event.data),
                    );
                }
                Some((first, _))
                    if (has_session || first == flow.origin)
                        && !self.watcher.revision.is_stateless() =>
                {
                    self.breach(
                        number,
                        "MCP-HTTP-EVENT-IDS",
                        "two events of one session have the same id",
                        "",
                    );
                }
                _ => {}
            }
        }
        if event.data.trim_ascii().is_empty() || !["", "message"].contains(&event.name.as_str()) {
            return;
        }
        let is_reply = message.get("method").is_none() && message.get("id").is_some();
        match &flow.sent.id {
            _ if flow.verb == "POST" || !is_reply => {}
            None if !is_resumed => {
                return self.breach(
                    number,
                    "MCP-HTTP-GET",
                    "a reply came on the stream of a GET",
                    &text_of(&event.data),
                );
            }
            asked
                if asked.as_ref() != message.get("id") && self.watcher.has_used(&message["id"]) =>
            {
                return self.breach(
                    number,
                    "MCP-HTTP-REPLAY",
                    "a resumed stream has the reply of another stream",
                    &text_of(&event.data),
                );
            }
            // A replay of the reply that has already come.
            _ if !self.watcher.awaits(&message["id"]) => return,
            _ => {}
        }
        self.deliver(flow, &event.data);
    }

    fn deliver(&mut self, flow: &Flow, bytes: &[u8]) {
        let carrier = match &flow.sent.id {
            id if !flow.is_success() => Carrier::Refusal(id.as_ref().unwrap_or(&Value::Null)),
            Some(id) => Carrier::Response(id),
            None => Carrier::Http,
        };
        self.take_in(bytes, carrier, flow.sent.number);
    }

    pub(super) fn take_end(&mut self, flow: &Flow) {
        let (number, body) = (flow.sent.number, flow.body.trim_ascii());
        if flow.verb != "POST" || flow.reader.is_some() || flow.end != Some(Ok(())) {
            return;
        } else if flow.is_success() && flow.sent.id.is_none() {
            if !flow.body.is_empty() {
                self.breach(
                    number,
                    "MCP-HTTP-NOTIFICATION",
                    "a notification or a reply was answered with a body",
                    &text_of(body),
                );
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
            self.breach(
                number,
                "MCP-HTTP-CONTENT-TYPE",
                format!("a stream of events is not marked as {STREAM}"),
                "",
            );
            events
                .iter()
                .filter(|event| !event.data.is_empty())
                .for_each(|event| self.deliver(flow, &event.data));
        } else if flow.status() == 200 || parsed.get("jsonrpc").is_some() {
            // The body of an HTTP error need be no message at all.
            self.deliver(flow, body);
        }
        let rule = match parsed["error"]["code"]
            .as_i64()
            .filter(|_| self.watcher.revision >= Revision::July26)
        {
            Some(-32020) => "MCP-HTTP-HEADERS",
            Some(-32021) => "MCP-META",
            Some(-32022) => "MCP-UNSUPPORTED-VERSION",
            _ => return,
        };
        if flow.status() != 400 {
            self.breach(
                number,
                rule,
                format!(
                    "the error {} came with the status {}, not 400",
                    parsed["error"]["code"],
                    flow.status()
                ),
                "",
            );
        }
    }
}
