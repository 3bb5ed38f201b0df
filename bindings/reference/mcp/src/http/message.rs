//! HTTP requests and responses.

use super::{EVENT_STREAM, Event, JSON};
use crate::protocol::Flag;
use crate::rpc::{self, Error, INVALID_REQUEST};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

pub const BUFFERING_HEADER: &str = "X-Accel-Buffering";

pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The server's own scheme, host and port.
    pub base: String,
    /// Raised when the client hangs up, or has had the whole response.
    pub over: Flag,
}

impl Request {
    /// Null unless the body is JSON.
    pub fn message(&self) -> Value {
        rpc::parse(&self.body).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let name = name.to_owned();
        self.headers
            .iter()
            .filter(move |(other, _)| other.eq_ignore_ascii_case(&name))
            .map(|(_, value)| value.as_str())
    }

    /// Whether a comma-separated header has `item`, whatever parameters follow it.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let items = self.values(name).flat_map(|value| value.split(','));
        items
            .filter_map(|listed| listed.split(';').next())
            .any(|listed| listed.trim().eq_ignore_ascii_case(item))
    }

    pub fn accepts(&self, media_type: &str) -> bool {
        self.lists("Accept", media_type) || self.lists("Accept", "*/*")
    }

    pub fn refuse(&self, status: u16, why: &str) -> Response {
        Response::json(
            status,
            &Error::new(INVALID_REQUEST, why).reply(rpc::id(&self.message())),
        )
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Goes ahead of any events.
    pub body: Vec<u8>,
    pub events: Option<UnboundedReceiver<Event>>,
    /// Writes each event.
    pub frame: Box<dyn Fn(Event) -> Vec<u8> + Send>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
            events: None,
            frame: Box::new(Event::frame),
        }
    }

    pub fn json(status: u16, message: &Value) -> Self {
        Self {
            body: message.to_string().into(),
            ..Self::empty(status)
        }
        .with("Content-Type", JSON)
    }

    pub fn stream(events: UnboundedReceiver<Event>) -> Self {
        let response = Self {
            events: Some(events),
            ..Self::empty(200)
        };
        response
            .with("Content-Type", EVENT_STREAM)
            .with("Cache-Control", "no-cache")
            .with(BUFFERING_HEADER, "no")
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }
}
