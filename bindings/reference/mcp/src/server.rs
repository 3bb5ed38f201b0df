//! A running HTTP server, and its record of tool calls.

use crate::http::{Endpoint, Listener, PATH, Request, Response};
use crate::rpc::MAX_MESSAGE_BYTES;
use crate::{lock, protocol};
use serde_json::Value;
use std::io;
use std::sync::{Arc, Mutex};

/// An MCP server on loopback. Dropping it closes its connections.
#[derive(Debug)]
pub struct Server {
    url: String,
    calls: Arc<Mutex<Vec<(String, Value)>>>,
    _listener: Listener,
}

impl Server {
    /// Starts the conforming server on 127.0.0.1. Port 0 takes any free port.
    pub fn start(port: u16) -> io::Result<Server> {
        let endpoint = Endpoint::new(protocol::responder());
        Self::with_handler(port, move |request| endpoint.handle(request))
    }

    /// The endpoint: `http://127.0.0.1:PORT/mcp`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The name and arguments of each `tools/call` received, valid or not, oldest first.
    ///
    /// A name that is absent or not a string is empty, and absent arguments are null.
    pub fn calls(&self) -> Vec<(String, Value)> {
        lock(&self.calls).clone()
    }

    pub(crate) fn with_handler(
        port: u16,
        handle: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> io::Result<Server> {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&calls);
        // Recorded ahead of the handler, so that calls it refuses count too.
        let listener = Listener::start(port, MAX_MESSAGE_BYTES, move |request| {
            if let Some(call) = tool_call(&request.body) {
                lock(&record).push(call);
            }
            handle(request)
        })?;
        Ok(Server { url: format!("http://{}{PATH}", listener.address()), calls, _listener: listener })
    }
}

fn tool_call(body: &[u8]) -> Option<(String, Value)> {
    let message = serde_json::from_slice::<Value>(body).ok().filter(|message| message["method"] == "tools/call")?;
    let params = &message["params"];
    Some((params["name"].as_str().unwrap_or_default().to_owned(), params["arguments"].clone()))
}
