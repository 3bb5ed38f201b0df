//! The rules of the MCP endpoint: which requests it takes, and in what form it answers.

use super::response::{self, EVENT_STREAM, JSON};
use super::sessions::Sessions;
use super::{Request, Response};
use crate::protocol::{REVISIONS, Responder};
use crate::rpc;
use std::sync::atomic::{AtomicU64, Ordering};

pub const PATH: &str = "/mcp";
pub const SESSION_HEADER: &str = "MCP-Session-Id";
pub const VERSION_HEADER: &str = "MCP-Protocol-Version";

pub struct Endpoint {
    respond: Responder,
    sessions: Sessions,
    streams: AtomicU64,
}

impl Endpoint {
    pub fn new(respond: Responder) -> Self {
        Self { respond, sessions: Sessions::default(), streams: AtomicU64::new(0) }
    }

    pub fn handle(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(|refusal| refusal)
    }

    fn route(&self, request: &Request) -> Result<Response, Response> {
        if request.path != PATH {
            return Err(response::refusal(404, &format!("the endpoint is {PATH}")));
        }
        // Any web page can make a browser call a loopback port.
        if request.header("Origin").is_some_and(|origin| !is_loopback(origin)) {
            return Err(response::refusal(403, "the Origin must be a loopback host"));
        }
        if request.header(VERSION_HEADER).is_some_and(|revision| !REVISIONS.contains(&revision)) {
            return Err(response::refusal(400, &format!("{VERSION_HEADER} must be one of {}", REVISIONS.join(", "))));
        }
        match request.method.as_str() {
            "POST" => self.post(request),
            "DELETE" => {
                self.sessions.end(self.session(request)?);
                Ok(Response::empty(200))
            }
            _ => Err(Response::empty(405).with_header("Allow", "POST, DELETE")),
        }
    }

    fn post(&self, request: &Request) -> Result<Response, Response> {
        let accepts = |media_type| request.lists("Accept", media_type);
        if !(accepts("*/*") || (accepts(JSON) && accepts(EVENT_STREAM))) {
            return Err(response::refusal(406, &format!("Accept must list {JSON} and {EVENT_STREAM}")));
        }
        if !request.lists("Content-Type", JSON) {
            return Err(response::refusal(415, &format!("Content-Type must be {JSON}")));
        }
        let call = rpc::parse(&request.body).map_err(|reply| response::json(400, &reply))?;
        let initializing = call.as_ref().is_some_and(|call| call.method == "initialize");
        if !initializing || request.header(SESSION_HEADER).is_some() {
            self.session(request)?;
        }
        let Some(call) = call else { return Ok(Response::empty(202)) };
        Ok(match (self.respond)(&call).as_slice() {
            [reply] if initializing && reply.get("error").is_none() => {
                response::json(200, reply).with_header(SESSION_HEADER, &self.sessions.open())
            }
            [reply] => response::json(200, reply),
            messages => response::events(self.streams.fetch_add(1, Ordering::Relaxed), messages),
        })
    }

    fn session<'a>(&self, request: &'a Request) -> Result<&'a str, Response> {
        match request.header(SESSION_HEADER) {
            Some(id) if self.sessions.is_open(id) => Ok(id),
            Some(_) => Err(response::refusal(404, "there is no such session; initialize again")),
            None => Err(response::refusal(400, &format!("send the {SESSION_HEADER} that `initialize` gave"))),
        }
    }
}

fn is_loopback(origin: &str) -> bool {
    let authority = origin.split_once("://").map_or("", |(_, authority)| authority);
    let host = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(host.map_or(authority, |(host, _)| host), "127.0.0.1" | "localhost" | "[::1]")
}
