//! One HTTP exchange, whose response is read as it arrives.

use crate::error::{Error, Result, fail};
use crate::events::{self, Event, Events};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub const TIMEOUT: Duration = Duration::from_secs(5);
pub const JSON: &str = "application/json";
pub const STREAM: &str = "text/event-stream";

/// Names are in lower case.
pub type Headers = BTreeMap<String, String>;

pub trait Transport {
    fn send(&self, request: Request) -> Result<Response>;
}

#[derive(Clone)]
pub struct Request {
    pub verb: &'static str,
    pub url: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// Covers the response's body too, so that progress cannot extend it.
    pub deadline: Instant,
}

impl Request {
    pub fn new(verb: &'static str, url: &str) -> Self {
        Self {
            verb,
            url: url.into(),
            headers: Headers::new(),
            body: Vec::new(),
            deadline: Instant::now() + TIMEOUT,
        }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    pub fn with_body(self, media_type: &str, body: String) -> Self {
        Self {
            body: body.into(),
            ..self
        }
        .with("content-type", media_type)
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Headers,
    /// A body that is not a stream is one event.
    pub events: Events,
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_stream(&self) -> bool {
        self.headers
            .get("content-type")
            .is_some_and(|value| value.to_ascii_lowercase().starts_with(STREAM))
    }

    /// The first JSON in the body, or null.
    pub fn json(self) -> Value {
        self.events
            .map_while(Result::ok)
            .find_map(|event| serde_json::from_str(&event.data).ok())
            .unwrap_or_default()
    }
}

/// The network, with a connection for each request, no proxy and no redirects.
pub struct Http;

impl Transport for Http {
    fn send(&self, request: Request) -> Result<Response> {
        let (head, mut body) = match exchange(&request) {
            Ok(response) => response.into_parts(),
            Err(error) => return fail(format!("{} {} failed: {error}", request.verb, request.url)),
        };
        let mut headers = Headers::new();
        for (name, value) in &head.headers {
            let value = String::from_utf8_lossy(value.as_bytes());
            headers
                .entry(name.to_string())
                .and_modify(|all| *all += &format!(", {value}"))
                .or_insert(value.into());
        }
        let mut response = Response {
            status: head.status.as_u16(),
            headers,
            events: Box::new(std::iter::empty()),
        };
        response.events = if response.is_stream() {
            events::parse(Box::new(body.into_reader()))
        } else {
            Box::new(std::iter::once_with(move || {
                let bytes = body
                    .read_to_vec()
                    .map_err(|error| Error::Other(format!("the body broke off: {error}")))?;
                Ok(Event {
                    data: events::utf8(bytes)?,
                    ..Event::default()
                })
            }))
        };
        Ok(response)
    }
}

fn exchange(
    request: &Request,
) -> std::result::Result<ureq::http::Response<ureq::Body>, ureq::Error> {
    let left = request.deadline.saturating_duration_since(Instant::now());
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false);
    let agent = config.timeout_global(Some(left)).build().new_agent();
    let mut head = ureq::http::Request::builder()
        .method(request.verb)
        .uri(&request.url);
    for (name, value) in &request.headers {
        head = head.header(name, value);
    }
    if request.body.is_empty() {
        agent.run(head.body(())?)
    } else {
        agent.run(head.body(&request.body[..])?)
    }
}
