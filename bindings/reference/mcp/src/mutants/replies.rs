//! Faults in JSON-RPC replies. Each edits what the conforming server was about to send.

use crate::rpc::{self, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Request};
use crate::tools::{structured_result, text_result};
use serde_json::{Value, json};

pub fn no_server_version(_: &Request, reply: &mut Value) {
    remove(reply.pointer_mut("/result/serverInfo"), "version");
}

pub fn capabilities_as_list(_: &Request, reply: &mut Value) {
    replace(reply, "/result/capabilities", json!(["tools", "logging"]));
}

pub fn agrees_to_any_revision(request: &Request, reply: &mut Value) {
    replace(reply, "/result/protocolVersion", request.params["protocolVersion"].clone());
}

pub fn no_jsonrpc_member(_: &Request, reply: &mut Value) {
    remove(Some(reply), "jsonrpc");
}

/// Only on `ping`, as a client that could match no reply at all would fail every clause.
pub fn ping_id_as_string(request: &Request, reply: &mut Value) {
    if request.method == "ping" && request.id.is_number() {
        reply["id"] = request.id.to_string().into();
    }
}

pub fn error_with_null_result(_: &Request, reply: &mut Value) {
    if reply.get("error").is_some() {
        reply["result"] = Value::Null;
    }
}

pub fn unknown_method_succeeds(request: &Request, reply: &mut Value) {
    if has_code(reply, METHOD_NOT_FOUND) {
        *reply = rpc::success(&request.id, json!({}));
    }
}

pub fn unknown_method_wrong_code(_: &Request, reply: &mut Value) {
    if has_code(reply, METHOD_NOT_FOUND) {
        reply["error"]["code"] = INVALID_REQUEST.into();
    }
}

/// Repeats a tool of the first page, so no page has a duplicate within itself.
pub fn last_page_repeats_tool(_: &Request, reply: &mut Value) {
    if let Some(tools) = last_page(reply) {
        tools.extend(crate::tools::Tools::new().descriptors().into_iter().take(1).cloned());
    }
}

pub fn last_page_loops(request: &Request, reply: &mut Value) {
    if last_page(reply).is_some() {
        reply["result"]["nextCursor"] = request.params["cursor"].clone();
    }
}

/// Neither a name nor a cursor ever repeats, so only a limit on pages catches it.
pub fn endless_empty_pages(request: &Request, reply: &mut Value) {
    let extra_page = request.params["cursor"].as_str().and_then(|text| text.strip_prefix("more-")?.parse::<u64>().ok());
    if last_page(reply).is_some() {
        reply["result"]["nextCursor"] = "more-0".into();
    } else if let Some(page) = extra_page.filter(|_| request.method == "tools/list") {
        *reply =
            rpc::success(&request.id, json!({"tools": [], "nextCursor": format!("more-{}", page.wrapping_add(1))}));
    }
}

pub fn last_page_no_input_schema(_: &Request, reply: &mut Value) {
    remove(listed(reply, "format_point"), "inputSchema");
}

/// Without `$schema` the schema is read as 2020-12, which forbids its list of `items`.
pub fn last_page_wrong_dialect(_: &Request, reply: &mut Value) {
    remove(listed(reply, "format_point").and_then(|tool| tool.get_mut("inputSchema")), "$schema");
}

/// The schema stays valid and the output still fits it, but it is not of type `object`.
pub fn output_schema_untyped(_: &Request, reply: &mut Value) {
    remove(listed(reply, "status").and_then(|tool| tool.get_mut("outputSchema")), "type");
}

pub fn accepts_missing_argument(request: &Request, reply: &mut Value) {
    accept_despite("is required", request, reply);
}

pub fn accepts_wrong_type(request: &Request, reply: &mut Value) {
    accept_despite("must be of type", request, reply);
}

/// The text still complains, but nothing marks it as a refusal.
pub fn echo_refusal_unflagged(request: &Request, reply: &mut Value) {
    if calls(request, "echo") {
        remove(reply.get_mut("result"), "isError");
    }
}

pub fn unknown_tool_succeeds(request: &Request, reply: &mut Value) {
    if refuses_unknown_tool(reply) {
        *reply = rpc::success(&request.id, text_result("done"));
    }
}

pub fn unknown_tool_as_is_error(request: &Request, reply: &mut Value) {
    if refuses_unknown_tool(reply) {
        *reply = rpc::success(&request.id, text_result("there is no such tool"));
        reply["result"]["isError"] = true.into();
    }
}

pub fn status_unstructured(request: &Request, reply: &mut Value) {
    if calls(request, "status") {
        remove(reply.get_mut("result"), "structuredContent");
    }
}

pub fn status_omits_member(request: &Request, reply: &mut Value) {
    if calls(request, "status") && structured(reply).is_some() {
        reply["result"] = structured_result(json!({"state": "ready"}));
    }
}

pub fn add_sum_as_string(_: &Request, reply: &mut Value) {
    if let Some(sum) = structured(reply).and_then(|content| content.get("sum")) {
        reply["result"] = structured_result(json!({"sum": sum.to_string()}));
    }
}

pub fn no_text_copy(_: &Request, reply: &mut Value) {
    if structured(reply).is_some() {
        reply["result"]["content"] = json!([]);
    }
}

pub fn text_copy_is_prose(_: &Request, reply: &mut Value) {
    if structured(reply).is_some() {
        replace(reply, "/result/content/0/text", "See the structured content.".into());
    }
}

/// The text is JSON, but not the same JSON.
pub fn text_copy_differs(_: &Request, reply: &mut Value) {
    if let Some(wrapped) = structured(reply).map(|content| json!({"result": content})) {
        replace(reply, "/result/content/0/text", wrapped.to_string().into());
    }
}

/// The made-up success fits the tool's output schema, so that no second clause breaks.
fn accept_despite(complaint: &str, request: &Request, reply: &mut Value) {
    let result = &reply["result"];
    if result["isError"] == true && result["content"][0]["text"].as_str().is_some_and(|why| why.contains(complaint)) {
        reply["result"] =
            if calls(request, "add") { structured_result(json!({"sum": 0})) } else { text_result("done") };
    }
}

fn calls(request: &Request, tool: &str) -> bool {
    request.method == "tools/call" && request.params["name"] == tool
}

fn has_code(reply: &Value, code: i64) -> bool {
    reply["error"]["code"] == code
}

fn refuses_unknown_tool(reply: &Value) -> bool {
    has_code(reply, INVALID_PARAMS) && reply["error"]["message"].as_str().is_some_and(|why| why.contains("no tool"))
}

fn structured(reply: &Value) -> Option<&Value> {
    reply.pointer("/result/structuredContent")
}

fn last_page(reply: &mut Value) -> Option<&mut Vec<Value>> {
    let result = reply.get_mut("result").filter(|result| result.get("nextCursor").is_none())?;
    result.get_mut("tools")?.as_array_mut()
}

fn listed<'a>(reply: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    reply.pointer_mut("/result/tools")?.as_array_mut()?.iter_mut().find(|tool| tool["name"] == name)
}

fn replace(reply: &mut Value, pointer: &str, value: Value) {
    if let Some(place) = reply.pointer_mut(pointer) {
        *place = value;
    }
}

fn remove(object: Option<&mut Value>, member: &str) {
    if let Some(Value::Object(members)) = object {
        members.remove(member);
    }
}
