//! A server under test, as a case reaches it.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::http::{HttpRequest, Limits, Piece, Take, http_support};
use super::{Reply, Request, StdioProgram};
use crate::base::escape::text_of;
use crate::model::report::Exchange;

/// Sends a request on towards its server.
pub type Onward<'a> = &'a dyn Fn(&HttpRequest, Take<'_>) -> Result<(), String>;

/// Stands around every link of a run, to watch or to change what passes. Both audits are wrappers.
pub trait Wrapper: Send + Sync {
    /// Is given each reply of a binding, with its request.
    fn reply(&self, request: &Request<'_>, reply: Reply) -> Reply;

    /// Carries an HTTP request that a case makes of the server at `base`.
    fn http(
        &self,
        base: &str,
        request: &HttpRequest,
        onward: Onward<'_>,
        take: Take<'_>,
    ) -> Result<(), String>;

    /// Is given each line that a server writes over stdio, with the last request that it was sent.
    fn line(&self, _asked: &str, line: Vec<u8>) -> Vec<u8> {
        line
    }
}

/// A test of a stream's text so far.
pub type Enough<'a> = dyn Fn(&str) -> bool + Sync + 'a;

/// A server that [`Subject::start`](super::script::Subject::start) gave.
/// A clone may go to another thread, and outlast its case.
///
/// The default one belongs to no run, and sends each request straight to its URL.
#[derive(Clone, Default)]
pub struct Server {
    pub(crate) url: String,
    pub(crate) program: Option<StdioProgram>,
    pub(crate) wrapper: Option<Arc<dyn Wrapper>>,
    pub(crate) trace: bool,
}

impl Server {
    /// Its URL as the user or the binding gave it, with any final `/`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The same, ready for a path to be appended.
    pub fn base(&self) -> &str {
        self.url.trim_end_matches('/')
    }

    /// Whether it is a program to speak to over stdio.
    /// A binding names one as `stdio:` and a command line.
    pub fn is_stdio(&self) -> bool {
        self.program.is_some()
    }

    /// Sends a request to any URL, and hands over the response piece by piece.
    pub fn stream(
        &self,
        request: &HttpRequest,
        limits: Limits,
        take: Take<'_>,
    ) -> Result<(), String> {
        let support = http_support().map_err(|fault| fault.to_string())?;
        let onward: Onward<'_> = &|sent, take| support.stream(sent, limits, take);
        match &self.wrapper {
            None => onward(request, take),
            Some(wrapper) => wrapper.http(self.base(), request, onward, take),
        }
    }

    /// The same, and reads the response to its end or until `enough` holds.
    /// Trouble of any kind is the exchange's `error`.
    pub fn send(
        &self,
        request: &HttpRequest,
        limits: Limits,
        enough: Option<&Enough<'_>>,
    ) -> Exchange {
        let began = Instant::now();
        let mut exchange = request.begun();
        let mut received = Vec::new();
        let ended = self.stream(request, limits, &mut |piece| match piece {
            Piece::Head(status, headers) => {
                exchange.status = Some(status);
                exchange.response_headers = headers;
                true
            }
            Piece::Bytes(chunk) => take_chunk(&mut received, &chunk, enough),
        });
        exchange.error = ended.err();
        let is_cut = exchange.error.is_some() && !received.is_empty();
        let support = http_support().ok();
        match support.and_then(|support| support.decode(&exchange.response_headers, &received)) {
            Some(text) => exchange.response = text,
            None => {
                exchange.not_utf8 = true;
                exchange.response = text_of(&received);
                exchange.undecoded = received;
            }
        }
        if is_cut {
            exchange.response.push('…');
        }
        exchange.duration_ms = began.elapsed().as_millis() as u64;
        exchange
    }
}

/// Adds a chunk to a body, and says whether more is wanted.
fn take_chunk(body: &mut Vec<u8>, chunk: &[u8], enough: Option<&Enough<'_>>) -> bool {
    let start = body.len();
    body.extend(chunk);
    // Only whole lines are tested, since what follows the last may stop inside a character.
    if let Some(enough) = enough
        && let Some(at) = memchr::memrchr2(b'\r', b'\n', chunk)
        && enough(&String::from_utf8_lossy(&body[..=start + at]))
    {
        body.truncate(start + at + 1);
        return false;
    }
    true
}

impl PartialEq for Server {
    fn eq(&self, other: &Self) -> bool {
        self.url == other.url && self.program == other.program
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Server({})", self.url)
    }
}
