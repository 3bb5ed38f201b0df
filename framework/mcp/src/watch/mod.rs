//! The watcher, which follows both sides of a conversation and holds one of them to the rules of every message.

mod breach;
mod calls;
mod methods;
mod notices;
mod replies;
mod scalars;
mod shape;

use std::collections::{HashMap, HashSet};

use plumbline::Json;
use plumbline::text::text_of;
use serde_json::Value;

use crate::revision::Revision;
pub use breach::Breach;
use shape::Shape;

/// Past this many different breaches, more would tell nothing.
const MOST_BREACHES: usize = 32;

/// One end of a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Side {
    Client,
    Server,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Client {
            Self::Server
        } else {
            Self::Client
        }
    }
}

/// What a message travelled in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Carrier<'a> {
    /// A line of stdio.
    Stdio,
    /// The body of a POST, or a stream that answers no request.
    Http,
    /// The response to the request with this id.
    Response(&'a Value),
    /// The same with an error's status, where the request may not have been read.
    Refusal(&'a Value),
}

/// A message, as its receiver should take it.
#[derive(Debug, Clone)]
pub enum Seen {
    /// It needs a reply.
    Request(Value),
    /// It needs none.
    Notice(Value),
    /// The id of the request that it settles, which may not be its own; the message; and its text.
    Reply(Value, Value, String),
}

/// A request that has had no reply.
#[derive(Debug)]
struct Pending {
    id: Value,
    method: String,
    params: Value,
    progress: Option<f64>,
    /// For a subscription: what the server said that it will send.
    acknowledged: Option<Value>,
    is_cancelled: bool,
}

/// What is known of one side.
#[derive(Debug, Default)]
struct Party {
    capabilities: Option<Value>,
    pending: Vec<Pending>,
    used_ids: HashSet<String>,
    used_tokens: HashSet<String>,
    /// It has sent a notification since it last got a reply.
    has_notified: bool,
}

/// A message under judgement.
#[derive(Clone, Copy)]
struct Message<'a> {
    from: Side,
    value: &'a Value,
    text: &'a str,
    carrier: Carrier<'a>,
}

/// Follows one conversation.
#[derive(Debug)]
pub struct Watcher {
    /// The rules in force. The result of `initialize` changes them.
    pub revision: Revision,
    /// The version that `initialize` gave.
    pub agreed: Option<String>,
    /// What the judged side has broken, each once, oldest first.
    pub breaches: Vec<Breach>,
    /// How many messages came that may have been meant as a reply, and were of no use as one.
    pub(crate) garbled: usize,
    judged: Side,
    parties: [Party; 2],
    is_initialized: bool,
    /// The input schema of each tool that was listed.
    tools: HashMap<String, Value>,
}

impl Watcher {
    /// One that judges this side.
    pub fn new(judged: Side, revision: Revision) -> Self {
        let (breaches, parties, tools) = Default::default();
        Self {
            revision,
            agreed: None,
            breaches,
            garbled: 0,
            judged,
            parties,
            is_initialized: false,
            tools,
        }
    }

    /// What a side has declared; null if it has not yet.
    pub fn capabilities(&self, side: Side) -> &Value {
        self.parties[side as usize]
            .capabilities
            .as_ref()
            .unwrap_or(&Value::Null)
    }

    /// Whether the client has used this id.
    pub fn has_used(&self, id: &Value) -> bool {
        self.parties[Side::Client as usize]
            .used_ids
            .contains(&key(id))
    }

    pub(crate) fn awaits(&self, id: &Value) -> bool {
        self.parties[Side::Client as usize]
            .pending
            .iter()
            .any(|request| key(&request.id) == key(id))
    }

    /// The headers that the stateless revision demands with a message, before any encoding.
    pub fn mirrored(&self, message: &Value) -> Vec<(String, String)> {
        let tool = message["params"]["name"]
            .as_str()
            .filter(|_| message["method"] == "tools/call");
        crate::mirror::mirrored(
            message,
            tool.and_then(|name| self.tools.get(name))
                .unwrap_or(&Value::Null),
        )
    }

    /// Takes note of a tool that was listed in another conversation.
    pub fn learn_tool(&mut self, tool: &Value) {
        self.tools.extend(
            tool["name"]
                .as_str()
                .map(|name| (name.to_owned(), tool["inputSchema"].clone())),
        );
    }

    /// Adds a breach, unless it is known.
    pub fn note(&mut self, breach: Breach) {
        let is_known = self
            .breaches
            .iter()
            .any(|known| (known.rule, &known.what) == (breach.rule, &breach.what));
        if !is_known && self.breaches.len() < MOST_BREACHES {
            self.breaches.push(breach);
        }
    }

