//! The four implementations that no suite may pass, made by changing the replies of a correct one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use plumbline::driver::{Onward, Reply, Request, Wrapper};
use plumbline::suite::{HttpRequest, Take};
use plumbline::{Outcome, Refusal, reject};
use plumbline_mcp_protocol::is_discovery;
use serde_json::{Value, json};

use crate::responses::{Rewriter, Whole};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Habit {
    /// Right on valid input, but it never refuses.
    AcceptAll,
    RejectAll,
    Echo,
    /// Gives the first right answer to every request.
    Constant,
}

impl Habit {
    pub const ALL: [(Self, &str); 4] = [
        (Self::AcceptAll, "accept-all"),
        (Self::RejectAll, "reject-all"),
        (Self::Echo, "echo"),
        (Self::Constant, "constant"),
    ];
}

/// What a server said, over any transport.
#[derive(Clone, PartialEq)]
struct Served {
    is_refusal: bool,
    text: String,
}

pub(super) struct Degenerate {
    habit: Habit,
    first_reply: OnceLock<Reply>,
    first_served: OnceLock<Served>,
    server_refused: AtomicBool,
}

impl Degenerate {
    pub fn new(habit: Habit) -> Self {
        Self {
            habit,
            first_reply: OnceLock::new(),
            first_served: OnceLock::new(),
            server_refused: AtomicBool::new(false),
        }
    }

    /// Whether the correct server refused anything, without which accepting everything is no fault.
    pub fn server_refused(&self) -> bool {
        self.server_refused.load(Relaxed)
    }

    /// What it serves in place of the right answer, unless that is the same.
    fn serve(&self, asked: &str, right: &Served) -> Option<Served> {
        self.server_refused.fetch_or(right.is_refusal, Relaxed);
        let empty = |is_refusal| Served {
            is_refusal,
            text: "{}".to_owned(),
        };
        let served = match self.habit {
            Habit::AcceptAll if right.is_refusal => empty(false),
            Habit::RejectAll if !right.is_refusal => empty(true),
            Habit::AcceptAll | Habit::RejectAll => return None,
            Habit::Echo => Served {
                is_refusal: false,
                text: asked.to_owned(),
            },
            Habit::Constant => self.first_served.get_or_init(|| right.clone()).clone(),
        };
        (served != *right).then_some(served)
    }

    /// The same for a JSON-RPC message. Discovery is left alone, since a server that cannot be
    /// opened would fail every case, however weak the suite.
    fn serve_rpc(&self, request: &Value, message: &str) -> Option<String> {
        let reply = plumbline_mcp_protocol::Reply(serde_json::from_str(message).ok()?);
        let id = request.get("id")?;
        let is_the_reply = reply.0.get("id") == Some(id) && reply.0.get("method").is_none();
        if !is_the_reply || is_discovery(request["method"].as_str()?) {
            return None;
        }
        let right = Served {
            is_refusal: reply.is_refusal(),
            text: reply.result().to_string(),
        };
        let served = self.serve(&request["params"].to_string(), &right)?;
        let result = if served.is_refusal {
            json!({ "isError": true, "content": [] })
        } else {
            serde_json::from_str(&served.text).unwrap_or_default()
        };
        Some(json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string())
    }

    fn serve_plain(&self, asked: &str, response: &mut Whole) {
        let right = Served {
            is_refusal: response.status >= 400,
            text: String::from_utf8_lossy(&response.body).into_owned(),
        };
        let Some(served) = self.serve(asked, &right) else {
            return;
        };
        if served.is_refusal != right.is_refusal {
            response.status = if served.is_refusal { 400 } else { 200 };
        }
        response.body = served.text.into_bytes();
    }
}

fn rpc_request(text: &str) -> Option<Value> {
    let message: Value = serde_json::from_str(text).ok()?;
    message.get("jsonrpc").is_some().then_some(message)
}

impl Wrapper for Degenerate {
    fn reply(&self, request: &Request<'_>, reply: Reply) -> Reply {
        let Some(echo) = echo(request) else {
            return reply;
        };
        match (self.habit, reply) {
            (Habit::Echo, _) | (Habit::AcceptAll, Reply::Refused(Refusal::Rejected { .. })) => echo,
            (Habit::AcceptAll, Reply::Ran(outcome)) if outcome.exit != Some(0) => {
                Reply::Ran(Box::new(Outcome::new(0, outcome.stdout, "")))
            }
            (Habit::AcceptAll, reply) => reply,
            (Habit::RejectAll, Reply::Ran(outcome)) if outcome.exit != Some(0) => {
                Reply::Ran(outcome)
            }
            (Habit::RejectAll, Reply::Ran(_)) => Reply::Ran(Box::new(Outcome::new(1, "", ""))),
            (Habit::RejectAll, refused @ Reply::Refused(_)) => refused,
            (Habit::RejectAll, _) => Reply::Refused(reject("this mutant rejects everything")),
            (Habit::Constant, reply) => self.first_reply.get_or_init(|| reply).clone(),
        }
    }

    fn http(
        &self,
        _base: &str,
        request: &HttpRequest,
        onward: Onward<'_>,
        take: Take<'_>,
    ) -> Result<(), String> {
        if let Some(rpc) = rpc_request(&request.body) {
            let rewrite = |_, message: &str| self.serve_rpc(&rpc, message);
            let mut rewriter = Rewriter::new(&rewrite, take);
            let ended = onward(request, &mut |piece| rewriter.pass(piece));
            rewriter.finish();
            return ended;
        }
        let (whole, ended) = Whole::fetch(request, onward, take);
        if let Some(mut response) = whole {
            self.serve_plain(&request.body, &mut response);
            response.hand_to(take);
        }
        ended
    }

    fn line(&self, asked: &str, line: Vec<u8>) -> Vec<u8> {
        let served =
            rpc_request(asked).and_then(|rpc| self.serve_rpc(&rpc, str::from_utf8(&line).ok()?));
        served.map_or(line, String::into_bytes)
    }
}

/// Starting and stopping a server have no echo, and are left alone.
fn echo(request: &Request<'_>) -> Option<Reply> {
    Some(match request {
        Request::Canonicalize(input) => Reply::Output(input.to_vec()),
        Request::Identify(_, input) => Reply::Value(String::from_utf8_lossy(input).into_owned()),
        Request::Call(call, _) => Reply::Result(call.params.clone()),
        Request::Run(job) => Reply::Ran(Box::new(Outcome::new(0, job.input.clone(), ""))),
        _ => return None,
    })
}
