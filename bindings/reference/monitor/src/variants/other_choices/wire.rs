//! How the same replies are spelled in HTTP, JSON, JSON-RPC and server-sent events.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::rc::Rc;

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Either, Full};
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
use hyper::header::HeaderValue;
use hyper::http::response::Parts;
use hyper::server::conn::http1;
use plumbline_loopback::Responder;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::transport::{self, Service};

const FOR_HEADS: &[fn(&mut Parts)] = &[
    no_charset,
    other_cache_control,
    no_batch_type,
    challenges_for_a_token,
    other_cors_spelling,
    preflight_is_200,
];

const FOR_JSON_RPC: &[fn(&mut Value)] = &[batches_run_backwards, rpc_message_is_the_code];

/// The reference's transport, with each response spelled anew.
pub(super) struct Restyled(pub Service);

impl Borrow<Service> for Restyled {
    fn borrow(&self) -> &Service {
        &self.0
    }
}

impl Responder for Restyled {
    type Body = UnsyncBoxBody<Bytes, Infallible>;

    fn configure(http: &mut http1::Builder) {
        title_case_headers(http);
    }

    async fn respond(
        self: Rc<Self>,
        request: hyper::Request<Incoming>,
        local: Option<SocketAddr>,
    ) -> hyper::http::Result<hyper::Response<Self::Body>> {
        let (mut head, body) = transport::respond(self, request, local).await.into_parts();
        FOR_HEADS.iter().for_each(|choose| choose(&mut head));
        let body = match body {
            Either::Left(whole) => {
                let Ok(whole) = whole.collect().await;
                Full::new(restyle_json(whole.to_bytes())).boxed_unsync()
            }
            Either::Right(events) => events
                .map_frame(|frame| frame.map_data(restyle_events))
                .boxed_unsync(),
        };
        Ok(hyper::Response::from_parts(head, body))
    }
}

fn restyle_json(bytes: Bytes) -> Bytes {
    let Ok(mut body) = serde_json::from_slice(&bytes) else {
        return bytes;
    };
    FOR_JSON_RPC.iter().for_each(|choose| choose(&mut body));
    escapes_freely(&indented_and_backwards(&body)).into()
}

/// Each chunk of the reference's stream holds whole events.
fn restyle_events(chunk: Bytes) -> Bytes {
    let text = String::from_utf8_lossy(&chunk);
    let events = text
        .split_terminator("\n\n")
        .map(|event| idles_with_comments(event).unwrap_or_else(|| spreads_an_event(event)));
    ends_lines_with_crlf(&events.collect::<String>()).into()
}

/// HTTP ignores the case of a header's name.
fn title_case_headers(http: &mut http1::Builder) {
    http.title_case_headers(true);
}

/// Both media types are UTF-8 by definition.
fn no_charset(head: &mut Parts) {
    for media_type in ["application/json", "text/event-stream"] {
        let sent = head.headers.get("content-type");
        if sent.is_some_and(|sent| sent.as_bytes().starts_with(media_type.as_bytes())) {
            set(head, "content-type", media_type);
        }
    }
}

/// No statement names `Cache-Control`.
fn other_cache_control(head: &mut Parts) {
    set(head, "cache-control", "private, no-cache");
}

/// No statement or check names this header.
fn no_batch_type(head: &mut Parts) {
    head.headers.remove("x-mp-batch-type");
}

/// Nothing forbids further headers, and HTTP asks for this one.
fn challenges_for_a_token(head: &mut Parts) {
    if head.status == StatusCode::UNAUTHORIZED {
        set(head, "www-authenticate", "Bearer");
    }
}

/// These lists have no order, header names have no case, and MP-008 gives no lifetime.
fn other_cors_spelling(head: &mut Parts) {
    for (name, value) in [
        ("vary", "accept-encoding,origin"),
        ("access-control-allow-methods", "OPTIONS,POST,GET"),
        (
            "access-control-allow-headers",
            "last-event-id,content-type,authorization",
        ),
        ("access-control-max-age", "60"),
    ] {
        if head.headers.contains_key(name) {
            set(head, name, value);
        }
    }
}

/// MP-008 asks for an answer, and a browser takes any 2xx.
fn preflight_is_200(head: &mut Parts) {
    if head.status == StatusCode::NO_CONTENT {
        head.status = StatusCode::OK;
    }
}

/// JSON-RPC matches responses by id, in any order. No other reply is an array.
fn batches_run_backwards(body: &mut Value) {
    if let Value::Array(responses) = body {
        responses.reverse();
    }
}

/// JSON-RPC asks for a short description, which need not repeat the one in `data`.
fn rpc_message_is_the_code(body: &mut Value) {
    if let Value::Array(responses) = body {
        responses.iter_mut().for_each(rpc_message_is_the_code);
    } else if let Some(code) = body.pointer("/error/data/code").cloned() {
        body["error"]["message"] = code;
    }
}

/// JSON gives no meaning to white space or to the order of members. C20 needs only a steady order.
fn indented_and_backwards(value: &Value) -> String {
    serde_json::to_string_pretty(&Backwards(value)).unwrap_or_else(|_| value.to_string())
}

/// JSON may escape any character of a string, and these occur nowhere else.
fn escapes_freely(json: &str) -> String {
    let escape = |unit| match u8::try_from(unit) {
        Ok(b'/') => "\\/".into(),
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04X}"),
    };
    json.encode_utf16().map(escape).collect()
}

/// MP-078 names neither `retry` nor a heartbeat event, and a comment keeps a connection open too.
fn idles_with_comments(event: &str) -> Option<String> {
    let is_idle = event.starts_with("retry:") || event.starts_with("event: heartbeat");
    is_idle.then(|| ": keep-alive\n\n".into())
}

/// An event's fields have no order, the space after a colon is optional, and data may span lines.
fn spreads_an_event(event: &str) -> String {
    let fields = event.lines().rev().filter_map(|line| line.split_once(": "));
    let lines = fields.map(|(name, value)| match serde_json::from_str(value) {
        Ok(data) if name == "data" => {
            let spread = indented_and_backwards(&data).replace('\n', "\ndata:");
            format!("data:{spread}\n")
        }
        _ => format!("{name}:{value}\n"),
    });
    lines.collect::<String>() + "\n"
}

/// Server-sent events allow CR, LF or both.
fn ends_lines_with_crlf(events: &str) -> String {
    events.replace('\n', "\r\n")
}

fn set(head: &mut Parts, name: &'static str, value: &'static str) {
    head.headers.insert(name, HeaderValue::from_static(value));
}

/// Writes the members of every object last to first.
struct Backwards<'a>(&'a Value);

impl Serialize for Backwards<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(members) => {
                let reversed = members.iter().rev();
                serializer.collect_map(reversed.map(|(key, value)| (key, Backwards(value))))
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Backwards)),
            scalar => scalar.serialize(serializer),
        }
    }
}
