//! The endpoint as the modern revision has it: each POST stands alone, and its headers repeat its body.

use super::stream::Stream;
use super::{Request, Response, VERSION_HEADER, posted};
use crate::features::tools;
use crate::options::MODERN;
use crate::protocol::{Peer, Service, modern};
use crate::rpc::{self, Error, HEADER_MISMATCH, INVALID_REQUEST, Kind, METHOD_NOT_FOUND};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::sync::Arc;

pub fn serve(service: &Service, request: &Request) -> Result<Response, Response> {
    let message = posted(request)?;
    match rpc::kind(&message).map_err(|reply| Response::json(400, &reply))? {
        Kind::Request => check_headers(request, &message)?,
        Kind::Notification => {}
        Kind::Reply => {
            return Err(
                request.refuse(400, "this server sends no requests, so it takes no replies")
            );
        }
    }
    let stream = Arc::<Stream>::default();
    // Hanging up is how a modern client cancels.
    service.receive(
        &Peer::passing(MODERN),
        &message,
        stream.sink(),
        Some(&request.over),
    );
    let Some(first) = stream.first(|_| true) else {
        return Ok(Response::empty(202));
    };
    let status = match first["error"]["code"].as_i64() {
        None if first.get("method").is_some() || message["method"] == "tools/call" => {
            return Ok(Response::stream(stream.read(0)));
        }
        Some(METHOD_NOT_FOUND) => 404,
        Some(code) if code == INVALID_REQUEST || modern::check(&message["params"]).is_err() => 400,
        _ => 200,
    };
    Ok(Response::json(status, &first))
}

/// Each header that repeats a part of the message, with that part.
pub fn mirrors(message: &Value) -> Vec<(String, &Value)> {
    let params = &message["params"];
    let mut mirrors = vec![
        (VERSION_HEADER.into(), &params["_meta"][modern::VERSION]),
        ("Mcp-Method".into(), &message["method"]),
    ];
    match message["method"].as_str() {
        Some("tools/call" | "prompts/get") => mirrors.push(("Mcp-Name".into(), &params["name"])),
        Some("resources/read") => mirrors.push(("Mcp-Name".into(), &params["uri"])),
        _ => {}
    }
    if message["method"] == "tools/call" {
        let arguments = tools::mirrored(&params["name"]).into_iter();
        mirrors.extend(arguments.map(|(name, header)| (header, &params["arguments"][name])));
    }
    mirrors
}

/// A body with no version, or with a part of the wrong type, is left to be refused for that.
fn check_headers(request: &Request, message: &Value) -> Result<(), Response> {
    if !message["params"]["_meta"][modern::VERSION].is_string() {
        return Ok(());
    }
    for (header, part) in mirrors(message) {
        let encodable = header == "Mcp-Name" || header.starts_with("Mcp-Param-");
        let read = |value: &str| {
            if encodable {
                decode(value)
            } else {
                Some(value.to_owned())
            }
        };
        let matches = match part {
            Value::String(part) => request.values(&header).map(read).eq([Some(part.clone())]),
            Value::Null => request.header(&header).is_none(),
            _ => true,
        };
        if !matches {
            let error = Error::new(
                HEADER_MISMATCH,
                format!("{header} must repeat what the body says"),
            );
            return Err(Response::json(400, &error.reply(&message["id"])));
        }
    }
    Ok(())
}

fn decode(value: &str) -> Option<String> {
    match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => value.is_ascii().then(|| value.to_owned()),
    }
}
