//! A watched conversation with a server, which may outlast the case that began it.

mod flow;
mod http;

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::time::{Duration, Instant};

use plumbline::report::{Exchange, Kind};
use plumbline::suite::{Dialogue, Headers, Heard, Server, Stop, Subject};
use plumbline::text::text_of;
use plumbline_http::Url;
use serde_json::Value;

use crate::client::Client;
use crate::message::{self, Reply};
use crate::revision::{Revision, meta};
use crate::watch::{Breach, Carrier, Seen, Side, Watcher, key};
pub use http::Answer;
use http::Endpoint;

/// The most bytes in one line, or in one response.
const MESSAGE_BYTES: usize = 32 << 20;
const EXCHANGES_KEPT: usize = 64;
/// The most bytes kept of each response as evidence, and of all notifications in one case.
const BYTES_KEPT: usize = 1 << 20;
/// How long a reply may still take once something has come that was perhaps meant as it.
const AFTER_GARBLE: Duration = Duration::from_secs(1);

/// How many times the timeout a program gets to start.
const STARTING: u32 = 4;

/// How many times the timeout a request may take while it reports progress.
const CEILING: u32 = 10;

/// Where a server is.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    server: Server,
    url: String,
    headers: Headers,
}

impl Place {
    /// Asks for a server with these options. A URL with no path gets `/mcp`.
    pub fn of(subject: &mut Subject<'_>, options: Value) -> Result<Self, Stop> {
        let server = subject.start(options)?;
        let mut url = server.url().to_owned();
        if Url::split(&url).path.is_empty() {
            url += "/mcp";
        }
        Ok(Self {
            url,
            server,
            headers: Headers::new(),
        })
    }

    /// The endpoint's URL, unless the server speaks over stdio.
    pub fn url(&self) -> Option<&str> {
        (!self.server.is_stdio()).then_some(&self.url)
    }

    /// The headers that each request over HTTP has.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// Adds to those headers.
    pub fn add_headers(&mut self, headers: Headers) {
        self.headers.extend(headers);
    }
}

enum Wire {
    Stdio(Dialogue),
    Http(Endpoint),
}

/// A message on its way.
#[derive(Debug, Clone)]
pub struct Sent {
    id: Option<Value>,
    method: String,
    /// Its place among the exchanges of the line.
    number: usize,
}

impl Sent {
    fn unanswered(&self) -> Stop {
        let what = format!("`{}` got no reply in time", self.method);
        Stop::fail(Kind::Timeout, what)
    }
}

/// A conversation in one revision. It answers the server's requests while it waits.
pub struct Line {
    /// It has seen every message.
    pub watcher: Watcher,
    /// The server's notifications since the last [`rest`](Self::rest), each with the number of the
    /// stream that it came on.
    pub notices: Vec<(usize, Value)>,
    /// The server's requests since then.
    pub requests: Vec<Value>,
    /// Who it is to the server. Its capabilities count from the next request or `initialize` on.
    pub client: Client,
    /// The text of the last reply that was taken.
    pub last_reply: String,
    wire: Wire,
    timeout: Duration,
    last_id: u64,
    replies: HashMap<String, (Value, String)>,
    /// By number.
    transcript: BTreeMap<usize, Exchange>,
    exchanges: usize,
    bytes_kept: usize,
    /// When progress last came.
    progressed: Option<Instant>,
}

impl Line {
    /// Sends nothing yet.
    pub fn open(place: &Place, revision: Revision, timeout: Duration) -> Result<Self, Stop> {
        let wire = match place.url() {
            None => Wire::Stdio(Dialogue::start(&place.server)?),
            Some(_) => Wire::Http(Endpoint::new(place.clone())),
        };
        Ok(Self {
            watcher: Watcher::new(Side::Server, revision),
            notices: Vec::new(),
            requests: Vec::new(),
            client: Client::default(),
            progressed: None,
            last_reply: String::new(),
            wire,
            timeout,
            last_id: 0,
            replies: HashMap::new(),
            transcript: BTreeMap::new(),
            exchanges: 0,
            bytes_kept: 0,
        })
    }

