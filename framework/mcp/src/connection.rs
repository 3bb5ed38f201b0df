//! One conversation with an MCP server, for a suite's own checks.

use std::time::{Duration, Instant};

use plumbline::suite::{LoadedSuite, Stop, Subject};
use plumbline::tooling::{Aim, Dialogue, StdioProgram};
use plumbline_http::{Request, Response};
use serde_json::{Value, json};

use crate::line::{Line, Place, Sent};
use crate::message::{self, Reply, Tool};
use crate::revision::Revision;

/// How long a server gets to end once its stdin has closed.
const FAREWELL: Duration = Duration::from_secs(3);

/// For a suite's `prepare`: runs against a command over stdio, as its `option` asks. The server has the capability `stdio`.
pub fn aim_at_stdio(
    suite: &mut LoadedSuite,
    option: &'static str,
    line: &str,
) -> Result<(), plumbline::Error> {
    let program = StdioProgram {
        line: line.to_owned(),
        ..StdioProgram::default()
    };
    let name = Dialogue::check(&program).map_err(|fault| fault.at(format!("--{option}")))?;
    let (program, capabilities) = (Some(program), vec!["stdio".to_owned()]);
    suite.aim_at(Aim {
        name,
        base: String::new(),
        program,
        capabilities,
        chosen_by: Some(option),
    });
    Ok(())
}

/// A connection to the server under test. Every message becomes evidence, and the server's own requests are answered.
pub struct Connection<'s, 'a> {
    subject: &'s mut Subject<'a>,
    line: Line,
    last_response: Option<Response>,
}

impl<'s, 'a> Connection<'s, 'a> {
    /// Asks for a server with these options. No message is sent yet.
    pub fn open(subject: &'s mut Subject<'a>, options: Value) -> Result<Self, Stop> {
        let line = Line::open(
            &Place::of(subject, options)?,
            Revision::November25,
            subject.timeout(),
        )?;
        Ok(Self {
            subject,
            line,
            last_response: None,
        })
    }

    /// The attempt that this connection serves.
    pub fn subject(&mut self) -> &mut Subject<'a> {
        self.subject
    }

    /// Sends `initialize`, and keeps the session and the revision that come back.
    pub fn initialize(&mut self, revision: &str) -> Result<Reply, Stop> {
        let reply = self.ask("initialize", message::greeting(revision))?;
        self.line
            .session()
            .into_iter()
            .for_each(|id| self.subject.conceal(id));
        Ok(reply)
    }

    /// The whole handshake. It gives the result of `initialize`; a refusal leaves the case unverifiable.
    pub fn handshake(&mut self) -> Result<Value, Stop> {
        let result = self.initialize(crate::REVISION)?.welcome()?;
        self.notify("notifications/initialized").map(|()| result)
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Reply, Stop> {
        let id = self.line.request(method, json!({}))["id"].take();
        self.ask_as(&id, method, params)
    }

    /// The same, under a chosen id.
    pub fn ask_as(&mut self, id: &Value, method: &str, params: Value) -> Result<Reply, Stop> {
        let message = message::call(id, method, params);
        let sent = self.line.say(&message);
        let reply = match self.line.is_http() {
            true => self.response_to(&sent)?.1,
            false => {
                let reply = self.line.reply_to(&sent);
                Some(self.recorded(reply)?)
            }
        };
        let status = self
            .last_response
            .as_ref()
            .map_or(0, |response| response.status);
        let none = || {
            Stop::unverifiable(format!(
                "`{method}` got the status {status} and no JSON-RPC reply"
            ))
        };
        Ok(reply
            .ok_or_else(none)?
            .bent(self.subject, &message["params"]))
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str) -> Result<(), Stop> {
        let sent = self.line.say(&message::notification(method));
        if self.line.is_http() {
            self.response_to(&sent).map(drop)
        } else {
            self.recorded(Ok(()))
        }
    }

    /// Every tool, from every page.
    pub fn tools(&mut self) -> Result<Vec<Tool>, Stop> {
        Tool::list(|params| self.ask("tools/list", params))
    }

    /// Calls a tool, whatever it is. The caller decides which may be called.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Reply, Stop> {
        self.ask(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )
    }

    /// Over HTTP: a request to the endpoint, with this session's headers.
    pub fn request(&self, method: &str) -> Request {
        self.line.http(method)
    }

    /// Over HTTP: sends a request as it is. Its URL may be a path from `/`.
    pub fn send(&mut self, mut request: Request) -> Result<Response, Stop> {
        if !request.url.contains("://") {
            let endpoint = self.line.http("GET").url;
            request.url = match request.url.as_str() {
                "" => endpoint,
                path => format!("{}{path}", plumbline::tooling::Url::split(&endpoint).origin),
            };
        }
        let sent = self.line.dispatch(request);
        Ok(self.response_to(&sent)?.0)
    }

    /// Over HTTP: the response to the last message.
    pub fn last_response(&self) -> Option<&Response> {
        self.last_response.as_ref()
    }

    /// Over HTTP: whether the server named a session.
    pub fn has_session(&self) -> bool {
        self.line.session().is_some()
    }

    /// Over stdio: every line of stdout so far.
    pub fn heard(&self) -> &[String] {
        &self.line.heard
    }

    /// Over stdio: closes stdin, reads what is left, and says whether the server then ended in time.
    pub fn hang_up(&mut self) -> Result<bool, Stop> {
        self.line.hang_up();
        let has_ended = self
            .line
            .has_ended(Instant::now() + self.subject.timeout().min(FAREWELL));
        self.recorded(Ok(has_ended))
    }

    fn response_to(&mut self, sent: &Sent) -> Result<(Response, Option<Reply>), Stop> {
        let (answer, streamed) = (self.line.answer_to(sent), self.line.text_of(sent));
        let mut answer = self.recorded(answer)?;
        if answer.is_stream {
            answer.response.text = streamed;
        }
        Ok((
            self.last_response.insert(answer.response).clone(),
            answer.reply,
        ))
    }

    fn recorded<T>(&mut self, outcome: Result<T, Stop>) -> Result<T, Stop> {
        for exchange in self.line.take_transcript() {
            let exchange = self.subject.record(exchange);
            self.subject.check_leaks(&exchange)?;
        }
        outcome.inspect_err(|stop| self.subject.blame(stop))
    }
}

impl Drop for Connection<'_, '_> {
    fn drop(&mut self) {
        if self.subject.shares_server() {
            self.line.tidy();
        }
    }
}
