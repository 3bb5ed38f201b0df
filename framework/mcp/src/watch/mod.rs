//! The watcher, which follows both sides of a conversation and holds one of them to the rules of
//! every message.

mod asking;
mod basics;
mod breach;
mod calls;
mod features;
mod methods;
mod notices;
mod replies;
mod scalars;
#[cfg(test)]
mod schema_tests;
mod shape;
mod tasks;

use std::collections::{HashMap, HashSet};
use std::slice;

use plumbline::Json;
use plumbline::text::text_of;
use serde_json::Value;

use crate::mirror;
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
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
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
    /// For a subscription: whether the server has said what it will send.
    is_acknowledged: bool,
    is_cancelled: bool,
}

impl Pending {
    fn has_id(&self, id: &Value) -> bool {
        key(&self.id) == key(id)
    }

    fn progress_token(&self) -> Option<&Value> {
        self.params["_meta"].get("progressToken")
    }

    fn is_subscription(&self) -> bool {
        self.method == "subscriptions/listen"
    }
}

/// What is known of one side.
#[derive(Debug, Default)]
struct Party {
    capabilities: Option<Value>,
    pending: Vec<Pending>,
    used_ids: HashSet<String>,
    used_tokens: HashSet<String>,
    /// Those of its requests that became tasks.
    lasting_tokens: HashSet<String>,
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
    /// The id of each subscription that was asked for.
    subscriptions: HashSet<String>,
}

impl Watcher {
    /// One that judges this side.
    pub fn new(judged: Side, revision: Revision) -> Self {
        Self {
            revision,
            agreed: None,
            breaches: Vec::new(),
            garbled: 0,
            judged,
            parties: Default::default(),
            is_initialized: false,
            tools: HashMap::new(),
            subscriptions: HashSet::new(),
        }
    }

    /// What a side has declared; null if it has not yet.
    pub fn capabilities(&self, side: Side) -> &Value {
        let declared = &self.parties[side as usize].capabilities;
        declared.as_ref().unwrap_or(&Value::Null)
    }

    /// Whether the client has used this id.
    pub fn has_used(&self, id: &Value) -> bool {
        self.client().used_ids.contains(&key(id))
    }

    pub(crate) fn awaits(&self, id: &Value) -> bool {
        self.client().pending.iter().any(|asked| asked.has_id(id))
    }

    /// The headers that the stateless revision demands with a message, before any encoding.
    pub fn mirrored(&self, message: &Value) -> Vec<(String, String)> {
        let schema = match message["params"]["name"].as_str() {
            Some(name) if message["method"] == "tools/call" => self.tools.get(name),
            _ => None,
        };
        mirror::mirrored(message, schema.unwrap_or(&Value::Null))
    }

    /// Takes note of a tool that was listed in another conversation.
    pub fn learn_tool(&mut self, tool: &Value) {
        if let Some(name) = tool["name"].as_str() {
            self.tools
                .insert(name.to_owned(), tool["inputSchema"].clone());
        }
    }

    /// Adds a breach, unless it is known.
    pub fn note(&mut self, breach: Breach) {
        let is_same = |known: &Breach| known.rule == breach.rule && known.what == breach.what;
        if !self.breaches.iter().any(is_same) && self.breaches.len() < MOST_BREACHES {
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
        if let Err(fault) = str::from_utf8(bytes) {
            let text = &text[fault.valid_up_to()..];
            let what = "a message has bytes that are not UTF-8";
            self.breach(Message { text, ..whole }, "MCP-UTF8", what, "");
        }
        let Ok(node) = Json::read(&text) else {
            if text.trim_start().starts_with(['{', '[']) || text.contains("jsonrpc") {
                self.garbled += 1;
            }
            self.not_a_message(whole, "is not JSON");
            return Vec::new();
        };
        let batch = node
            .items()
            .filter(|items| items.first().is_some_and(Json::is_object));
        if batch.is_some() && self.revision != Revision::March25 {
            let what = "a batch was sent, and only 2025-03-26 has them";
            self.breach(whole, "MCP-AGREED", what, "");
        }
        let nodes = batch.unwrap_or(slice::from_ref(&node));
        let judge = |node: &Json| {
            self.judge(Message {
                value: &value_of(node),
                text: node.as_str(),
                ..whole
            })
        };
        nodes.iter().filter_map(judge).collect()
    }

    fn judge(&mut self, message: Message<'_>) -> Option<Seen> {
        let has = |member| message.value.get(member).is_some();
        let is_reply =
            has("result") || has("error") || !has("method") && has("id") && has("jsonrpc");
        // A log line may well have a `method` or an `error`.
        let is_log =
            message.carrier == Carrier::Stdio && !has("jsonrpc") && !has("id") && !has("params");
        if is_log || !is_reply && !has("method") {
            self.not_a_message(message, "is no JSON-RPC message");
            return None;
        }
        if message.value["jsonrpc"] != "2.0" {
            let what = "a message has no `jsonrpc` of \"2.0\"";
            self.breach(message, "MCP-ENVELOPE", what, "/jsonrpc");
        }
        if is_reply {
            self.reply(message)
        } else {
            self.call(message)
        }
    }

    fn not_a_message(&mut self, message: Message<'_>, fault: &str) {
        // A banner that is known must not excuse what is printed later.
        let has_answered = self.capabilities(Side::Server).is_object();
        let when = if has_answered {
            ""
        } else {
            ", before the first reply"
        };
        let (rule, what) = if message.carrier != Carrier::Stdio {
            ("MCP-ENVELOPE", format!("a body or an event {fault}"))
        } else if message.text.trim().is_empty() {
            ("MCP-STDIO-CLEAN", format!("stdout has an empty line{when}"))
        } else {
            ("MCP-STDIO-CLEAN", format!("a line of stdout {fault}{when}"))
        };
        self.breach(message, rule, what, "");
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

    /// Holds a member to its shape. `about` says what the message is, as in "the reply to `ping`".
    fn fit(&mut self, message: Message<'_>, member: &str, shape: Shape, about: &str) {
        self.fit_at(message, &[member], shape, about);
    }

    fn fit_at(&mut self, message: Message<'_>, steps: &[&str], shape: Shape, about: &str) {
        if message.from == self.judged
            && let Err(misfit) = shape.fit_at(message.value, steps, self.revision)
        {
            let rule = misfit.rule.unwrap_or("MCP-SHAPE");
            let what = format!("in {about}, {}", misfit.describe());
            self.breach(message, rule, what, &misfit.pointer());
        }
    }

    fn client(&self) -> &Party {
        &self.parties[Side::Client as usize]
    }

    fn party(&mut self, side: Side) -> &mut Party {
        &mut self.parties[side as usize]
    }

    /// False only once the side has said what it can do.
    fn lacks(&self, side: Side, capability: &str) -> bool {
        let declared = self.capabilities(side);
        let found = declared.pointer(capability);
        declared.is_object() && matches!(found, None | Some(Value::Bool(false)))
    }

    /// The oldest revision only advises keeping to what was agreed.
    fn agreement(&self) -> &'static str {
        match self.revision {
            Revision::March25 => "MCP-AGREED-EARLY",
            _ => "MCP-AGREED",
        }
    }
}

/// Alike for two ids exactly when they are the same in value and type.
pub(crate) fn key(id: &Value) -> String {
    match id.as_f64() {
        Some(number) if id.is_f64() => number.to_string(),
        _ => id.to_string(),
    }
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
