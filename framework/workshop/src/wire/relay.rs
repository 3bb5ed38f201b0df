//! Passes what each link carries through an [`Interceptor`].

use std::sync::Arc;

use plumbline::driver::{Onward, Reply, Request, Wrapper};
use plumbline::suite::{HttpRequest, Piece, Take};
use plumbline::{Json, Outcome};
use serde_json::Value;

use super::change::How;
use super::interceptor::Interceptor;
use crate::responses::{Rewriter, Whole};

/// Headers without which a request is hardly the same one.
const PLUMBING: [&str; 4] = ["accept", "authorization", "content-type", "user-agent"];
const DENIED: [u16; 3] = [401, 403, 404];
const SHORTEST_HEX_ID: usize = 6;

pub(super) struct Relay(pub Arc<Interceptor>);

impl Wrapper for Relay {
    fn reply(&self, request: &Request<'_>, mut reply: Reply) -> Reply {
        match (request, &mut reply) {
            (Request::Call(call, _), Reply::Result(result)) => {
                let changed = self.0.reply(&call.operation, result.as_str());
                if let Some(Ok(changed)) = changed.map(|text| text.parse()) {
                    *result = changed;
                }
            }
            (Request::Run(_), Reply::Ran(outcome)) => self.change_outcome(outcome),
            (Request::Stop(_), _) => self.0.forget_tokens(),
            _ => {}
        }
        reply
    }

    fn http(
        &self,
        base: &str,
        request: &HttpRequest,
        onward: Onward<'_>,
        take: Take<'_>,
    ) -> Result<(), String> {
        let is_own = |rest: &&str| rest.is_empty() || rest.starts_with(['/', '?']);
        let Some(target) = request.url.strip_prefix(base).filter(is_own) else {
            return onward(request, take);
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let route = route(request, path);
        let sent = self.less_what_is_ignored(&route, request, query);

        let rewrite = |status, json: &str| {
            self.0.learn_tokens(json);
            // A server's own JSON-RPC message has its own route.
            let route = rpc_method(json).unwrap_or_else(|| format!("{route} {status}"));
            // The words of a refusal are the server's own.
            if status < 300 && !json.trim().is_empty() {
                return self.changed_text(&route, json);
            }
            self.0.reply(&route, json)
        };
        let mut with_status_changed = |piece| match piece {
            Piece::Head(status, headers) => {
                take(Piece::Head(self.status_shown(&route, status), headers))
            }
            bytes => take(bytes),
        };
        let mut rewriter = Rewriter::new(&rewrite, &mut with_status_changed);
        let pass = &mut |piece| rewriter.pass(piece);
        let admitted = if self.replaces_token(&route, request) {
            self.with_any_token(&sent, onward, pass)
        } else {
            None
        };
        let ended = admitted.unwrap_or_else(|| onward(&sent, pass));
        rewriter.finish();
        ended
    }
}

impl Relay {
    /// Text that is not JSON is changed as one string.
    fn changed_text(&self, route: &str, text: &str) -> Option<String> {
        if Json::read(text).is_ok() {
            return self.0.reply(route, text);
        }
        let changed = self.0.reply(route, &serde_json::json!(text).to_string())?;
        Some(serde_json::from_str(&changed).unwrap_or(changed))
    }

    fn change_outcome(&self, outcome: &mut Outcome) {
        let route = format!("exit {}", outcome.exit.unwrap_or(-1));
        let text = String::from_utf8_lossy(&outcome.stdout);
        if let Some(changed) = self.changed_text(&route, &text) {
            outcome.stdout = changed.into();
        }
        if self.0.wants(&route, How::Status, None) {
            outcome.exit = Some(i32::from(outcome.exit == Some(0)));
        }
    }

    fn less_what_is_ignored(&self, route: &str, request: &HttpRequest, query: &str) -> HttpRequest {
        let is_ignored = |part: String| self.0.wants(route, How::Ignored, Some(&part));
        let name_of = |pair: &str| format!("?{}", pair.split('=').next().unwrap_or_default());
        let kept: Vec<_> = query
            .split('&')
            .filter(|pair| !pair.is_empty() && !is_ignored(name_of(pair)))
            .collect();
        let mut sent = request.clone();
        sent.url
            .replace_range(sent.url.len() - query.len().., &kept.join("&"));
        sent.headers
            .retain(|name, _| PLUMBING.contains(&name.as_str()) || !is_ignored(format!("@{name}")));
        if let Some(body) = self.0.request(route, &sent.body) {
            sent.body = body;
        }
        sent
    }

    fn replaces_token(&self, route: &str, request: &HttpRequest) -> bool {
        let authorization = request.headers.get("authorization");
        match authorization.and_then(|value| value.split_once(' ')) {
            Some((_, token)) => self.0.learn_token(token),
            // To ask would be to note that this route has a token.
            None if self.0.is_surveying() => return false,
            None => {}
        }
        self.0.wants(route, How::Token, None)
    }

    /// Sends a request as it is, and then with each known token, until the server admits it.
    fn with_any_token(
        &self,
        request: &HttpRequest,
        onward: Onward<'_>,
        take: Take<'_>,
    ) -> Option<Result<(), String>> {
        let bearers = self.0.tokens().into_iter().map(|token| {
            let bearer = format!("Bearer {token}");
            request.clone().header("authorization", bearer)
        });
        let mut denies_by_status = false;
        for request in [request.clone()].into_iter().chain(bearers) {
            let (whole, ended) = Whole::fetch(&request, onward, take);
            let Some(response) = whole else {
                return Some(ended);
            };
            if DENIED.contains(&response.status) {
                denies_by_status = true;
            } else if denies_by_status || !is_rpc_error(&response.body) {
                response.hand_to(take);
                return Some(ended);
            }
        }
        None
    }

    fn status_shown(&self, route: &str, status: u16) -> u16 {
        if status == 401 && self.0.is_surveying() {
            self.0.wants(route, How::Token, None);
        }
        let route = format!("{route} {status}");
        if !self.0.wants(&route, How::Status, None) {
            return status;
        }
        match status {
            200 => 201,
            ..400 => 200,
            400 => 404,
            _ => 400,
        }
    }
}

/// A JSON-RPC message's method; or the verb and the path, with `{}` for each segment
/// that looks like an id.
fn route(request: &HttpRequest, path: &str) -> String {
    if let Some(method) = rpc_method(&request.body) {
        return method;
    }
    let masked = |part| if looks_like_id(part) { "{}" } else { part };
    let segments: Vec<_> = path.split('/').map(masked).collect();
    let route = format!("{} {}", request.method, segments.join("/"));
    route.trim_end().to_owned()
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
    if !json.contains("jsonrpc") {
        return None;
    }
    let message: Value = serde_json::from_str(json).ok()?;
    message.get("jsonrpc")?;
    message["method"].as_str().map(str::to_owned)
}

fn is_rpc_error(body: &[u8]) -> bool {
    let reply: Value = serde_json::from_slice(body).unwrap_or_default();
    reply.get("jsonrpc").is_some() && reply.get("error").is_some()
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
