//! Faults in what the server asks of its client, and in how it takes the answer.

use super::edit::{assume, remove, replace};
use super::{Mutant, mutant};
use crate::features::asking::{DECLINED, DISMISSED, ELICIT, SAMPLE, UNANSWERED};
use crate::options::{BATCHING, POLLING};
use crate::protocol::{Call, Core};
use crate::rpc::{Error, INTERNAL_ERROR};
use crate::wrap::Wrap::{Around, Before, Reply};
use crate::wrap::edit_sent;
use serde_json::{Value, json};

pub const ALL: &[Mutant] = &[
    mutant(
        "form-with-nested-object",
        "MCP-ELICITATION",
        Around(|core, call| edit_request(core, call, ELICIT, nest_object)),
    ),
    mutant(
        "url-mode-undeclared",
        "MCP-ELICITATION",
        Around(|core, call| edit_request(core, call, ELICIT, use_url_mode)),
    ),
    mutant(
        "form-without-schema",
        "MCP-ELICITATION",
        Around(|core, call| edit_request(core, call, ELICIT, drop_schema)),
    ),
    mutant(
        "sampling-system-role",
        "MCP-SAMPLING",
        Around(|core, call| edit_request(core, call, SAMPLE, use_system_role)),
    ),
    mutant(
        "sampling-tools-undeclared",
        "MCP-SAMPLING",
        Around(|core, call| edit_request(core, call, SAMPLE, offer_tools)),
    ),
    mutant(
        "sampling-without-max-tokens",
        "MCP-SAMPLING",
        Around(|core, call| edit_request(core, call, SAMPLE, drop_max_tokens)),
    ),
    mutant(
        "crashes-on-decline",
        "MCP-ASKING",
        Reply(|call, reply| crash(call, reply, DECLINED)),
    ),
    mutant(
        "crashes-on-dismissal",
        "MCP-ASKING",
        Reply(|call, reply| crash(call, reply, DISMISSED)),
    ),
    mutant(
        "crashes-on-client-error",
        "MCP-ASKING",
        Reply(|call, reply| crash(call, reply, UNANSWERED)),
    ),
    mutant(
        "assumes-elicitation",
        "MCP-AGREED",
        Before(|call| assume_agreed(call, "elicitation")),
    ),
    mutant(
        "assumes-sampling",
        "MCP-AGREED",
        Before(|call| assume_agreed(call, "sampling")),
    ),
];

/// Edits the parameters of a request to the client, whether it is sent alone or in a result.
fn edit_request(
    core: &Core,
    mut call: Call,
    method: &'static str,
    edit: fn(&Call, &mut Value),
) -> Option<Value> {
    let edit = move |call: &Call, request: &mut Value| {
        if request["method"] == method {
            edit(call, &mut request["params"]);
        }
    };
    edit_sent(&mut call, edit);
    let mut reply = core.answer(&call)?;
    if let Some(Value::Object(requests)) = reply.pointer_mut("/result/inputRequests") {
        for request in requests.values_mut() {
            edit(&call, request);
        }
    }
    Some(reply)
}

fn nest_object(_: &Call, params: &mut Value) {
    let address = json!({"type": "object", "properties": {"city": {"type": "string"}}});
    params["requestedSchema"]["properties"]["address"] = address;
}

/// The request is well formed. Only its mode was not declared.
fn use_url_mode(call: &Call, params: &mut Value) {
    if call.revision < POLLING || call.capabilities["elicitation"].get("url").is_some() {
        return;
    }
    remove(params, "/requestedSchema");
    params["mode"] = "url".into();
    params["url"] = "https://mcp.example.invalid/confirm".into();
    if !call.is_modern() {
        params["elicitationId"] = format!("{:016x}", crate::random()).into();
    }
}

fn drop_schema(_: &Call, params: &mut Value) {
    remove(params, "/requestedSchema");
}

fn use_system_role(_: &Call, params: &mut Value) {
    replace(params, "/messages/0/role", "system");
}

fn offer_tools(call: &Call, params: &mut Value) {
    if call.revision >= POLLING && call.capabilities["sampling"].get("tools").is_none() {
        let schema = json!({"type": "object", "properties": {}});
        params["tools"] = json!([{"name": "look_up", "inputSchema": schema}]);
    }
}

fn drop_max_tokens(_: &Call, params: &mut Value) {
    remove(params, "/maxTokens");
}

fn crash(call: &Call, reply: &mut Value, verdict: &str) {
    if reply["result"]["content"][0]["text"] == verdict {
        *reply = Error::new(INTERNAL_ERROR, "the answer has no content").reply(&call.id);
    }
}

/// The first revision and the modern one have clauses of their own.
fn assume_agreed(call: &mut Call, capability: &str) {
    if call.revision > BATCHING && !call.is_modern() {
        assume(call, capability);
    }
}
