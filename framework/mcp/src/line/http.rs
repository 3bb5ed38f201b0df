//! A line over Streamable HTTP, where each request is a thread that reports to one inbox.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use plumbline::report::{Exchange, Kind};
use plumbline::suite::{Limits, Piece, Stop};
use plumbline::text::text_of;
use plumbline_http::{Request, Response};
use serde_json::Value;

use super::flow::{Flow, STREAM};
use super::{Line, MESSAGE_BYTES, Place, Sent, Wire};
use crate::message::Reply;
use crate::mirror;
use crate::revision::Revision;

/// How long a stream gets to end after its reply, so that what follows the reply is seen too.
const AFTER_REPLY: Duration = Duration::from_millis(100);
const LONGEST_TIDYING: Duration = Duration::from_secs(2);
/// With more requests than this under way, a server's own requests go unanswered.
const MOST_OPEN: usize = 64;
const INBOX: usize = 64;

type Report = (usize, Result<Piece, Result<(), String>>);

pub(super) struct Endpoint {
    place: Place,
    pub session: Option<String>,
    /// The stream of each event id, and a digest of its message.
    pub event_streams: HashMap<String, (usize, String)>,
    flows: BTreeMap<usize, Flow>,
    inbox: (SyncSender<Report>, Receiver<Report>),
    /// It has left a stream open after its reply, so nobody waits for another to end.
    lingers: bool,
    has_answered: bool,
}

impl Endpoint {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            session: None,
            event_streams: HashMap::new(),
            flows: BTreeMap::new(),
            inbox: mpsc::sync_channel(INBOX),
            lingers: false,
            has_answered: false,
        }
    }

    /// A thread ends when it next finds its inbox gone.
    pub fn forget_flows(&mut self) {
        (self.flows, self.inbox) = (BTreeMap::new(), mpsc::sync_channel(INBOX));
    }
}

/// An HTTP response, and any reply in it.
#[derive(Debug, Clone)]
pub struct Answer {
    /// Its text is empty for a stream.
    pub response: Response,
    /// The reply to the request that was sent.
    pub reply: Option<Reply>,
    /// Whether it is a stream of events.
    pub is_stream: bool,
    /// The ids of the events so far.
    pub event_ids: Vec<String>,
}

impl Answer {
    /// The code of its JSON-RPC error.
    pub fn code(&self) -> Option<i64> {
        self.reply.as_ref()?.code()
    }

    pub(super) fn without_reply(&self, method: &str) -> Stop {
        match self.response.status {
            status @ 300..=399 => Stop::unverifiable(format!(
                "the endpoint redirects ({status}) to `{}`; name that URL, with any final slash",
                self.response.header("location")
            )),
            status @ (401 | 403) => Stop::unverifiable(format!(
                "`{method}` got the status {status}; give a token with --header 'Authorization: Bearer TOKEN'"
            )),
            status @ (404 | 405) if method == "initialize" => Stop::unverifiable(format!(
                "no MCP endpoint is there: POST got the status {status}; check the URL's path, and that it is not of the retired SSE transport"
            )),
            status => Stop::fail(
                Kind::Mismatch,
                format!("`{method}` got the status {status} and no JSON-RPC reply"),
            ),
        }
    }
}

impl Line {
    pub(super) fn endpoint(&mut self) -> &mut Endpoint {
        let Wire::Http(endpoint) = &mut self.wire else {
            unreachable!("only a line over HTTP has flows")
        };
        endpoint
    }

    fn flow(&self, sent: &Sent) -> Option<&Flow> {
        let Wire::Http(endpoint) = &self.wire else {
            return None;
        };
        endpoint.flows.get(&sent.number)
    }

    /// The id of its session, if the server named one.
    pub fn session(&self) -> Option<&str> {
        let Wire::Http(endpoint) = &self.wire else {
            return None;
        };
        endpoint.session.as_deref()
    }

