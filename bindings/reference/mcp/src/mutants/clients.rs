//! Servers that refuse a legal client, or let one client disturb another.

use super::edit::remove;
use super::{Mutant, mutant};
use crate::http::{Endpoint, Request, Response, SESSION_HEADER};
use crate::protocol::{Call, Core};
use crate::rpc::{self, Error};
use crate::wrap::Wrap::{Around, Before, BytesIn, Http};
use serde_json::{Value, json};

const CAPABILITIES: [&str; 6] = [
    "elicitation",
    "experimental",
    "extensions",
    "roots",
    "sampling",
    "tasks",
];
const MOST_BYTES: usize = 100 * 1024;

pub const ALL: &[Mutant] = &[
    mutant(
        "unknown-capability-refused",
        "MCP-OTHER-CLIENTS",
        Around(unknown_capability_refused),
    ),
    mutant(
        "unknown-meta-key-refused",
        "MCP-OTHER-CLIENTS",
        Around(unknown_meta_key_refused),
    ),
    mutant(
        "list-needs-params",
        "MCP-OTHER-CLIENTS",
        BytesIn(list_needs_params),
    ),
    mutant(
        "call-needs-arguments",
        "MCP-OTHER-CLIENTS",
        Before(call_needs_arguments),
    ),
    mutant(
        "charset-refused",
        "MCP-OTHER-CLIENTS",
        Http(|endpoint, request| refuse_parameters(endpoint, &request, "Content-Type", 415)),
    ),
    mutant(
        "q-values-refused",
        "MCP-OTHER-CLIENTS",
        Http(|endpoint, request| refuse_parameters(endpoint, &request, "Accept", 406)),
    ),
    mutant(
        "large-request-refused",
        "MCP-LARGE-REQUEST",
        BytesIn(large_request_refused),
    ),
    mutant(
        "new-session-ends-others",
        "MCP-ISOLATION",
        Http(new_session_ends_others),
    ),
    mutant(
        "delete-ends-all-sessions",
        "MCP-ISOLATION",
        Http(delete_ends_all_sessions),
    ),
];

fn unknown_capability_refused(core: &Core, call: Call) -> Option<Value> {
    let declared = if call.is_modern() {
        &call.capabilities
    } else {
        &call.params["capabilities"]
    };
    refuse_unknown(core, &call, declared, |name| CAPABILITIES.contains(&name))
}

fn unknown_meta_key_refused(core: &Core, call: Call) -> Option<Value> {
    refuse_unknown(core, &call, &call.params["_meta"], |key| {
        key == "progressToken" || key.starts_with("io.modelcontextprotocol/")
    })
}

fn refuse_unknown(
    core: &Core,
    call: &Call,
    object: &Value,
    is_known: fn(&str) -> bool,
) -> Option<Value> {
    let mut members = object.as_object().into_iter().flatten();
    match members.find(|(key, _)| !is_known(key)) {
        Some((key, _)) if !call.id.is_null() => {
            Some(Error::params(format!("unknown key `{key}`")).reply(&call.id))
        }
        _ => core.answer(call),
    }
}

/// A call cannot tell absent parameters from empty ones, so the message is spoilt before it is read.
fn list_needs_params(bytes: Vec<u8>) -> Vec<u8> {
    let mut message = rpc::parse(&bytes).unwrap_or_default();
    let is_list = message["method"]
        .as_str()
        .is_some_and(|method| method.ends_with("/list"));
    if !is_list || message.get("params").is_some() {
        return bytes;
    }
    message["params"] = json!({"cursor": null});
    message.to_string().into()
}

fn call_needs_arguments(call: &mut Call) {
    if call.method == "tools/call" && call.params.get("arguments").is_none() {
        call.params["arguments"] = Value::Null;
    }
}

fn refuse_parameters(
    endpoint: &Endpoint,
    request: &Request,
    header: &str,
    status: u16,
) -> Response {
    if request.values(header).any(|value| value.contains(';')) {
        return request.refuse(status, &format!("{header} takes no parameters"));
    }
    endpoint.handle(request)
}

/// The id is kept, so that the refusal finds its request.
fn large_request_refused(bytes: Vec<u8>) -> Vec<u8> {
    if bytes.len() <= MOST_BYTES {
        return bytes;
    }
    let Ok(mut message) = rpc::parse(&bytes) else {
        return bytes;
    };
    remove(&mut message, "/method");
    message.to_string().into()
}

fn new_session_ends_others(endpoint: &Endpoint, request: Request) -> Response {
    let earlier = endpoint.sessions.all();
    let response = endpoint.handle(&request);
    if response
        .headers
        .iter()
        .any(|(name, _)| *name == SESSION_HEADER)
    {
        for session in earlier {
            endpoint.sessions.end(&session);
        }
    }
    response
}

fn delete_ends_all_sessions(endpoint: &Endpoint, request: Request) -> Response {
    let response = endpoint.handle(&request);
    if request.method == "DELETE" && response.status == 200 {
        for session in endpoint.sessions.all() {
            endpoint.sessions.end(&session);
        }
    }
    response
}
