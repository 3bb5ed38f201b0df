//! Faults in HTTP sessions and streams.

use super::edit::{header, is_admitted, restatus, set_header};
use super::{Mutant, mutant};
use crate::http::{Endpoint, Event, Request, Response, SESSION_HEADER};
use crate::options::Options;
use crate::variants::hang_up;
use crate::wrap::Wrap::{Answer, Http};
use crate::{lock, rpc};
use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;

pub const ALL: &[Mutant] = &[
    mutant(
        "get-gives-json",
        "MCP-HTTP-GET",
        Answer(|request, response| swap_get(request, response, 200)),
    ),
    mutant(
        "get-never-answered",
        "MCP-HTTP-GET",
        Answer(get_never_answered),
    ),
    mutant(
        "get-gets-404",
        "MCP-HTTP-GET",
        Answer(|request, response| swap_get(request, response, 404)),
    ),
    mutant(
        "session-id-with-space",
        "MCP-HTTP-SESSION-ID",
        Http(session_id_with_space),
    ),
    // Keeping no state, it does not mix up the clients that share the id.
    mutant(
        "one-session-id",
        "MCP-HTTP-SESSION-UNIQUE",
        Http(one_session_id),
    )
    .on(Options {
        sessions: false,
        ..Options::USUAL
    }),
    mutant(
        "delete-keeps-session",
        "MCP-HTTP-SESSION",
        Http(|endpoint, request| fake_delete(endpoint, request, 200)),
    ),
    mutant(
        "delete-gets-500",
        "MCP-HTTP-SESSION",
        Http(|endpoint, request| fake_delete(endpoint, request, 500)),
    ),
    mutant(
        "ended-session-gets-400",
        "MCP-HTTP-SESSION",
        Answer(|_, response| restatus(response, "no such session", 400)),
    ),
    mutant(
        "no-session-gets-404",
        "MCP-HTTP-SESSION-REQUIRED",
        Answer(|_, response| restatus(response, SESSION_HEADER, 404)),
    ),
    mutant(
        "replies-share-event-id",
        "MCP-HTTP-EVENT-IDS",
        Answer(replies_share_event_id),
    ),
    mutant(
        "replays-every-stream",
        "MCP-HTTP-REPLAY",
        Http(replays_every_stream),
    ),
    mutant(
        "notifies-every-stream",
        "MCP-HTTP-ONE-STREAM",
        Http(notifies_every_stream),
    ),
    mutant(
        "stream-stays-open",
        "MCP-HTTP-STREAM-ENDS",
        Answer(stream_stays_open),
    ),
    mutant(
        "hangs-up-without-retry",
        "MCP-HTTP-POLLING",
        Answer(|request, response| hang_up(request, response, "")),
    ),
    mutant(
        "reply-event-unended",
        "MCP-HTTP-EVENT-END",
        Answer(reply_event_unended),
    ),
];

/// A GET that resumes is not meant, so resuming still works.
fn opens_stream(request: &Request, response: &Response) -> bool {
    request.method == "GET"
        && response.events.is_some()
        && request.header("Last-Event-ID").is_none()
}

fn get_never_answered(request: &Request, response: &mut Response) {
    if opens_stream(request, response) {
        // Dropped first, so that no news is sent to a stream that nobody will see.
        response.events = None;
        request.over.wait();
    }
}

fn swap_get(request: &Request, response: &mut Response, status: u16) {
    if opens_stream(request, response) {
        *response = if status == 200 {
            Response::json(200, &json!({"status": "ok"}))
        } else {
            Response::empty(status)
        };
    }
}

fn session_id_with_space(endpoint: &Endpoint, mut request: Request) -> Response {
    let id = request.header(SESSION_HEADER).map(|id| id.replace(' ', ""));
    set_header(&mut request, SESSION_HEADER, id.as_deref());
    let mut response = endpoint.handle(&request);
    if let Some(id) = header(&mut response, SESSION_HEADER) {
        id.insert(16, ' ');
    }
    response
}

fn one_session_id(endpoint: &Endpoint, request: Request) -> Response {
    const ID: &str = "default";
    let response = endpoint.handle(&request);
    match request.header(SESSION_HEADER) {
        _ if request.method != "POST" || response.status > 202 || endpoint.is_modern(&request) => {
            response
        }
        _ if request.message()["method"] == "initialize" => response.with(SESSION_HEADER, ID),
        Some(ID) => response,
        Some(_) => request.refuse(404, "there is no such session"),
        None => request.refuse(400, "name the session"),
    }
}

fn fake_delete(endpoint: &Endpoint, mut request: Request, status: u16) -> Response {
    let ends = request.method == "DELETE"
        && is_admitted(endpoint, &mut request)
        && endpoint.sessions.find(&request).is_ok();
    if ends {
        Response::empty(status)
    } else {
        endpoint.handle(&request)
    }
}

/// The earlier events keep their ids, so a stream can still be resumed.
fn replies_share_event_id(_: &Request, response: &mut Response) {
    response.frame = Box::new(|mut event| {
        if is_reply(&event) {
            event.id = event.id.map(|_| "last".into());
        }
        event.frame()
    });
}

fn replays_every_stream(endpoint: &Endpoint, request: Request) -> Response {
    let mut response = endpoint.handle(&request);
    if let Some(last) = request
        .header("Last-Event-ID")
        .filter(|_| request.method == "GET" && response.status == 200)
        && let Ok(session) = endpoint.sessions.find(&request)
    {
        for (stream, _) in lock(&session.streams)
            .iter()
            .filter(|(stream, _)| stream.after(last).is_none())
        {
            response
                .body
                .extend(stream.past().into_iter().flat_map(Event::frame));
        }
    }
    response
}

/// A notification also goes to each stream that the client listens on, and a list change to the call's own.
fn notifies_every_stream(endpoint: &Endpoint, request: Request) -> Response {
    let session = endpoint
        .sessions
        .find(&request)
        .ok()
        .filter(|_| request.method == "POST");
    let listeners = session
        .map(|session| session.listeners())
        .unwrap_or_default();
    let toggles = request.message()["params"]["name"] == "toggle";
    let mut response = endpoint.handle(&request);
    response.frame = Box::new(move |event| {
        let mut bytes = Vec::new();
        if event.message.get("method").is_some() && event.message.get("id").is_none() {
            listeners
                .iter()
                .for_each(|stream| stream.push(event.message.clone()));
        } else if let Some((_told, others)) = listeners
            .split_last()
            .filter(|_| toggles && is_reply(&event))
        {
            let message = rpc::notification("tools/list_changed", json!({}));
            others
                .iter()
                .for_each(|stream| stream.push(message.clone()));
            bytes = Event { id: None, message }.frame();
        }
        [bytes, event.frame()].concat()
    });
    response
}

fn stream_stays_open(request: &Request, response: &mut Response) {
    let Some(events) = response
        .events
        .as_mut()
        .filter(|_| request.method == "POST")
    else {
        return;
    };
    let ((relay, relayed), over) = (unbounded_channel(), request.over.clone());
    let mut events = std::mem::replace(events, relayed);
    std::thread::spawn(move || {
        while events
            .blocking_recv()
            .is_some_and(|event| relay.send(event).is_ok())
        {}
        over.wait();
    });
}

fn reply_event_unended(_: &Request, response: &mut Response) {
    response.frame = Box::new(|event| {
        let is_last = is_reply(&event);
        let mut bytes = event.frame();
        if is_last {
            bytes.pop();
        }
        bytes
    });
}

fn is_reply(event: &Event) -> bool {
    !event.message.is_null() && event.message.get("method").is_none()
}
