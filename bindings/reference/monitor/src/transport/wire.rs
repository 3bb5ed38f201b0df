//! Between HTTP messages and the handler's.

use std::time::Instant;

use http_body_util::{BodyExt, Either, Full, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::HeaderValue;
use serde_json::{Value, json};

use super::sse::Events;
use crate::failure::{Code, Outcome};
use crate::message::{Reply, Request};
use crate::routes;

pub(crate) type Content = Either<Full<Bytes>, Events>;
pub(crate) type Response = hyper::Response<Content>;

/// Bodies are stored inside other JSON, and the whole must stay under the parser's own limit of 128 levels, or the
/// state file could not be loaded again.
const MAX_DEPTH: usize = 100;

pub(super) async fn read(
    request: hyper::Request<Incoming>,
    on_loopback: bool,
    max_body: usize,
) -> Request {
    let (head, body) = request.into_parts();
    let header = |name| {
        head.headers
            .get(name)
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    let (action, target) = routes::by_path(head.method.as_str(), head.uri.path());
    let (body, unreadable) = match read_json(body, max_body).await {
        Ok(body) => (body, None),
        Err(failure) => (json!({}), Some(failure)),
    };
    Request {
        action,
        target,
        is_rpc_call: false,
        query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect(),
        body,
        unreadable,
        token: header("authorization").as_deref().and_then(bearer_token),
        origin: header("origin"),
        host: header("host"),
        on_loopback,
        last_event_id: header("last-event-id"),
        resume_at: None,
        received: Instant::now(),
    }
}

fn bearer_token(authorization: &str) -> Option<String> {
    let (scheme, token) = authorization.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| token.trim().into())
}

async fn read_json(body: Incoming, limit: usize) -> Outcome<Value> {
    let too_large = || {
        Code::TOO_LARGE
            .because(format!("the body exceeds {limit} bytes"))
            .with("limit_bytes", limit)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let bytes = match Limited::new(body, limit).collect().await {
        Ok(collected) => collected.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return Err(too_large()),
        Err(error) => {
            return Err(Code::INVALID.because(format!("the body cannot be read: {error}")));
        }
    };
    if bytes.trim_ascii().is_empty() {
        return Ok(json!({}));
    }
    match serde_json::from_slice(&bytes) {
        Ok(value) if depth(&value) <= MAX_DEPTH => Ok(value),
        Ok(_) => {
            Err(Code::INVALID.because(format!("the body nests more than {MAX_DEPTH} levels deep")))
        }
        Err(error) => Err(Code::INVALID.because(format!("the body is not JSON: {error}"))),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub(super) fn json_response(mut reply: Reply) -> Response {
    if reply.refusal == Some(Code::TOO_LARGE) {
        reply.headers.push(("connection", "close".into()));
    }
    let mut content = Bytes::new();
    if !reply.body.is_null() {
        reply
            .headers
            .push(("content-type", "application/json; charset=utf-8".into()));
        content = reply.body.to_string().into();
    }
    response(
        reply.status,
        &reply.headers,
        Either::Left(Full::new(content)),
    )
}

pub(super) fn response(
    status: u16,
    headers: &[(&'static str, String)],
    content: Content,
) -> Response {
    let mut response = Response::new(content);
    *response.status_mut() =
        StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response
        .headers_mut()
        .insert("cache-control", HeaderValue::from_static("no-store"));
    for (name, value) in headers {
        if let Ok(value) = HeaderValue::from_str(value) {
            response.headers_mut().insert(*name, value);
        }
    }
    response
}
