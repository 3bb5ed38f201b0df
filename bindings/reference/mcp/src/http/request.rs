//! Reads HTTP/1.1 requests, within size limits.

use super::Response;
use crate::rpc::MAX_MESSAGE_BYTES;
use std::io::{BufRead, Read, Write};

const MAX_LINE_BYTES: u64 = 8 << 10;
const MAX_HEADERS: usize = 100;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub body: Vec<u8>,
    pub keep_alive: bool,
    headers: Vec<(String, String)>,
}

impl Request {
    /// `output` is for `100 Continue`. After an `Err`, which is the refusal to send, the connection is unusable.
    pub fn read(input: &mut impl BufRead, output: &mut impl Write) -> Result<Self, Response> {
        let start = read_line(input)?;
        let [method, target, version @ ("HTTP/1.0" | "HTTP/1.1")] = start.split(' ').collect::<Vec<_>>()[..] else {
            return Err(Response::refusal(400, "the request line is not HTTP/1.1"));
        };
        let mut request = Self {
            method: method.to_owned(),
            path: target.split_once('?').map_or(target, |(path, _)| path).to_owned(),
            body: Vec::new(),
            keep_alive: false,
            headers: read_headers(input)?,
        };
        request.keep_alive = version == "HTTP/1.1" && !request.lists("Connection", "close");
        if request.lists("Expect", "100-continue") {
            output.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").map_err(|_| cut_short())?;
        }
        if request.lists("Transfer-Encoding", "chunked") {
            read_chunks(input, &mut request.body)?;
        } else if let Some(length) = request.header("Content-Length") {
            let length = length.parse().map_err(|_| Response::refusal(400, "Content-Length must be a number"))?;
            read_more(input, length, &mut request.body)?;
        }
        Ok(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    /// Whether a comma-separated header has `item`, whatever parameters follow it.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let items = self.values(name).flat_map(|value| value.split(','));
        items.filter_map(|listed| listed.split(';').next()).any(|listed| listed.trim().eq_ignore_ascii_case(item))
    }

    pub fn without(&self, name: &str) -> Self {
        let mut request = self.clone();
        request.headers.retain(|(key, _)| !key.eq_ignore_ascii_case(name));
        request
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

fn read_line(input: &mut impl BufRead) -> Result<String, Response> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(|_| cut_short())?;
    if !line.ends_with(b"\n") {
        return Err(Response::refusal(400, &format!("a line must end within {MAX_LINE_BYTES} bytes")));
    }
    Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
}

fn read_headers(input: &mut impl BufRead) -> Result<Vec<(String, String)>, Response> {
    let mut headers = Vec::new();
    while headers.len() <= MAX_HEADERS {
        let line = read_line(input)?;
        if line.is_empty() {
            return Ok(headers);
        }
        let (name, value) = line.split_once(':').ok_or_else(|| Response::refusal(400, "a header has no colon"))?;
        headers.push((name.to_owned(), value.trim().to_owned()));
    }
    Err(Response::refusal(431, &format!("send at most {MAX_HEADERS} headers")))
}

fn read_chunks(input: &mut impl BufRead, body: &mut Vec<u8>) -> Result<(), Response> {
    let malformed = || Response::refusal(400, "a chunk does not match its size line");
    loop {
        let line = read_line(input)?;
        let size = line.split(';').next().and_then(|hex| usize::from_str_radix(hex, 16).ok()).ok_or_else(malformed)?;
        if size == 0 {
            return read_headers(input).map(|_trailers| ());
        }
        read_more(input, size, body)?;
        if !read_line(input)?.is_empty() {
            return Err(malformed());
        }
    }
}

fn read_more(input: &mut impl BufRead, length: usize, body: &mut Vec<u8>) -> Result<(), Response> {
    let start = body.len();
    if length > MAX_MESSAGE_BYTES - start {
        return Err(Response::refusal(413, &format!("a body may have at most {MAX_MESSAGE_BYTES} bytes")));
    }
    body.resize(start + length, 0);
    input.read_exact(&mut body[start..]).map_err(|_| cut_short())
}

fn cut_short() -> Response {
    Response::refusal(400, "the request was cut short")
}
