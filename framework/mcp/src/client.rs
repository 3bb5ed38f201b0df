//! The client that a line plays.

use serde_json::{Value, json};

const METHOD_NOT_FOUND: i64 = -32601;
const INTERNAL_ERROR: i64 = -32603;

/// What a client declares, and how it answers a server's requests. By default it declares nothing.
#[derive(Debug, Clone)]
pub struct Client {
    capabilities: Value,
    answer: fn(&Value) -> Option<Value>,
}

impl Default for Client {
    fn default() -> Self {
        Self::new(json!({}), |_| None)
    }
}

impl Client {
    /// `answer` gives the result for a request, or `None` where the client is to fail.
    pub fn new(capabilities: Value, answer: fn(&Value) -> Option<Value>) -> Self {
        Self {
            capabilities,
            answer,
        }
    }

    /// What it declares.
    pub fn capabilities(&self) -> &Value {
        &self.capabilities
    }

    /// Its result for a request, if it has one.
    pub fn result_for(&self, request: &Value) -> Option<Value> {
        match request["method"].as_str() {
            Some("ping") => Some(json!({})),
            _ => (self.answer)(request),
        }
    }

    pub(crate) fn reply_to(&self, request: &Value) -> Value {
        let mut reply = json!({ "jsonrpc": "2.0", "id": request["id"] });
        let method = request["method"].as_str().unwrap_or_default();
        let feature = method.split('/').next().unwrap_or_default();
        match self.result_for(request) {
            Some(result) => reply["result"] = result,
            None if self.capabilities.get(feature).is_some() => {
                reply["error"] = json!({ "code": INTERNAL_ERROR, "message": "The client failed" });
            }
            None => {
                reply["error"] = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" })
            }
        }
        reply
    }
}
