//! What `audit --wire` does to an exchange on its way to the server and back.

use std::collections::BTreeMap;
use std::io::Write;

use plumbline::tooling::{How, Tap};
use serde_json::Value;

use crate::transport::{Limits, Piece, Request, direct};

/// Headers without which a request is hardly the same one.
const PLUMBING: [&str; 4] = ["accept", "authorization", "content-type", "user-agent"];
const DENIED: [u16; 3] = [401, 403, 404];
const SHORTEST_HEX_ID: usize = 6;

/// A JSON-RPC message's method; or the verb and the path, with `{}` for each segment that looks like an id.
fn route(request: &Request, path: &str) -> String {
    let path: Vec<_> = path
        .split('/')
        .map(|segment| {
            if looks_like_id(segment) {
                "{}"
            } else {
                segment
            }
        })
        .collect();
    rpc_method(&request.body).unwrap_or_else(|| {
        format!("{} {}", request.method, path.join("/"))
            .trim_end()
            .to_owned()
    })
}

fn looks_like_id(segment: &str) -> bool {
    let is_version = segment
        .strip_prefix('v')
        .is_some_and(|number| number.parse::<f32>().is_ok());
    // Now and then, random hex has no digit.
    let is_hex = |word: &str| {
        word.len() >= SHORTEST_HEX_ID && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let has_digit = segment.contains(|letter: char| letter.is_ascii_digit());
    has_digit && !is_version || segment.split(['-', '_']).any(is_hex)
}

fn rpc_method(json: &str) -> Option<String> {
    let message: Value =
        serde_json::from_str(Some(json).filter(|json| json.contains("jsonrpc"))?).ok()?;
    message
        .get("jsonrpc")
        .and(message["method"].as_str())
        .map(str::to_owned)
}

fn is_stream(headers: &BTreeMap<String, String>) -> bool {
    headers
        .get("content-type")
        .is_some_and(|kind| kind.starts_with("text/event-stream"))
}

/// `target` is the URL less the server's base.
pub(crate) fn relay(
    tap: &Tap,
    request: &Request,
    target: &str,
    limits: Limits,
    take: &mut dyn FnMut(Piece) -> bool,
) -> Result<(), String> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (route, mut sent) = (route(request, path), request.clone());
    let is_ignored = |part: String| tap.wants(&route, How::Ignored, Some(&part));
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let kept: Vec<_> = pairs
        .filter(|pair| !is_ignored(format!("?{}", pair.split('=').next().unwrap_or_default())))
        .collect();
    sent.url
        .replace_range(sent.url.len() - query.len().., &kept.join("&"));
    sent.headers
        .retain(|name, _| PLUMBING.contains(&name.as_str()) || !is_ignored(format!("@{name}")));
    sent.body = tap.request(&route, &sent.body).unwrap_or(sent.body);

    let shown = request
        .headers
        .get("authorization")
        .and_then(|value| value.split_once(' '))
        .map(|(_, token)| token);
    // Asking is what notes that the route has a token at all.
    let is_open = (shown.is_some() || !tap.is_surveying()) && tap.wants(&route, How::Token, None);
    shown.into_iter().for_each(|token| tap.learn_token(token));
    let with_token = |token: String| {
        sent.clone()
            .header("authorization", format!("Bearer {token}"))
    };
    let mut denies_by_status = false;
    for try_first in is_open
        .then(|| {
            [sent.clone()]
                .into_iter()
                .chain(tap.tokens().into_iter().map(with_token))
        })
        .into_iter()
        .flatten()
    {
        let (mut way_back, mut is_denied) = (WayBack::new(tap, &route, take), false);
        // JSON-RPC denies in the body, so the head waits for that.
        let (mut head, mut body) = (None, Vec::new());
        let ended = direct(&try_first, limits, &mut |piece| match piece {
            Piece::Head(status, _) if DENIED.contains(&status) => {
                is_denied = true;
                false
            }
            Piece::Head(_, ref headers) if !is_stream(headers) => head.replace(piece).is_none(),
            Piece::Bytes(bytes) if head.is_some() => body.write_all(&bytes).is_ok(),
            piece => way_back.pass(piece),
        });
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        denies_by_status |= is_denied;
        if !is_denied
            && (denies_by_status || reply.get("jsonrpc").and(reply.get("error")).is_none())
        {
            head.into_iter()
                .chain([Piece::Bytes(body)])
                .for_each(|piece| _ = way_back.pass(piece));
            return way_back.finish(ended);
        }
    }
    let mut way_back = WayBack::new(tap, &route, take);
    let ended = direct(&sent, limits, &mut |piece| way_back.pass(piece));
    way_back.finish(ended)
}

