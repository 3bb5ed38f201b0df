//! A request being served, and what may be said to its client meanwhile.

use super::{Flag, Peer, modern};
use crate::options::{MODERN, Revision};
use crate::rpc::{self, Error};
use serde_json::{Value, json};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];
const INFO: usize = 1;
/// How long a client may take to answer.
const PATIENCE: Duration = Duration::from_secs(20);

/// Takes messages for the client.
pub type Sink = Arc<dyn Fn(Value) + Send + Sync>;

#[derive(Clone)]
pub struct Call {
    /// Null for a notification.
    pub id: Value,
    pub method: String,
    /// Always an object.
    pub params: Value,
    pub revision: Revision,
    /// The client's.
    pub capabilities: Value,
    pub peer: Arc<Peer>,
    pub cancelled: Flag,
    /// For messages about this request.
    pub out: Sink,
    /// For news of the session, which goes to `out` only if the client listens nowhere else.
    pub aside: Sink,
}

impl Call {
    pub fn is_modern(&self) -> bool {
        self.revision == MODERN
    }

    /// Until a legacy client has finished its handshake, it gets only pings and logs.
    pub fn is_ready(&self) -> bool {
        self.is_modern() || self.peer.state().ready
    }

    /// Logs at `info`. A modern client has to ask for logs, in each request.
    pub fn log(&self, text: &str) {
        let least = if self.is_modern() {
            level(&self.params["_meta"][modern::LOG_LEVEL]).ok()
        } else {
            self.peer.state().level.or(Some(INFO))
        };
        if least.is_some_and(|least| least <= INFO) && !self.cancelled.is_raised() {
            (self.out)(rpc::notification(
                "message",
                json!({"level": LEVELS[INFO], "data": text}),
            ));
        }
    }

    pub fn progress(&self, progress: u32, total: u32) {
        let token = &self.params["_meta"]["progressToken"];
        if rpc::is_id(token) && self.is_ready() && !self.cancelled.is_raised() {
            let params = json!({"progressToken": token, "progress": progress, "total": total});
            (self.out)(rpc::notification("progress", params));
        }
    }

    /// As [`Call::send_request`], for a method that needs no parameters.
    pub fn ask(&self, method: &str) -> Option<Value> {
        self.send_request(json!({"method": method}))
    }

    /// Sends a legacy client a request, and waits for the reply. `None` if none comes, or none could.
    pub fn send_request(&self, mut request: Value) -> Option<Value> {
        let (waiter, reply) = mpsc::channel();
        let mut state = self.peer.state();
        if state.closed || !self.peer.lasts() {
            return None;
        }
        state.requests_sent += 1;
        let id = format!("server-{}", state.requests_sent);
        state.waiting.push((id.clone(), waiter));
        drop(state);
        request["jsonrpc"] = "2.0".into();
        request["id"] = id.as_str().into();
        (self.out)(request);
        let reply = reply.recv_timeout(PATIENCE).ok();
        self.peer
            .state()
            .waiting
            .retain(|(waiting, _)| *waiting != id);
        reply
    }

    /// The reply that carries `result`, with what the revision adds to it.
    pub fn success(&self, mut result: Value) -> Value {
        if self.is_modern() {
            modern::stamp(&self.method, &mut result);
        }
        rpc::success(&self.id, result)
    }
}

/// The rank of a log level.
pub fn level(name: &Value) -> Result<usize, Error> {
    let rank = LEVELS.iter().position(|level| name == level);
    rank.ok_or_else(|| {
        Error::params(format!(
            "the log level must be one of {}",
            LEVELS.join(", ")
        ))
    })
}
