//! Faults in a single message, sent or received.

use super::wire::{is_reply, remove};
use crate::connection::{NEWEST_LEGACY, REVISIONS};
use crate::{mirror, modern, url};
use serde_json::{Value, json};

pub fn no_jsonrpc_member(message: &mut Value) {
    if message.get("id").is_none() {
        remove(message, "", "jsonrpc");
    }
}

pub fn result_with_null_error(message: &mut Value) {
    if message.get("result").is_some() {
        message["error"] = Value::Null;
    }
}

pub fn reply_id_as_string(message: &mut Value) {
    if is_reply(message) && message["id"].is_number() {
        message["id"] = json!(message["id"].to_string());
    }
}

pub fn no_client_version(message: &mut Value) {
    remove(message, "/params/clientInfo", "version");
    remove(
        message,
        "/params/_meta/io.modelcontextprotocol~1clientInfo",
        "version",
    );
}

pub fn null_cursor(message: &mut Value) {
    if message["method"] == "tools/list" && message["params"].get("cursor").is_none() {
        message["params"]["cursor"] = Value::Null;
    }
}

pub fn assumes_tools(message: &mut Value) {
    if let Some(Value::Object(capabilities)) = message.pointer_mut("/result/capabilities") {
        capabilities.insert("tools".into(), json!({}));
    }
}

pub fn refuses_ping(message: &mut Value) {
    if remove(message, "", "result").is_some() {
        message["error"] = json!({"code": -32601, "message": "No method ping"});
    }
}

pub fn accepts_any_revision(message: &mut Value) {
    if let Some(version) = message.pointer_mut("/result/protocolVersion")
        && !REVISIONS.iter().any(|known| version == known)
    {
        *version = json!(NEWEST_LEGACY);
    }
}

pub fn keeps_invalid_tool(message: &mut Value) {
    for schema in tools(message).filter_map(|tool| tool.get_mut("inputSchema")) {
        if mirror::headers(schema, &Value::Null).is_none() {
            *schema = schema
                .to_string()
                .replace("x-mcp-header", "x-ignored")
                .parse()
                .unwrap_or_default();
        }
    }
}

pub fn capabilities_only_once(message: &mut Value) {
    if message["method"] != "server/discover" {
        remove(message, "/params/_meta", modern::CAPABILITIES);
    }
}

pub fn accepts_any_result_type(message: &mut Value) {
    if message["result"]["resultType"] != "input_required" {
        remove(message, "/result", "resultType");
    }
}

pub fn drops_request_state(message: &mut Value) {
    remove(message, "/params", "requestState");
}

pub fn invents_request_state(message: &mut Value) {
    if message["params"].get("inputResponses").is_some()
        && message["params"].get("requestState").is_none()
    {
        message["params"]["requestState"] = json!("");
    }
}

pub fn no_version_retry(message: &mut Value) {
    remove(message, "/error/data", "supported");
}

pub fn empty_cursor_ends(message: &mut Value) {
    if message["result"]["nextCursor"] == "" {
        remove(message, "/result", "nextCursor");
    }
}

pub fn escapes_cursor(message: &mut Value) {
    if let Some(Value::String(cursor)) = message.pointer_mut("/params/cursor") {
        *cursor = url::escape(cursor);
    }
}

pub fn fractional_progress_token(message: &mut Value) {
    if let Some(token) = message.pointer_mut("/params/_meta/progressToken") {
        *token = json!(token.as_f64().unwrap_or_default() + 0.5);
    }
}

pub fn trusts_output(message: &mut Value) {
    for tool in tools(message) {
        remove(tool, "", "outputSchema");
    }
}

pub fn roots_wrong_code(message: &mut Value) {
    if message["error"]["message"] == "No method roots/list" {
        message["error"]["code"] = json!(-32603);
    }
}

pub fn https_root(message: &mut Value) {
    let Some(Value::Object(responses)) = message.pointer_mut("/params/inputResponses") else {
        return;
    };
    for response in responses.values_mut() {
        if let Some(uri) = response.pointer_mut("/roots/0/uri") {
            *uri = json!("https://example.invalid/project");
        }
    }
}

fn tools(message: &mut Value) -> impl Iterator<Item = &mut Value> {
    message
        .pointer_mut("/result/tools")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}
