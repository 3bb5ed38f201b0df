//! A correct server, which watches its client, and whose answers a script may replace.

use std::io::Write;
use std::net::TcpStream;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plumbline::report::Exchange;
use plumbline::text::text_of;
use plumbline_mcp_protocol::{Breach, Carrier, Revision, Side, Watcher, decoded, meta};
use serde_json::{Value, json};

use crate::listener::Heard;

pub(crate) const PATH: &str = "/v1/mcp";
pub(crate) const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const JSON: &str = "application/json";
const STREAM: &str = "text/event-stream";

/// Which revisions a server speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speaks {
    Only(Revision),
    /// Each that has `initialize`.
    Stateful,
    All,
}

pub(crate) struct State {
    pub watcher: Watcher,
    pub heard: Vec<Heard>,
    pub exchanges: Vec<Exchange>,
    sessions: usize,
}

pub(crate) struct Server {
    pub origin: String,
    speaks: Speaks,
    state: Mutex<State>,
    changed: Condvar,
}

/// One request, and the response to it.
pub(crate) struct Turn<'t> {
    pub server: &'t Server,
    pub heard: Heard,
    pub is_stateless: bool,
    stream: &'t TcpStream,
    number: usize,
}

/// The tool that a client is to call. Its defaults need UTF-8 in the body, and encoding in a header.
pub(crate) fn tool() -> Value {
    let properties = json!({
        "city": { "type": "string", "default": "Orléans", "x-mcp-header": "City" },
        "days": { "type": "integer", "default": 3, "x-mcp-header": "Days" },
    });
    json!({ "name": "forecast", "inputSchema": { "type": "object", "properties": properties } })
}

