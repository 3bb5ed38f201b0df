//! Requests and replies, apart from any binding.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::failure::{Code, Failure};
use crate::fields::Fields;
use crate::routes::Action;

#[derive(Clone)]
pub(crate) struct Request {
    pub action: Action,
    /// The id of the monitor or subscription addressed.
    pub target: String,
    /// Whether this is one call out of a JSON-RPC request.
    pub is_rpc_call: bool,
    pub query: Vec<(String, String)>,
    pub body: Value,
    /// Why the body could not be read. The handler reports it, since the guards come first.
    pub unreadable: Option<Failure>,
    pub token: Option<String>,
    pub origin: Option<String>,
    pub host: Option<String>,
    pub on_loopback: bool,
    pub last_event_id: Option<String>,
    /// Where an open stream goes on; absent while it is being opened.
    pub resume_at: Option<u64>,
    pub received: Instant,
}

impl Request {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.body)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }
}

pub(crate) struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Null for no content.
    pub body: Value,
    pub refusal: Option<Code>,
    pub sequel: Sequel,
}

/// What the transport still has to do. The handler itself never waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sequel {
    /// Send the reply.
    Done,
    /// Hold the reply, and ask again when the log grows or after `within`.
    AskAgain { within: Duration },
    /// Send the page in the body as events. Ask for more when the log grows or after `within`.
    Events { resume_at: u64, within: Duration },
    /// Run the JSON-RPC calls in the body.
    Calls,
}

impl Reply {
    pub fn ok(body: Value) -> Reply {
        Reply {
            status: 200,
            headers: Vec::new(),
            body,
            refusal: None,
            sequel: Sequel::Done,
        }
    }

    pub fn created(body: Value) -> Reply {
        Reply {
            status: 201,
            ..Reply::ok(body)
        }
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Reply {
        let code = failure.code;
        Reply {
            status: code.status,
            refusal: Some(code),
            ..Reply::ok(failure.into_json())
        }
    }
}
