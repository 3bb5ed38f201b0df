//! JSON-RPC over Streamable HTTP: sending a request, and serving its stream until the reply comes.

use crate::error::{Error, Result, fail};
use crate::modern;
use crate::transport::{Headers, JSON, Request, Response, STREAM, TIMEOUT, Transport};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// The revisions spoken, newest first. Being dates, they compare as strings.
pub const REVISIONS: [&str; 4] = [MODERN, NEWEST_LEGACY, "2025-06-18", OLDEST];
pub const MODERN: &str = "2026-07-28";
pub const NEWEST_LEGACY: &str = "2025-11-25";
pub const OLDEST: &str = "2025-03-26";

pub const SESSION: &str = "mcp-session-id";
pub const VERSION: &str = "mcp-protocol-version";

/// The wait before resuming a stream that gave no `retry`, and how early a socket's timer may fire.
const MOMENT: Duration = Duration::from_millis(50);

pub struct Connection<'a> {
    transport: &'a dyn Transport,
    url: &'a str,
    last_id: u64,
    /// None until `initialize` has its result.
    pub revision: Option<&'static str>,
    pub session: Option<String>,
    /// What the server declared in `initialize`.
    pub capabilities: Value,
}

impl<'a> Connection<'a> {
    pub fn new(transport: &'a dyn Transport, url: &'a str) -> Self {
        Self {
            transport,
            url,
            last_id: 0,
            revision: None,
            session: None,
            capabilities: Value::Null,
        }
    }

    pub fn is_modern(&self) -> bool {
        self.revision == Some(MODERN)
    }

    /// Sends a request and gives its result. `headers` are sent besides the usual ones.
    pub fn request(&mut self, method: &str, mut params: Value, headers: &Headers) -> Result<Value> {
        self.last_id += 1;
        let id = json!(self.last_id);
        if method == "tools/call" {
            params["_meta"]["progressToken"] = id.clone();
        }
        let mut headers = headers.clone();
        if self.is_modern() {
            modern::describe(method, &mut params, &mut headers);
        }
        let mut request =
            self.post(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        request.headers.extend(headers);
        let deadline = request.deadline;
        let outcome = self.send(request).and_then(|response| {
            if method == "initialize" && response.is_success() {
                self.session = response.headers.get(SESSION).cloned();
            }
            self.await_reply(&id, response, deadline)
        });
        if matches!(outcome, Err(Error::Other(_))) && Instant::now() + MOMENT >= deadline {
            // A modern request was cancelled when its stream closed.
            if !self.is_modern() && method != "initialize" {
                let params = json!({"requestId": id, "reason": "timed out"});
                let _ = self.tell(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
            }
            return fail(format!("{method} got no reply in {TIMEOUT:?}"));
        }
        outcome
    }

    /// Sends a notification or a reply. If the server refuses it, the next request will show whether that matters.
    pub fn tell(&self, message: &Value) -> Result<()> {
        self.send(self.post(message)).map(drop)
    }

    /// Ends the session, if there is one. The server is free to refuse.
    pub fn close(&mut self) {
        if self.session.is_some() {
            let _ = self.send(self.http("DELETE"));
        }
        (self.session, self.revision) = (None, None);
    }

    fn await_reply(&self, id: &Value, mut response: Response, deadline: Instant) -> Result<Value> {
        let (mut last_event, mut retry) = (String::new(), MOMENT);
        loop {
            if !response.is_success() {
                let status = response.status;
                let error = response
                    .json()
                    .get("error")
                    .filter(|error| error.is_object())
                    .cloned();
                return error.map_or_else(
                    || fail(format!("the server gave HTTP {status}")),
                    |e| Err(Error::Rpc(e)),
                );
            }
            for event in response.events.take_while(|_| Instant::now() < deadline) {
                let event = event?;
                last_event = event.id.unwrap_or(last_event);
                retry = event.retry.unwrap_or(retry);
                if let Some(mut reply) = self.receive(&event.data, id)? {
                    return match (reply["result"].take(), reply["error"].take()) {
                        (result @ Value::Object(_), Value::Null) => Ok(result),
                        (Value::Null, error @ Value::Object(_)) => Err(Error::Rpc(error)),
                        _ => fail("a reply must have either a result or an error"),
                    };
                }
            }
            if self.is_modern() || last_event.is_empty() {
                return fail("the response ended without a reply");
            }
            std::thread::sleep(retry.min(deadline.saturating_duration_since(Instant::now())));
            if Instant::now() >= deadline {
                return fail("no time is left to resume the stream");
            }
            let resume = self
                .http("GET")
                .with("accept", STREAM)
                .with("last-event-id", &last_event);
            response = self.send(Request { deadline, ..resume })?;
        }
    }

    /// Answers the requests in a message or a batch, and gives the reply to `id` if it is there.
    fn receive(&self, data: &str, id: &Value) -> Result<Option<Value>> {
        let messages = match serde_json::from_str(data) {
            Ok(Value::Array(batch)) => batch,
            Ok(message) => vec![message],
            Err(_) if data.trim().is_empty() => vec![],
            Err(error) => {
                return fail(format!(
                    "the server sent a message that is not JSON: {error}"
                ));
            }
        };
        let mut reply = None;
        for message in messages {
            match (message["method"].as_str(), message.get("id")) {
                (None, Some(answered)) if answered == id => reply = Some(message),
                (Some(method), Some(asked)) if !self.is_modern() => {
                    self.tell(&answer(method, asked))?
                }
                _ => {}
            }
        }
        Ok(reply)
    }

    fn send(&self, request: Request) -> Result<Response> {
        let response = self.transport.send(request)?;
        if response.status == 404 && self.session.is_some() {
            Err(Error::SessionLost)
        } else {
            Ok(response)
        }
    }

    fn post(&self, message: &Value) -> Request {
        self.http("POST")
            .with("accept", &format!("{JSON}, {STREAM}"))
            .with_body(JSON, message.to_string())
    }

    fn http(&self, verb: &'static str) -> Request {
        let mut request = Request::new(verb, self.url);
        request.headers.extend(
            self.session
                .clone()
                .map(|session| (SESSION.into(), session)),
        );
        request.headers.extend(
            self.revision
                .filter(|&it| it != OLDEST)
                .map(|it| (VERSION.into(), it.into())),
        );
        request
    }
}

/// With no capability declared, a ping is all that a legacy server may ask.
fn answer(method: &str, id: &Value) -> Value {
    match method {
        "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": format!("No method {method}")}})
        }
    }
}
