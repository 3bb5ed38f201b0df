//! MCP's messages, whatever carries them.

use std::collections::HashSet;

use plumbline::report::Kind;
use plumbline::suite::Stop;
use serde_json::{Value, json};

use plumbline_http::{Schema, events};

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
    let client = json!({ "name": "plumbline", "version": env!("CARGO_PKG_VERSION") });
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client })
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

/// What a client with no capabilities says to a server's request.
pub(crate) fn answer_to(request: &Value) -> Value {
    match request["method"] == "ping" {
        true => json!({ "jsonrpc": "2.0", "id": request["id"], "result": {} }),
        false => {
            json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    }
}

/// Follows `nextCursor`, given a way to ask for one page, and gives each page's result. A list with no end fails the case.
pub fn pages(
    member: &str,
    mut page: impl FnMut(Value) -> Result<Reply, Stop>,
) -> Result<Vec<Value>, Stop> {
    let (mut pages, mut cursors, mut params, mut empty) =
        (Vec::new(), HashSet::new(), json!({}), 0);
    let fail = |what: String| Err(Stop::fail(Kind::Mismatch, what));
    while pages.len() < MOST_PAGES {
        let reply = page(params)?;
        let Some(items) = reply.result()[member].as_array() else {
            let which = if pages.is_empty() {
                "the first"
            } else {
                "a later"
            };
            let got = reply
                .code()
                .map_or_else(|| "no list".to_owned(), |code| format!("the error {code}"));
            return fail(format!("{which} page of `{member}` gave {got}"));
        };
        empty = if items.is_empty() { empty + 1 } else { 0 };
        pages.push(reply.result().clone());
        params = match reply.result().get("nextCursor") {
            None => return Ok(pages),
            Some(Value::String(_)) if empty == MOST_EMPTY_PAGES => {
                return fail(format!(
                    "`{member}` has not ended after {MOST_EMPTY_PAGES} empty pages"
                ));
            }
            Some(Value::String(cursor)) if cursors.insert(cursor.clone()) => {
                json!({ "cursor": cursor })
            }
            Some(Value::String(_)) => {
                return fail("`nextCursor` leads back to an earlier page".to_owned());
            }
            // Whether that is allowed is for a rule of shapes to say.
            Some(Value::Null) => return Ok(pages),
            Some(_) => return fail("`nextCursor` is not a string".to_owned()),
        };
    }
    Err(Stop::unverifiable(format!(
        "`{member}` is past the limit of {MOST_PAGES} pages"
    )))
}

fn is_reply(message: &Value) -> bool {
    message.get("method").is_none()
        && (message.get("result").is_some() || message.get("error").is_some())
}

/// The reply in a body, which is either JSON or a stream of events.
pub(crate) fn reply_in(body: &str) -> Option<Reply> {
    let in_stream = || {
        events(body)
            .iter()
            .filter_map(|event| serde_json::from_str(&event.data).ok())
            .find(is_reply)
    };
    serde_json::from_str(body)
        .ok()
        .filter(is_reply)
        .or_else(in_stream)
        .map(Reply)
}

/// A stream may stay open after its reply.
pub fn is_answered(body: &str) -> bool {
    !body.trim_start().starts_with('{') && reply_in(body).is_some()
}

/// A JSON-RPC reply, whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply(pub Value);

impl Reply {
    /// The reply in an HTTP body, which is either JSON or a stream of events.
    pub fn in_body(body: &str) -> Option<Self> {
        reply_in(body)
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

    /// As the reply to `initialize`: its result. A refusal leaves the case unverifiable.
    pub(crate) fn welcome(self) -> Result<Value, Stop> {
        let refused = |error| {
            Err(Stop::unverifiable(format!(
                "the server refused `initialize`: {error}"
            )))
        };
        self.error()
            .map_or_else(|| Ok(self.result().clone()), refused)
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
        let pages = pages("tools", page)?;
        Ok(pages
            .iter()
            .flat_map(|page| page["tools"].as_array().into_iter().flatten())
            .cloned()
            .map(Self)
            .collect())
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
        let fail = |what: String| Stop::fail(Kind::Mismatch, format!("`{}` {what}", self.name()));
        let invalid = |fault| {
            Stop::unverifiable(format!(
                "the output schema of `{}` is not valid: {fault}",
                self.name()
            ))
        };
        let schema = Schema::new(&self.0["outputSchema"]).map_err(invalid)?;
        let content = reply
            .result()
            .get("structuredContent")
            .ok_or_else(|| fail("has an output schema, but gave no `structuredContent`".into()))?;
        schema
            .check(content)
            .map_err(|fault| fail(format!("breaks its output schema: {fault}")))
    }
}
