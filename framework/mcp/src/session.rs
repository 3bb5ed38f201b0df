//! The handshake, for a client that sends each request itself and may replay it from a recording.

use plumbline::suite::Stop;
use plumbline_http::Request;
use serde_json::Value;

use crate::message::{REVISION, Reply, greeting};

/// What a handshake settled, which later HTTP requests repeat.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Session {
    /// The server's name for it, which is a secret.
    pub id: Option<String>,
    /// The revision that the server answered with.
    pub revision: Option<String>,
}

impl Session {
    /// A request with this session's headers.
    pub fn request(&self, method: &str, url: &str) -> Request {
        let mut request =
            Request::new(method, url).header("accept", "application/json, text/event-stream");
        if let Some(id) = &self.id {
            request = request.header("mcp-session-id", id);
        }
        if let Some(revision) = &self.revision {
            request = request.header("mcp-protocol-version", revision);
        }
        request
    }
}

/// A way to reach a server.
pub trait Peer {
    /// Sends a request. Gives its reply, and any session id that came with it.
    fn greet(&mut self, method: &str, params: Value) -> Result<(Reply, Option<String>), Stop>;

    /// Keeps the session for the messages that follow.
    fn settle(&mut self, session: Session);

    /// Sends a notification.
    fn tell(&mut self, method: &str) -> Result<(), Stop>;
}

/// Gives the result of `initialize`. A refusal leaves the case unverifiable.
pub fn handshake(peer: &mut impl Peer) -> Result<Value, Stop> {
    let (reply, id) = peer.greet("initialize", greeting(REVISION))?;
    let result = reply.result();
    let revision = result["protocolVersion"].as_str().map(str::to_owned);
    peer.settle(Session { id, revision });
    if let Some(error) = reply.error() {
        let why = format!("the server refused `initialize`: {error}");
        return Err(Stop::unverifiable(why));
    }
    peer.tell("notifications/initialized")?;
    Ok(result.clone())
}
