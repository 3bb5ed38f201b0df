//! The responses that carry JSON-RPC.

use super::Response;
use crate::rpc::{Error, INVALID_REQUEST};
use serde_json::Value;

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub fn json(status: u16, message: &Value) -> Response {
    Response::new(status, JSON, message.to_string())
}

/// Opens with an event that has an id and empty data, which a client must pass over.
pub fn events(stream_id: u64, messages: &[Value]) -> Response {
    let mut body = format!("id: {stream_id}\ndata: \n\n");
    body.extend(messages.iter().map(|message| format!("event: message\ndata: {message}\n\n")));
    Response::new(200, EVENT_STREAM, body)
}

pub fn refusal(status: u16, why: &str) -> Response {
    json(status, &Error::new(INVALID_REQUEST, why).reply(&Value::Null))
}
