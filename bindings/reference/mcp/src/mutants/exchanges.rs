//! Faults in HTTP exchanges. Each stands between the client and the conforming endpoint.

use crate::http::{Endpoint, JSON, PATH, Request, Response, SESSION_HEADER, VERSION_HEADER, response};
use crate::rpc;
use serde_json::json;

pub fn notification_gets_200(endpoint: &Endpoint, request: &Request) -> Response {
    let response = endpoint.handle(request);
    if response.status == 202 { Response::empty(200) } else { response }
}

pub fn notification_gets_body(endpoint: &Endpoint, request: &Request) -> Response {
    let response = endpoint.handle(request);
    if response.status == 202 { response::json(202, &json!({"accepted": true})) } else { response }
}

pub fn json_as_plain_text(endpoint: &Endpoint, request: &Request) -> Response {
    let mut response = endpoint.handle(request);
    if response.status == 200 && response.content_type == Some(JSON) {
        response.content_type = Some("text/plain");
    }
    response
}

pub fn ping_without_content_type(endpoint: &Endpoint, request: &Request) -> Response {
    let mut response = endpoint.handle(request);
    if matches!(rpc::parse(&request.body), Ok(Some(call)) if call.method == "ping") {
        response.content_type = None;
    }
    response
}

pub fn version_header_ignored(endpoint: &Endpoint, request: &Request) -> Response {
    endpoint.handle(&request.without(VERSION_HEADER))
}

pub fn bad_version_gets_406(endpoint: &Endpoint, request: &Request) -> Response {
    let mut response = endpoint.handle(request);
    if response.status == 400 && response.body.contains(VERSION_HEADER) {
        response.status = 406;
    }
    response
}

pub fn delete_keeps_session(endpoint: &Endpoint, request: &Request) -> Response {
    if ends_session(request) { Response::empty(200) } else { endpoint.handle(request) }
}

pub fn delete_gets_500(endpoint: &Endpoint, request: &Request) -> Response {
    if ends_session(request) { Response::empty(500) } else { endpoint.handle(request) }
}

pub fn ended_session_gets_400(endpoint: &Endpoint, request: &Request) -> Response {
    let mut response = endpoint.handle(request);
    if response.status == 404 && request.path == PATH {
        response.status = 400;
    }
    response
}

fn ends_session(request: &Request) -> bool {
    request.method == "DELETE" && request.path == PATH && request.header(SESSION_HEADER).is_some()
}
