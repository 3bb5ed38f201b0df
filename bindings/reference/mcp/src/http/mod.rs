//! The Streamable HTTP transport: which requests the endpoint takes, and to which era they belong.

mod bridge;
pub mod guard;
mod legacy;
mod message;
pub mod modern;
mod sessions;
mod stream;

pub use bridge::Bridge;
pub use message::{BUFFERING_HEADER, Request, Response};
pub use stream::Event;

use crate::options::MODERN;
use crate::protocol::{self, Service};
use crate::rpc;
use serde_json::Value;

pub const PATH: &str = "/mcp";
pub const SESSION_HEADER: &str = "Mcp-Session-Id";
pub const VERSION_HEADER: &str = "MCP-Protocol-Version";
pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub struct Endpoint {
    service: Service,
    guarded: bool,
    pub sessions: sessions::Sessions,
}

impl Endpoint {
    pub fn new(service: Service, guarded: bool) -> Self {
        Self {
            service,
            guarded,
            sessions: Default::default(),
        }
    }

    /// Blocks until the head of the response is known.
    pub fn handle(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(|refusal| refusal)
    }

    pub fn is_modern(&self, request: &Request) -> bool {
        let (options, message) = (&self.service.options, request.message());
        let labelled =
            request.header(VERSION_HEADER) == Some(MODERN) && message["method"] != "initialize";
        options.is_modern_only()
            || (options.speaks(MODERN)
                && (labelled || protocol::modern::claims(&message["params"])))
    }

    fn route(&self, request: &Request) -> Result<Response, Response> {
        // Any web page can make a browser call a loopback port.
        if request
            .header("Origin")
            .is_some_and(|origin| !is_loopback(origin))
        {
            return Err(request.refuse(403, "the Origin must be a loopback host"));
        }
        if self.guarded && guard::is_for_metadata(request) {
            return Ok(guard::metadata(request));
        }
        if request.path != PATH {
            return Err(request.refuse(404, &format!("the endpoint is {PATH}")));
        }
        if self.guarded {
            guard::check(request)?;
        }
        if self.is_modern(request) {
            modern::serve(&self.service, request)
        } else {
            legacy::serve(self, request)
        }
    }
}

/// The message of a POST.
fn posted(request: &Request) -> Result<Value, Response> {
    if request.method != "POST" {
        return Err(Response::empty(405).with("Allow", "POST"));
    }
    if !request.accepts(JSON) || !request.accepts(EVENT_STREAM) {
        return Err(request.refuse(406, &format!("Accept must list {JSON} and {EVENT_STREAM}")));
    }
    if !request.lists("Content-Type", JSON) {
        return Err(request.refuse(415, &format!("Content-Type must be {JSON}")));
    }
    rpc::parse(&request.body).map_err(|reply| Response::json(400, &reply))
}

fn is_loopback(origin: &str) -> bool {
    let authority = origin
        .split_once("://")
        .map_or("", |(_, authority)| authority);
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(
        host.map_or(authority, |(host, _)| host),
        "127.0.0.1" | "localhost" | "[::1]"
    )
}
