//! A check's conversation with the server, in which every reply is held to the schemas.

use std::time::{Duration, Instant};

use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};
use plumbline_http::{Client, Request, Response};
use serde_json::{Value, json};

pub(crate) use crate::answer::{Answer, Page};
use crate::echo::Echoes;
use crate::{objects, rpc};
pub(crate) use handles::{Handle, handle, request};

/// Fails the case unless the condition holds. A baseline pins the sentence, so it names no id or time.
macro_rules! demand {
    ($condition:expr, $($sentence:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::api::fail(format!($($sentence)+)));
        }
    };
}

// After the macro, which they use.
mod handles;
mod routes;

pub(crate) type Checked = Result<(), Stop>;

pub(crate) const READING: &str = "test.conformance.reading";
pub(crate) const CONTRADICTION: &str = "test.conformance.contradiction";
pub(crate) const RESOLVED: &str = "test.conformance.contradiction_resolved";
pub(crate) const PERSON: &str = "human:conformance";
/// Before the name of each record that the server writes by itself.
pub(crate) const RECORD: &str = "ai.mentu.monitor.";
/// Long enough for a deadline of one second to pass on a server whose clock counts whole seconds.
pub(crate) const PATIENCE: Duration = Duration::from_millis(2500);
const RELEASE: &str = "0.2.0";
/// A shorter one could be in a reply by chance.
const SHORTEST_TOKEN: usize = 12;
const POLL: Duration = Duration::from_millis(100);

pub(crate) fn fail(sentence: String) -> Stop {
    Stop::fail(Kind::Mismatch, sentence)
}

pub(crate) struct Api<'s, 'a> {
    pub client: Client<'s, 'a>,
    pub registration_token: Option<String>,
    /// Requests that undo what the check did, last first.
    undo: Vec<Request>,
    subjects_taken: usize,
    /// Whether each request that has a JSON-RPC method goes as that.
    pub is_rpc: bool,
    /// The tokens that the server has given out, which no later reply may hold.
    issued: Vec<String>,
    pub echoes: Echoes,
}

impl<'s, 'a> Api<'s, 'a> {
    pub fn new(subject: &'s mut Subject<'a>) -> Result<Self, Stop> {
        Self::with_options(subject, json!({}))
    }

    pub fn with_options(subject: &'s mut Subject<'a>, mut options: Value) -> Result<Self, Stop> {
        for (option, member) in [
            ("admin-token", "admin_token"),
            ("registration-token", "registration_token"),
        ] {
            subject
                .option(option)
                .into_iter()
                .for_each(|token| options[member] = json!(token));
            options[member.to_owned()]
                .as_str()
                .into_iter()
                .for_each(|token| subject.conceal(token));
        }
        if subject
            .profile()
            .is_some_and(|profile| profile.ends_with(RELEASE))
            || subject.case().tags().iter().any(|tag| tag == RELEASE)
        {
            options["release"] = json!(RELEASE);
        }
        let is_rpc = subject.case().declared()["via"] == "rpc";
        options
            .as_object_mut()
            .into_iter()
            .for_each(|options| options.retain(|_, value| !value.is_null()));
        let registration_token = options["registration_token"].as_str().map(str::to_owned);
        let client = Client::start(subject, options)?.concealing(&[
            "token",
            "owner_token",
            "subscribe_token",
        ]);
        if client.base().ends_with("/mp/v0") {
            return Err(Stop::unverifiable(
                "the server's URL ends with /mp/v0; leave that out",
            ));
        }
        let mut api = Self {
            client,
            registration_token,
            undo: Vec::new(),
            subjects_taken: 0,
            is_rpc,
            issued: Vec::new(),
            echoes: Echoes::default(),
        };
        if is_rpc
            && api
                .client
                .send(rpc::post(&rpc::call("monitors/discover", json!({})), None))?
                .status
                == 404
        {
            return Err(Stop::skip(
                "the server does not offer the optional JSON-RPC",
            ));
        }
        Ok(api)
    }

    pub fn send(&mut self, what: &str, request: Request) -> Result<Answer, Stop> {
        self.send_for(what, request, None)
    }

