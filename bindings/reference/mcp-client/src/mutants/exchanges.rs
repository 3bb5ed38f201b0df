//! Faults that need the HTTP request, its response, or an earlier one.

use super::wire::{Shared, Wire, is_reply, remove};
use crate::connection::{NEWEST_LEGACY, SESSION, VERSION};
use crate::error::{Result, fail};
use crate::events::Event;
use crate::transport::{JSON, Request, Response, STREAM};
use crate::url;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long the impatient mutant waits for the result of `initialize`.
const PATIENCE: Duration = Duration::from_millis(50);

pub fn latin_1(request: &mut Request) {
    request.body = String::from_utf8_lossy(&request.body)
        .chars()
        .map(|c| u8::try_from(c).unwrap_or(b'?'))
        .collect();
}

/// Forgets that the server numbers its own requests.
pub fn matches_by_id_alone(wire: &Wire, request: Request) -> Result<Response> {
    let awaited = request.message().get("id").cloned();
    Ok(wire.inner.send(request)?.edit(move |message| {
        if awaited.is_some() && message.get("id") == awaited.as_ref() {
            remove(message, "", "method");
        }
    }))
}

pub fn answers_notifications(wire: &Wire, request: Request) -> Result<Response> {
    let inner = wire.inner.clone();
    Ok(inner.send(request.clone())?.edit(move |message| {
        if request.verb == "POST" && message.get("method").is_some() && message.get("id").is_none()
        {
            let reply =
                json!({"jsonrpc": "2.0", "error": {"code": -32601, "message": "No such method"}});
            let _ = inner.send(request.saying(&reply));
        }
    }))
}

/// Only in a session, since a modern client may reuse the id of a finished request.
pub fn reuses_id(wire: &Wire, request: Request) -> Result<Response> {
    let earlier = wire.recall(|it| it.calls("tools/list").then(|| it.message()));
    let applies = request.calls("tools/call") && !request.is_modern();
    send_under_id_of(earlier.filter(|_| applies), wire, request)
}

pub fn retries_under_same_id(wire: &Wire, request: Request) -> Result<Response> {
    let earlier = wire.recall(|it| it.calls("tools/call").then(|| it.message()));
    let applies = request.calls("tools/call") && request.is_modern();
    send_under_id_of(earlier.filter(|_| applies), wire, request)
}

fn send_under_id_of(earlier: Option<Value>, wire: &Wire, mut request: Request) -> Result<Response> {
    let Some(earlier) = earlier else {
        return wire.inner.send(request);
    };
    let awaited = request.message()["id"].take();
    request.edit(|message| message["id"] = earlier["id"].clone());
    Ok(wire.inner.send(request)?.edit(move |message| {
        if is_reply(message) && message["id"] == earlier["id"] {
            message["id"] = awaited.clone();
        }
    }))
}

pub fn lists_before_result(wire: &Wire, request: Request) -> Result<Response> {
    if !request.calls("initialize") {
        return wire.inner.send(request);
    }
    let mut early =
        request.saying(&json!({"jsonrpc": "2.0", "id": "early", "method": "tools/list"}));
    let (inner, (sender, sessions)) = (wire.inner.clone(), mpsc::channel());
    std::thread::spawn(move || {
        loop {
            match sessions.recv_timeout(PATIENCE) {
                Ok(session) => early = early.with(SESSION, String::as_str(&session)),
                Err(RecvTimeoutError::Timeout) => {
                    return drop(inner.send(early.with(VERSION, NEWEST_LEGACY)));
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    let response = wire.inner.send(request)?;
    if let Some(session) = response.headers.get(SESSION) {
        let _ = sender.send(session.clone());
    }
    // The client drops the response once it has the result, and the sender with it.
    Ok(response.edit(move |_| _ = &sender))
}

pub fn accepts_only_json(request: &mut Request) {
    if let Some(accept) = request
        .headers
        .get_mut("accept")
        .filter(|accept| accept.contains(STREAM))
    {
        *accept = JSON.into();
    }
}

pub fn reads_only_json(wire: &Wire, request: Request) -> Result<Response> {
    let response = wire.inner.send(request)?;
    if response.is_stream() {
        fail("the response is not JSON")
    } else {
        Ok(response)
    }
}

pub fn first_data_line_only(wire: &Wire, request: Request) -> Result<Response> {
    let response = wire.inner.send(request)?;
    let cut = |event: &mut Event| {
        event
            .data
            .truncate(event.data.find('\n').unwrap_or(event.data.len()))
    };
    Ok(if response.is_stream() {
        response.edit_events(Box::new(cut))
    } else {
        response
    })
}

pub fn gives_up_on_404(wire: &Wire, request: Request) -> Result<Response> {
    let in_session = request.headers.contains_key(SESSION);
    let response = wire.inner.send(request)?;
    if in_session && response.status == 404 {
        fail("the server gave HTTP 404")
    } else {
        Ok(response)
    }
}

pub fn keeps_lost_session(wire: &Wire, request: Request) -> Result<Response> {
    let lost = wire
        .recall(|it| it.headers.get(SESSION).cloned())
        .filter(|_| request.calls("initialize"));
    wire.inner.send(
        lost.iter()
            .fold(request, |request, lost| request.with(SESSION, lost)),
    )
}

pub fn sends_offered_version(request: &mut Request) {
    if request.headers.contains_key(VERSION) && !request.is_modern() {
        request.headers.insert(VERSION.into(), NEWEST_LEGACY.into());
    }
}

pub fn percent_encodes_headers(request: &mut Request) {
    for value in request.headers.values_mut() {
        let encoded = value
            .strip_prefix("=?base64?")
            .and_then(|rest| rest.strip_suffix("?="));
        let text = encoded.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
        if let Some(text) = text {
            *value = url::escape(&text);
        }
    }
}

pub fn demands_result_type(wire: &Wire, request: Request) -> Result<Response> {
    let modern = request.is_modern();
    Ok(wire.inner.send(request)?.edit(move |message| {
        if let Some(Value::Object(result)) = message.get_mut("result").filter(|_| modern) {
            result.entry("resultType").or_insert(Value::Null);
        }
    }))
}

pub fn cancels_unsent_request(wire: &Wire, request: Request) -> Result<Response> {
    if request.calls("tools/call") && !request.is_modern() {
        let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 0}});
        wire.inner.send(request.saying(&cancel))?;
    }
    wire.inner.send(request)
}

pub fn fetches_refs(wire: &Wire, request: Request) -> Result<Response> {
    let inner = wire.inner.clone();
    Ok(inner
        .send(request)?
        .edit(move |message| fetch_refs(&inner, &message["result"]["tools"])))
}

/// Keeps to loopback, so that even this fault cannot reach anyone else's server.
fn fetch_refs(transport: &Shared, value: &Value) {
    if let Some(target) = value["$ref"]
        .as_str()
        .filter(|target| url::is_loopback(target))
    {
        let _ = transport.send(Request::new("GET", target));
    }
    let members = value
        .as_object()
        .into_iter()
        .flat_map(|object| object.values());
    members
        .chain(value.as_array().into_iter().flatten())
        .for_each(|inner| fetch_refs(transport, inner));
}
