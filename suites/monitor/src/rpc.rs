//! JSON-RPC, which mirrors REST: any check can be run through it.

use plumbline::suite::{LoadedSuite, Stop};
use plumbline_http::{Request, Response};
use serde_json::{Value, json};

use crate::api::request;
use crate::fit::{TEXT, fit};
use crate::objects;

const ID: &str = "conformance-1";
/// Numbered from -32000 down.
const CODES: [&str; 19] = [
    "INVALID_FILTER",
    "UNKNOWN_VOCABULARY",
    "TIER_NOT_ASSERTABLE",
    "INVALID",
    "CAPABILITY_MISSING",
    "UNAUTHORIZED",
    "NOT_FOUND",
    "DUPLICATE",
    "CURSOR_BACKWARDS",
    "CURSOR_EXPIRED",
    "LEASE_HELD",
    "LEASE_LOST",
    "EVIDENCE_REQUIRED",
    "OVER_BUDGET",
    "PROVENANCE_CEILING",
    "ORIGIN_REFUSED",
    "TOO_LARGE",
    "UNAVAILABLE",
    "DEAD_LETTERED",
];

pub(crate) fn call(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": ID, "method": method, "params": params })
}

pub(crate) fn post(body: &Value, token: Option<&str>) -> Request {
    request("POST", "/rpc", token).json(body)
}

/// The call that stands for a request, if one does.
pub(crate) fn call_for(rest: &Request) -> Option<Request> {
    let (path, query) = rest.url.split_once('?').unwrap_or((&rest.url, ""));
    let mut params = if rest.body.is_empty() {
        pull_params(query)
    } else {
        serde_json::from_str(&rest.body).ok()?
    };
    let token = rest
        .headers
        .get("authorization")
        .and_then(|value| value.split(' ').nth(1));
    let (method, named) = match path.strip_prefix("/mp/v0/")?.split('/').collect::<Vec<_>>()[..] {
        ["discover"] => ("monitors/discover".to_owned(), None),
        ["monitors"] if rest.method == "GET" => ("monitors/list".to_owned(), None),
        ["monitors"] => (
            "monitors/create".to_owned(),
            token.map(|token| ("registration_token", token)),
        ),
        ["monitors", id] => ("monitors/get".to_owned(), Some(("id", id))),
        ["monitors", id, "observations"] => ("monitors/publish".to_owned(), Some(("id", id))),
        ["monitors", id, action] => (format!("monitors/{action}"), Some(("id", id))),
        ["subscriptions"] => ("feeds/subscribe".to_owned(), None),
        ["subscriptions", id, action] if action != "stream" => {
            (format!("feeds/{action}"), Some(("subscription", id)))
        }
        ["subscriptions", id, "leases", action] => {
            (format!("leases/{action}"), Some(("subscription", id)))
        }
        _ => return None,
    };
    named
        .into_iter()
        .for_each(|(name, value)| params[name] = json!(value));
    Some(post(&call(&method, params), token))
}

fn pull_params(query: &str) -> Value {
    let mut params = json!({});
    for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        match name {
            "cursor" | "wait" | "limit" => {
                params[name] = value
                    .parse::<u64>()
                    .map_or_else(|_| json!(value), Value::from)
            }
            "since" | "until" | "text" => params["filter"][name] = json!(value),
            _ => {
                let list = &mut params["filter"][name.replace("%23", "#")];
                *list = list
                    .as_array()
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain(value.split(',').map(Value::from))
                    .collect();
            }
        }
    }
    params
}

/// The response that REST would have given.
pub(crate) fn as_rest(suite: &LoadedSuite, mut response: Response) -> Result<Response, Stop> {
    response.demand_status(&[200])?;
    let reply = response.json()?;
    fit("JSON-RPC", &reply, &json!({ "jsonrpc": "2.0", "id": ID }))?;
    demand!(
        reply.get("result").is_some() != reply.get("error").is_some(),
        "the reply has not just one of `result` and `error`"
    );
    let Some(error) = reply.get("error") else {
        response.text = reply["result"].to_string();
        return Ok(response);
    };
    let number = CODES
        .iter()
        .position(|code| error["data"]["code"] == *code)
        .map(|at| -32000 - at as i64);
    fit(
        "the JSON-RPC error",
        error,
        &json!({ "code": number, "message": TEXT, "data": { "code": TEXT } }),
    )?;
    (response.status, response.text) = (
        objects::status_of(suite, &error["data"]["code"])?.unwrap_or(400),
        error["data"].to_string(),
    );
    Ok(response)
}
