//! What the stateless revision adds to a request and to its result.

use crate::connection::{Connection, MODERN};
use crate::error::{Result, fail};
use crate::transport::Headers;
use crate::{lifecycle, mirror};
use serde_json::{Value, json};

pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The client works on no files, so its one root is made up, and tells the server nothing about the machine.
const ROOT: &str = "file:///example/project";

const MOST_ROUNDS: usize = 16;

/// Adds what every modern request says about itself.
pub fn describe(method: &str, params: &mut Value, headers: &mut Headers) {
    let meta = &mut params["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
    meta["io.modelcontextprotocol/clientInfo"] = lifecycle::client_info();
    meta[CAPABILITIES] = json!({"roots": {}});
    headers.insert("mcp-method".into(), method.into());
    headers.extend(
        params["name"]
            .as_str()
            .map(|name| ("mcp-name".into(), mirror::encode(name))),
    );
}

/// Repeats a request, with whatever input the server asks for, until its result is complete. A legacy one always is.
pub fn complete(
    connection: &mut Connection,
    method: &str,
    params: Value,
    headers: &Headers,
) -> Result<Value> {
    let mut next = params.clone();
    for _ in 0..MOST_ROUNDS {
        let result = connection.request(method, next, headers)?;
        match result.get("resultType").filter(|_| connection.is_modern()) {
            None => return Ok(result),
            Some(kind) if kind == "complete" => return Ok(result),
            Some(kind) if kind == "input_required" && method == "tools/call" => {
                next = with_input(&params, &result)?
            }
            Some(kind) => return fail(format!("{kind} is not a resultType of {method}")),
        }
    }
    fail(format!(
        "the server still asks for input after {MOST_ROUNDS} rounds"
    ))
}

fn with_input(params: &Value, asked: &Value) -> Result<Value> {
    let mut params = params.clone();
    for (key, request) in asked["inputRequests"].as_object().into_iter().flatten() {
        if request["method"] != "roots/list" {
            return fail(format!(
                "the server asks for {}, which was not declared",
                request["method"]
            ));
        }
        params["inputResponses"][key] = json!({"roots": [{"uri": ROOT}]});
    }
    if let Some(state) = asked.get("requestState") {
        params["requestState"] = state.clone();
    }
    Ok(params)
}
