//! The MCP methods, apart from any transport.

use crate::rpc::{self, Error, INVALID_PARAMS, METHOD_NOT_FOUND, Request};
use crate::tools::Tools;
use serde_json::{Value, json};

/// Newest first.
pub const REVISIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
const LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
const PAGE_SIZE: usize = 2;

/// Turns a request into the messages to send: any notifications, then the reply.
pub type Responder = Box<dyn Fn(&Request) -> Vec<Value> + Send + Sync>;

pub fn responder() -> Responder {
    let tools = Tools::new();
    Box::new(move |request| {
        let reply = match dispatch(&tools, request) {
            Ok(result) => rpc::success(&request.id, result),
            Err(error) => error.reply(&request.id),
        };
        if request.method == "tools/call" { vec![call_notice(), reply] } else { vec![reply] }
    })
}

fn dispatch(tools: &Tools, request: &Request) -> Result<Value, Error> {
    match request.method.as_str() {
        "initialize" => initialize(&request.params),
        "ping" => Ok(json!({})),
        "logging/setLevel" => set_level(&request.params),
        "tools/list" => list_tools(tools, &request.params),
        "tools/call" => call_tool(tools, &request.params),
        other => Err(Error::new(METHOD_NOT_FOUND, format!("there is no method `{other}`"))),
    }
}

fn initialize(params: &Value) -> Result<Value, Error> {
    let requested = string_param(params, "protocolVersion")?;
    if !params["capabilities"].is_object() || !params["clientInfo"].is_object() {
        return Err(Error::new(INVALID_PARAMS, "`capabilities` and `clientInfo` must be objects"));
    }
    Ok(json!({
        "protocolVersion": if REVISIONS.contains(&requested) { requested } else { REVISIONS[0] },
        "capabilities": {"tools": {}, "logging": {}},
        "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
    }))
}

/// Exists to catch a client that takes the first message for its answer.
fn call_notice() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "calling a tool"}})
}

/// Sending the call notice takes the `logging` capability, which brings this method. No level silences the notice.
fn set_level(params: &Value) -> Result<Value, Error> {
    if !LOG_LEVELS.contains(&string_param(params, "level")?) {
        return Err(Error::new(INVALID_PARAMS, format!("`level` must be one of {}", LOG_LEVELS.join(", "))));
    }
    Ok(json!({}))
}

fn list_tools(tools: &Tools, params: &Value) -> Result<Value, Error> {
    let descriptors = tools.descriptors();
    let pages: Vec<_> = descriptors.chunks(PAGE_SIZE).collect();
    let page = match params.get("cursor") {
        None => 0,
        Some(given) => (1..pages.len())
            .find(|&page| *given == cursor(page))
            .ok_or_else(|| Error::new(INVALID_PARAMS, "unknown `cursor`; pass a `nextCursor` back unchanged"))?,
    };
    let mut result = json!({"tools": pages[page]});
    if page + 1 < pages.len() {
        result["nextCursor"] = cursor(page + 1).into();
    }
    Ok(result)
}

/// Scrambled, so that a client cannot get by with counting pages.
fn cursor(page: usize) -> String {
    format!("{:016x}", (page as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn call_tool(tools: &Tools, params: &Value) -> Result<Value, Error> {
    let name = string_param(params, "name")?;
    let no_arguments = json!({});
    let arguments = params.get("arguments").unwrap_or(&no_arguments);
    if !arguments.is_object() {
        return Err(Error::new(INVALID_PARAMS, "`arguments` must be an object"));
    }
    tools.call(name, arguments).ok_or_else(|| Error::new(INVALID_PARAMS, format!("there is no tool `{name}`")))
}

fn string_param<'a>(params: &'a Value, name: &str) -> Result<&'a str, Error> {
    params[name].as_str().ok_or_else(|| Error::new(INVALID_PARAMS, format!("`{name}` must be a string")))
}
