//! The endpoint as the legacy revisions have it.

use super::sessions::Session;
use super::stream::Stream;
use super::{EVENT_STREAM, Endpoint, Request, Response, SESSION_HEADER, VERSION_HEADER, posted};
use crate::options::{BATCHING, STRUCTURED};
use crate::protocol::{Peer, Service};
use crate::rpc::{self, INVALID_REQUEST, Kind};
use serde_json::Value;
use std::sync::Arc;

pub fn serve(endpoint: &Endpoint, request: &Request) -> Result<Response, Response> {
    let Endpoint {
        service, sessions, ..
    } = endpoint;
    // A server of the first revision has never heard of the header.
    let version = request
        .header(VERSION_HEADER)
        .filter(|_| service.options.revisions[0] >= STRUCTURED);
    if version.is_some_and(|version| !service.options.speaks(version)) {
        let spoken = service.options.revisions.join(", ");
        return Err(request.refuse(400, &format!("{VERSION_HEADER} must be one of {spoken}")));
    }
    if !service.options.sessions {
        let peer = Peer::passing(
            service
                .options
                .legacy(version.unwrap_or(BATCHING))
                .unwrap_or(BATCHING),
        );
        let stream = Arc::<Stream>::default();
        service.receive(&peer, &posted(request)?, stream.sink(), None);
        return Ok(stream
            .first(|message| message.get("method").is_none())
            .map_or(Response::empty(202), whole));
    }
    match request.method.as_str() {
        "GET" if !request.accepts(EVENT_STREAM) => {
            Err(request.refuse(406, &format!("Accept must list {EVENT_STREAM}")))
        }
        "GET" => Ok(sessions
            .find(request)?
            .listen(request.header("Last-Event-ID"))),
        "DELETE" => {
            sessions.end(&sessions.find(request)?);
            Ok(Response::empty(200))
        }
        "POST" => {
            let message = posted(request)?;
            if message["method"] != "initialize" || request.header(SESSION_HEADER).is_some() {
                return Ok(post(service, &*sessions.find(request)?, &message));
            }
            let session = Session::new();
            let response = post(service, &session, &message);
            if session.peer.state().revision.is_none() {
                return Err(response);
            }
            sessions.open(&session);
            Ok(response.with(SESSION_HEADER, &session.peer.id))
        }
        _ => Err(Response::empty(405).with("Allow", "GET, POST, DELETE")),
    }
}

/// A tool call always gets a stream. Anything else gets one only if something is said before its reply.
fn post(service: &Service, session: &Session, message: &Value) -> Response {
    let stream = session.stream();
    let working = service
        .receive(&session.peer, message, stream.sink(), None)
        .is_some();
    if !(rpc::kind(message) == Ok(Kind::Request) && message["method"] == "tools/call") {
        match stream.first(|message| !message.is_null()) {
            None if !working => return Response::empty(202),
            Some(reply) if reply.get("method").is_none() => return whole(reply),
            _ => {}
        }
    }
    session.keep(&stream, false);
    Response::stream(stream.read(0))
}

fn whole(reply: Value) -> Response {
    Response::json(
        if reply["error"]["code"] == INVALID_REQUEST {
            400
        } else {
            200
        },
        &reply,
    )
}
