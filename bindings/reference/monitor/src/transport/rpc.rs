//! JSON-RPC 2.0. Each call becomes the request that REST would make, so the two cannot drift apart.

use std::mem;
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::Service;
use crate::failure::{Code, Failure};
use crate::fields::plain;
use crate::message::Request;
use crate::routes::{self, Action};

const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// The response to a call or a batch; null if there were only notifications.
pub(super) async fn answer(service: &Service, mut envelope: Request) -> Value {
    match mem::take(&mut envelope.body) {
        Value::Array(calls) if !calls.is_empty() => {
            let mut responses = Vec::new();
            for call in calls {
                responses.extend(answer_call(service, &envelope, &call).await);
            }
            if responses.is_empty() { Value::Null } else { responses.into() }
        }
        call => answer_call(service, &envelope, &call).await.unwrap_or_default(),
    }
}

async fn answer_call(service: &Service, envelope: &Request, call: &Value) -> Option<Value> {
    let Some(method) = call["method"].as_str().filter(|_| call["jsonrpc"] == "2.0") else {
        let failure = Code::INVALID.because("a call needs `jsonrpc: \"2.0\"` and a `method`");
        return Some(json!({ "jsonrpc": "2.0", "id": call["id"], "error": refusal(INVALID_REQUEST, failure) }));
    };
    let outcome = invoke(service, envelope, method, &call["params"]).await;
    // A notification has no id and gets no response.
    let id = call.get("id")?;
    Some(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
    })
}

async fn invoke(service: &Service, envelope: &Request, method: &str, params: &Value) -> Result<Value, Value> {
    let unknown = || refusal(METHOD_NOT_FOUND, Code::NOT_FOUND.because(format!("no such method: {method}")));
    let action = routes::by_rpc_method(method).ok_or_else(unknown)?;
    let mut params = match params {
        Value::Null => Map::new(),
        Value::Object(params) => params.clone(),
        _ => return Err(refusal(INVALID_PARAMS, Code::INVALID.because("`params` must be an object"))),
    };
    // Taken out, so that it cannot reach the log as part of a refused input.
    let token = params.remove("token").and_then(|token| token.as_str().map(String::from));
    let target = match action {
        Action::Create | Action::Subscribe => String::new(),
        _ => take_target(&mut params, if method.starts_with("monitors/") { "monitor" } else { "subscription" }),
    };
    let request = Request {
        action,
        target,
        query: if action == Action::Pull { query(&params) } else { Vec::new() },
        body: params.into(),
        token: token.or_else(|| envelope.token.clone()),
        received: Instant::now(),
        ..envelope.clone()
    };
    let reply = service.answer(&request).await;
    match reply.refusal {
        None => Ok(reply.body),
        Some(code) => Err(error(code.rpc, reply.body)),
    }
}

/// What REST has in the path is named by `key`, or by `id`.
fn take_target(params: &mut Map<String, Value>, key: &str) -> String {
    params.remove(key).or(params.remove("id")).as_ref().map(plain).unwrap_or_default()
}

/// A pull's parameters as a query. Filter keys may stand among them, or under `filter`.
fn query(params: &Map<String, Value>) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for (key, value) in params {
        match value {
            Value::Null => {}
            Value::Object(filter) if key == "filter" => pairs.extend(query(filter)),
            Value::Array(items) => pairs.push((key.clone(), items.iter().map(plain).collect::<Vec<_>>().join(","))),
            _ => pairs.push((key.clone(), plain(value))),
        }
    }
    pairs
}

fn refusal(code: i32, failure: Failure) -> Value {
    error(code, failure.into_json())
}

fn error(code: i32, rest_body: Value) -> Value {
    json!({ "code": code, "message": rest_body["error"], "data": rest_body })
}
