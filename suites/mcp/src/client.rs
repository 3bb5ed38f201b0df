//! A client that can do what real hosts can, and the ways in which it answers.

use plumbline_mcp_protocol::{Client, Revision};
use serde_json::{Value, json};

use crate::arguments;

pub(crate) const ELICIT: &str = "elicitation/create";
pub(crate) const SAMPLE: &str = "sampling/createMessage";
/// In a session, a server may send this at any time, and so during a call that has no use for it.
pub(crate) const ROOTS: &str = "roots/list";
/// It is no real folder, so a server that trusts roots gains nothing by it.
const ROOT: &str = "file:///plumbline/no-such-root";

/// How the client and its user take a server's request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    Accepts,
    Declines,
    Dismisses,
    Fails,
}

impl Manner {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Accepts => "in the usual way",
            Self::Declines => "when the user declines",
            Self::Dismisses => "when the user dismisses the question",
            Self::Fails => "when the client fails to answer",
        }
    }
}

/// A conversation declares its capabilities once, so there they include some that no server knows.
pub(crate) fn capable(revision: Revision, manner: Manner) -> Client {
    let mut declared = if revision.is_stateless() {
        json!({})
    } else {
        unknown_capabilities()
    };
    declared["roots"] = json!({});
    declared["sampling"] = json!({});
    match revision {
        Revision::March25 => {}
        Revision::June25 => declared["elicitation"] = json!({}),
        _ => declared["elicitation"] = json!({ "form": {} }),
    }
    Client::new(
        declared,
        match manner {
            Manner::Accepts => |request| answer(request, "accept"),
            Manner::Declines => |request| answer(request, "decline"),
            Manner::Dismisses => |request| answer(request, "cancel"),
            Manner::Fails => |_| None,
        },
    )
}

/// The spec says that the set of capabilities is not closed.
pub(crate) fn unknown_capabilities() -> Value {
    json!({ "experimental": { "invalid.plumbline/trial": {} }, "plumbline": {} })
}

fn answer(request: &Value, action: &str) -> Option<Value> {
    Some(match request["method"].as_str()? {
        ROOTS => json!({ "roots": [{ "uri": ROOT, "name": "plumbline" }] }),
        SAMPLE => json!({
            "role": "assistant",
            "content": { "type": "text", "text": "A short answer." },
            "model": "plumbline",
            "stopReason": "endTurn",
        }),
        ELICIT if action == "accept" => {
            json!({ "action": action, "content": arguments::filled_in(&request["params"]["requestedSchema"]) })
        }
        ELICIT => json!({ "action": action }),
        _ => return None,
    })
}
