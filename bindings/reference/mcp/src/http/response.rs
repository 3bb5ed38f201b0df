//! Builds and writes HTTP/1.1 responses.

use crate::rpc::{Error, INVALID_REQUEST};
use serde_json::Value;
use std::io::{self, Write};

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub struct Response {
    pub status: u16,
    pub content_type: Option<&'static str>,
    pub body: String,
    headers: Vec<(&'static str, String)>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        Self { status, content_type: None, body: String::new(), headers: Vec::new() }
    }

    pub fn json(status: u16, message: &Value) -> Self {
        Self { content_type: Some(JSON), body: message.to_string(), ..Self::empty(status) }
    }

    /// Opens with an event that has an id and empty data, which a client must pass over.
    pub fn events(stream_id: u64, messages: &[Value]) -> Self {
        let mut body = format!("id: {stream_id}\ndata: \n\n");
        body.extend(messages.iter().map(|message| format!("event: message\ndata: {message}\n\n")));
        Self { content_type: Some(EVENT_STREAM), body, ..Self::empty(200) }
    }

    pub fn refusal(status: u16, why: &str) -> Self {
        Self::json(status, &Error::new(INVALID_REQUEST, why).reply(&Value::Null))
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Writes once, so that no part of a small response waits for an acknowledgement of another.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let mut text = format!("HTTP/1.1 {} {}\r\n", self.status, reason(self.status));
        text.extend(self.content_type.map(|value| format!("Content-Type: {value}\r\n")));
        text.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        text += &format!("Content-Length: {}\r\n\r\n{}", self.body.len(), self.body);
        output.write_all(text.as_bytes())
    }
}

fn reason(status: u16) -> &'static str {
    match status {
        200 => "OK",
        202 => "Accepted",
        400 => "Bad Request",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        406 => "Not Acceptable",
        413 => "Content Too Large",
        415 => "Unsupported Media Type",
        431 => "Request Header Fields Too Large",
        _ => "Error",
    }
}
