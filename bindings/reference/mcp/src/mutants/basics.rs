//! Faults in JSON-RPC, the handshake and capabilities.

use super::edit::{
    assume, calls, complains, edit_tool, excuse, items, last_page, recode, refuse, remove, replace,
};
use super::{Mutant, mutant};
use crate::options::{BATCHING, MODERN, Options};
use crate::protocol::{Call, Core};
use crate::rpc::{self, Error, INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND};
use crate::wrap::Wrap::{Around, Before, BytesIn, BytesOut, Reply, Sent};
use serde_json::{Value, json};

pub const ALL: &[Mutant] = &[
    mutant("latin-1-output", "MCP-UTF8", BytesOut(latin_1_output)),
    mutant(
        "no-jsonrpc-member",
        "MCP-ENVELOPE",
        Reply(|_, reply| remove(reply, "/jsonrpc")),
    ),
    mutant(
        "error-with-null-result",
        "MCP-ENVELOPE",
        Reply(error_with_null_result),
    ),
    mutant(
        "error-without-message",
        "MCP-ENVELOPE",
        Reply(|_, reply| remove(reply, "/error/message")),
    ),
    mutant(
        "ping-id-as-string",
        "MCP-REPLY-ID",
        Reply(ping_id_as_string),
    ),
    mutant(
        "error-with-null-id",
        "MCP-REPLY-ID",
        Reply(error_with_null_id),
    ),
    mutant(
        "unknown-notification-answered",
        "MCP-NOTIFICATION",
        Around(unknown_notification_answered),
    ),
    mutant(
        "notification-with-null-id",
        "MCP-NOTIFICATION",
        Sent(notification_with_null_id),
    ),
    mutant(
        "unknown-method-succeeds",
        "MCP-UNKNOWN-METHOD",
        Reply(unknown_method_succeeds),
    ),
    mutant(
        "unknown-method-wrong-code",
        "MCP-UNKNOWN-METHOD",
        Reply(unknown_method_wrong_code),
    ),
    mutant("null-next-cursor", "MCP-SHAPE", Reply(null_next_cursor)),
    mutant("null-description", "MCP-SHAPE", Reply(null_description)),
    mutant(
        "resource-without-name",
        "MCP-SHAPE",
        Reply(resource_without_name),
    ),
    mutant("block-without-type", "MCP-SHAPE", Reply(block_without_type)),
    mutant(
        "request-id-reused",
        "MCP-REQUEST-ID",
        Before(request_id_reused),
    ),
    mutant(
        "batch-refused",
        "MCP-BATCH",
        BytesIn(|bytes| {
            if bytes.trim_ascii().starts_with(b"[") {
                b"[]".into()
            } else {
                bytes
            }
        }),
    ),
    mutant(
        "no-server-version",
        "MCP-HANDSHAKE",
        Reply(|_, reply| remove(reply, "/result/serverInfo/version")),
    ),
    mutant(
        "capabilities-as-list",
        "MCP-HANDSHAKE",
        Reply(capabilities_as_list),
    ),
    mutant(
        "agrees-to-any-revision",
        "MCP-NEGOTIATION",
        Reply(agrees_to_any_revision),
    ),
    mutant(
        "offers-oldest-revision",
        "MCP-NEGOTIATION-NEWEST",
        Before(offers_oldest_revision),
    ),
    mutant(
        "announces-before-initialized",
        "MCP-QUIET-START",
        Before(announces_before_initialized),
    ),
    mutant(
        "tools-undeclared",
        "MCP-DECLARED",
        Reply(|_, reply| remove(reply, "/result/capabilities/tools")),
    ),
    mutant(
        "prompts-undeclared",
        "MCP-DECLARED",
        Reply(|_, reply| remove(reply, "/result/capabilities/prompts")),
    ),
    mutant(
        "logging-undeclared",
        "MCP-DECLARED",
        Reply(|_, reply| remove(reply, "/result/capabilities/logging")),
    ),
    mutant(
        "resources-not-served",
        "MCP-SERVED",
        Reply(|call, reply| refuse(call, reply, "resources/", METHOD_NOT_FOUND)),
    ),
    mutant(
        "prompt-list-fails",
        "MCP-SERVED",
        Reply(|call, reply| refuse(call, reply, "prompts/list", INTERNAL_ERROR)),
    ),
    mutant(
        "assumes-roots",
        "MCP-AGREED",
        Before(|call| assume_roots(call, call.revision > BATCHING && !call.is_modern())),
    ),
    mutant(
        "assumes-roots-early",
        "MCP-AGREED-EARLY",
        Before(|call| assume_roots(call, call.revision == BATCHING)),
    ),
    mutant(
        "ping-not-served",
        "MCP-PING",
        Reply(|call, reply| refuse(call, reply, "ping", METHOD_NOT_FOUND)),
    ),
    mutant("ping-says-pong", "MCP-PING", Reply(ping_says_pong)),
    mutant("bad-meta-key", "MCP-META-KEYS", Reply(bad_meta_key)),
];

