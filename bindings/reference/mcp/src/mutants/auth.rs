//! Faults in authorization. Each touches only what a guarded server sends or checks.

use super::edit::{edit_body, header, replace, set_header};
use super::{Mutant, mutant};
use crate::http::guard::{self, CHALLENGE_HEADER, TOKEN};
use crate::http::{Endpoint, Request, Response};
use crate::options::{MODERN, Options, POLLING};
use crate::wrap::Wrap::{Answer, Http};
use serde_json::json;

pub const ALL: &[Mutant] = &[
    mutant("any-token", "MCP-AUTH-TOKEN", Http(any_token)),
    mutant(
        "token-prefix-suffices",
        "MCP-AUTH-TOKEN",
        Http(token_prefix_suffices),
    ),
    mutant(
        "bad-token-gets-403",
        "MCP-AUTH-TOKEN",
        Answer(bad_token_gets_403),
    ),
    mutant(
        "no-authorization-servers",
        "MCP-AUTH-METADATA",
        Answer(no_authorization_servers),
    ),
    mutant(
        "metadata-of-another-resource",
        "MCP-AUTH-METADATA",
        Answer(metadata_of_another_resource),
    ),
    mutant(
        "challenge-without-metadata",
        "MCP-AUTH-CHALLENGE",
        Answer(|_, response| drop_parameter(response, "resource_metadata=")),
    ),
    // Under 2025-06-18 the challenge alone would break another clause.
    mutant(
        "metadata-not-discoverable",
        "MCP-AUTH-DISCOVERY",
        Answer(metadata_not_discoverable),
    )
    .on(Options::speaking(&[MODERN, POLLING])),
    mutant(
        "challenge-without-scope",
        "MCP-AUTH-SCOPE",
        Answer(|_, response| drop_parameter(response, "scope=")),
    ),
];

fn any_token(endpoint: &Endpoint, mut request: Request) -> Response {
    if request.header("Authorization").is_some() {
        set_header(
            &mut request,
            "Authorization",
            Some(&format!("Bearer {TOKEN}")),
        );
    }
    endpoint.handle(&request)
}

fn token_prefix_suffices(endpoint: &Endpoint, mut request: Request) -> Response {
    let right = format!("Bearer {TOKEN}");
    if request
        .header("Authorization")
        .is_some_and(|given| given.starts_with(&right))
    {
        set_header(&mut request, "Authorization", Some(&right));
    }
    endpoint.handle(&request)
}

fn bad_token_gets_403(request: &Request, response: &mut Response) {
    if response.status == 401 && request.header("Authorization").is_some() {
        response.status = 403;
    }
}

fn no_authorization_servers(_: &Request, response: &mut Response) {
    edit_body(response, |metadata| {
        replace(metadata, "/authorization_servers", json!([]))
    });
}

fn metadata_of_another_resource(_: &Request, response: &mut Response) {
    edit_body(response, |metadata| {
        replace(metadata, "/resource", "https://mcp.example.invalid/mcp")
    });
}

fn metadata_not_discoverable(request: &Request, response: &mut Response) {
    drop_parameter(response, "resource_metadata=");
    if guard::is_for_metadata(request) {
        *response = Response::empty(404);
    }
}

fn drop_parameter(response: &mut Response, name: &str) {
    if let Some(challenge) = header(response, CHALLENGE_HEADER) {
        let parameters = challenge.trim_start_matches("Bearer ").split(", ");
        let kept: Vec<_> = parameters
            .filter(|parameter| !parameter.starts_with(name))
            .collect();
        *challenge = format!("Bearer {}", kept.join(", "));
    }
}