    /// Judges what one line, body or event holds.
    pub fn observe(&mut self, from: Side, bytes: &[u8], carrier: Carrier<'_>) -> Vec<Seen> {
        let text = text_of(bytes);
        let whole = Message {
            from,
            value: &Value::Null,
            text: &text,
            carrier,
        };
        if std::str::from_utf8(bytes).is_err() {
            let marked = bytes
                .utf8_chunks()
                .next()
                .map_or(0, |chunk| chunk.valid().len());
            self.breach(
                Message {
                    text: &text[marked..],
                    ..whole
                },
                "MCP-UTF8",
                "a message has bytes that are not UTF-8",
                "",
            );
        }
        let Ok(node) = Json::read(&text) else {
            self.garbled +=
                usize::from(text.trim_start().starts_with(['{', '[']) || text.contains("jsonrpc"));
            self.not_a_message(whole, "is not JSON");
            return Vec::new();
        };
        let batch = node
            .items()
            .filter(|items| items.first().is_some_and(Json::is_object));
        if batch.is_some() && self.revision != Revision::March25 {
            self.breach(
                whole,
                "MCP-AGREED",
                "a batch was sent, and only 2025-03-26 has them",
                "",
            );
        }
        let judge = |node: &Json| {
            self.judge(Message {
                value: &value_of(node),
                text: node.as_str(),
                ..whole
            })
        };
        batch
            .unwrap_or(std::slice::from_ref(&node))
            .iter()
            .filter_map(judge)
            .collect()
    }

    fn judge(&mut self, message: Message<'_>) -> Option<Seen> {
        let has = |member| message.value.get(member).is_some();
        let is_reply =
            has("result") || has("error") || !has("method") && has("id") && has("jsonrpc");
        // A log line may well have a `method` or an `error`.
        if !is_reply && !has("method")
            || message.carrier == Carrier::Stdio && !has("jsonrpc") && !has("id") && !has("params")
        {
            self.not_a_message(message, "is no JSON-RPC message");
            return None;
        } else if message.value["jsonrpc"] != "2.0" {
            self.breach(
                message,
                "MCP-ENVELOPE",
                "a message has no `jsonrpc` of \"2.0\"",
                "/jsonrpc",
            );
        }
        if is_reply {
            self.reply(message)
        } else {
            self.call(message)
        }
    }

    fn not_a_message(&mut self, message: Message<'_>, fault: &str) {
        match message.carrier {
            Carrier::Stdio if message.text.trim().is_empty() => {
                self.breach(message, "MCP-STDIO-CLEAN", "stdout has an empty line", "")
            }
            Carrier::Stdio => self.breach(
                message,
                "MCP-STDIO-CLEAN",
                format!("a line of stdout {fault}"),
                "",
            ),
            _ => self.breach(
                message,
                "MCP-ENVELOPE",
                format!("a body or an event {fault}"),
                "",
            ),
        }
    }

    fn breach(
        &mut self,
        message: Message<'_>,
        rule: &'static str,
        what: impl Into<String>,
        pointer: &str,
    ) {
        if message.from == self.judged {
            self.note(Breach::new(rule, what, message.text, pointer));
        }
    }

    /// `about` says what the message is, as in "the reply to `ping`".
    fn fit(
        &mut self,
        message: Message<'_>,
        (member, shape): (&'static str, Shape),
        rule: &'static str,
        about: &str,
    ) {
        if message.from == self.judged
            && let Err(misfit) = shape.fit_member(message.value, member, self.revision)
        {
            self.breach(
                message,
                misfit.rule.unwrap_or(rule),
                format!("in {about}, {}", misfit.describe()),
                &misfit.pointer(),
            );
        }
    }

    fn party(&mut self, side: Side) -> &mut Party {
        &mut self.parties[side as usize]
    }

    /// False only once the side has said what it can do.
    fn lacks(&self, side: Side, capability: &str) -> bool {
        let declared = self.capabilities(side);
        declared.is_object()
            && matches!(
                declared.pointer(capability),
                None | Some(Value::Bool(false))
            )
    }

    /// The oldest revision only advises keeping to what was agreed.
    fn agreement(&self) -> &'static str {
        if self.revision == Revision::March25 {
            "MCP-AGREED-EARLY"
        } else {
            "MCP-AGREED"
        }
    }
}

/// Alike for two ids exactly when they are the same in value and type.
pub(crate) fn key(id: &Value) -> String {
    id.as_f64()
        .filter(|_| id.is_f64())
        .map_or_else(|| id.to_string(), |number| number.to_string())
}

/// JSON allows a lone surrogate and a number of any size, which serde_json refuses.
fn value_of(node: &Json) -> Value {
    serde_json::from_str(node.as_str()).unwrap_or_else(|_| match node.items() {
        Some(items) => items.iter().map(value_of).collect(),
        None if node.is_object() => node
            .members()
            .map(|(name, value)| (name.plain().into_owned(), value_of(value)))
            .collect(),
        None if node.is_string() => node.plain().into(),
        None => f64::MAX.into(),
    })
}