/// Holds back a body until it is whole, and a stream until a line of it is.
struct WayBack<'a, 't> {
    tap: &'a Tap,
    route: String,
    take: &'a mut (dyn FnMut(Piece) -> bool + 't),
    status: u16,
    is_stream: bool,
    held: Vec<u8>,
}

impl<'a, 't> WayBack<'a, 't> {
    fn new(tap: &'a Tap, route: &str, take: &'a mut (dyn FnMut(Piece) -> bool + 't)) -> Self {
        Self {
            tap,
            route: route.to_owned(),
            take,
            status: 0,
            is_stream: false,
            held: Vec::new(),
        }
    }

    fn pass(&mut self, piece: Piece) -> bool {
        match piece {
            Piece::Head(status, headers) => self.head(status, headers),
            Piece::Bytes(bytes) => {
                self.held.extend(bytes);
                let whole = self
                    .held
                    .iter()
                    .rposition(|byte| self.is_stream && *byte == b'\n')
                    .map_or(0, |at| at + 1);
                let lines: Vec<_> = self.held.drain(..whole).collect();
                let event = |line: &[u8]| {
                    line.strip_prefix(b"data:")
                        .and_then(|data| self.changed(data))
                        .map_or_else(|| line.to_vec(), |data| format!("data: {data}\n").into())
                };
                let lines: Vec<_> = lines
                    .split_inclusive(|byte| *byte == b'\n')
                    .flat_map(event)
                    .collect();
                lines.is_empty() || (self.take)(Piece::Bytes(lines))
            }
        }
    }

    fn head(&mut self, status: u16, headers: BTreeMap<String, String>) -> bool {
        self.status = status;
        if status == 401 && self.tap.is_surveying() {
            self.tap.wants(&self.route, How::Token, None);
        }
        self.is_stream = is_stream(&headers);
        let status = match status {
            _ if !self
                .tap
                .wants(&format!("{} {status}", self.route), How::Status, None) =>
            {
                status
            }
            200 => 201,
            ..400 => 200,
            400 => 404,
            _ => 400,
        };
        (self.take)(Piece::Head(status, headers))
    }

    /// A server's own JSON-RPC message has its own route.
    fn changed(&self, json: &[u8]) -> Option<String> {
        let json = std::str::from_utf8(json).ok()?;
        self.tap.learn_tokens(json);
        self.tap.reply(
            &rpc_method(json).unwrap_or_else(|| format!("{} {}", self.route, self.status)),
            json,
        )
    }

    fn finish(mut self, ended: Result<(), String>) -> Result<(), String> {
        let body = self
            .changed(&self.held)
            .map_or_else(|| std::mem::take(&mut self.held), String::into_bytes);
        if !body.is_empty() {
            (self.take)(Piece::Bytes(body));
        }
        ended
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_id_is_known_even_when_chance_gave_it_no_digit() {
        for id in ["42", "sub-fd4bcf", "sub-fdabcf", "note_ABCDEF", "deadbeef"] {
            assert!(super::looks_like_id(id), "{id}");
        }
        for word in [
            "",
            "v0",
            "v1.2",
            "feed",
            "added",
            "dead-letters",
            "subscriptions",
        ] {
            assert!(!super::looks_like_id(word), "{word}");
        }
    }
}
