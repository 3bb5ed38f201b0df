//! MCP over JSON-RPC 2.0, as the hosted server speaks it: no handshake and no session.

use serde_json::{Value, json};

use crate::service::{Answer, Service};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// The reply to one message. A notification has none.
pub(crate) fn reply(service: &dyn Service, body: &[u8]) -> Option<Value> {
    let Ok(message) = serde_json::from_slice::<Value>(body) else {
        return Some(error(
            &Value::Null,
            PARSE_ERROR,
            "Send one JSON-RPC message as JSON.",
        ));
    };
    let (Some("2.0"), Some(method)) = (message["jsonrpc"].as_str(), message["method"].as_str())
    else {
        return Some(error(
            &message["id"],
            INVALID_REQUEST,
            "Send one object with `jsonrpc: \"2.0\"` and a `method`.",
        ));
    };
    let id = message.get("id")?;
    Some(match method {
        "tools/list" => success(id, json!({"tools": service.tools()})),
        "tools/call" => call(service, id, &message["params"]),
        _ => error(
            id,
            METHOD_NOT_FOUND,
            "This is a stand-in, not the FLOP network. It needs no handshake: call tools/list or tools/call.",
        ),
    })
}

fn call(service: &dyn Service, id: &Value, params: &Value) -> Value {
    let Some(tool) = params["name"].as_str() else {
        return error(id, INVALID_PARAMS, "Name the tool in `params.name`.");
    };
    match service.call(tool, params.get("arguments").unwrap_or(&json!({}))) {
        Some(answer) => success(id, tool_result(answer)),
        None => error(
            id,
            INVALID_PARAMS,
            &format!("There is no tool `{tool}`. See tools/list."),
        ),
    }
}

fn tool_result(answer: Answer) -> Value {
    let content = |text: String| json!([{"type": "text", "text": text}]);
    match answer {
        Answer::Json(value) => json!({"content": content(value.to_string())}),
        Answer::Structured(value) => {
            json!({"content": content(value.to_string()), "structuredContent": value})
        }
        Answer::Prose(text) => json!({"content": content(text)}),
        Answer::Failure(text) => json!({"content": content(text), "isError": true}),
    }
}

fn success(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
