//! Faults in tools.

use super::edit::{calls, edit_tool, excuse, last_page, remove, replace};
use super::{Mutant, mutant};
use crate::features::actions::{failure, structured, text};
use crate::features::tools::{self, HEADER_KEYWORD};
use crate::protocol::{Call, Core};
use crate::rpc::{Error, INTERNAL_ERROR};
use crate::wrap::Wrap::{Around, Reply};
use serde_json::{Value, json};

pub const ALL: &[Mutant] = &[
    mutant(
        "last-page-no-input-schema",
        "MCP-SCHEMAS",
        Reply(last_page_no_input_schema),
    ),
    mutant(
        "last-page-wrong-dialect",
        "MCP-SCHEMAS",
        Reply(last_page_wrong_dialect),
    ),
    mutant(
        "output-schema-untyped",
        "MCP-SCHEMAS",
        Reply(output_schema_untyped),
    ),
    mutant(
        "header-name-not-a-token",
        "MCP-SCHEMAS",
        Reply(header_name_not_a_token),
    ),
    mutant(
        "last-page-repeats-tool",
        "MCP-TOOL-NAMES",
        Around(last_page_repeats_tool),
    ),
    mutant(
        "tool-name-with-space",
        "MCP-TOOL-NAMES",
        Around(tool_name_with_space),
    ),
    mutant(
        "accepts-missing-argument",
        "MCP-BAD-INPUT",
        Reply(|call, reply| accept(call, reply, "is required")),
    ),
    mutant(
        "accepts-wrong-type",
        "MCP-BAD-INPUT",
        Reply(|call, reply| accept(call, reply, "must be of type")),
    ),
    mutant(
        "echo-refusal-unflagged",
        "MCP-BAD-INPUT",
        Reply(echo_refusal_unflagged),
    ),
    mutant(
        "unknown-tool-succeeds",
        "MCP-UNKNOWN-TOOL",
        Reply(|call, reply| excuse(call, reply, "no tool", text("done"))),
    ),
    mutant(
        "unknown-tool-as-is-error",
        "MCP-UNKNOWN-TOOL-ERROR",
        Reply(unknown_tool_as_is_error),
    ),
    mutant(
        "failure-as-protocol-error",
        "MCP-TOOL-FAILURE",
        Reply(failure_as_protocol_error),
    ),
    mutant(
        "status-unstructured",
        "MCP-OUTPUT",
        Reply(status_unstructured),
    ),
    mutant(
        "status-omits-member",
        "MCP-OUTPUT",
        Reply(status_omits_member),
    ),
    mutant("add-sum-as-string", "MCP-OUTPUT", Reply(add_sum_as_string)),
    mutant(
        "no-text-copy",
        "MCP-TEXT-COPY",
        Reply(|_, reply| recopy(reply, |_| None)),
    ),
    mutant(
        "text-copy-is-prose",
        "MCP-TEXT-COPY",
        Reply(|_, reply| recopy(reply, |_| Some("See the data.".into()))),
    ),
    mutant(
        "text-copy-differs",
        "MCP-TEXT-COPY",
        Reply(text_copy_differs),
    ),
];

const STRUCTURED: &str = "/result/structuredContent";

fn last_page_no_input_schema(_: &Call, reply: &mut Value) {
    edit_tool(reply, "format_point", |tool| remove(tool, "/inputSchema"));
}

/// Without `$schema` the schema is read as 2020-12, which forbids its list of `items`.
fn last_page_wrong_dialect(_: &Call, reply: &mut Value) {
    edit_tool(reply, "format_point", |tool| {
        remove(tool, "/inputSchema/$schema")
    });
}

/// The schema stays valid and the output still fits it, but it is not of type `object`.
fn output_schema_untyped(_: &Call, reply: &mut Value) {
    edit_tool(reply, "status", |tool| remove(tool, "/outputSchema/type"));
}

fn header_name_not_a_token(_: &Call, reply: &mut Value) {
    edit_tool(reply, "locate", |tool| {
        replace(
            tool,
            &format!("/inputSchema/properties/region/{HEADER_KEYWORD}"),
            "Home Region",
        );
    });
}

/// Repeats a tool of the first page, so no page has a duplicate within itself.
fn last_page_repeats_tool(core: &Core, call: Call) -> Option<Value> {
    let mut reply = core.answer(&call)?;
    if let Some(page) = last_page(&mut reply) {
        page.push(tools::list(core, &call).remove(0));
    }
    Some(reply)
}

fn tool_name_with_space(core: &Core, mut call: Call) -> Option<Value> {
    if calls(&call, "append note") {
        call.params["name"] = "append_note".into();
    }
    let mut reply = core.answer(&call)?;
    edit_tool(&mut reply, "append_note", |tool| {
        tool["name"] = "append note".into()
    });
    Some(reply)
}

/// The made-up success fits the tool's output schema, so that no second clause breaks.
fn accept(call: &Call, reply: &mut Value, complaint: &str) {
    excuse(
        call,
        reply,
        complaint,
        if calls(call, "add") {
            structured(call, json!({"sum": 0}))
        } else {
            text("done")
        },
    );
}

/// The text still complains, but nothing marks it as a refusal.
fn echo_refusal_unflagged(call: &Call, reply: &mut Value) {
    if calls(call, "echo") {
        excuse(
            call,
            reply,
            "arguments.",
            text("`message` must be a string"),
        );
    }
}

fn unknown_tool_as_is_error(call: &Call, reply: &mut Value) {
    excuse(call, reply, "no tool", failure("there is no such tool"));
}

fn failure_as_protocol_error(call: &Call, reply: &mut Value) {
    if calls(call, "fail") && reply["result"]["isError"] == true {
        *reply = Error::new(INTERNAL_ERROR, "the work failed").reply(&call.id);
    }
}

fn status_unstructured(call: &Call, reply: &mut Value) {
    if calls(call, "status") {
        remove(reply, STRUCTURED);
    }
}

fn status_omits_member(call: &Call, reply: &mut Value) {
    if calls(call, "status") && reply.pointer(STRUCTURED).is_some() {
        *reply = call.success(structured(call, json!({"state": "ready"})));
    }
}

fn add_sum_as_string(call: &Call, reply: &mut Value) {
    if let Some(sum) = reply
        .pointer(STRUCTURED)
        .and_then(|content| content.get("sum"))
    {
        *reply = call.success(structured(call, json!({"sum": sum.to_string()})));
    }
}

/// The text is JSON, but not the same JSON.
fn text_copy_differs(_: &Call, reply: &mut Value) {
    recopy(reply, |content| {
        Some(json!({"result": content}).to_string())
    });
}

fn recopy(reply: &mut Value, copy: fn(&Value) -> Option<String>) {
    if let Some(copy) = reply.pointer(STRUCTURED).map(copy) {
        reply["result"]["content"] = copy.map_or(json!([]), |copy| text(&copy)["content"].take());
    }
}
