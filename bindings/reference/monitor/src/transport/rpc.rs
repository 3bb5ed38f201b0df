//! JSON-RPC 2.0. Each call becomes the request that REST would make, so the two cannot drift apart.

use std::time::Instant;

use serde_json::{Map, Value, json};

use super::Service;
use crate::failure::{Code, Outcome};
use crate::fields::plain;
use crate::message::{Reply, Request};
use crate::model::filter::PULL_PARAMETERS;
use crate::routes::{self, Action};

/// The response to a call or a batch.
pub(super) async fn answer(service: &Service, envelope: Request, calls: &Value) -> Value {
    // Each call copies the envelope, which must not cost it the whole batch.
    let envelope = Request {
        body: Value::Null,
        ..envelope
    };
    match calls {
        Value::Array(calls) if !calls.is_empty() => {
            let mut responses = Vec::new();
            for call in calls {
                responses.push(answer_call(service, &envelope, call).await);
            }
            responses.into()
        }
        call => answer_call(service, &envelope, call).await,
    }
}

/// Upstream has no notifications and none of JSON-RPC's own error numbers, so neither has this.
async fn answer_call(service: &Service, envelope: &Request, call: &Value) -> Value {
    let reply = match translate(envelope, call) {
        Ok(request) => service.answer(&request).await,
        Err(failure) => Reply::from(failure),
    };
    match reply.refusal {
        None => json!({ "jsonrpc": "2.0", "id": call["id"], "result": reply.body }),
        Some(code) => {
            let error =
                json!({ "code": code.rpc, "message": reply.body["error"], "data": reply.body });
            json!({ "jsonrpc": "2.0", "id": call["id"], "error": error })
        }
    }
}

fn translate(envelope: &Request, call: &Value) -> Outcome<Request> {
    let method = call["method"].as_str().filter(|_| call["jsonrpc"] == "2.0");
    let method = method
        .ok_or_else(|| Code::INVALID.because("a call needs `jsonrpc: \"2.0\"` and a `method`"))?;
    let action = routes::by_rpc_method(method)
        .ok_or_else(|| Code::NOT_FOUND.because(format!("no such method: {method}")))?;
    let mut params = match &call["params"] {
        Value::Null => Map::new(),
        Value::Object(params) => params.clone(),
        _ => return Err(Code::INVALID.because("`params` must be an object")),
    };
    let token = envelope.token.clone().or(take_token(&mut params));
    let target = match action {
        Action::Create | Action::Subscribe => None,
        _ if method.starts_with("monitors/") => take_first(&mut params, ["id", "monitor"]),
        _ => take_first(&mut params, ["subscription", "id"]),
    };
    Ok(Request {
        action,
        target: target.unwrap_or_default(),
        is_rpc_call: true,
        query: if action == Action::Pull {
            pull_query(&params)
        } else {
            Vec::new()
        },
        body: params.into(),
        // A create reads only `registration_token`.
        token: token.filter(|_| action != Action::Create),
        received: Instant::now(),
        ..envelope.clone()
    })
}

/// Empties both places, so that no token can reach the log as part of a refused input.
fn take_token(params: &mut Map<String, Value>) -> Option<String> {
    let in_meta = params
        .remove("_meta")
        .and_then(|meta| meta["ai.mentu/bearer"].as_str().map(String::from));
    in_meta.or(take_first(params, ["bearer"]))
}

/// Removes all of `keys`, and returns the first that has a value.
fn take_first<const N: usize>(params: &mut Map<String, Value>, keys: [&str; N]) -> Option<String> {
    keys.map(|key| params.remove(key))
        .iter()
        .flatten()
        .find(|value| !value.is_null())
        .map(plain)
}

/// The filter stays in the body, since a query cannot hold a null or a value with a comma.
fn pull_query(params: &Map<String, Value>) -> Vec<(String, String)> {
    let given = params
        .iter()
        .filter(|(key, value)| PULL_PARAMETERS.contains(&key.as_str()) && !value.is_null());
    given
        .map(|(key, value)| (key.clone(), plain(value)))
        .collect()
}
