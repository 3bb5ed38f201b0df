//! How a read is answered: from the cache, from the service within the budget, or from a recording.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use plumbline::report::Exchange;
use plumbline::suite::{Enough, Limits, Server, Stop, Subject};
use plumbline_http::{Courier, Request, Response, Url, wait_before_retry};
use plumbline_mcp_protocol::{self as mcp, Peer, Reply, Session};
use serde_json::{Value, json};

use super::{Inquiry, inconclusive};
use crate::catalogue::Protocol;
use crate::plan::{AS_PLANNED, Plan};
use crate::state::{CACHE_LIFE, State};

const RESPONSE_BYTES: usize = 196_608;
const NO_BUDGET: &str = "the run's budget of requests is used up";

/// Every attempt at one request, and whether the budget kept another from being made.
type Attempts = (Vec<Arc<Exchange>>, bool);

pub(super) enum Way {
    /// The plan's URLs, or their paths on this server.
    Live(Server),
    Replay {
        /// What this attempt cited and has not used up.
        exchanges: VecDeque<Arc<Exchange>>,
        ran_out: bool,
    },
}

impl Way {
    pub fn open(
        subject: &mut Subject<'_>,
        plan: &Plan,
        state: &mut State,
        is_repeat: bool,
    ) -> Result<Self, Stop> {
        let unattempted = || Stop::skip(NO_BUDGET).for_want_of_budget();
        let Some(recording) = &plan.replay else {
            let ceiling = plan.ceiling(subject.profile().unwrap_or_default());
            if state.spent() >= ceiling {
                return Err(unattempted());
            }
            let server = subject.start(json!({}))?;
            let base = Some(server.base()).filter(|base| *base != AS_PLANNED);
            state.courier.get_or_insert_with(|| {
                Courier::new(ceiling, plan.pace(base, subject.shares_server()))
            });
            return Ok(Self::Live(server));
        };
        let attempt = recording.attempt(subject.case().id(), usize::from(is_repeat));
        let attempt = attempt.ok_or_else(|| Stop::skip("the recording has no such attempt"))?;
        if attempt.ran_out && attempt.exchanges.is_empty() {
            return Err(unattempted());
        }
        let cite = |id: &u64| {
            let record = || subject.record(recording.exchange(*id).clone());
            let exchange = state.replayed.entry(*id).or_insert_with(record);
            subject.cite(exchange);
            Arc::clone(exchange)
        };
        Ok(Self::Replay {
            exchanges: attempt.exchanges.iter().map(cite).collect(),
            ran_out: attempt.ran_out,
        })
    }
}

impl Inquiry<'_, '_> {
    pub(super) fn http(&mut self, endpoint: &str, target: &str) -> Result<Response, Stop> {
        let url = self.url(endpoint)?;
        let url = if target.starts_with('/') {
            url.trim_end_matches('/')
        } else {
            &url
        };
        let exchange = self.exchange(endpoint, Request::new("GET", format!("{url}{target}")))?;
        Ok(Response::of(&exchange))
    }

    pub(super) fn rpc(
        &mut self,
        endpoint: &str,
        method: &str,
        params: Value,
    ) -> Result<Reply, Stop> {
        let url = self.url(endpoint)?;
        let protocol = self.plan.catalogue.endpoints[endpoint].protocol;
        let greets = protocol == Protocol::Mcp && self.plan.replay.is_none();
        if greets && !self.state.sessions.contains_key(&url) {
            self.handshake(endpoint, &url)?;
        }
        let mut exchange = self.post(endpoint, &url, method, &params)?;
        // A session that the server has ended is begun again, once.
        if exchange.status == Some(404) && exchange.headers.contains_key("mcp-session-id") {
            if greets {
                self.handshake(endpoint, &url)?;
            }
            exchange = self.post(endpoint, &url, method, &params)?;
        }
        reply_to(&exchange)
    }

    fn handshake(&mut self, endpoint: &str, url: &str) -> Result<(), Stop> {
        self.state.sessions.remove(url);
        let mut peer = Greeted {
            inquiry: self,
            endpoint,
            url,
        };
        match mcp::handshake(&mut peer) {
            Ok(result) if result["protocolVersion"].is_string() => Ok(()),
            unsettled => {
                self.state.sessions.remove(url);
                unsettled.and(Err(Stop::unverifiable("the server refused `initialize`")))
            }
        }
    }

    fn post(
        &mut self,
        endpoint: &str,
        url: &str,
        method: &str,
        params: &Value,
    ) -> Result<Arc<Exchange>, Stop> {
        self.state.last_id += 1;
        let message = mcp::call(&json!(self.state.last_id), method, params.clone());
        let session = self.state.sessions.get(url).cloned().unwrap_or_default();
        self.exchange(endpoint, session.request("POST", url).json(&message))
    }

    fn url(&self, endpoint: &str) -> Result<String, Stop> {
        let Some(url) = self.plan.urls.get(endpoint) else {
            let why = format!("no URL was given for the endpoint `{endpoint}`");
            return Err(Stop::skip(why));
        };
        let server = match &self.way {
            Way::Live(server) if server.url() != AS_PLANNED => server,
            _ => return Ok(url.clone()),
        };
        // The base may be written as the endpoint is, path and all.
        let base = server.base();
        let path = Url::split(url).path;
        let origin = base
            .strip_suffix(path.trim_end_matches('/'))
            .unwrap_or(base);
        let is_whole_url = origin != base || path.is_empty();
        if is_whole_url && server.url().ends_with('/') {
            return Ok(format!("{base}/"));
        }
        Ok(format!("{origin}{path}"))
    }

