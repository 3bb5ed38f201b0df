//! Holds back an HTTP response on its way to a case, so that an audit can change it.

use plumbline::driver::Onward;
use plumbline::suite::{Headers, HttpRequest, Piece, Take};

use crate::Result;

fn is_stream(headers: &Headers) -> bool {
    headers
        .get("content-type")
        .is_some_and(|kind| kind.starts_with("text/event-stream"))
}

/// A response that is not a stream of events.
pub(crate) struct Whole {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
}

impl Whole {
    /// Sends a request. A stream of events may never end, so it goes to `stream` as it comes, and
    /// there is no `Whole`.
    pub fn fetch(
        request: &HttpRequest,
        onward: Onward<'_>,
        stream: Take<'_>,
    ) -> (Option<Self>, Result<(), String>) {
        let mut whole: Option<Self> = None;
        let ended = onward(request, &mut |piece| match (piece, &mut whole) {
            (Piece::Head(status, headers), _) if !is_stream(&headers) => {
                whole = Some(Self {
                    status,
                    headers,
                    body: Vec::new(),
                });
                true
            }
            (Piece::Bytes(bytes), Some(whole)) => {
                whole.body.extend(bytes);
                true
            }
            (piece, _) => stream(piece),
        });
        (whole, ended)
    }

    pub fn hand_to(self, take: Take<'_>) {
        if take(Piece::Head(self.status, self.headers)) && !self.body.is_empty() {
            take(Piece::Bytes(self.body));
        }
    }
}

/// Rewrites each message of a response: its whole body, or the data of each of its events.
pub(crate) struct Rewriter<'a, 't> {
    /// Is given the status and a message, and gives what is to arrive instead, if anything.
    rewrite: &'a dyn Fn(u16, &str) -> Option<String>,
    take: &'a mut (dyn FnMut(Piece) -> bool + 't),
    status: u16,
    is_stream: bool,
    held: Vec<u8>,
}

impl<'a, 't> Rewriter<'a, 't> {
    pub fn new(
        rewrite: &'a dyn Fn(u16, &str) -> Option<String>,
        take: &'a mut (dyn FnMut(Piece) -> bool + 't),
    ) -> Self {
        Self {
            rewrite,
            take,
            status: 0,
            is_stream: false,
            held: Vec::new(),
        }
    }

    pub fn pass(&mut self, piece: Piece) -> bool {
        match piece {
            Piece::Head(status, headers) => {
                self.status = status;
                self.is_stream = is_stream(&headers);
                (self.take)(Piece::Head(status, headers))
            }
            Piece::Bytes(bytes) => {
                self.held.extend(bytes);
                !self.is_stream || self.pass_whole_lines()
            }
        }
    }

    fn pass_whole_lines(&mut self) -> bool {
        let Some(last) = memchr::memrchr(b'\n', &self.held) else {
            return true;
        };
        let lines: Vec<u8> = self.held.drain(..=last).collect();
        let mut rewritten = Vec::new();
        for line in lines.split_inclusive(|byte| *byte == b'\n') {
            let data = line.strip_prefix(b"data:");
            match data.and_then(|data| self.rewritten(data)) {
                Some(data) => rewritten.extend(format!("data: {}\n", data.trim()).bytes()),
                None => rewritten.extend(line),
            }
        }
        (self.take)(Piece::Bytes(rewritten))
    }

    fn rewritten(&self, message: &[u8]) -> Option<String> {
        (self.rewrite)(self.status, str::from_utf8(message).ok()?)
    }

    /// Hands over what is still held.
    pub fn finish(self) {
        let rewritten = if self.is_stream {
            None
        } else {
            self.rewritten(&self.held)
        };
        let body = rewritten.map_or(self.held, String::into_bytes);
        if !body.is_empty() {
            (self.take)(Piece::Bytes(body));
        }
    }
}
