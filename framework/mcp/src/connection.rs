//! One conversation with an MCP server.

use std::time::{Duration, Instant};

use plumbline::report::Exchange;
use plumbline::suite::{LoadedSuite, Stop, Subject};
use plumbline::tooling::{Aim, Dialogue, Heard, Url};
use plumbline_http::tooling::{NOT_TEXT, now, text_of};
use plumbline_http::{Client, Request, Response};
use serde_json::{Value, json};

use crate::message::{self, Reply, Tool};
use crate::session::{self, Peer, Session};

/// A server whose base is this, followed by a command line, is started and spoken to over stdio.
const STDIO: &str = "stdio:";
/// How long a server gets to end once its stdin has closed.
const FAREWELL: Duration = Duration::from_secs(3);
const LINE_BYTES: usize = 8 << 20;
/// Of the lines heard while waiting for one reply.
const TRANSCRIPT_BYTES: usize = 16 << 20;

/// For a suite's `prepare`: runs against a command over stdio, as its `option` asks. The server has the capability `stdio`.
pub fn aim_at_stdio(suite: &mut LoadedSuite, option: &'static str, line: &str) -> Result<(), plumbline::Error> {
    let name = Dialogue::check(line).map_err(|fault| fault.at(format!("--{option}")))?;
    suite.aim_at(Aim {
        name,
        base: format!("{STDIO}{line}"),
        capabilities: vec!["stdio".to_owned()],
        chosen_by: Some(option),
    });
    Ok(())
}

/// A connection to the server under test. Every message becomes evidence.
pub struct Connection<'s, 'a> {
    client: Client<'s, 'a>,
    process: Option<Dialogue>,
    /// After the base, which for a server that Plumbline starts has no path.
    path: String,
    session: Session,
    last_id: u64,
    last_response: Option<Response>,
    heard: Vec<String>,
}

impl<'s, 'a> Connection<'s, 'a> {
    /// Asks for a server with these options. No message is sent yet.
    pub fn open(subject: &'s mut Subject<'a>, options: Value) -> Result<Self, Stop> {
        let client = Client::start(subject, options)?;
        let process = client.base().strip_prefix(STDIO).map(Dialogue::start).transpose()?;
        let path = if Url::split(client.base()).path.is_empty() { "/mcp" } else { "" }.to_owned();
        Ok(Self {
            client,
            process,
            path,
            session: Session::default(),
            last_id: 0,
            last_response: None,
            heard: Vec::new(),
        })
    }