impl Server {
    pub fn new(origin: String, speaks: Speaks) -> Self {
        let state = State {
            watcher: Watcher::new(Side::Client, Revision::November25),
            heard: Vec::new(),
            exchanges: Vec::new(),
            sessions: 0,
        };
        Self {
            origin,
            speaks,
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until such a request has come, or time is up.
    pub fn wait_for(&self, patience: Duration, wanted: impl Fn(&Heard) -> bool) {
        drop(
            self.changed
                .wait_timeout_while(self.state(), patience, |state| {
                    !state.heard.iter().any(&wanted)
                }),
        );
    }

    pub fn begin<'t>(&'t self, heard: Heard, stream: &'t TcpStream) -> Turn<'t> {
        let url = format!("{}{}", self.origin, heard.target);
        let mut exchange = Exchange::begun(&heard.verb, &url, &text_of(&heard.body));
        exchange.headers.clone_from(&heard.headers);
        let mut state = self.state();
        state.exchanges.push(exchange);
        state.heard.push(heard.clone());
        self.changed.notify_all();
        let is_stateless = is_stateless(&heard)
            || self.speaks == Speaks::Only(Revision::July26) && heard.method() != "initialize";
        Turn {
            server: self,
            heard,
            is_stateless,
            stream,
            number: state.heard.len() - 1,
        }
    }
}

pub(crate) fn is_stateless(heard: &Heard) -> bool {
    heard.message["params"]["_meta"]
        .get(meta::VERSION)
        .is_some()
        || heard.header(VERSION) == Some(Revision::July26.name())
}

impl Turn<'_> {
    /// Refuses a request of a revision that the server does not speak, and otherwise judges it. Says whether it is to be answered.
    pub fn admit(&mut self) -> bool {
        let speaks_stateless = matches!(
            self.server.speaks,
            Speaks::All | Speaks::Only(Revision::July26)
        );
        if self.heard.path() != PATH {
            self.head(404, &[]);
        } else if self.is_stateless && !speaks_stateless {
            self.error(400, json!({ "code": -32000, "message": "No session" }));
        } else if !self.is_stateless && self.server.speaks == Speaks::Only(Revision::July26) {
            self.refuse_version(&[Revision::July26]);
        } else {
            self.judge();
            return true;
        }
        false
    }

    fn judge(&self) {
        let (heard, mut state) = (&self.heard, self.server.state());
        let (session, agreed) = (
            format!("session-{}", state.sessions),
            state.watcher.agreed.clone(),
        );
        let watcher = &mut state.watcher;
        watcher.revision = match agreed.as_deref().and_then(Revision::governing) {
            _ if self.is_stateless => Revision::July26,
            agreed => agreed.unwrap_or(Revision::November25),
        };
        if heard.verb == "POST" {
            watcher.observe(Side::Client, &heard.body, Carrier::Http);
        }
        let about = format!(
            "`{}`",
            Some(heard.method())
                .filter(|method| !method.is_empty())
                .unwrap_or(&heard.verb)
        );
        let mirrored = if self.is_stateless && heard.message.get("id").is_some() {
            watcher.mirrored(&heard.message)
        } else {
            Vec::new()
        };
        let revision = watcher.revision;
        let mut demand = |holds: bool, rule, what: &str| {
            (!holds).then(|| watcher.note(Breach::new(rule, format!("{about} {what}"), "", "")));
        };
        let lists = |header: &str, kind: &str| {
            heard
                .header(header)
                .is_some_and(|value| value.to_ascii_lowercase().contains(kind))
        };
        match heard.verb.as_str() {
            "POST" => {
                demand(
                    lists("accept", JSON) && lists("accept", STREAM),
                    "MCP-CLIENT-ACCEPT",
                    "does not accept both JSON and a stream",
                );
                demand(
                    lists("content-type", JSON),
                    "MCP-CLIENT-ACCEPT",
                    "is not marked as JSON",
                );
            }
            "GET" => demand(
                lists("accept", STREAM),
                "MCP-CLIENT-ACCEPT",
                "does not accept a stream",
            ),
            _ => {}
        }
        for (header, value) in mirrored {
            let is_mirrored = heard.header(&header).and_then(decoded) == Some(value);
            demand(
                is_mirrored,
                "MCP-CLIENT-HEADERS",
                &format!("has no `{header}` that matches its body"),
            );
        }
        if heard.method() == "initialize" {
            demand(
                heard.header(SESSION).is_none(),
                "MCP-CLIENT-SESSION-LOST",
                "has the id of an earlier session",
            );
        } else if let Some(agreed) =
            agreed.filter(|agreed| !self.is_stateless && Revision::named(agreed).is_some())
        {
            // A request of the session before may still have been on its way.
            let is_known = heard
                .header(SESSION)
                .is_some_and(|id| id.starts_with("session-") && id <= session.as_str());
            demand(is_known, "MCP-CLIENT-SESSION", "lacks the session's id");
            let version = heard.header(VERSION);
            demand(
                version.is_some() || revision == Revision::March25,
                "MCP-CLIENT-VERSION",
                "has no `MCP-Protocol-Version`",
            );
            demand(
                version.is_none_or(|version| version == agreed),
                "MCP-CLIENT-VERSION-AGREED",
                "names another version than was agreed",
            );
        }
        let exchange = state.exchanges[self.number].clone();
        state
            .watcher
            .breaches
            .iter_mut()
            .for_each(|breach| _ = breach.exchange.get_or_insert_with(|| exchange.clone()));
    }

    /// How many requests of this method came before.
    pub fn repeats(&self) -> usize {
        self.server.state().heard[..self.number]
            .iter()
            .filter(|earlier| earlier.method() == self.heard.method())
            .count()
    }

    /// What a correct server would give.
    pub fn result(&self) -> Value {
        let (info, asked) = (
            json!({ "name": "plumbline", "version": env!("CARGO_PKG_VERSION") }),
            &self.heard.message["params"],
        );
        let mut result = match self.heard.method() {
            "initialize" => {
                let wanted = asked["protocolVersion"]
                    .as_str()
                    .and_then(Revision::named)
                    .filter(|wanted| !wanted.is_stateless());
                let agreed = if let Speaks::Only(only) = self.server.speaks {
                    only
                } else {
                    wanted.unwrap_or(Revision::November25)
                };
                json!({ "protocolVersion": agreed.name(), "capabilities": { "tools": {}, "logging": {} }, "serverInfo": info })
            }
            "server/discover" => {
                json!({ "supportedVersions": [Revision::July26.name()], "capabilities": { "tools": {} }, "_meta": { meta::SERVER: info } })
            }
            "tools/list" => json!({ "tools": [tool()] }),
            "tools/call" => json!({ "content": [{ "type": "text", "text": "sunny" }] }),
            _ => json!({}),
        };
        if self.is_stateless {
            result["resultType"] = "complete".into();
            if ["server/discover", "tools/list"].contains(&self.heard.method()) {
                (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
            }
        }
        result
    }

    /// Answers as a correct server would.
    pub fn answer(&mut self) {
        let is_served = [
            "initialize",
            "server/discover",
            "ping",
            "tools/list",
            "tools/call",
            "logging/setLevel",
        ]
        .contains(&self.heard.method());
        match self.heard.verb.as_str() {
            "POST" if self.heard.method().is_empty() || self.heard.message.get("id").is_none() => {
                self.head(202, &[])
            }
            "POST" if is_served => self.reply(self.result()),
            "POST" => self.error(
                if self.is_stateless { 404 } else { 200 },
                json!({ "code": -32601, "message": "No such method" }),
            ),
            "DELETE" if !self.is_stateless => self.head(200, &[]),
            _ => self.head(405, &[("Allow", "POST, DELETE")]),
        }
    }

    pub fn reply_with(&self, result: Value) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.heard.message["id"], "result": result })
    }

    pub fn reply(&mut self, result: Value) {
        let text = self.watched(&self.reply_with(result));
        self.head_of_reply(JSON);
        self.write(&text);
    }

    pub fn error(&mut self, status: u16, error: Value) {
        let text = self
            .watched(&json!({ "jsonrpc": "2.0", "id": self.heard.message["id"], "error": error }));
        self.head(status, &[("Content-Type", JSON)]);
        self.write(&text);
    }

    pub fn refuse_version(&mut self, supported: &[Revision]) {
        let params = &self.heard.message["params"];
        let requested = params["_meta"]
            .get(meta::VERSION)
            .unwrap_or(&params["protocolVersion"]);
        let data = json!({ "supported": supported.iter().map(|revision| revision.name()).collect::<Value>(), "requested": requested });
        self.error(
            400,
            json!({ "code": -32022, "message": "Unsupported protocol version", "data": data }),
        );
    }

    pub fn json(&mut self, status: u16, body: &Value) {
        self.head(status, &[("Content-Type", JSON)]);
        self.write(&body.to_string());
    }

    pub fn open_stream(&mut self) {
        self.head_of_reply(STREAM);
    }

    pub fn event(&mut self, message: &Value) {
        self.write(&format!(
            "event: message\ndata: {}\n\n",
            self.watched(message)
        ));
    }

    /// The text of a message that is about to be sent.
    pub fn watched(&self, message: &Value) -> String {
        let text = message.to_string();
        self.server.state().watcher.observe(
            Side::Server,
            text.as_bytes(),
            Carrier::Response(&message["id"]),
        );
        text
    }

    fn head_of_reply(&mut self, kind: &str) {
        let session = (self.heard.method() == "initialize").then(|| {
            let mut state = self.server.state();
            state.sessions += 1;
            format!("session-{}", state.sessions)
        });
        self.head(
            200,
            &Vec::from_iter(
                [("Content-Type", kind)]
                    .into_iter()
                    .chain(session.as_deref().map(|id| (SESSION, id))),
            ),
        );
    }

    /// The body ends with the connection. A client that has gone away shows in how it exits.
    pub fn head(&mut self, status: u16, headers: &[(&str, &str)]) {
        let lines: String = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let length = if headers.iter().any(|(name, _)| *name == "Content-Type") {
            ""
        } else {
            "Content-Length: 0\r\n"
        };
        let _ = self.stream.write_all(
            format!("HTTP/1.1 {status} \r\nConnection: close\r\n{length}{lines}\r\n").as_bytes(),
        );
        let exchange = &mut self.server.state().exchanges[self.number];
        exchange.status = Some(status);
        exchange.response_headers = headers
            .iter()
            .map(|(name, value)| (name.to_ascii_lowercase(), (*value).to_owned()))
            .collect();
    }

    pub fn write(&mut self, text: &str) {
        let _ = self.stream.write_all(text.as_bytes());
        self.server.state().exchanges[self.number].response += text;
    }
}
