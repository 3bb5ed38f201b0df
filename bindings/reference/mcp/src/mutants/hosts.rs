//! Tools that the specification allows, but that let down a real host or an earlier client.

use super::edit::{calls, edit_tool, excuse, last_page};
use super::{Mutant, mutant};
use crate::features::actions::text;
use crate::features::tools::remove;
use crate::protocol::{Call, Core};
use crate::wrap::Wrap::{Around, Reply};
use serde_json::{Value, json};

pub const ALL: &[Mutant] = &[
    mutant("any-of-at-root", "MCP-HOSTS", Reply(any_of_at_root)),
    mutant(
        "tool-name-with-dot",
        "MCP-HOSTS",
        Reply(|call, reply| add_tool(call, reply, "do.nothing", no_arguments())),
    ),
    mutant(
        "root-without-properties",
        "MCP-HOSTS",
        Reply(|call, reply| add_tool(call, reply, "idle", json!({"type": "object"}))),
    ),
    mutant("echo-removed", "MCP-CONTRACT", Around(echo_removed)),
    mutant(
        "echo-argument-renamed",
        "MCP-CONTRACT",
        Around(echo_argument_renamed),
    ),
    mutant("echo-needs-more", "MCP-CONTRACT", Around(echo_needs_more)),
];

fn no_arguments() -> Value {
    json!({"type": "object", "properties": {}})
}

/// The fault is in a new tool, so that those on offer before stay as they were.
fn add_tool(call: &Call, reply: &mut Value, name: &str, schema: Value) {
    if let Some(tools) = last_page(reply) {
        tools.push(json!({
            "name": name,
            "description": "Does nothing.",
            "inputSchema": schema,
            "annotations": {"readOnlyHint": true},
        }));
    }
    if calls(call, name) {
        excuse(call, reply, "no tool", text("done"));
    }
}

fn any_of_at_root(call: &Call, reply: &mut Value) {
    let mut schema = no_arguments();
    schema["anyOf"] = json!([no_arguments()]);
    add_tool(call, reply, "idle", schema);
}

fn echo_removed(core: &Core, mut call: Call) -> Option<Value> {
    if calls(&call, "echo") {
        call.params["name"] = "echo (removed)".into();
    }
    let mut reply = core.answer(&call)?;
    if let Some(Value::Array(tools)) = reply.pointer_mut("/result/tools") {
        tools.retain(|tool| tool["name"] != "echo");
    }
    Some(reply)
}

fn echo_argument_renamed(core: &Core, mut call: Call) -> Option<Value> {
    if let Some(arguments) = echo_arguments(&mut call) {
        remove(arguments, "message");
        if let Some(given) = arguments.get("text").cloned() {
            arguments["message"] = given;
        }
    }
    let mut reply = core.answer(&call)?;
    edit_tool(&mut reply, "echo", |tool| require_strings(tool, &["text"]));
    Some(reply)
}

fn echo_needs_more(core: &Core, mut call: Call) -> Option<Value> {
    // Without its message, the server refuses the call in the way that fits the revision.
    if let Some(arguments) = echo_arguments(&mut call)
        && !arguments["language"].is_string()
    {
        remove(arguments, "message");
    }
    let mut reply = core.answer(&call)?;
    edit_tool(&mut reply, "echo", |tool| {
        require_strings(tool, &["message", "language"])
    });
    Some(reply)
}

fn echo_arguments(call: &mut Call) -> Option<&mut Value> {
    if !calls(call, "echo") {
        return None;
    }
    call.params.get_mut("arguments")
}

fn require_strings(tool: &mut Value, names: &[&str]) {
    let mut schema = no_arguments();
    for name in names {
        schema["properties"][name] = json!({"type": "string"});
    }
    schema["required"] = json!(names);
    tool["inputSchema"] = schema;
}