fn latin_1_output(bytes: Vec<u8>) -> Vec<u8> {
    String::from_utf8_lossy(&bytes)
        .chars()
        .map(|letter| u8::try_from(letter).unwrap_or(b'?'))
        .collect()
}

fn error_with_null_result(_: &Call, reply: &mut Value) {
    if reply.get("error").is_some() {
        reply["result"] = Value::Null;
    }
}

/// Only on `ping`, as a client that could match no reply at all would fail every clause.
fn ping_id_as_string(call: &Call, reply: &mut Value) {
    if call.method == "ping" && call.id.is_number() {
        reply["id"] = call.id.to_string().into();
    }
}

fn error_with_null_id(_: &Call, reply: &mut Value) {
    if complains(reply, "no method") {
        reply["id"] = Value::Null;
    }
}

fn unknown_notification_answered(core: &Core, call: Call) -> Option<Value> {
    let known = matches!(
        call.method.as_str(),
        "notifications/initialized" | "notifications/cancelled"
    );
    let error = Error::new(METHOD_NOT_FOUND, "there is no such method");
    if call.id.is_null() && !known {
        Some(error.reply(&call.id))
    } else {
        core.answer(&call)
    }
}

fn notification_with_null_id(_: &Call, message: &mut Value) {
    if message["method"] == "notifications/message" {
        message["id"] = Value::Null;
    }
}

/// Legacy only, like the next: the modern transport has a clause of its own about this reply.
fn unknown_method_succeeds(call: &Call, reply: &mut Value) {
    if !call.is_modern() {
        excuse(call, reply, "no method", json!({}));
    }
}

fn unknown_method_wrong_code(call: &Call, reply: &mut Value) {
    if !call.is_modern() {
        recode(reply, "no method", INVALID_REQUEST);
    }
}

fn null_next_cursor(_: &Call, reply: &mut Value) {
    if last_page(reply).is_some() {
        reply["result"]["nextCursor"] = Value::Null;
    }
}

fn null_description(_: &Call, reply: &mut Value) {
    edit_tool(reply, "echo", |tool| tool["description"] = Value::Null);
}

fn resource_without_name(_: &Call, reply: &mut Value) {
    items(reply, "resources")
        .iter_mut()
        .for_each(|resource| remove(resource, "/name"));
}

fn block_without_type(call: &Call, reply: &mut Value) {
    if calls(call, "fail") || calls(call, "locate") {
        remove(reply, "/result/content/0/type");
    }
}

fn request_id_reused(call: &mut Call) {
    if calls(call, "ask") && !call.is_modern() {
        call.ask("ping");
        call.peer.state().requests_sent = 0;
    }
}

fn capabilities_as_list(call: &Call, reply: &mut Value) {
    if call.method == "initialize" {
        replace(
            reply,
            "/result/capabilities",
            json!(["tools", "resources", "prompts", "completions", "logging"]),
        );
    }
}

fn agrees_to_any_revision(call: &Call, reply: &mut Value) {
    replace(
        reply,
        "/result/protocolVersion",
        call.params["protocolVersion"].clone(),
    );
}

fn offers_oldest_revision(call: &mut Call) {
    if call.params["protocolVersion"]
        .as_str()
        .is_some_and(|wanted| wanted == MODERN || !Options::USUAL.speaks(wanted))
    {
        call.params["protocolVersion"] = BATCHING.into();
    }
}

fn announces_before_initialized(call: &mut Call) {
    if !call.is_ready() {
        (call.out)(rpc::notification("tools/list_changed", json!({})));
    }
}

pub fn assume_roots(call: &mut Call, applies: bool) {
    if applies {
        assume(call, "roots");
    }
}

fn ping_says_pong(call: &Call, reply: &mut Value) {
    if call.method == "ping" {
        replace(reply, "/result", json!({"status": "pong"}));
    }
}

/// The first revision has no rule for these keys.
fn bad_meta_key(call: &Call, reply: &mut Value) {
    if call.revision > BATCHING
        && call.method.starts_with("tools/")
        && let Some(result) = reply.get_mut("result")
    {
        result["_meta"]["bad key!"] = true.into();
    }
}
