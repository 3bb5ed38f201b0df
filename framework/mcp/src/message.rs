//! MCP's messages, whatever carries them.

use std::collections::HashSet;

use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline_http::{Schema, events};
use serde_json::{Value, json};

/// The revision that the client asks for.
pub const REVISION: &str = "2025-11-25";

/// How many pages of a list are read. A longer list leaves a case unverifiable.
pub const MOST_PAGES: usize = 10_000;
/// So many pages in a row with nothing on them show a list that has no end.
const MOST_EMPTY_PAGES: usize = 200;

/// A request.
pub fn call(id: &Value, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// A notification with no parameters.
pub fn notification(method: &str) -> Value {
    json!({ "jsonrpc": "2.0", "method": method })
}

/// The parameters of `initialize`.
pub fn greeting(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client_info() })
}

pub(crate) fn client_info() -> Value {
    json!({ "name": "plumbline", "version": env!("CARGO_PKG_VERSION") })
}

/// Whether a method only opens a conversation, or lists what a server has.
pub fn is_discovery(method: &str) -> bool {
    matches!(method, "initialize" | "server/discover") || method.ends_with("/list")
}

/// A string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// Follows `nextCursor`, given a way to ask for one page, and gives each page's result. A list with
/// no end fails the case.
pub fn pages(
    member: &str,
    mut page: impl FnMut(Value) -> Result<Reply, Stop>,
) -> Result<Vec<Value>, Stop> {
    let fail = |what: &str| Err(Stop::fail(Kind::Mismatch, what));
    let mut pages = Vec::new();
    let mut cursors = HashSet::new();
    let mut params = json!({});
    let mut empty = 0;
    while pages.len() < MOST_PAGES {
        let reply = page(params)?;
        let Some(items) = reply.result()[member].as_array() else {
            let which = if pages.is_empty() {
                "the first"
            } else {
                "a later"
            };
            let got = match reply.code() {
                Some(code) => format!("the error {code}"),
                None => "no list".to_owned(),
            };
            return fail(&format!("{which} page of `{member}` gave {got}"));
        };
        empty = if items.is_empty() { empty + 1 } else { 0 };
        pages.push(reply.result().clone());
        let cursor = match &reply.result()["nextCursor"] {
            Value::String(cursor) => cursor,
            // Whether it may be null, as against absent, is for a rule of shapes to say.
            Value::Null => return Ok(pages),
            _ => return fail("`nextCursor` is not a string"),
        };
        if empty == MOST_EMPTY_PAGES {
            let what = format!("`{member}` has not ended after {MOST_EMPTY_PAGES} empty pages");
            return fail(&what);
        }
        if !cursors.insert(cursor.clone()) {
            return fail("`nextCursor` leads back to an earlier page");
        }
        params = json!({ "cursor": cursor });
    }
    let why = format!("`{member}` is past the limit of {MOST_PAGES} pages");
    Err(Stop::unverifiable(why))
}

fn is_reply(message: &Value) -> bool {
    message.get("method").is_none()
        && (message.get("result").is_some() || message.get("error").is_some())
}

/// A stream may stay open after its reply.
pub fn is_answered(body: &str) -> bool {
    !body.trim_start().starts_with('{') && Reply::in_body(body).is_some()
}

/// A JSON-RPC reply, whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply(pub Value);

impl Reply {
    /// The reply in an HTTP body, which is either JSON or a stream of events.
    pub fn in_body(body: &str) -> Option<Self> {
        let read = |text: &str| serde_json::from_str(text).ok().filter(is_reply);
        let in_stream = || events(body).iter().find_map(|event| read(&event.data));
        read(body).or_else(in_stream).map(Self)
    }

    /// Its `result`; null if it has none.
    pub fn result(&self) -> &Value {
        &self.0["result"]
    }

    /// Its JSON-RPC `error`.
    pub fn error(&self) -> Option<&Value> {
        self.0.get("error").filter(|error| !error.is_null())
    }

    /// The code of its error.
    pub fn code(&self) -> Option<i64> {
        self.error()?["code"].as_f64().map(|code| code as i64)
    }

    /// Whether it is a JSON-RPC error, or a tool's `isError`.
    pub fn is_refusal(&self) -> bool {
        self.error().is_some() || self.result()["isError"] == true
    }

    /// The text blocks of a tool's result.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let blocks = self.result()["content"].as_array().into_iter().flatten();
        blocks
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
    }
}

/// A tool as the server lists it.
#[derive(Debug, Clone, PartialEq)]
pub struct Tool(pub Value);

impl Tool {
    /// Every tool of every page, given a way to ask for one.
    pub fn list(page: impl FnMut(Value) -> Result<Reply, Stop>) -> Result<Vec<Self>, Stop> {
        let mut tools = Vec::new();
        for page in pages("tools", page)? {
            let listed = page["tools"].as_array().into_iter().flatten();
            tools.extend(listed.cloned().map(Self));
        }
        Ok(tools)
    }

    /// Its name; empty if it has none.
    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    /// Whether the server marks it so.
    pub fn is_read_only(&self) -> bool {
        self.0["annotations"]["readOnlyHint"] == true
    }

    /// Whether Plumbline may ever call it: it is read-only, and its name has no "secret" in it.
    pub fn is_callable(&self) -> bool {
        self.is_read_only() && !self.name().to_lowercase().contains("secret")
    }

    /// Says why these arguments do not fit its input schema.
    pub fn check_arguments(&self, arguments: &Value) -> Result<(), String> {
        Schema::new(&self.0["inputSchema"])
            .map_err(|fault| format!("its input schema is not valid: {fault}"))?
            .check(arguments)
    }

    /// Holds a result to its output schema, which it must have.
    pub fn check_output(&self, reply: &Reply) -> Result<(), Stop> {
        let name = self.name();
        let schema = Schema::new(&self.0["outputSchema"]).map_err(|fault| {
            let why = format!("the output schema of `{name}` is not valid: {fault}");
            Stop::unverifiable(why)
        })?;
        let fail = |what: &str| Stop::fail(Kind::Mismatch, format!("`{name}` {what}"));
        let Some(content) = reply.result().get("structuredContent") else {
            return Err(fail(
                "has an output schema, but gave no `structuredContent`",
            ));
        };
        let broken = |fault| fail(&format!("breaks its output schema: {fault}"));
        schema.check(content).map_err(broken)
    }
}
