//! Whole requests and responses.

use http_body_util::{BodyExt, Full, Limited};
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Incoming};

/// A request, with all of its body.
#[derive(Debug, Clone)]
pub struct Request {
    /// In capitals.
    pub method: String,
    /// Without the query.
    pub path: String,
    /// Its bytes.
    pub body: Vec<u8>,
    headers: HeaderMap,
}

impl Request {
    /// An `Err` is the refusal to send.
    pub(crate) async fn read(
        request: hyper::Request<Incoming>,
        most_bytes: usize,
    ) -> Result<Self, Response> {
        let (head, body) = request.into_parts();
        let too_large = || {
            Response::text(
                413,
                &format!("Send a whole body of at most {most_bytes} bytes."),
            )
        };
        if body.size_hint().lower() > most_bytes as u64 {
            return Err(too_large());
        }
        let body = Limited::new(body, most_bytes)
            .collect()
            .await
            .map_err(|_| too_large())?
            .to_bytes()
            .into();
        Ok(Self {
            method: head.method.to_string(),
            path: head.uri.path().to_owned(),
            body,
            headers: head.headers,
        })
    }

    /// The first value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    /// Whether a comma-separated header has `item`, whatever parameters follow it.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let items = self.values(name).flat_map(|value| value.split(','));
        items
            .filter_map(|listed| listed.split(';').next())
            .any(|listed| listed.trim().eq_ignore_ascii_case(item))
    }

    /// A copy that lacks a header.
    pub fn without(&self, name: &str) -> Self {
        let mut request = self.clone();
        request.headers.remove(name);
        request
    }

    /// One that is not ASCII reads as empty, so that it still counts as present.
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers
            .get_all(name)
            .into_iter()
            .map(|value| value.to_str().unwrap_or_default())
    }
}

/// A response.
#[derive(Debug)]
pub struct Response {
    /// Its code.
    pub status: u16,
    /// Left out if `None`.
    pub content_type: Option<&'static str>,
    /// Its text.
    pub body: String,
    headers: Vec<(&'static str, String)>,
}

impl Response {
    /// With no body.
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            content_type: None,
            body: String::new(),
            headers: Vec::new(),
        }
    }

    /// With a body.
    pub fn new(status: u16, content_type: &'static str, body: String) -> Self {
        Self {
            content_type: Some(content_type),
            body,
            ..Self::empty(status)
        }
    }

    /// With a line of plain text.
    pub fn text(status: u16, line: &str) -> Self {
        Self::new(status, "text/plain; charset=utf-8", format!("{line}\n"))
    }

    /// Adds a header.
    #[must_use]
    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub(crate) fn finish(self) -> hyper::http::Result<hyper::Response<Full<Bytes>>> {
        let headers = self
            .content_type
            .map(|value| ("Content-Type", value.to_owned()))
            .into_iter()
            .chain(self.headers);
        let head = hyper::Response::builder().status(self.status);
        headers
            .fold(head, |head, (name, value)| head.header(name, value))
            .body(self.body.into())
    }
}