    /// The attempt that this connection serves.
    pub fn subject(&mut self) -> &mut Subject<'a> {
        self.client.subject()
    }

    /// Sends `initialize`, and keeps the session and the revision that come back.
    pub fn initialize(&mut self, revision: &str) -> Result<Reply, Stop> {
        session::initialize(self, revision)
    }

    /// The whole handshake. It gives the result of `initialize`; a refusal leaves the case unverifiable.
    pub fn handshake(&mut self) -> Result<Value, Stop> {
        session::handshake(self)
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Reply, Stop> {
        self.last_id += 1;
        self.ask_as(&json!(self.last_id), method, params)
    }

    /// The same, under a chosen id.
    pub fn ask_as(&mut self, id: &Value, method: &str, params: Value) -> Result<Reply, Stop> {
        let message = message::call(id, method, params);
        let reply = match self.process {
            Some(_) => self.converse(Some(&message), true)?.ok_or_else(|| self.silence(method))?,
            None => {
                let response = self.send(self.request("POST").json(&message))?;
                let none = || {
                    Stop::unverifiable(format!("`{method}` got the status {} and no JSON-RPC reply", response.status))
                };
                message::reply_in(&response.text).ok_or_else(none)?
            }
        };
        Ok(reply.bent(self.client.subject(), &message["params"]))
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str) -> Result<(), Stop> {
        let message = message::notification(method);
        match self.process {
            Some(_) => self.converse(Some(&message), false).map(drop),
            None => self.send(self.request("POST").json(&message)).map(drop),
        }
    }

    /// Every tool, from every page.
    pub fn tools(&mut self) -> Result<Vec<Tool>, Stop> {
        Tool::list(|params| self.ask("tools/list", params))
    }

    /// Calls a tool, whatever it is. The caller decides which may be called.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Reply, Stop> {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Over HTTP: a request to the endpoint, with this session's headers.
    pub fn request(&self, method: &str) -> Request {
        self.session.request(method, &self.path)
    }

    /// Over HTTP: sends a request as it is.
    pub fn send(&mut self, request: Request) -> Result<Response, Stop> {
        Ok(self.last_response.insert(self.client.send_until(request, &message::is_answered)?).clone())
    }

    /// Over HTTP: the response to the last message.
    pub fn last_response(&self) -> Option<&Response> {
        self.last_response.as_ref()
    }

    /// Over HTTP: whether the server named a session.
    pub fn has_session(&self) -> bool {
        self.session.id.is_some()
    }

    /// Over stdio: every line of stdout so far.
    pub fn heard(&self) -> &[String] {
        &self.heard
    }

    /// Over stdio: closes stdin, reads what is left, and says whether the server then ended in time.
    pub fn hang_up(&mut self) -> Result<bool, Stop> {
        self.process.iter_mut().for_each(Dialogue::hang_up);
        let deadline = Instant::now() + self.client.subject().timeout().min(FAREWELL);
        self.converse(None, true)?;
        Ok(self.process.as_mut().and_then(|process| process.ending(deadline)).is_some())
    }

    /// Says a message, if any, and if asked listens until its reply or the end.
    fn converse(&mut self, message: Option<&Value>, listens: bool) -> Result<Option<Reply>, Stop> {
        let Some(process) = &mut self.process else { return Ok(None) };
        let (mut exchange, began, mut reply) = (Exchange::default(), Instant::now(), None);
        (exchange.time, exchange.method, exchange.url) = (now(), "STDIO".to_owned(), "stdin".to_owned());
        exchange.body = message.map(Value::to_string).unwrap_or_default();
        message.iter().for_each(|_| process.say(&exchange.body));
        let deadline = began + self.client.subject().timeout().min(message.map_or(FAREWELL, |_| Duration::MAX));
        while listens && reply.is_none() && exchange.error.is_none() {
            match process.listen(deadline, LINE_BYTES) {
                Heard::Line(line) if exchange.response.len() < TRANSCRIPT_BYTES => {
                    exchange.response.extend([&text_of(&line), "\n"]);
                    let line = String::from_utf8(line).unwrap_or_else(|_| NOT_TEXT.to_owned());
                    reply = serde_json::from_str(&line)
                        .ok()
                        .filter(|heard| message.is_some() && message::is_reply(heard))
                        .map(Reply);
                    self.heard.push(line);
                }
                Heard::Line(_) | Heard::Flood => exchange.error = Some("the server flooded its stdout".to_owned()),
                Heard::End | Heard::Silence => break,
            }
        }
        exchange.duration_ms = began.elapsed().as_millis() as u64;
        let exchange = self.client.subject().record(exchange);
        exchange.error.as_ref().map_or(Ok(reply), |error| Err(Stop::unverifiable(error)))
    }

    fn silence(&mut self, method: &str) -> Stop {
        let Some(mut process) = self.process.take() else { return Stop::unverifiable("the server is gone") };
        let how = process.ending(Instant::now() + Duration::from_millis(200));
        let why = how.map_or_else(|| "in time".to_owned(), |how| format!("before the server ended ({how})"));
        Stop::unverifiable(format!("`{method}` got no reply {why}")).with_log(process.into_log())
    }
}

impl Peer for Connection<'_, '_> {
    fn greet(&mut self, method: &str, params: Value) -> Result<(Reply, Option<String>), Stop> {
        let reply = self.ask(method, params)?;
        Ok((reply, self.last_response.as_ref().and_then(|response| response.headers.get("mcp-session-id")).cloned()))
    }

    fn settle(&mut self, session: Session) {
        session.id.iter().for_each(|id| self.client.subject().conceal(id));
        self.session = session;
    }

    fn tell(&mut self, method: &str) -> Result<(), Stop> {
        self.notify(method)
    }
}

impl Drop for Connection<'_, '_> {
    /// Leaves no session behind on a server that others use.
    fn drop(&mut self) {
        if self.has_session() && self.client.subject().shares_server() {
            self.client.tidy(self.request("DELETE"));
        }
    }
}
