//! One physical HTTP request, within limits of time and size, with no redirect and no retry.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use encoding_rs::mem::decode_latin1;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plumbline::report::Exchange;
use plumbline::tooling::Tap;
use serde_json::Value;
use ureq::Agent;
use ureq::tls::TlsConfig;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};

use crate::early_reply::ReadAfterFailedWrite;
use crate::{body, proxy, route};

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
        let request = Self {
            method: method.to_owned(),
            url: url.into(),
            headers: BTreeMap::new(),
            body: String::new(),
        };
        request
            .header(
                "user-agent",
                concat!("plumbline/", env!("CARGO_PKG_VERSION")),
            )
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
        Self {
            body: body.into(),
            ..self
        }
    }

    /// Sets the body and its content type.
    #[must_use]
    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json")
            .body(body.to_string())
    }
}

/// How long a request may take in all, and how large its response may be.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// From connecting to the last byte.
    pub timeout: Duration,
    /// Of the body, once it is inflated.
    pub bytes: usize,
}

/// Says when enough of a stream has come, which may never end by itself.
pub(crate) type Until<'a> = Option<&'a crate::Heard<'a>>;

/// The time, as evidence gives it.
pub fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}

/// An exchange of which only the request is known yet.
pub fn begun(request: &Request) -> Exchange {
    let mut exchange = Exchange::default();
    (exchange.time, exchange.method, exchange.url) =
        (now(), request.method.clone(), request.url.clone());
    (exchange.headers, exchange.body) = (
        request.headers.clone(),
        plumbline::tooling::escape::shorten(&request.body, BODY_KEPT),
    );
    exchange
}

/// A part of a response, as it arrives.
#[derive(Debug)]
pub enum Piece {
    /// The status and the headers.
    Head(u16, BTreeMap<String, String>),
    /// More of the body.
    Bytes(Vec<u8>),
}

/// Trouble of any kind is the exchange's `error`.
pub fn send(request: &Request, limits: Limits, until: Until<'_>) -> Exchange {
    let (mut exchange, began, mut received) = (begun(request), Instant::now(), Vec::new());
    let ended = stream(request, limits, &mut |piece| match piece {
        Piece::Head(status, headers) => {
            (exchange.status, exchange.response_headers) = (Some(status), headers);
            true
        }
        Piece::Bytes(chunk) => {
            // What follows the last line may stop inside a character.
            let lines = chunk
                .iter()
                .rposition(|byte| b"\r\n".contains(byte))
                .map(|at| received.len() + at + 1);
            received.extend(chunk);
            let enough = until
                .zip(lines)
                .filter(|(enough, lines)| enough(&String::from_utf8_lossy(&received[..*lines])));
            enough.map(|(_, lines)| received.truncate(lines)).is_none()
        }
    });
    exchange.error = ended.err();
    let text = body::decode(&exchange.response_headers, &received);
    (exchange.not_utf8, exchange.response) = (
        text.is_none(),
        text.unwrap_or_else(|| body::text_of(&received)),
    );
    if exchange.error.is_some() && !received.is_empty() {
        exchange.response.push('…');
    }
    exchange.duration_ms = began.elapsed().as_millis() as u64;
    exchange
}

/// Hands over a response piece by piece, for as long as `take` wants more.
pub fn stream(
    request: &Request,
    limits: Limits,
    take: &mut dyn FnMut(Piece) -> bool,
) -> Result<(), String> {
    match Tap::before(&request.url) {
        Some((tap, target)) => proxy::relay(&tap, request, target, limits, take),
        None => direct(request, limits, take),
    }
}

