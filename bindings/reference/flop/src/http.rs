//! The part of HTTP/1.1 that the two endpoints need.
//!
//! `tiny_http` would be shorter, but its pool leaves keep-alive connections unanswered when several arrive at once,
//! and its threads cannot be joined.

use std::io::{self, BufRead, Read, Write};

const HEAD_LIMIT: u64 = 16 * 1024;
const BODY_LIMIT: usize = 64 * 1024;

pub(crate) struct Request {
    pub method: String,
    pub path: String,
    pub body: Vec<u8>,
    pub keep_alive: bool,
}

pub(crate) struct Response {
    status: &'static str,
    headers: Vec<(&'static str, &'static str)>,
    body: String,
}

impl Response {
    pub fn ok(content_type: &'static str, body: String) -> Self {
        Self { status: "200 OK", headers: vec![("Content-Type", content_type)], body }
    }

    pub fn accepted() -> Self {
        Self { status: "202 Accepted", headers: Vec::new(), body: String::new() }
    }

    pub fn refusal(status: &'static str, advice: &str) -> Self {
        Self { status, headers: vec![("Content-Type", "text/plain; charset=utf-8")], body: format!("{advice}\n") }
    }

    pub fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    /// Sends head and body in one write, so that neither waits for the other's acknowledgement.
    pub fn send(&self, mut peer: impl Write, with_body: bool) -> io::Result<()> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (status, length) = (self.status, self.body.len());
        let body = if with_body { self.body.as_str() } else { "" };
        peer.write_all(format!("HTTP/1.1 {status}\r\n{headers}Content-Length: {length}\r\n\r\n{body}").as_bytes())
    }
}

/// Why there is no request to answer. Either way the connection is over.
pub(crate) enum NoRequest {
    PeerLeft,
    Refused(Response),
}

impl From<io::Error> for NoRequest {
    fn from(_: io::Error) -> Self {
        Self::PeerLeft
    }
}

/// Reads one request. `peer` is written to only when the client waits for `100 Continue`.
pub(crate) fn read_request(reader: &mut impl BufRead, mut peer: impl Write) -> Result<Request, NoRequest> {
    let mut head = reader.take(HEAD_LIMIT);
    let request_line = read_line(&mut head)?;
    let [method, target, version @ ("HTTP/1.0" | "HTTP/1.1")] = request_line.split(' ').collect::<Vec<_>>()[..] else {
        return Err(malformed("Start with a request line such as `GET /v1/models HTTP/1.1`."));
    };
    let headers = read_headers(&mut head)?;
    if headers.body_length > BODY_LIMIT {
        return Err(refused("413 Content Too Large", &format!("Send a body of at most {BODY_LIMIT} bytes.")));
    }
    if headers.expects_continue {
        peer.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut body = vec![0; headers.body_length];
    reader.read_exact(&mut body)?;
    let path = target.split_once('?').map_or(target, |(path, _query)| path);
    Ok(Request { method: method.into(), path: path.into(), body, keep_alive: version == "HTTP/1.1" && !headers.close })
}

#[derive(Default)]
struct Headers {
    body_length: usize,
    close: bool,
    expects_continue: bool,
}

fn read_headers(head: &mut io::Take<impl BufRead>) -> Result<Headers, NoRequest> {
    let mut headers = Headers::default();
    loop {
        let line = read_line(head)?.to_ascii_lowercase();
        if line.is_empty() {
            return Ok(headers);
        }
        let (name, value) = line.split_once(':').ok_or_else(|| malformed("Write each header as `Name: value`."))?;
        match (name, value.trim()) {
            ("content-length", length) => {
                headers.body_length = length.parse().map_err(|_| malformed("Give Content-Length in bytes."))?;
            }
            ("transfer-encoding", _) => return Err(refused("411 Length Required", "Send a Content-Length instead.")),
            ("connection", options) => headers.close |= options.split(',').any(|option| option.trim() == "close"),
            ("expect", "100-continue") => headers.expects_continue = true,
            _ => {}
        }
    }
}

fn read_line(head: &mut io::Take<impl BufRead>) -> Result<String, NoRequest> {
    let mut line = Vec::new();
    head.read_until(b'\n', &mut line)?;
    if line.ends_with(b"\n") {
        Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    } else if head.limit() == 0 {
        Err(refused("431 Request Header Fields Too Large", &format!("Send at most {HEAD_LIMIT} bytes of headers.")))
    } else {
        Err(NoRequest::PeerLeft)
    }
}

fn malformed(advice: &str) -> NoRequest {
    refused("400 Bad Request", advice)
}

fn refused(status: &'static str, advice: &str) -> NoRequest {
    NoRequest::Refused(Response::refusal(status, advice))
}
