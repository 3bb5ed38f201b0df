//! Faults in single HTTP exchanges.

use super::edit::{drop_header, edit_body, header, recode, restatus, set_header};
use super::modern::MODERN_ONLY;
use super::{Mutant, mutant};
use crate::http::{
    BUFFERING_HEADER, Endpoint, JSON, Request, Response, SESSION_HEADER, VERSION_HEADER, modern,
};
use crate::options::BATCHING;
use crate::random;
use crate::rpc::INVALID_REQUEST;
use crate::wrap::Wrap::{Answer, Http};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

pub const ALL: &[Mutant] = &[
    mutant("any-origin", "MCP-HTTP-ORIGIN", Http(any_origin)),
    mutant(
        "bad-origin-gets-400",
        "MCP-HTTP-ORIGIN",
        Answer(|_, response| restatus(response, "Origin", 400)),
    ),
    mutant(
        "notification-gets-200",
        "MCP-HTTP-NOTIFICATION",
        Answer(notification_gets_200),
    ),
    mutant(
        "notification-gets-body",
        "MCP-HTTP-NOTIFICATION",
        Answer(notification_gets_body),
    ),
    mutant(
        "json-as-plain-text",
        "MCP-HTTP-CONTENT-TYPE",
        Answer(json_as_plain_text),
    ),
    mutant(
        "ping-without-content-type",
        "MCP-HTTP-CONTENT-TYPE",
        Answer(ping_without_content_type),
    ),
    mutant(
        "version-header-ignored",
        "MCP-HTTP-VERSION",
        Http(version_header_ignored),
    ),
    mutant(
        "delete-ignores-version",
        "MCP-HTTP-VERSION",
        Http(delete_ignores_version),
    ),
    mutant(
        "bad-version-gets-406",
        "MCP-HTTP-VERSION",
        Answer(|_, response| restatus(response, "Version must be one", 406)),
    ),
    mutant(
        "version-header-required",
        "MCP-HTTP-VERSION-DEFAULT",
        Http(version_header_required),
    ),
    // Elsewhere, 127.0.0.1 may be the only loopback address, and then nothing on loopback shows the fault.
    #[cfg(target_os = "linux")]
    Mutant {
        name: "binds-everywhere",
        breaks: "MCP-HTTP-LOOPBACK",
        build: EVERYWHERE,
    },
    mutant(
        "method-header-unchecked",
        "MCP-HTTP-HEADERS",
        Http(|endpoint, request| overlook(endpoint, request, "Mcp-Method")),
    ),
    mutant(
        "name-header-unchecked",
        "MCP-HTTP-HEADERS",
        Http(|endpoint, request| overlook(endpoint, request, "Mcp-Name")),
    ),
    mutant(
        "param-header-unchecked",
        "MCP-HTTP-HEADERS",
        Http(|endpoint, request| overlook(endpoint, request, "Mcp-Param-")),
    ),
    mutant(
        "header-mismatch-wrong-code",
        "MCP-HTTP-HEADERS",
        Answer(header_mismatch_wrong_code),
    ),
    mutant(
        "unknown-method-gets-200",
        "MCP-HTTP-UNKNOWN-METHOD",
        Answer(|_, response| restatus(response, "no method", 200)),
    ),
    mutant(
        "modern-get-gets-404",
        "MCP-HTTP-MODERN-ONLY",
        Answer(modern_get_gets_404),
    )
    .on(MODERN_ONLY),
    mutant(
        "modern-issues-session",
        "MCP-HTTP-MODERN-ONLY",
        Answer(modern_issues_session),
    )
    .on(MODERN_ONLY),
    mutant(
        "streams-may-be-buffered",
        "MCP-HTTP-BUFFERING",
        Answer(|_, response| drop_header(response, BUFFERING_HEADER)),
    ),
    mutant(
        "http-error-with-made-up-id",
        "MCP-REPLY-ID",
        Answer(http_error_with_made_up_id),
    ),
];

/// It still serves nobody else: the transport refuses whatever does not arrive on a loopback address.
#[cfg(target_os = "linux")]
const EVERYWHERE: super::Build = super::Build {
    address: std::net::Ipv4Addr::UNSPECIFIED,
    ..super::Build::REFERENCE
};

fn any_origin(endpoint: &Endpoint, mut request: Request) -> Response {
    set_header(&mut request, "Origin", None);
    endpoint.handle(&request)
}

fn notification_gets_200(_: &Request, response: &mut Response) {
    if response.status == 202 {
        response.status = 200;
    }
}

fn notification_gets_body(_: &Request, response: &mut Response) {
    if response.status == 202 {
        *response = Response::json(202, &json!({"accepted": true}));
    }
}

fn json_as_plain_text(request: &Request, response: &mut Response) {
    if request.method == "POST"
        && response.status == 200
        && let Some(media_type) =
            header(response, "Content-Type").filter(|media_type| *media_type == JSON)
    {
        *media_type = "text/plain".into();
    }
}

fn ping_without_content_type(request: &Request, response: &mut Response) {
    if request.message()["method"] == "ping" && response.status == 200 {
        drop_header(response, "Content-Type");
    }
}

fn version_header_ignored(endpoint: &Endpoint, mut request: Request) -> Response {
    if !endpoint.is_modern(&request) {
        set_header(&mut request, VERSION_HEADER, None);
    }
    endpoint.handle(&request)
}

fn delete_ignores_version(endpoint: &Endpoint, request: Request) -> Response {
    if request.method == "DELETE" {
        return version_header_ignored(endpoint, request);
    }
    endpoint.handle(&request)
}

fn version_header_required(endpoint: &Endpoint, request: Request) -> Response {
    let expected = endpoint
        .sessions
        .find(&request)
        .is_ok_and(|session| session.peer.state().revision > Some(BATCHING));
    if expected && request.header(VERSION_HEADER).is_none() {
        return request.refuse(400, &format!("{VERSION_HEADER} is required"));
    }
    endpoint.handle(&request)
}

/// Puts right the headers that start with `prefix`, so that the endpoint finds nothing wrong with them.
fn overlook(endpoint: &Endpoint, mut request: Request, prefix: &str) -> Response {
    for (name, part) in modern::mirrors(&request.message())
        .into_iter()
        .filter(|(name, _)| name.starts_with(prefix))
    {
        let encode = |text: &str| format!("=?base64?{}?=", BASE64_STANDARD.encode(text));
        let value = part.as_str().map(|text| {
            if name == "Mcp-Method" {
                text.to_owned()
            } else {
                encode(text)
            }
        });
        set_header(&mut request, &name, value.as_deref());
    }
    endpoint.handle(&request)
}

fn header_mismatch_wrong_code(_: &Request, response: &mut Response) {
    edit_body(response, |reply| {
        recode(reply, "must repeat", INVALID_REQUEST)
    });
}

fn modern_get_gets_404(_: &Request, response: &mut Response) {
    if response.status == 405 {
        *response = Response::empty(404);
    }
}

fn modern_issues_session(_: &Request, response: &mut Response) {
    if response.status == 200 {
        response.headers.push((
            SESSION_HEADER,
            format!("{:016x}{:016x}", random(), random()),
        ));
    }
}

fn http_error_with_made_up_id(_: &Request, response: &mut Response) {
    if response.status == 400 {
        edit_body(response, |reply| reply["id"] = "server-error".into());
    }
}