pub(crate) fn direct(
    request: &Request,
    limits: Limits,
    take: &mut dyn FnMut(Piece) -> bool,
) -> Result<(), String> {
    let describe = |fault: ureq::Error| {
        match fault {
        ureq::Error::Timeout(_) => format!("no whole response within {:?}", limits.timeout),
        unknown if unknown.to_string().contains("UnknownIssuer") => {
            "the server's certificate is from an authority that is not trusted; name its certificate in SSL_CERT_FILE"
                .to_owned()
        }
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
    };
    let head = ureq::http::Request::builder()
        .method(request.method.as_str())
        .uri(&request.url);
    let head = request
        .headers
        .iter()
        .fold(head, |head, (name, value)| head.header(name, value));
    let (agent, invalid) = (agent(&request.url)?, |fault| {
        format!("the request is not valid HTTP: {fault}")
    });
    let sent = match request.body.is_empty()
        && matches!(
            request.method.as_str(),
            "GET" | "HEAD" | "DELETE" | "OPTIONS"
        ) {
        true => agent.run(configured(agent, head.body(()).map_err(invalid)?, limits)?),
        false => agent.run(configured(
            agent,
            head.body(request.body.as_str()).map_err(invalid)?,
            limits,
        )?),
    };
    let response = sent.map_err(describe)?;
    let mut headers = BTreeMap::<String, String>::new();
    for (name, value) in response.headers() {
        let joined = headers.entry(name.to_string()).or_default();
        // HTTP's own charset for a header is Latin-1, which loses no byte.
        let text = std::str::from_utf8(value.as_bytes())
            .map_or_else(|_| decode_latin1(value.as_bytes()), Into::into);
        joined.extend([if joined.is_empty() { "" } else { ", " }, &text]);
    }
    take(Piece::Head(response.status().as_u16(), headers.clone()));
    let body = body::inflated(&headers, BufReader::new(response.into_body().into_reader()));
    let (mut body, mut chunk, mut room) = (
        body.map_err(|cause| describe(cause.into()))?,
        [0; 16 * 1024],
        limits.bytes,
    );
    loop {
        let count = body
            .read(&mut chunk)
            .map_err(|cause| describe(cause.into()))?;
        if count == 0 || !take(Piece::Bytes(chunk[..count.min(room)].to_vec())) {
            return Ok(());
        }
        room = room
            .checked_sub(count)
            .ok_or_else(|| format!("{OVERSIZED} {} bytes", limits.bytes))?;
    }
}

/// With no pool, each exchange is one connection, and none can fail for having gone stale.
fn agent(url: &str) -> Result<&'static Agent, String> {
    fn with(tls: TlsConfig) -> Agent {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(0);
        let config = config.tls_config(tls).allow_non_standard_methods(true);
        let config = config
            .input_buffer_size(80 * 1024)
            .output_buffer_size(32 * 1024)
            .build();
        Agent::with_parts(
            config,
            DefaultConnector::new().chain(ReadAfterFailedWrite),
            DefaultResolver::default(),
        )
    }
    static PLAIN: LazyLock<Agent> =
        LazyLock::new(|| with(route::tls().unwrap_or_else(|_| route::usual_tls())));
    static SECURE: LazyLock<Result<Agent, String>> = LazyLock::new(|| route::tls().map(with));
    if url.starts_with("https:") {
        SECURE.as_ref().map_err(String::clone)
    } else {
        Ok(&PLAIN)
    }
}

fn configured<B: ureq::AsSendBody>(
    agent: &Agent,
    request: ureq::http::Request<B>,
    limits: Limits,
) -> Result<ureq::http::Request<B>, String> {
    let proxy = route::proxy(request.uri(), route::variable).map(|url| {
        plumbline::tooling::secrets::conceal_among(std::slice::from_ref(&url));
        ureq::Proxy::new(&url).map_err(|fault| format!("the proxy {url} cannot be used: {fault}"))
    });
    Ok(agent
        .configure_request(request)
        .timeout_global(Some(limits.timeout))
        .proxy(proxy.transpose()?)
        .build())
}

pub(crate) fn is_oversized(exchange: &Exchange) -> bool {
    exchange
        .error
        .as_ref()
        .is_some_and(|error| error.starts_with(OVERSIZED))
}

/// Text as one segment of a path, or one value of a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
