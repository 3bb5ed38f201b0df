//! JSON-RPC 2.0 messages, narrowed as MCP narrows them: no batches, no null ids, named parameters only.

use serde_json::{Value, json};

/// The longest HTTP body or stdio line that is accepted.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;

pub struct Request {
    pub id: Value,
    pub method: String,
    /// Null when the request has none.
    pub params: Value,
}

pub struct Error {
    code: i64,
    message: String,
}

impl Error {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn reply(&self, id: &Value) -> Value {
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": self.code, "message": self.message}})
    }
}

pub fn success(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

/// Reads one message. Notifications and responses need no answer, so they give `None`; `Err` is the reply to send.
pub fn parse(bytes: &[u8]) -> Result<Option<Request>, Value> {
    let message: Value = serde_json::from_slice(bytes)
        .map_err(|error| Error::new(PARSE_ERROR, format!("the message is not JSON: {error}")).reply(&Value::Null))?;
    let id = message.get("id").filter(|id| id.is_string() || id.is_number());
    let invalid = |why: &str| Err(Error::new(INVALID_REQUEST, why).reply(id.unwrap_or(&Value::Null)));

    if message["jsonrpc"] != "2.0" {
        return invalid("send one object, with `jsonrpc` set to \"2.0\"");
    }
    let is_response = message.get("result").is_some() || message.get("error").is_some();
    let method = match message.get("method") {
        Some(Value::String(method)) => method.clone(),
        None if is_response => return Ok(None),
        _ => return invalid("`method` must be a string"),
    };
    if message.get("params").is_some_and(|params| !params.is_object()) {
        return invalid("`params` must be an object");
    }
    match id {
        Some(id) => Ok(Some(Request { id: id.clone(), method, params: message["params"].clone() })),
        None if message.get("id").is_some() => invalid("`id` must be a string or a number"),
        None => Ok(None),
    }
}
