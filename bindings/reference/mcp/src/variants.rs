//! Servers that are unusual and still conform. They catch a suite that demands more than the specification does.

use crate::http::{Endpoint, Event, Request, Response};
use crate::options::{BATCHING, MODERN, Options, POLLING, STRUCTURED};
use crate::protocol::Call;
use crate::wrap::{Build, Wrap};
use crate::{Server, TOKEN, rpc};
use serde_json::Value;
use std::io;
use std::sync::Once;

/// For habits that the modern revision has no room for.
const LEGACY: Options = Options::speaking(&[POLLING, STRUCTURED, BATCHING]);

/// Every variant.
pub const VARIANTS: &[Variant] = &[
    variant(
        "only-2025-03-26",
        Options::speaking(&[BATCHING]),
        Wrap::Nothing,
    ),
    variant(
        "only-2026-07-28",
        Options::speaking(&[MODERN]),
        Wrap::Nothing,
    ),
    variant(
        "no-tools",
        Options {
            empty: true,
            ..Options::USUAL
        },
        Wrap::Nothing,
    ),
    variant("pings-first", LEGACY, Wrap::Before(ping)),
    variant("asks-for-roots-once", LEGACY, Wrap::Before(roots_once)),
    variant(
        "stateless-json",
        Options {
            sessions: false,
            ..LEGACY
        },
        Wrap::Nothing,
    ),
    variant(
        "hangs-up",
        LEGACY,
        Wrap::Answer(|request, response| hang_up(request, response, "retry: 10\n")),
    ),
    variant(
        "crlf-framing",
        Options::USUAL,
        Wrap::Answer(|_, response| response.frame = Box::new(ornate)),
    ),
    variant(
        "many-pages",
        Options {
            page_size: 1,
            spare_tools: 110,
            ..Options::USUAL
        },
        Wrap::Nothing,
    ),
    variant("public-lists", Options::USUAL, Wrap::Http(public_lists)),
];

/// A server that makes a rare but legal choice.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// What `--variant` calls it.
    pub name: &'static str,
    pub(crate) build: Build,
}

impl Variant {
    /// Starts this variant over HTTP, as [`Server::start`] does the reference.
    pub fn start(&self, port: u16) -> io::Result<Server> {
        self.build.start(port, false)
    }

    /// Starts this variant over HTTP, as [`Server::start_guarded`] does the reference.
    pub fn start_guarded(&self, port: u16) -> io::Result<Server> {
        self.build.start(port, true)
    }
}

const fn variant(name: &'static str, options: Options, wrap: Wrap) -> Variant {
    Variant {
        name,
        build: Build::new(options, wrap),
    }
}

/// Not before the handshake, when a client over HTTP has no session to answer in.
fn ping(call: &mut Call) {
    if call.peer.state().revision.is_some() && call.method != "initialize" {
        call.ask("ping");
    }
}

/// As if a timer of the server's went off during some call.
fn roots_once(call: &mut Call) {
    static HAS_ASKED: Once = Once::new();
    if call.method == "tools/call" && call.capabilities["roots"].is_object() && call.is_ready() {
        HAS_ASKED.call_once(|| drop(call.ask("roots/list")));
    }
}

/// Ends a POST's stream after its priming event, with `fields` added to that. The session keeps the rest.
pub(crate) fn hang_up(request: &Request, response: &mut Response, fields: &str) {
    let Some(events) = response
        .events
        .as_mut()
        .filter(|_| request.method == "POST")
    else {
        return;
    };
    let Ok(first) = events.try_recv() else { return };
    if first.message.is_null() {
        response.events = None;
        response.body.extend(fields.bytes());
    }
    response.body.extend(first.frame());
}

/// CRLF, comments, no event name, no space after a colon, and a line of data for each line of indented JSON.
fn ornate(event: Event) -> Vec<u8> {
    let mut text = String::from(": keep-alive\r\n\r\n");
    for Event { id, message } in event.split() {
        let data = if message.is_null() {
            String::new()
        } else {
            format!("{message:#}")
        };
        text += &format!(
            "data:{}\r\n: a comment\r\n",
            data.replace('\n', "\r\ndata:")
        );
        text.extend(id.map(|id| format!("id:{id}\r\n")));
        text += "\r\n";
    }
    text.into()
}

/// Lends the token to a client that sends none, unless it wants something private.
fn public_lists(endpoint: &Endpoint, mut request: Request) -> Response {
    if request.header("Authorization").is_none() && !is_private(&request) {
        request
            .headers
            .push(("Authorization".into(), format!("Bearer {TOKEN}")));
    }
    endpoint.handle(&request)
}

/// Tasks and resumed streams count as calls, since they hold the results of calls.
fn is_private(request: &Request) -> bool {
    let needs_token = |message: &Value| {
        let method = message["method"].as_str().unwrap_or_default();
        matches!(method, "tools/call" | "resources/read" | "prompts/get")
            || method.starts_with("tasks/")
    };
    request.header("Last-Event-ID").is_some()
        || rpc::each(&request.message()).iter().any(needs_token)
}