    /// A request to the endpoint, with the headers of the user and of the session.
    pub fn http(&self, verb: &str) -> Request {
        let Wire::Http(endpoint) = &self.wire else {
            return Request::new(verb, "");
        };
        let accepted = if verb == "GET" {
            STREAM
        } else {
            "application/json, text/event-stream"
        };
        let version = match self.watcher.revision {
            Revision::March25 => None,
            Revision::July26 => Some(Revision::July26.name()),
            _ => self.watcher.agreed.as_deref(),
        };
        let own = [
            ("accept", Some(accepted)),
            ("mcp-session-id", self.session()),
            ("mcp-protocol-version", version),
        ];
        let given = endpoint
            .place
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let headers = given.chain(
            own.into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        headers.fold(
            Request::new(verb, &endpoint.place.url),
            |request, (name, value)| request.header(name, value),
        )
    }

    /// The POST that carries a message.
    pub fn post(&self, message: &Value) -> Request {
        let mirrored = if self.watcher.revision.is_stateless() {
            self.watcher.mirrored(message)
        } else {
            Vec::new()
        };
        mirrored
            .iter()
            .fold(self.http("POST").json(message), |request, (name, value)| {
                request.header(name, mirror::as_header(value))
            })
    }

    /// Sends a request as it is, without waiting.
    pub fn dispatch(&mut self, request: Request) -> Sent {
        let sent = self.begin(
            request.begun(),
            &serde_json::from_str(&request.body).unwrap_or_default(),
        );
        // A stream must outlast whatever is asked while it is open.
        let is_lasting = request.method == "GET" || sent.method == "subscriptions/listen";
        let limits = Limits::new(self.timeout * if is_lasting { 3 } else { 1 }, MESSAGE_BYTES);
        let Wire::Http(endpoint) = &mut self.wire else {
            return sent;
        };
        let (mut flow, number, inbox) = (
            Flow::new(sent.clone(), request.method.clone()),
            sent.number,
            endpoint.inbox.0.clone(),
        );
        endpoint
            .flows
            .retain(|other, flow| flow.end.is_none() || other + MOST_OPEN > number);
        let server = endpoint.place.server.clone();
        let carry = move || {
            let end = server.stream(&request, limits, &mut |piece| {
                inbox.send((number, Ok(piece))).is_ok()
            });
            let _ = inbox.send((number, Err(end)));
        };
        if endpoint.flows.len() > 2 * MOST_OPEN || std::thread::Builder::new().spawn(carry).is_err()
        {
            flow.end = Some(Err("too many requests are under way".to_owned()));
        }
        endpoint.flows.insert(number, flow);
        sent
    }

    /// Sends a request as it is, and waits for its response.
    pub fn send(&mut self, request: Request) -> Result<Answer, Stop> {
        let sent = self.dispatch(request);
        self.answer_to(&sent)
    }

    /// Asks for what followed an event of an earlier stream.
    pub fn resume(&mut self, earlier: &Sent, last_event: &str) -> Sent {
        let origin = self
            .flow(earlier)
            .map_or(earlier.number, |flow| flow.origin);
        let number = self
            .dispatch(self.http("GET").header("last-event-id", last_event))
            .number;
        let sent = Sent {
            number,
            ..earlier.clone()
        };
        self.endpoint()
            .flows
            .entry(number)
            .and_modify(|flow| (flow.origin, flow.sent) = (origin, sent.clone()));
        sent
    }

    /// Whether a response has begun, or can no longer.
    pub fn has_head(&self, sent: &Sent) -> bool {
        self.flow(sent)
            .is_none_or(|flow| flow.head.is_some() || flow.end.is_some())
    }

    /// Whether a response is over.
    pub fn is_over(&self, sent: &Sent) -> bool {
        self.flow(sent).is_none_or(|flow| flow.end.is_some())
    }

    /// Waits for a response: for its reply, resuming its stream if need be; or, for a stream that has none, for its head.
    pub fn answer_to(&mut self, sent: &Sent) -> Result<Answer, Stop> {
        let (deadline, mut current) = (Instant::now() + self.timeout, sent.clone());
        let is_replied = |line: &Self| sent.id.as_ref().is_some_and(|id| line.has_reply(id));
        loop {
            let is_open = |line: &Self| {
                sent.id.is_none()
                    && line
                        .flow(&current)
                        .is_some_and(|flow| flow.reader.is_some())
            };
            let left = deadline.saturating_duration_since(Instant::now());
            if !self.listen(left, |line| {
                is_replied(line) || is_open(line) || line.is_over(&current)
            })? || Instant::now() >= deadline
            {
                let is_reachable = self.endpoint().has_answered;
                return Err(if is_reachable {
                    self.silence(sent)
                } else {
                    Stop::unverifiable("no reply from the server in time")
                });
            }
            let resumable = self
                .flow(&current)
                .filter(|flow| flow.reader.is_some() && sent.id.is_some() && !is_replied(self));
            let resumable = resumable.filter(|_| !self.watcher.revision.is_stateless());
            let Some((last, retry)) =
                resumable.and_then(|flow| Some((flow.event_ids.last()?.clone(), flow.retry)))
            else {
                break;
            };
            if retry.is_none() && current.number == sent.number {
                self.breach(
                    current.number,
                    "MCP-HTTP-POLLING",
                    "the server hung up before its reply, and gave no `retry`",
                    "",
                );
            }
            self.listen(retry.unwrap_or_default().min(left), |_| false)?;
            current = self.resume(&current, &last);
        }
        if is_replied(self) && current.number == sent.number && !self.endpoint().lingers {
            self.endpoint().lingers = !self.listen(AFTER_REPLY, |line| line.is_over(&current))?;
        }
        let reply = sent.id.as_ref().and_then(|id| self.take_reply(id));
        self.answer(if reply.is_some() { sent } else { &current }, reply)
    }

    fn answer(&self, sent: &Sent, reply: Option<Reply>) -> Result<Answer, Stop> {
        let flow = self
            .flow(sent)
            .ok_or_else(|| Stop::unverifiable("the server does not speak HTTP"))?;
        if let Some(Err(trouble)) = flow.end.as_ref().filter(|_| reply.is_none()) {
            return Err(Stop::unverifiable(format!(
                "no reply from the server: {trouble}"
            )));
        } else if let status @ (429 | 502..=504) = flow.status() {
            return Err(Stop::unverifiable(format!(
                "the server is busy or out of reach: the status is {status}"
            )));
        }
        let headers = flow
            .head
            .iter()
            .flat_map(|(_, headers)| headers.clone())
            .collect();
        Ok(Answer {
            response: Response::new(flow.status(), headers, text_of(&flow.body)),
            reply,
            is_stream: flow.reader.is_some(),
            event_ids: flow.event_ids.clone(),
        })
    }

    /// False if nothing came in time.
    pub(super) fn take_piece(&mut self, deadline: Instant) -> bool {
        let endpoint = self.endpoint();
        let Ok((number, report)) = endpoint
            .inbox
            .1
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        else {
            return false;
        };
        let Some(mut flow) = endpoint.flows.remove(&number) else {
            return true;
        };
        endpoint.has_answered |= report.is_ok();
        let mut unkept = Exchange::default();
        let exchange = self.transcript.get_mut(&number).unwrap_or(&mut unkept);
        exchange.duration_ms = flow.began.elapsed().as_millis() as u64;
        match report {
            Ok(Piece::Head(status, headers)) => {
                (exchange.status, exchange.response_headers) = (Some(status), headers.clone());
                flow.head = Some((status, headers));
                self.take_head(&mut flow);
            }
            Ok(Piece::Bytes(bytes)) => self.take_bytes(&mut flow, &bytes),
            Err(end) => {
                (exchange.error, flow.end) = (end.clone().err(), Some(end));
                self.take_end(&flow);
            }
        }
        self.endpoint().flows.insert(number, flow);
        true
    }

    /// Ends its session, if it has one, so that none is left on a server that others use. Nothing comes of a failure.
    pub fn tidy(&mut self) {
        if self.session().is_some() {
            let request = self.http("DELETE");
            let limits = Limits::new(self.timeout.min(LONGEST_TIDYING), MESSAGE_BYTES);
            self.endpoint().place.server.send(&request, limits, None);
            self.endpoint().session = None;
        }
    }
}
