//! A running HTTP server, and its record of tool calls.

use crate::http::{Bridge, PATH, Request, Response};
use crate::wrap::Build;
use crate::{lock, rpc};
use plumbline_loopback::Listener;
use serde_json::Value;
use std::io;
use std::net::TcpListener;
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
        Build::REFERENCE.start(port, false)
    }

    /// As [`Server::start`], but it demands the bearer [`TOKEN`](crate::TOKEN) and serves RFC 9728 metadata.
    pub fn start_guarded(port: u16) -> io::Result<Server> {
        Build::REFERENCE.start(port, true)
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

    pub(crate) fn on(
        socket: TcpListener,
        handle: impl Fn(Request) -> Response + Send + Sync + 'static,
    ) -> io::Result<Server> {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&calls);
        // Recorded ahead of the handler, so that calls it refuses count too.
        let recording = move |request: Request| {
            lock(&record).extend(rpc::each(&request.message()).iter().filter_map(tool_call));
            handle(request)
        };
        let listener = Listener::on(socket, Bridge(Arc::new(recording)))?;
        Ok(Server {
            url: format!("http://127.0.0.1:{}{PATH}", listener.address().port()),
            calls,
            _listener: listener,
        })
    }
}

fn tool_call(message: &Value) -> Option<(String, Value)> {
    let params = &message["params"];
    let name = params["name"].as_str().unwrap_or_default();
    (message["method"] == "tools/call").then(|| (name.to_owned(), params["arguments"].clone()))
}
