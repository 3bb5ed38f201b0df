//! One physical HTTP request, within limits of time and size, with no redirect and no retry.

use std::io::{BufReader, Read};
use std::sync::LazyLock;

use encoding_rs::mem::decode_latin1;
use plumbline::report::Exchange;
use plumbline::suite::{Headers, HttpRequest, Limits, Piece, Take};
use ureq::Agent;
use ureq::http::HeaderMap;
use ureq::tls::TlsConfig;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};

use crate::early_reply::ReadAfterFailedWrite;
use crate::{body, route};

const OVERSIZED: &str = "the response is past the limit of";

/// Hands over a response piece by piece, for as long as `take` wants more.
pub(crate) fn stream(request: &HttpRequest, limits: Limits, take: Take<'_>) -> Result<(), String> {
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
    let mut head = ureq::http::Request::builder()
        .method(request.method.as_str())
        .uri(&request.url);
    for (name, value) in &request.headers {
        head = head.header(name, value);
    }
    let agent = agent(&request.url)?;
    let invalid = |fault| format!("the request is not valid HTTP: {fault}");
    let sent = if request.body.is_empty()
        && matches!(
            request.method.as_str(),
            "GET" | "HEAD" | "DELETE" | "OPTIONS"
        ) {
        agent.run(configured(agent, head.body(()).map_err(invalid)?, limits)?)
    } else {
        agent.run(configured(
            agent,
            head.body(request.body.as_str()).map_err(invalid)?,
            limits,
        )?)
    };
    let response = sent.map_err(describe)?;
    let headers = joined(response.headers());
    take(Piece::Head(response.status().as_u16(), headers.clone()));
    let body = body::inflated(&headers, BufReader::new(response.into_body().into_reader()));
    let mut body = body.map_err(|cause| describe(cause.into()))?;
    let mut chunk = [0; 16 * 1024];
    let mut room = limits.bytes;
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

/// A repeated header is one list. Cookies cannot be, since a date has a comma, so each has a line.
fn joined(headers: &HeaderMap) -> Headers {
    let mut all = Headers::new();
    for name in headers.keys() {
        let values = headers.get_all(name).iter().map(|value| value.as_bytes());
        // HTTP's own charset for a header is Latin-1, which loses no byte.
        let texts: Vec<_> = values
            .map(|bytes| {
                std::str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes), Into::into)
            })
            .collect();
        all.insert(
            name.to_string(),
            texts.join(if name == "set-cookie" { "\n" } else { ", " }),
        );
    }
    all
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
    // Reading the system's store takes a while, so it waits until something is to go over TLS.
    static PLAIN: LazyLock<Agent> = LazyLock::new(|| with(route::trusting(&[])));
    static SECURE: LazyLock<Result<Agent, String>> = LazyLock::new(|| route::tls().map(with));
    let proxy = url
        .parse()
        .ok()
        .and_then(|uri| route::proxy(&uri, route::variable));
    if url.starts_with("https:") || proxy.is_some_and(|proxy| proxy.starts_with("https:")) {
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
        plumbline::io::conceal_among(std::slice::from_ref(&url));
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
