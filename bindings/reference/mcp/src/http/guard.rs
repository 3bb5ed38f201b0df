//! Authorization, as far as it concerns a resource server.

use super::{PATH, Request, Response};
use serde_json::json;

/// The one bearer token that a guarded server accepts.
pub const TOKEN: &str = "reference-token-7f3a9c";

pub const CHALLENGE_HEADER: &str = "WWW-Authenticate";
const METADATA: &str = "/.well-known/oauth-protected-resource";
const SCOPE: &str = "mcp";

pub fn is_for_metadata(request: &Request) -> bool {
    request.method == "GET" && matches!(request.path.strip_prefix(METADATA), Some("" | PATH))
}

/// Nobody issues the token. The server names itself as the issuer, so that no client is sent to another host.
pub fn metadata(request: &Request) -> Response {
    let metadata = json!({
        "resource": format!("{}{PATH}", request.base),
        "authorization_servers": [request.base],
        "scopes_supported": [SCOPE],
        "bearer_methods_supported": ["header"],
    });
    Response::json(200, &metadata)
}

pub fn check(request: &Request) -> Result<(), Response> {
    let mut words = request
        .header("Authorization")
        .unwrap_or_default()
        .split_whitespace();
    let is_bearer = words
        .next()
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case("Bearer"));
    let (status, error) = match (words.next(), words.next()) {
        // RFC 6750 gives no error code to a client that has not tried.
        _ if !is_bearer => (401, ""),
        (Some(TOKEN), None) => return Ok(()),
        (Some(_), None) => (401, r#", error="invalid_token""#),
        _ => (400, r#", error="invalid_request""#),
    };
    let challenge = format!(
        r#"Bearer resource_metadata="{}{METADATA}{PATH}", scope="{SCOPE}"{error}"#,
        request.base
    );
    Err(Response::empty(status).with(CHALLENGE_HEADER, &challenge))
}