    fn send_for(
        &mut self,
        what: &str,
        request: Request,
        bare: Option<&str>,
    ) -> Result<Answer, Stop> {
        let asked = request.body.clone();
        let answer = match self.is_rpc.then(|| rpc::call_for(&request)).flatten() {
            None => self
                .client
                .send(request)
                .and_then(|response| self.read(what, response, bare))?,
            Some(call) => {
                let response = self.client.send(call)?;
                let response = rpc::as_rest(self.client.subject().suite(), response)
                    .map_err(|stop| stop.during(what))?;
                Answer {
                    is_rpc: true,
                    ..self.read(what, response, bare)?
                }
            }
        };
        if answer.response.status < 400 {
            self.echoes.check(what, &asked, &answer.body)?;
        }
        Ok(answer)
    }

    pub fn read(
        &mut self,
        what: &str,
        response: Response,
        bare: Option<&str>,
    ) -> Result<Answer, Stop> {
        demand!(
            response.status < 500,
            "{what}: the server broke, with the status {}",
            response.status
        );
        let suite = self.client.subject().suite();
        let body = response.json().and_then(|body| {
            objects::check_reply(suite, response.status, &body, bare).map(|()| body)
        });
        let body = body.map_err(|stop| stop.during(what))?;
        let made = ["token", "owner_token", "subscribe_token"]
            .into_iter()
            .filter_map(|name| body[name].as_str());
        let (earlier, made) = (
            self.issued.len(),
            made.filter(|token| token.len() >= SHORTEST_TOKEN),
        );
        self.issued.extend(made.map(str::to_owned));
        let is_shown_again = |(at, token): (usize, &String)| {
            response.text.matches(token.as_str()).count() > usize::from(at >= earlier)
        };
        if self.issued.iter().enumerate().any(is_shown_again) {
            return Err(Stop::fail(
                Kind::Leak,
                format!("{what}: the reply holds a token that was shown before"),
            ));
        }
        Ok(Answer {
            what: what.to_owned(),
            body,
            response,
            is_rpc: false,
        })
    }

    pub fn post(&mut self, to: &Handle, action: &str, body: Value) -> Result<Answer, Stop> {
        self.send(action, to.request("POST", action).json(&body))
    }

    /// Sends a request in a moment, while the check waits on another. It is no evidence.
    pub fn soon(&self, request: Request) -> std::thread::JoinHandle<()> {
        let send = self.client.sender();
        std::thread::spawn(move || {
            std::thread::sleep(2 * POLL);
            send(request, None);
        })
    }

    /// Waits out a deadline of one second that has just been set, and says whether `happened` came to hold.
    pub fn after_a_second(
        &mut self,
        mut happened: impl FnMut(&mut Self) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let began = Instant::now();
        std::thread::sleep(Duration::from_secs(1));
        loop {
            let is_last_try = began.elapsed() >= PATIENCE;
            match happened(self)? {
                false if !is_last_try => std::thread::sleep(POLL),
                outcome => return Ok(outcome),
            }
        }
    }
}

impl Drop for Api<'_, '_> {
    /// On a server that others use, no lease is left held and no monitor left live.
    fn drop(&mut self) {
        if self.client.subject().shares_server() {
            self.undo.dedup();
            self.undo
                .drain(..)
                .rev()
                .for_each(|request| self.client.tidy(request));
        }
    }
}

/// An observation's id, which is its number; 0 if it is not.
pub(crate) fn number(observation: &Value) -> u64 {
    observation["id"]
        .as_str()
        .and_then(|id| id.parse().ok())
        .unwrap_or_default()
}

pub(crate) fn publication(monitor: &Handle, changes: Value) -> Request {
    let usual = json!({ "type": READING, "subject": "probe-1", "data": { "value": 1 }, "tier": "measured", "origin": "probe" });
    monitor
        .request("POST", "observations")
        .json(&changed(usual, changes))
}

pub(crate) fn has(list: &Value, item: &str) -> bool {
    list.as_array()
        .is_some_and(|items| items.iter().any(|found| found == item))
}

pub(crate) fn changed(mut usual: Value, changes: Value) -> Value {
    if let (Some(members), Value::Object(changes)) = (usual.as_object_mut(), changes) {
        members.extend(changes);
        members.retain(|_, value| !value.is_null());
    }
    usual
}
