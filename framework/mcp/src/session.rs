//! The handshake, for a client that sends each request itself and may replay it from a recording.

use plumbline::suite::Stop;
use plumbline_http::Request;
use serde_json::Value;

use crate::message::greeting;
use crate::{REVISION, Reply};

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
        let request =
            Request::new(method, url).header("accept", "application/json, text/event-stream");
        let headers = [
            ("mcp-session-id", &self.id),
            ("mcp-protocol-version", &self.revision),
        ];
        headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
            .fold(request, |request, (name, value)| {
                request.header(name, value)
            })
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
    peer.settle(Session {
        id,
        revision: reply.result()["protocolVersion"]
            .as_str()
            .map(str::to_owned),
    });
    let result = reply.welcome()?;
    peer.tell("notifications/initialized").map(|()| result)
}
