//! One physical HTTP request, within limits of time and size, with no redirect and no retry.

use std::borrow::Cow;
use std::io::{self, BufReader, Read};
use std::slice;
use std::sync::LazyLock;

use encoding_rs::mem::decode_latin1;
use plumbline::io::conceal_among;
use plumbline::report::Exchange;
use plumbline::suite::{Headers, HttpRequest, Limits, Piece, Take};
use ureq::http::{HeaderMap, HeaderValue, Request, Response};
use ureq::tls::TlsConfig;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};
use ureq::{Agent, AsSendBody, Body, Proxy};

use crate::early_reply::ReadAfterFailedWrite;
use crate::{body, route};

const OVERSIZED: &str = "the response is past the limit of";

/// Hands over a response piece by piece, for as long as `take` wants more.
pub(crate) fn stream(request: &HttpRequest, limits: Limits, take: Take<'_>) -> Result<(), String> {
    let is_bare = request.body.is_empty()
        && ["GET", "HEAD", "DELETE", "OPTIONS"].contains(&request.method.as_str());
    let response = if is_bare {
        send(request, (), limits)?
    } else {
        send(request, request.body.as_str(), limits)?
    };
    let headers = joined(response.headers());
    take(Piece::Head(response.status().as_u16(), headers.clone()));
    let unread = |cause: io::Error| describe(cause.into(), limits);
    let body = BufReader::new(response.into_body().into_reader());
    let mut body = body::inflated(&headers, body).map_err(unread)?;
    let mut chunk = [0; 16 * 1024];
    let mut room = limits.bytes;
    loop {
        let count = body.read(&mut chunk).map_err(unread)?;
        if count == 0 || !take(Piece::Bytes(chunk[..count.min(room)].to_vec())) {
            return Ok(());
        }
        if count > room {
            return Err(format!("{OVERSIZED} {} bytes", limits.bytes));
        }
        room -= count;
    }
}

fn send(
    request: &HttpRequest,
    body: impl AsSendBody,
    limits: Limits,
) -> Result<Response<Body>, String> {
    let mut head = Request::builder()
        .method(request.method.as_str())
        .uri(&request.url);
    for (name, value) in &request.headers {
        head = head.header(name, value);
    }
    let proxy_url = request.url.parse().ok();
    let proxy_url = proxy_url.and_then(|uri| route::proxy(&uri, route::variable));
    let agent = agent(&request.url, proxy_url.as_deref())?;
    let invalid = |fault| format!("the request is not valid HTTP: {fault}");
    let request = agent
        .configure_request(head.body(body).map_err(invalid)?)
        .timeout_global(Some(limits.timeout))
        .proxy(proxy_url.map(proxy).transpose()?)
        .build();
    agent.run(request).map_err(|fault| describe(fault, limits))
}

fn proxy(url: String) -> Result<Proxy, String> {
    conceal_among(slice::from_ref(&url));
    Proxy::new(&url).map_err(|fault| format!("the proxy {url} cannot be used: {fault}"))
}

fn describe(fault: ureq::Error, limits: Limits) -> String {
    let untrusted = "the server's certificate is from an authority that is not trusted; \
        name its certificate in SSL_CERT_FILE";
    match fault {
        ureq::Error::Timeout(_) => format!("no whole response within {:?}", limits.timeout),
        unknown if unknown.to_string().contains("UnknownIssuer") => untrusted.to_owned(),
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

/// A repeated header is one list. Cookies cannot be, since a date has a comma, so each has a line.
fn joined(headers: &HeaderMap) -> Headers {
    let mut all = Headers::new();
    for name in headers.keys() {
        let texts: Vec<_> = headers.get_all(name).iter().map(text_of).collect();
        let separator = if name == "set-cookie" { "\n" } else { ", " };
        all.insert(name.to_string(), texts.join(separator));
    }
    all
}

/// What is not UTF-8 is read in HTTP's own charset, Latin-1, which loses no byte.
fn text_of(value: &HeaderValue) -> Cow<'_, str> {
    let bytes = value.as_bytes();
    str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes), Cow::from)
}

/// With no pool, each exchange is one connection, and none can fail for having gone stale.
fn agent(url: &str, proxy: Option<&str>) -> Result<&'static Agent, String> {
    fn with(tls: TlsConfig) -> Agent {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(0)
            .tls_config(tls)
            .allow_non_standard_methods(true)
            .input_buffer_size(80 * 1024)
            .output_buffer_size(32 * 1024)
            .build();
        let connector = DefaultConnector::new().chain(ReadAfterFailedWrite);
        Agent::with_parts(config, connector, DefaultResolver::default())
    }
    // Reading the system's store takes a while, so it waits until something is to go over TLS.
    static PLAIN: LazyLock<Agent> = LazyLock::new(|| with(route::trusting(&[])));
    static SECURE: LazyLock<Result<Agent, String>> = LazyLock::new(|| route::tls().map(with));
    if url.starts_with("https:") || proxy.is_some_and(|proxy| proxy.starts_with("https:")) {
        SECURE.as_ref().map_err(String::clone)
    } else {
        Ok(&PLAIN)
    }
}

pub(crate) fn is_oversized(exchange: &Exchange) -> bool {
    let error = exchange.error.as_ref();
    error.is_some_and(|error| error.starts_with(OVERSIZED))
}