    /// A request under a new id, with what the revision adds to each.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        let revision = self.watcher.revision;
        if revision.is_stateless() {
            params["_meta"][meta::VERSION] = revision.name().into();
            params["_meta"][meta::CAPABILITIES] = self.client.capabilities().clone();
            params["_meta"][meta::CLIENT] = message::client_info();
        }
        self.last_id += 1;
        message::call(&self.last_id.into(), method, params)
    }

    /// Sends a message, or a batch.
    pub fn say(&mut self, message: &Value) -> Sent {
        let Wire::Stdio(dialogue) = &mut self.wire else {
            return self.dispatch(self.post(message));
        };
        let text = message.to_string();
        dialogue.say(&text);
        let exchange = Exchange::begun("STDIO", "stdin", &text);
        self.begin(exchange, message)
    }

    fn begin(&mut self, exchange: Exchange, message: &Value) -> Sent {
        if message.is_object() || message.is_array() {
            self.watcher
                .observe(Side::Client, message.to_string().as_bytes(), Carrier::Http);
        }
        self.exchanges += 1;
        self.transcript.insert(self.exchanges, exchange);
        if self.transcript.len() > EXCHANGES_KEPT {
            self.transcript.pop_first();
        }
        let first = message.get(0).unwrap_or(message);
        Sent {
            id: first.get("method").and(first.get("id")).cloned(),
            method: first["method"].as_str().unwrap_or_default().to_owned(),
            number: self.exchanges,
        }
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Reply, Stop> {
        let request = self.request(method, params);
        let sent = self.say(&request);
        self.reply_to(&sent)
    }

    /// Sends a notification. Over HTTP, it gives the response.
    pub fn notify(&mut self, message: &Value) -> Result<Option<Answer>, Stop> {
        let sent = self.say(message);
        if self.is_http() {
            self.answer_to(&sent).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Waits for a reply, and fails if none comes.
    pub fn reply_to(&mut self, sent: &Sent) -> Result<Reply, Stop> {
        if self.is_http() {
            let answer = self.answer_to(sent)?;
            return self.reply_in(answer, sent);
        }
        let garbled = self.watcher.garbled;
        let id = sent.id.as_ref().unwrap_or(&Value::Null);
        let is_settled = |line: &Self| line.has_reply(id) || line.watcher.garbled > garbled;
        self.wait(Instant::now(), is_settled)?;
        let is_garbled = self.watcher.garbled > garbled;
        if is_garbled {
            self.listen(AFTER_GARBLE, |line| line.has_reply(id))?;
        }
        self.take_reply(id).ok_or_else(|| match self.garble(sent) {
            Some(stop) if is_garbled => stop,
            _ => sent.unanswered(),
        })
    }

    /// Listens for as long as a request that began then may take. Progress starts the time anew, up
    /// to a ceiling.
    fn wait(&mut self, began: Instant, enough: impl Fn(&Self) -> bool) -> Result<bool, Stop> {
        let ceiling = began + self.timeout * CEILING;
        loop {
            let renewed = self.progressed.map(|at| at + self.timeout);
            let due = renewed
                .into_iter()
                .fold(began + self.patience(), Instant::max);
            let Some(left) = due.min(ceiling).checked_duration_since(Instant::now()) else {
                if due <= ceiling {
                    return Ok(false);
                }
                return Err(Stop::unverifiable(format!(
                    "a request still reported progress after {CEILING} times the timeout; raise --timeout"
                )));
            };
            if self.listen(left, &enough)? {
                return Ok(true);
            }
        }
    }

    /// How long the next reply may take. The first over stdio waits for the program to start, too.
    pub fn patience(&self) -> Duration {
        let is_starting = self.last_reply.is_empty() && !self.is_http();
        self.timeout * if is_starting { STARTING } else { 1 }
    }

    /// The reply in a response, and a failure if it has none.
    pub fn reply_in(&mut self, answer: Answer, sent: &Sent) -> Result<Reply, Stop> {
        if let Some(reply) = answer.reply {
            return Ok(reply);
        }
        if answer.response.status < 300
            && let Some(stop) = self.garble(sent)
        {
            return Err(stop);
        }
        Err(answer.without_reply(&sent.method))
    }

    /// Whether a request's reply has come, and has not been taken.
    pub fn has_reply_to(&self, sent: &Sent) -> bool {
        sent.id.as_ref().is_some_and(|id| self.has_reply(id))
    }

    /// Whether the reply with this id has come, and has not been taken.
    pub fn has_reply(&self, id: &Value) -> bool {
        self.replies.contains_key(&key(id))
    }

    /// Takes a reply that has come.
    pub fn take_reply(&mut self, id: &Value) -> Option<Reply> {
        let (reply, text) = self.replies.remove(&key(id))?;
        self.last_reply = text;
        Some(Reply(reply))
    }

    /// What came in place of a reply.
    fn garble(&mut self, sent: &Sent) -> Option<Stop> {
        let rules = [
            "MCP-STDIO-CLEAN",
            "MCP-ENVELOPE",
            "MCP-REPLY-ID",
            "MCP-NOTIFICATION",
            "MCP-HTTP-CONTENT-TYPE",
            "MCP-HTTP-GET",
        ];
        let mut breaches = self.watcher.breaches.iter_mut();
        let breach = breaches.rfind(|breach| rules.contains(&breach.rule))?;
        if breach.rule == "MCP-NOTIFICATION" {
            breach.rule = "MCP-REPLY-ID";
            breach.what = format!("`{}` got no reply with its id", sent.method);
        }
        Some(breach.stop().witnessed())
    }

    /// Takes in messages until `enough` holds, and says whether it did in time.
    pub fn listen(
        &mut self,
        patience: Duration,
        enough: impl Fn(&Self) -> bool,
    ) -> Result<bool, Stop> {
        let deadline = Instant::now() + patience;
        while !enough(self) {
            let has_more = match &mut self.wire {
                Wire::Http(_) => self.take_piece(deadline),
                Wire::Stdio(dialogue) => match dialogue.listen(deadline, MESSAGE_BYTES) {
                    Heard::Line(line) => {
                        self.take_line(&line);
                        true
                    }
                    Heard::End => return Err(dialogue.crash()),
                    Heard::Flood => {
                        let why = "a line of stdout is past the limit of 32 MiB";
                        return Err(Stop::unverifiable(why));
                    }
                    Heard::Silence => false,
                },
            };
            if !has_more || Instant::now() > deadline {
                return Ok(enough(self));
            }
        }
        Ok(true)
    }

    fn take_line(&mut self, line: &[u8]) {
        self.record(self.exchanges, &[line, b"\n"].concat());
        self.take_in(line, Carrier::Stdio, self.exchanges);
    }

    fn record(&mut self, number: usize, bytes: &[u8]) {
        if let Some(exchange) = self.transcript.get_mut(&number)
            && exchange.response.len() < BYTES_KEPT
        {
            exchange.response += &text_of(&bytes[..bytes.len().min(BYTES_KEPT)]);
        }
    }

    /// Judges what came in the exchange of this number, and acts on it.
    fn take_in(&mut self, bytes: &[u8], carrier: Carrier<'_>, number: usize) {
        let seen = self.watcher.observe(Side::Server, bytes, carrier);
        self.attach_evidence(number);
        for message in seen {
            match message {
                Seen::Reply(id, reply, text) => drop(self.replies.insert(key(&id), (reply, text))),
                Seen::Notice(notice) => {
                    if notice["method"] == "notifications/progress" {
                        self.progressed = Some(Instant::now());
                    }
                    if self.has_room_for(bytes) {
                        self.notices.push((number, notice));
                    }
                }
                Seen::Request(request) => {
                    self.say(&self.client.reply_to(&request));
                    if self.has_room_for(bytes) {
                        self.requests.push(request);
                    }
                }
            }
        }
    }

    fn has_room_for(&mut self, bytes: &[u8]) -> bool {
        let has_room = self.bytes_kept < BYTES_KEPT;
        self.bytes_kept += bytes.len();
        has_room
    }

    fn breach(&mut self, number: usize, rule: &'static str, what: impl Into<String>, shown: &str) {
        self.watcher.note(Breach::new(rule, what, shown, ""));
        self.attach_evidence(number);
    }

    fn attach_evidence(&mut self, number: usize) {
        for breach in &mut self.watcher.breaches {
            if breach.exchange.is_none() {
                breach.exchange = self.transcript.get(&number).cloned();
            }
        }
    }

    /// Whether it goes over HTTP.
    pub fn is_http(&self) -> bool {
        matches!(self.wire, Wire::Http(_))
    }

    /// Takes the latest exchanges, oldest first.
    pub fn take_transcript(&mut self) -> Vec<Exchange> {
        mem::take(&mut self.transcript).into_values().collect()
    }

    /// Takes over the latest exchanges of another line.
    pub fn adopt_transcript(&mut self, other: &mut Self) {
        for exchange in other.take_transcript() {
            self.begin(exchange, &Value::Null);
        }
    }

    /// Forgets all that one case left behind, and gives what the server wrote on stderr meanwhile.
    pub fn rest(&mut self) -> String {
        self.notices.clear();
        self.requests.clear();
        self.replies.clear();
        self.transcript.clear();
        self.bytes_kept = 0;
        self.watcher.breaches.clear();
        match &mut self.wire {
            Wire::Stdio(dialogue) => dialogue.take_log(),
            Wire::Http(endpoint) => {
                endpoint.forget_flows();
                String::new()
            }
        }
    }

    /// Over stdio: closes stdin.
    pub fn hang_up(&mut self) {
        if let Wire::Stdio(dialogue) = &mut self.wire {
            dialogue.hang_up();
        }
    }

    /// Over stdio: reads what is left, and says whether the server had ended by the deadline.
    pub fn has_ended(&mut self, deadline: Instant) -> bool {
        while let Wire::Stdio(dialogue) = &mut self.wire {
            match dialogue.listen(deadline, MESSAGE_BYTES) {
                Heard::Line(line) if Instant::now() < deadline => self.take_line(&line),
                _ => return dialogue.ending(deadline).is_some(),
            }
        }
        false
    }
}
