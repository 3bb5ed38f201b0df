//! Faults in getting a token and in sending it.

use super::wire::{Wire, remove};
use crate::error::Result;
use crate::oauth::RESOURCE_METADATA;
use crate::transport::{Request, Response};
use crate::url;
use serde_json::{Value, json};

/// As well as in the header, so that the server still lets it in.
pub fn token_in_query(request: &mut Request) {
    if let Some(token) = request
        .headers
        .get("authorization")
        .and_then(|value| value.strip_prefix("Bearer "))
    {
        request.url = url::with_query(&request.url, &[("access_token", token)]);
    }
}

pub fn ignores_challenge(wire: &Wire, request: Request) -> Result<Response> {
    let mut response = wire.inner.send(request)?;
    response
        .headers
        .entry("www-authenticate".into())
        .and_modify(|it| *it = it.replace("resource_metadata", "unread"));
    Ok(response)
}

pub fn root_metadata_first(wire: &Wire, request: Request) -> Result<Response> {
    let (origin, path) = url::split(&request.url);
    if path.starts_with(RESOURCE_METADATA) {
        let response = wire.inner.send(Request {
            url: format!("{origin}{RESOURCE_METADATA}"),
            ..request.clone()
        })?;
        if response.is_success() {
            return Ok(response);
        }
    }
    wire.inner.send(request)
}

pub fn no_pkce(request: &mut Request) {
    request.url = without(&request.url, "code_challenge");
    drop_from_grant(request, "code_verifier");
}

pub fn assumes_pkce(message: &mut Value) {
    if message.get("token_endpoint").is_some() {
        message["code_challenge_methods_supported"] = json!(["S256"]);
    }
}

pub fn authorizes_without_resource(request: &mut Request) {
    request.url = without(&request.url, "resource=");
}

pub fn redeems_without_resource(request: &mut Request) {
    drop_from_grant(request, "resource=");
}

pub fn ignores_issuer(wire: &Wire, request: Request) -> Result<Response> {
    let mut response = wire.inner.send(request)?;
    response
        .headers
        .entry("location".into())
        .and_modify(|location| *location = without(location, "iss="));
    Ok(response.edit(|metadata| {
        _ = remove(
            metadata,
            "",
            "authorization_response_iss_parameter_supported",
        )
    }))
}

/// Drops from a token request the fields that start with `prefix`.
fn drop_from_grant(request: &mut Request, prefix: &str) {
    if request.body.starts_with(b"grant_type=") {
        request.body = without(&String::from_utf8_lossy(&request.body), prefix).into();
    }
}

/// A URL or a form, less the fields that start with `prefix`.
fn without(text: &str, prefix: &str) -> String {
    let (start, fields) = text.split_at(text.find('?').map_or(0, |at| at + 1));
    start.to_owned()
        + &fields
            .split('&')
            .filter(|field| !field.starts_with(prefix))
            .collect::<Vec<_>>()
            .join("&")
}
