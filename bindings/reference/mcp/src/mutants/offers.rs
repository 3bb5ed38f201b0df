//! Servers that offer something, and then do not serve it.

use super::edit::{calls, refuse};
use super::{Mutant, mutant};
use crate::features::actions::failure;
use crate::features::resources::{NOTES, WELCOME};
use crate::protocol::{Call, Core};
use crate::rpc::{Error, INTERNAL_ERROR, METHOD_NOT_FOUND};
use crate::wrap::Wrap::{Around, Reply};
use serde_json::{Value, json};
use std::sync::Arc;

pub const ALL: &[Mutant] = &[
    mutant(
        "status-always-fails",
        "MCP-TOOL-WORKS",
        Reply(status_always_fails),
    ),
    mutant(
        "listed-resource-fails",
        "MCP-SERVED",
        Reply(listed_resource_fails),
    ),
    mutant(
        "listed-prompt-fails",
        "MCP-SERVED",
        Reply(listed_prompt_fails),
    ),
    mutant(
        "subscribe-not-served",
        "MCP-CAPABILITY-SERVED",
        Around(|core, call| lack(core, &call, "resources/subscribe")),
    ),
    mutant(
        "set-level-not-served",
        "MCP-CAPABILITY-SERVED",
        Around(|core, call| lack(core, &call, "logging/setLevel")),
    ),
    mutant(
        "completion-not-served",
        "MCP-CAPABILITY-SERVED",
        Around(|core, call| lack(core, &call, "completion/complete")),
    ),
    mutant(
        "subscribers-never-told",
        "MCP-RESOURCE-UPDATES",
        Around(subscribers_never_told),
    ),
    mutant(
        "unsubscribe-ignored",
        "MCP-RESOURCE-UPDATES",
        Around(unsubscribe_ignored),
    ),
    mutant(
        "told-without-subscribing",
        "MCP-RESOURCE-UPDATES",
        Around(told_without_subscribing),
    ),
];

fn status_always_fails(call: &Call, reply: &mut Value) {
    if calls(call, "status") && reply.get("result").is_some() {
        *reply = call.success(failure("the state cannot be read"));
    }
}

fn listed_resource_fails(call: &Call, reply: &mut Value) {
    if call.params["uri"] == WELCOME && reply.get("result").is_some() {
        refuse(call, reply, "resources/read", INTERNAL_ERROR);
    }
}

fn listed_prompt_fails(call: &Call, reply: &mut Value) {
    if call.params["name"] == "describe_image" && reply.get("result").is_some() {
        refuse(call, reply, "prompts/get", INTERNAL_ERROR);
    }
}

/// The server never sees the method, so the refused request has no effect.
fn lack(core: &Core, call: &Call, method: &str) -> Option<Value> {
    if call.method != method || call.id.is_null() {
        return core.answer(call);
    }
    Some(Error::new(METHOD_NOT_FOUND, "not implemented").reply(&call.id))
}

fn subscribers_never_told(core: &Core, call: Call) -> Option<Value> {
    if !calls(&call, "append_note") {
        return core.answer(&call);
    }
    let unwatched = Core {
        watchers: Arc::default(),
        ..core.clone()
    };
    unwatched.answer(&call)
}

fn unsubscribe_ignored(core: &Core, call: Call) -> Option<Value> {
    if call.method == "resources/unsubscribe" && !call.is_modern() {
        return Some(call.success(json!({})));
    }
    core.answer(&call)
}

/// Legacy only: what a modern subscription may carry has a clause of its own.
fn told_without_subscribing(core: &Core, call: Call) -> Option<Value> {
    if call.method == "initialize" {
        core.watchers.subscribe(&call.peer, NOTES, true);
    }
    core.answer(&call)
}
