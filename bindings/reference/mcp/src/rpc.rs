//! JSON-RPC 2.0 messages, narrowed as MCP narrows them: no null ids, and named parameters only.

use serde_json::{Value, json};

/// The longest HTTP body or stdio line that is accepted.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;
pub const RESOURCE_NOT_FOUND: i64 = -32002;
pub const HEADER_MISMATCH: i64 = -32020;
pub const UNSUPPORTED_VERSION: i64 = -32022;

/// A result, or why there is none.
pub type Outcome = Result<Value, Error>;

#[derive(Clone)]
pub struct Error {
    code: i64,
    message: String,
    data: Option<Value>,
}

impl Error {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub fn with(self, data: Value) -> Self {
        Self {
            data: Some(data),
            ..self
        }
    }

    /// A null `id` is one that could not be read, and is left out.
    pub fn reply(self, id: &Value) -> Value {
        let mut reply =
            json!({"jsonrpc": "2.0", "error": {"code": self.code, "message": self.message}});
        if let Some(data) = self.data {
            reply["error"]["data"] = data;
        }
        if !id.is_null() {
            reply["id"] = id.clone();
        }
        reply
    }
}

#[derive(PartialEq)]
pub enum Kind {
    Request,
    Notification,
    Reply,
}

pub fn success(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn notification(name: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{name}"), "params": params})
}

pub fn request(id: &str, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method})
}

/// `Err` is the reply to send.
pub fn parse(bytes: &[u8]) -> Result<Value, Value> {
    serde_json::from_slice(bytes).map_err(|error| {
        Error::new(PARSE_ERROR, format!("the message is not JSON: {error}")).reply(&Value::Null)
    })
}

/// `Err` is the reply to send.
pub fn kind(message: &Value) -> Result<Kind, Value> {
    let has = |member| message.get(member).is_some();
    let why = if message["jsonrpc"] != "2.0" {
        "send one object, with `jsonrpc` set to \"2.0\""
    } else if !has("method") && (has("result") || has("error")) {
        return Ok(Kind::Reply);
    } else if !message["method"].is_string() {
        "`method` must be a string"
    } else if has("params") && !message["params"].is_object() {
        "`params` must be an object"
    } else if !has("id") {
        return Ok(Kind::Notification);
    } else if is_id(&message["id"]) {
        return Ok(Kind::Request);
    } else {
        "`id` must be a string or an integer"
    };
    Err(Error::new(INVALID_REQUEST, why).reply(id(message)))
}

/// The id under which to refuse a message, or null.
pub fn id(message: &Value) -> &Value {
    let is_reply = message.get("result").or(message.get("error")).is_some();
    if is_id(&message["id"]) && !is_reply {
        &message["id"]
    } else {
        &Value::Null
    }
}

/// Progress tokens follow the same rule.
pub fn is_id(value: &Value) -> bool {
    value.is_string() || value.is_i64() || value.is_u64()
}

/// The members of a batch, or the one message.
pub fn each(message: &Value) -> &[Value] {
    message
        .as_array()
        .map_or(std::slice::from_ref(message), Vec::as_slice)
}

pub fn string<'a>(object: &'a Value, name: &str) -> Result<&'a str, Error> {
    object[name]
        .as_str()
        .ok_or_else(|| Error::params(format!("`{name}` must be a string")))
}
