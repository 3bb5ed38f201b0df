//! One physical HTTP request, within limits of time and size, with no redirect and no retry.

use std::collections::BTreeMap;
use std::io::Read;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plumbline::report::Exchange;
use serde_json::Value;
use ureq::Agent;
use ureq::tls::TlsConfig;

/// More of a request's body than this tells a reader nothing.
const BODY_KEPT: usize = 64 * 1024;
const OVERSIZED: &str = "the response is past the limit of";

/// An HTTP request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    #[doc(hidden)]
    pub method: String,
    #[doc(hidden)]
    pub url: String,
    #[doc(hidden)]
    pub headers: BTreeMap<String, String>,
    #[doc(hidden)]
    pub body: String,
}

impl Request {
    /// For a [`Client`](crate::Client), `url` is a path from `/`.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        let request =
            Self { method: method.to_owned(), url: url.into(), headers: BTreeMap::new(), body: String::new() };
        request
            .header("user-agent", concat!("plumbline/", env!("CARGO_PKG_VERSION")))
            .header("accept", "application/json")
    }

    /// Sets a header. That of `Authorization` is redacted from every output.
    #[must_use]
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.insert(name.to_ascii_lowercase(), value.into());
        self
    }

    /// Sets the body.
    #[must_use]
    pub fn body(self, body: impl Into<String>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Sets the body and its content type.
    #[must_use]
    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }
}

/// How long a request may take in all, and how large its response may be.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// From connecting to the last byte.
    pub timeout: Duration,
    /// Of the body.
    pub bytes: usize,
}

/// Says when enough of a stream has come, which may never end by itself.
pub(crate) type Until<'a> = Option<&'a crate::Heard<'a>>;

/// The secret in an `Authorization` header.
pub fn credential(headers: &BTreeMap<String, String>) -> Option<&str> {
    headers.get("authorization")?.rsplit(' ').next()
}

/// The time, as evidence gives it.
pub fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}

/// Trouble of any kind is the exchange's `error`.
pub fn send(request: &Request, limits: Limits, until: Until<'_>) -> Exchange {
    let (mut exchange, began, mut received) = (Exchange::default(), Instant::now(), Vec::new());
    (exchange.time, exchange.method, exchange.url) = (now(), request.method.clone(), request.url.clone());
    (exchange.headers, exchange.body) =
        (request.headers.clone(), plumbline::tooling::escape::shorten(&request.body, BODY_KEPT));
    exchange.error = transfer(request, limits, until, &mut exchange, &mut received).err();
    (exchange.response, exchange.not_utf8) = (text_of(&received), std::str::from_utf8(&received).is_err());
    if exchange.error.is_some() && !received.is_empty() {
        exchange.response.push('…');
    }
    exchange.duration_ms = began.elapsed().as_millis() as u64;
    exchange
}

fn transfer(
    request: &Request,
    limits: Limits,
    until: Until<'_>,
    exchange: &mut Exchange,
    received: &mut Vec<u8>,
) -> Result<(), String> {
    // With no pool, each exchange is one connection, and none can fail for having gone stale.
    static AGENT: LazyLock<Agent> = LazyLock::new(|| {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).max_idle_connections(0);
        // It has no post-quantum key exchange, which a test client can do without.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        config
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .allow_non_standard_methods(true)
            .input_buffer_size(80 * 1024)
            .output_buffer_size(32 * 1024)
            .build()
            .into()
    });
    let describe = |fault: ureq::Error| match fault {
        ureq::Error::Timeout(_) => format!("no whole response within {:?}", limits.timeout),
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    };
    let head = ureq::http::Request::builder().method(request.method.as_str()).uri(&request.url);
    let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
    let sent = match request.body.is_empty() && matches!(request.method.as_str(), "GET" | "HEAD" | "DELETE" | "OPTIONS")
    {
        true => head.body(()).map(|built| AGENT.run(configured(&AGENT, built, limits))),
        false => head.body(request.body.as_str()).map(|built| AGENT.run(configured(&AGENT, built, limits))),
    };
    let response = sent.map_err(|fault| format!("the request is not valid HTTP: {fault}"))?.map_err(describe)?;
    exchange.status = Some(response.status().as_u16());
    for (name, value) in response.headers() {
        let joined = exchange.response_headers.entry(name.to_string()).or_default();
        joined.extend([if joined.is_empty() { "" } else { ", " }, &text_of(value.as_bytes())]);
    }
    let (mut body, mut chunk) = (response.into_body().into_reader(), [0; 16 * 1024]);
    loop {
        let count = body.read(&mut chunk).map_err(|cause| describe(cause.into()))?;
        received.extend(&chunk[..count]);
        if received.len() > limits.bytes {
            received.truncate(limits.bytes);
            return Err(format!("{OVERSIZED} {} bytes", limits.bytes));
        } else if count == 0
            || until.is_some_and(|enough| chunk[..count].contains(&b'\n') && enough(&String::from_utf8_lossy(received)))
        {
            return Ok(());
        }
    }
}

fn configured<B: ureq::AsSendBody>(
    agent: &Agent,
    request: ureq::http::Request<B>,
    limits: Limits,
) -> ureq::http::Request<B> {
    let host = request.uri().host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    let config = agent.configure_request(request).timeout_global(Some(limits.timeout));
    if is_local { config.proxy(None).build() } else { config.build() }
}

pub(crate) fn is_oversized(exchange: &Exchange) -> bool {
    exchange.error.as_ref().is_some_and(|error| error.starts_with(OVERSIZED))
}

/// UTF-8 as it is, and any other byte as in `<FF>`.
pub fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")));
    }
    text
}

/// Text as one segment of a path, or one value of a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