    /// The last attempt at a request, every one of which becomes evidence.
    fn exchange(&mut self, endpoint: &str, request: Request) -> Result<Arc<Exchange>, Stop> {
        let asked = meaning(&request.url, &request.body);
        let (attempts, ran_out) = match &mut self.way {
            Way::Replay { exchanges, ran_out } => recorded(exchanges, &asked, *ran_out)?,
            Way::Live(server) => {
                let server = server.clone();
                self.cached_or_sent(&server, endpoint, request, format!("{endpoint} {asked}"))?
            }
        };
        let Some(last) = attempts.last().filter(|_| !ran_out) else {
            return Err(Stop::unverifiable(NO_BUDGET).for_want_of_budget());
        };
        if let Some(error) = &last.error {
            let why = format!("no reply from the service: {error}");
            return Err(Stop::unverifiable(why));
        }
        Ok(Arc::clone(last))
    }

    fn cached_or_sent(
        &mut self,
        server: &Server,
        endpoint: &str,
        mut request: Request,
        key: String,
    ) -> Result<Attempts, Stop> {
        if let Some((since, attempts)) = self.state.cache.get(&key)
            && since.elapsed() < CACHE_LIFE
        {
            for exchange in attempts {
                self.subject.cite(exchange);
            }
            return Ok((attempts.clone(), false));
        }
        for (name, header) in &self.plan.catalogue.endpoints[endpoint].headers {
            let mut value = header.text.clone();
            if let Some(variable) = &header.env {
                value += &self.subject.secret(variable)?;
            }
            request = request.header(name, value);
        }
        let limits = Limits::new(self.subject.timeout(), RESPONSE_BYTES);
        let Some(courier) = &mut self.state.courier else {
            return Err(Stop::unverifiable("the run has no budget"));
        };
        let until = (request.method == "POST").then_some::<&Enough<'_>>(&mcp::is_answered);
        let (attempts, ran_out) = courier.fetch(server, &request, limits, until);
        let record = |exchange| self.subject.record(exchange);
        let attempts: Vec<_> = attempts.into_iter().map(record).collect();
        if let Some(last) = attempts.last()
            && is_successful_read(&request, last)
        {
            let entry = (Instant::now(), attempts.clone());
            self.state.cache.insert(key, entry);
        }
        Ok((attempts, ran_out))
    }
}

/// Only these are cached: a GET, or a request about tools, that was neither lost nor refused.
fn is_successful_read(request: &Request, exchange: &Exchange) -> bool {
    if exchange.error.is_some() || !matches!(exchange.status, Some(200..300)) {
        return false;
    }
    request.method != "POST"
        || request.body.contains("\"tools/")
            && Reply::in_body(&Response::of(exchange).text).is_some_and(|reply| !reply.is_refusal())
}

/// One MCP endpoint, for its handshake.
struct Greeted<'g, 's, 'a> {
    inquiry: &'g mut Inquiry<'s, 'a>,
    endpoint: &'g str,
    url: &'g str,
}

impl Peer for Greeted<'_, '_, '_> {
    fn greet(&mut self, method: &str, params: Value) -> Result<(Reply, Option<String>), Stop> {
        let exchange = self
            .inquiry
            .post(self.endpoint, self.url, method, &params)?;
        let session = exchange.response_headers.get("mcp-session-id").cloned();
        Ok((reply_to(&exchange)?, session))
    }

    fn settle(&mut self, session: Session) {
        if let Some(id) = &session.id {
            self.inquiry.subject.conceal(id);
        }
        let sessions = &mut self.inquiry.state.sessions;
        sessions.insert(self.url.to_owned(), session);
    }

    fn tell(&mut self, method: &str) -> Result<(), Stop> {
        let request = self.inquiry.state.sessions[self.url].request("POST", self.url);
        let request = request.json(&mcp::notification(method));
        self.inquiry.exchange(self.endpoint, request).map(drop)
    }
}

/// What makes two requests the same read: neither the host's port nor a JSON-RPC id.
fn meaning(url: &str, body: &str) -> String {
    let message: Value = serde_json::from_str(body).unwrap_or_default();
    let path = Url::split(url).path;
    format!("{path} {} {}", message["method"], message["params"])
}

/// Takes the next recorded attempts at a read. The last answer stays, since the cache gave it
/// again.
fn recorded(
    exchanges: &mut VecDeque<Arc<Exchange>>,
    asked: &str,
    ran_out: bool,
) -> Result<Attempts, Stop> {
    let mut attempts = Vec::new();
    while attempts.len() < 2 {
        let mut places = (0..exchanges.len())
            .filter(|at| meaning(&exchanges[*at].url, &exchanges[*at].body) == asked);
        let Some(first) = places.next() else {
            if ran_out {
                return Ok((attempts, true));
            }
            let why = "the recording has no answer to this request";
            return Err(Stop::unverifiable(why));
        };
        let is_final = wait_before_retry(&exchanges[first]).is_none();
        attempts.push(Arc::clone(&exchanges[first]));
        if !is_final || places.next().is_some() {
            exchanges.remove(first);
        }
        if is_final {
            break;
        }
    }
    Ok((attempts, false))
}

fn reply_to(exchange: &Exchange) -> Result<Reply, Stop> {
    let status = exchange.status.unwrap_or_default();
    if !(200..300).contains(&status) {
        return Err(inconclusive(status));
    }
    let asked: Value = serde_json::from_str(&exchange.body).unwrap_or_default();
    let reply =
        Reply::in_body(&Response::of(exchange).text).filter(|reply| reply.0["id"] == asked["id"]);
    reply.ok_or_else(|| Stop::unverifiable("the response holds no JSON-RPC reply to the request"))
}
