//! How a read is answered: from the cache, from the service within the budget, or from a recording.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use plumbline::report::Exchange;
use plumbline::suite::{Limits, Server, Stop, Subject};
use plumbline_http::{Courier, Request, Response, Url, wait_before_retry};
use plumbline_mcp_protocol::{self as mcp, Peer, Reply, Session};
use serde_json::{Value, json};

use super::{Inquiry, inconclusive};
use crate::catalogue::Protocol;
use crate::plan::{AS_PLANNED, Plan};
use crate::state::{CACHE_LIFE, State};

const RESPONSE_BYTES: usize = 196_608;
const NO_BUDGET: &str = "the run's budget of requests is used up";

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
            if state.courier.as_ref().map_or(0, Courier::spent) >= ceiling {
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
            let exchange = state
                .replayed
                .entry(*id)
                .or_insert_with(|| subject.record(recording.exchange(*id).clone()));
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
        let greets = self.plan.catalogue.endpoints[endpoint].protocol == Protocol::Mcp
            && self.plan.replay.is_none();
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
        match mcp::handshake(&mut Greeted {
            inquiry: self,
            endpoint,
            url,
        }) {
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
        self.exchange(
            endpoint,
            self.state
                .sessions
                .get(url)
                .cloned()
                .unwrap_or_default()
                .request("POST", url)
                .json(&message),
        )
    }

    fn url(&self, endpoint: &str) -> Result<String, Stop> {
        let url =
            self.plan.urls.get(endpoint).ok_or_else(|| {
                Stop::skip(format!("no URL was given for the endpoint `{endpoint}`"))
            })?;
        Ok(match &self.way {
            // The base may be written as the endpoint is, path and all.
            Way::Live(server) if server.url() != AS_PLANNED => {
                let base = server.base();
                let path = Url::split(url).path;
                let origin = base
                    .strip_suffix(path.trim_end_matches('/'))
                    .unwrap_or(base);
                let is_retyped = origin != base && server.url().ends_with('/');
                if is_retyped {
                    format!("{base}/")
                } else {
                    format!("{origin}{path}")
                }
            }
            _ => url.clone(),
        })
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
        match attempts.last().filter(|_| !ran_out) {
            None => Err(Stop::unverifiable(NO_BUDGET).for_want_of_budget()),
            Some(last) => last.error.as_ref().map_or_else(
                || Ok(Arc::clone(last)),
                |error| {
                    Err(Stop::unverifiable(format!(
                        "no reply from the service: {error}"
                    )))
                },
            ),
        }
    }

    fn cached_or_sent(
        &mut self,
        server: &Server,
        endpoint: &str,
        mut request: Request,
        key: String,
    ) -> Result<(Vec<Arc<Exchange>>, bool), Stop> {
        if let Some((_, attempts)) = self
            .state
            .cache
            .get(&key)
            .filter(|(since, _)| since.elapsed() < CACHE_LIFE)
        {
            attempts
                .iter()
                .for_each(|exchange| self.subject.cite(exchange));
            return Ok((attempts.clone(), false));
        }
        for (name, header) in &self.plan.catalogue.endpoints[endpoint].headers {
            let secret = header
                .env
                .as_ref()
                .map(|variable| self.subject.secret(variable))
                .transpose()?;
            request = request.header(name, header.text.clone() + &secret.unwrap_or_default());
        }
        let limits = Limits::new(self.subject.timeout(), RESPONSE_BYTES);
        let by_mcp = request.method == "POST";
        let courier = self
            .state
            .courier
            .as_mut()
            .ok_or_else(|| Stop::unverifiable("the run has no budget"))?;
        let (attempts, ran_out) = courier.fetch(
            server,
            &request,
            limits,
            by_mcp.then_some(&mcp::is_answered),
        );
        let attempts: Vec<_> = attempts
            .into_iter()
            .map(|exchange| self.subject.record(exchange))
            .collect();
        let is_read = |last: &Arc<Exchange>| {
            !by_mcp
                || request.body.contains("\"tools/")
                    && Reply::in_body(&Response::of(last).text)
                        .is_some_and(|reply| !reply.is_refusal())
        };
        if attempts.last().is_some_and(|last| {
            last.error.is_none() && matches!(last.status, Some(200..300)) && is_read(last)
        }) {
            self.state
                .cache
                .insert(key, (Instant::now(), attempts.clone()));
        }
        Ok((attempts, ran_out))
    }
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
        Ok((
            reply_to(&exchange)?,
            exchange.response_headers.get("mcp-session-id").cloned(),
        ))
    }

    fn settle(&mut self, session: Session) {
        session
            .id
            .iter()
            .for_each(|id| self.inquiry.subject.conceal(id));
        self.inquiry
            .state
            .sessions
            .insert(self.url.to_owned(), session);
    }

    fn tell(&mut self, method: &str) -> Result<(), Stop> {
        let request = self.inquiry.state.sessions[self.url].request("POST", self.url);
        self.inquiry
            .exchange(self.endpoint, request.json(&mcp::notification(method)))
            .map(drop)
    }
}

/// What makes two requests the same read: neither the host's port nor a JSON-RPC id.
fn meaning(url: &str, body: &str) -> String {
    let message: Value = serde_json::from_str(body).unwrap_or_default();
    format!(
        "{} {} {}",
        Url::split(url).path,
        message["method"],
        message["params"]
    )
}

/// Takes the next recorded attempts at a read. The last answer stays, since the cache gave it again.
fn recorded(
    exchanges: &mut VecDeque<Arc<Exchange>>,
    asked: &str,
    ran_out: bool,
) -> Result<(Vec<Arc<Exchange>>, bool), Stop> {
    let places = |exchanges: &VecDeque<Arc<Exchange>>| -> Vec<usize> {
        (0..exchanges.len())
            .filter(|at| meaning(&exchanges[*at].url, &exchanges[*at].body) == asked)
            .collect()
    };
    let mut attempts = Vec::new();
    while attempts.len() < 2
        && attempts
            .last()
            .is_none_or(|last: &Arc<Exchange>| wait_before_retry(last).is_some())
    {
        match places(exchanges).as_slice() {
            [] if ran_out => return Ok((attempts, true)),
            [] => {
                return Err(Stop::unverifiable(
                    "the recording has no answer to this request",
                ));
            }
            [only] if wait_before_retry(&exchanges[*only]).is_none() => {
                attempts.push(Arc::clone(&exchanges[*only]))
            }
            [first, ..] => attempts.extend(exchanges.remove(*first)),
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
