//! Faults in getting a token and in sending it.

use super::wire::{Wire, remove};
use crate::error::Result;
use crate::oauth::{OAUTH_METADATA, OPENID_METADATA, RESOURCE_METADATA};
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
    hide_from_challenge(&mut response, "resource_metadata");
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

pub fn is_openid_discovery(request: &Request) -> bool {
    request.url.contains(OPENID_METADATA)
}

/// Swaps the first two places to look.
pub fn openid_metadata_first(request: &mut Request) {
    let (origin, path) = url::split(&request.url);
    if let Some(tenant) = path.strip_prefix(OAUTH_METADATA) {
        request.url = format!("{origin}{OPENID_METADATA}{tenant}");
    } else if let Some(tenant) = path.strip_prefix(OPENID_METADATA) {
        request.url = format!("{origin}{OAUTH_METADATA}{tenant}");
    }
}

/// Swaps the two OpenID Connect URLs, which differ only for an issuer with a path.
pub fn appended_metadata_first(request: &mut Request) {
    let (origin, path) = url::split(&request.url);
    if let Some(tenant) = path.strip_prefix(OPENID_METADATA) {
        request.url = format!("{origin}{tenant}{OPENID_METADATA}");
    } else if let Some(tenant) = path.strip_suffix(OPENID_METADATA) {
        request.url = format!("{origin}{OPENID_METADATA}{tenant}");
    }
}

/// Takes the metadata's word for who the issuer is, and so accepts a redirect that names that issuer too.
pub fn trusts_metadata_issuer(wire: &Wire, request: Request) -> Result<Response> {
    let mut response = wire.overhear(request)?;
    let Some(asked) = wire.heard("/authorization_servers/0") else {
        return Ok(response);
    };
    if let Some(claimed) = wire.heard("/issuer") {
        replace_iss(&mut response, &asked, |iss| iss == claimed);
    }
    Ok(response.edit(move |metadata| {
        if let Some(issuer) = metadata.get_mut("issuer") {
            *issuer = json!(asked);
        }
    }))
}

/// The client then falls back on `scopes_supported`.
pub fn ignores_challenge_scope(wire: &Wire, request: Request) -> Result<Response> {
    let mut response = wire.inner.send(request)?;
    hide_from_challenge(&mut response, "scope");
    Ok(response)
}

pub fn no_application_type(message: &mut Value) {
    remove(message, "", "application_type");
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

pub fn forgives_issuer_slash(wire: &Wire, request: Request) -> Result<Response> {
    let mut response = wire.overhear(request)?;
    if let Some(issuer) = wire.heard("/issuer") {
        let trimmed = issuer.trim_end_matches('/');
        replace_iss(&mut response, &issuer, |iss| {
            iss.trim_end_matches('/') == trimmed
        });
    }
    Ok(response)
}

/// Puts `issuer` in place of a redirect's `iss`, if the fault `accepts` that.
fn replace_iss(response: &mut Response, issuer: &str, accepts: impl Fn(&str) -> bool) {
    if let Some(location) = response.headers.get_mut("location")
        && url::field(location, "iss").is_some_and(|iss| accepts(&iss))
    {
        *location = url::with_query(&without(location, "iss="), &[("iss", issuer)]);
    }
}

/// Renames a parameter of `WWW-Authenticate`, but leaves alone a URL in which the same word appears.
fn hide_from_challenge(response: &mut Response, name: &str) {
    if let Some(challenge) = response.headers.get_mut("www-authenticate") {
        for separator in [' ', '\t', ','] {
            let parameter = format!("{separator}{name}");
            *challenge = challenge.replace(&parameter, &format!("{separator}unread"));
        }
    }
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
