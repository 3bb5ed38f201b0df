//! A line over Streamable HTTP, where each request is a thread that reports to one inbox.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use plumbline::report::{Exchange, Kind};
use plumbline::suite::{Limits, Piece, Stop};
use plumbline::text::text_of;
use plumbline_http::{Request, Response};
use serde_json::Value;

use super::flow::{Flow, STREAM};
use super::{AFTER_GARBLE, CEILING, Line, MESSAGE_BYTES, Place, Sent, Wire};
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
    /// It has not ended an event, so nobody waits for it to end another.
    leaves_events_open: bool,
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
            leaves_events_open: false,
        }
    }

    /// A thread ends when it next finds its inbox gone.
    pub fn forget_flows(&mut self) {
        self.flows.clear();
        self.inbox = mpsc::sync_channel(INBOX);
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
        let status = self.response.status;
        Stop::unverifiable(match status {
            300..=399 => format!(
                "the endpoint redirects ({status}) to `{}`; name that URL, with any final slash",
                self.response.header("location")
            ),
            401 | 403 => format!(
                "`{method}` got the status {status}; \
                 give a token with --header 'Authorization: Bearer TOKEN'"
            ),
            404 | 405 if method == "initialize" => format!(
                "no MCP endpoint is there: POST got the status {status}; \
                 check the URL's path, and that it is not of the retired SSE transport"
            ),
            _ => {
                let what = format!("`{method}` got the status {status} and no JSON-RPC reply");
                return Stop::fail(Kind::Mismatch, what);
            }
        })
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
        let accepted = match verb {
            "GET" => STREAM,
            _ => "application/json, text/event-stream",
        };
        let version = match self.watcher.revision {
            Revision::March25 => None,
            Revision::July26 => Some(Revision::July26.name()),
            _ => self.watcher.agreed.as_deref(),
        };
        let mut request = Request::new(verb, &endpoint.place.url);
        for (name, value) in &endpoint.place.headers {
            request = request.header(name, value);
        }
        if let Some(id) = &endpoint.session {
            request = request.header("mcp-session-id", id);
        }
        if let Some(version) = version {
            request = request.header("mcp-protocol-version", version);
        }
        request.header("accept", accepted)
    }

    /// The POST that carries a message.
    pub fn post(&self, message: &Value) -> Request {
        let mut request = self.http("POST").json(message);
        if self.watcher.revision.is_stateless() {
            for (name, value) in self.watcher.mirrored(message) {
                request = request.header(&name, mirror::as_header(&value));
            }
        }
        request
    }

    /// Sends a request as it is, without waiting.
    pub fn dispatch(&mut self, request: Request) -> Sent {
        let message = serde_json::from_str(&request.body).unwrap_or_default();
        let sent = self.begin(request.begun(), &message);
        // A stream must outlast whatever is asked while it is open.
        let is_lasting = request.method == "GET" || sent.method == "subscriptions/listen";
        let may_progress = matches!(sent.method.as_str(), "tools/call" | "tasks/result");
        let timeouts = match (is_lasting, may_progress) {
            (true, _) => 3 * CEILING,
            (_, true) => CEILING + 1,
            _ => 1,
        };
        let limits = Limits::new(self.timeout * timeouts, MESSAGE_BYTES);
        let Wire::Http(endpoint) = &mut self.wire else {
            return sent;
        };
        let number = sent.number;
        let mut flow = Flow::new(sent.clone(), request.method.clone());
        let flows = &mut endpoint.flows;
        flows.retain(|other, flow| flow.end.is_none() || other + MOST_OPEN > number);
        let inbox = endpoint.inbox.0.clone();
        let server = endpoint.place.server.clone();
        let carry = move || {
            let mut report = |piece| inbox.send((number, Ok(piece))).is_ok();
            let end = server.stream(&request, limits, &mut report);
            let _ = inbox.send((number, Err(end)));
        };
        if flows.len() > 2 * MOST_OPEN || thread::Builder::new().spawn(carry).is_err() {
            flow.end = Some(Err("too many requests are under way".to_owned()));
        }
        flows.insert(number, flow);
        sent
    }

    /// Sends a request as it is, and waits for its response.
    pub fn send(&mut self, request: Request) -> Result<Answer, Stop> {
        let sent = self.dispatch(request);
        self.answer_to(&sent)
    }

    /// Asks for what followed an event of an earlier stream.
    pub fn resume(&mut self, earlier: &Sent, last_event: &str) -> Sent {
        let flow = self.flow(earlier);
        let origin = flow.map_or(earlier.number, |flow| flow.origin);
        let request = self.http("GET").header("last-event-id", last_event);
        let mut sent = earlier.clone();
        sent.number = self.dispatch(request).number;
        if let Some(flow) = self.endpoint().flows.get_mut(&sent.number) {
            flow.origin = origin;
            flow.sent = sent.clone();
        }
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

    /// Waits for a response: for its reply, resuming its stream if need be; or, for a stream that
    /// has none, for its head.
    pub fn answer_to(&mut self, sent: &Sent) -> Result<Answer, Stop> {
        let began = Instant::now();
        let mut current = sent.clone();
        loop {
            let is_settled = |line: &Self| {
                let is_stream = line
                    .flow(&current)
                    .is_some_and(|flow| flow.reader.is_some());
                line.has_reply_to(sent) || sent.id.is_none() && is_stream || line.is_over(&current)
            };
            let has_unended = |line: &Self| {
                line.flow(&current)
                    .is_some_and(|flow| flow.unended.is_some())
            };
            let has_come = self.wait(began, |line| is_settled(line) || has_unended(line))?;
            if has_come && !is_settled(self) {
                let grace = if self.endpoint().leaves_events_open {
                    Duration::ZERO
                } else {
                    AFTER_GARBLE
                };
                if !self.listen(grace, |line| !has_unended(line))? {
                    self.take_unended_of(&current);
                }
                continue;
            }
            let is_cut_off = self
                .flow(&current)
                .is_some_and(|flow| matches!(flow.end, Some(Err(_))));
            if !has_come
                || is_cut_off && !self.has_reply_to(sent) && began.elapsed() >= self.timeout
            {
                if self.endpoint().has_answered {
                    return Err(sent.unanswered());
                }
                return Err(Stop::unverifiable("no reply from the server in time"));
            }
            let Some((last_event, retry)) = self.resumption(&current) else {
                break;
            };
            if retry.is_none() && current.number == sent.number {
                let what = "the server hung up before its reply, and gave no `retry`";
                self.breach(current.number, "MCP-HTTP-POLLING", what, "");
            }
            self.listen(retry.unwrap_or_default().min(self.timeout), |_| false)?;
            current = self.resume(&current, &last_event);
        }
        if self.has_reply_to(sent) && current.number == sent.number && !self.endpoint().lingers {
            self.endpoint().lingers = !self.listen(AFTER_REPLY, |line| line.is_over(&current))?;
        }
        let reply = sent.id.as_ref().and_then(|id| self.take_reply(id));
        self.answer(if reply.is_some() { sent } else { &current }, reply)
    }

    fn take_unended_of(&mut self, sent: &Sent) {
        if let Some(mut flow) = self.endpoint().flows.remove(&sent.number) {
            self.endpoint().leaves_events_open = true;
            self.take_unended(&mut flow);
            self.endpoint().flows.insert(sent.number, flow);
        }
    }

    /// The last event id and the `retry` of a stream that still owes a reply and may be resumed.
    fn resumption(&self, sent: &Sent) -> Option<(String, Option<Duration>)> {
        let flow = self.flow(sent)?;
        let owes_reply = flow.reader.is_some() && sent.id.is_some() && !self.has_reply_to(sent);
        if !owes_reply || self.watcher.revision.is_stateless() {
            return None;
        }
        Some((flow.event_ids.last()?.clone(), flow.retry))
    }

    fn answer(&self, sent: &Sent, reply: Option<Reply>) -> Result<Answer, Stop> {
        let Some(flow) = self.flow(sent) else {
            return Err(Stop::unverifiable("the server does not speak HTTP"));
        };
        if let (None, Some(Err(trouble))) = (&reply, &flow.end) {
            let why = format!("no reply from the server: {trouble}");
            return Err(Stop::unverifiable(why));
        }
        let (status, headers) = flow.head.clone().unwrap_or_default();
        if matches!(status, 429 | 502..=504) {
            let why = format!("the server is busy or out of reach: the status is {status}");
            return Err(Stop::unverifiable(why));
        }
        Ok(Answer {
            response: Response::new(status, headers, text_of(&flow.body)),
            reply,
            is_stream: flow.reader.is_some(),
            event_ids: flow.event_ids.clone(),
        })
    }

    /// False if nothing came in time.
    pub(super) fn take_piece(&mut self, deadline: Instant) -> bool {
        let endpoint = self.endpoint();
        let left = deadline.saturating_duration_since(Instant::now());
        let Ok((number, report)) = endpoint.inbox.1.recv_timeout(left) else {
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
                exchange.status = Some(status);
                exchange.response_headers = headers.clone();
                flow.head = Some((status, headers));
                self.take_head(&mut flow);
            }
            Ok(Piece::Bytes(bytes)) => self.take_bytes(&mut flow, &bytes),
            Err(end) => {
                exchange.error = end.clone().err();
                flow.end = Some(end);
                self.take_end(&mut flow);
            }
        }
        self.endpoint().flows.insert(number, flow);
        true
    }

    /// Ends its session, if it has one, so that none is left on a server that others use. Nothing
    /// comes of a failure.
    pub fn tidy(&mut self) {
        if self.session().is_some() {
            let request = self.http("DELETE");
            let limits = Limits::new(self.timeout.min(LONGEST_TIDYING), MESSAGE_BYTES);
            self.endpoint().place.server.send(&request, limits, None);
            self.endpoint().session = None;
        }
    }
}
