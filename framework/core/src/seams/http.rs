//! HTTP as plain data, and the place where `plumbline-http` plugs in what this crate must not link.

use std::collections::BTreeMap;
use std::time::Duration;

use super::script::Stop;
use crate::base::Error;
use crate::base::exact::Json;
use crate::model::report::{Exchange, Kind};

/// Headers, by their names in lower case.
pub type Headers = BTreeMap<String, String>;

/// An HTTP request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpRequest {
    /// Its method, in capitals.
    pub method: String,
    /// Where it goes.
    pub url: String,
    /// Its headers.
    pub headers: Headers,
    /// Its body.
    pub body: String,
}

impl HttpRequest {
    /// A request that accepts JSON. For `plumbline_http::Client`, `url` is a path from `/`.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        const USER_AGENT: &str = concat!("plumbline/", env!("CARGO_PKG_VERSION"));
        let request = Self {
            method: method.to_owned(),
            url: url.into(),
            headers: Headers::new(),
            body: String::new(),
        };
        request
            .header("user-agent", USER_AGENT)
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
    pub fn body(mut self, body: impl Into<String>) -> Self {
        self.body = body.into();
        self
    }

    /// Sets the body and its content type.
    #[must_use]
    pub fn json(self, body: &serde_json::Value) -> Self {
        self.header("content-type", "application/json")
            .body(body.to_string())
    }

    /// The evidence of it, before any response has come.
    pub fn begun(&self) -> Exchange {
        Exchange {
            headers: self.headers.clone(),
            ..Exchange::begun(&self.method, &self.url, &self.body)
        }
    }
}

/// How long a request may take in all, and how large its response may be.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Limits {
    /// From connecting to the last byte.
    pub timeout: Duration,
    /// Of the body, once it is inflated.
    pub bytes: usize,
}

impl Limits {
    /// The time, and the size in bytes.
    pub const fn new(timeout: Duration, bytes: usize) -> Self {
        Self { timeout, bytes }
    }
}

/// A part of a response, as it arrives.
#[derive(Debug)]
pub enum Piece {
    /// The status and the headers.
    Head(u16, Headers),
    /// More of the body.
    Bytes(Vec<u8>),
}

/// Is given each piece of a response, and says whether it wants more.
pub type Take<'a> = &'a mut dyn FnMut(Piece) -> bool;

/// A whole response.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// Its status.
    pub status: u16,
    /// Its headers.
    pub headers: Headers,
    /// Its body, decoded as its headers declare. One that cannot be is a note that says so.
    pub text: String,
    /// The body, if it could not be decoded.
    pub(crate) undecoded: Option<Vec<u8>>,
}

impl Response {
    /// A response whose body is text.
    pub fn new(status: u16, headers: Headers, text: String) -> Self {
        Self {
            status,
            headers,
            text,
            undecoded: None,
        }
    }

    /// The response in an exchange.
    pub fn of(exchange: &Exchange) -> Self {
        // No check can mistake this note for an empty body, for JSON or for an event.
        const NOT_TEXT: &str = "(bytes that are not the text that was declared)";
        let text = if exchange.not_utf8 {
            NOT_TEXT
        } else {
            &exchange.response
        };
        Self {
            status: exchange.status.unwrap_or_default(),
            headers: exchange.response_headers.clone(),
            text: text.to_owned(),
            undecoded: exchange.not_utf8.then(|| exchange.undecoded.clone()),
        }
    }

    /// Whether its body is the text that its headers declare.
    pub fn is_text(&self) -> bool {
        self.undecoded.is_none()
    }

    /// The body as JSON. Anything else fails the case.
    pub fn json(&self) -> Result<serde_json::Value, Stop> {
        serde_json::from_str(&self.text).map_err(|_| self.not_json())
    }

    pub(crate) fn not_json(&self) -> Stop {
        let reason = format!("the reply, of status {}, is not JSON", self.status);
        Stop::fail(Kind::Mismatch, reason)
    }

    /// A header's value; empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(&name.to_ascii_lowercase());
        value.map_or("", String::as_str)
    }

    /// Fails the case unless the status is one of these. A server's own error is never a refusal.
    pub fn demand_status(&self, allowed: &[u16]) -> Result<(), Stop> {
        if allowed.contains(&self.status) {
            return Ok(());
        }
        let wants_refusal = allowed.iter().all(|status| *status >= 400);
        let kind = match self.status {
            200..300 if wants_refusal => Kind::AcceptedInvalid,
            400..500 if wants_refusal => Kind::WrongDiagnostic,
            400..500 => Kind::RejectedValid,
            _ => Kind::Mismatch,
        };
        let allowed: Vec<_> = allowed.iter().map(u16::to_string).collect();
        let allowed = allowed.join(" or ");
        let reason = format!("the status is {}, not {allowed}", self.status);
        Err(Stop::fail(kind, reason))
    }
}

/// What needs TLS, or a `serde_json` feature that would change the implementation under test.
///
/// Linking `plumbline-http` is enough, since it submits the one implementation through `inventory`.
pub trait HttpSupport: Sync {
    /// Makes one request, with no redirect and no retry. An error says what went wrong on the way.
    fn stream(&self, request: &HttpRequest, limits: Limits, take: Take<'_>) -> Result<(), String>;

    /// A body as text, unless it is not what its headers declare.
    fn decode(&self, headers: &Headers, body: &[u8]) -> Option<String>;

    /// Whether the header of this name, in lower case, has the value that is wanted.
    fn header_fits(&self, name: &str, wanted: &str, found: &str) -> bool;

    /// Refuses a JSON Schema of which some part would check nothing.
    /// One that is a template is not yet whole.
    fn check_schema(&self, schema: &Json, is_template: bool) -> Result<(), Error>;

    /// Holds a value, which is called `what`, to a JSON Schema.
    fn judge_schema(&self, schema: &Json, what: &str, value: &Json) -> Result<(), Stop>;
}

inventory::collect!(&'static dyn HttpSupport);

pub(crate) fn http_support() -> Result<&'static dyn HttpSupport, Error> {
    let message = "the suite has http cases or a JSON Schema";
    let help = "add the crate plumbline-http, and declare the suite with \
                `plumbline_http::folder(NAME, PATH)`";
    match inventory::iter::<&dyn HttpSupport>().next() {
        Some(support) => Ok(*support),
        None => Err(Error::new(message, help)),
    }
}
