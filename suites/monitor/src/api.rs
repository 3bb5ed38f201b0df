//! The protocol's routes, as the checks call them. Each check makes its own monitors, under names that are new each time.

use std::time::{Duration, Instant};

use plumbline::report::Kind;
use plumbline::suite::unique;
use plumbline::suite::{Stop, Subject};
use plumbline_http::{Client, Request, Response};
use serde_json::{Value, json};

pub(crate) use crate::answer::{Answer, Page};
use crate::echo::Echoes;
use crate::{objects, rpc};

/// Fails the case unless the condition holds. A baseline pins the sentence, so it names no id or time.
macro_rules! demand {
    ($condition:expr, $($sentence:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::api::fail(format!($($sentence)+)));
        }
    };
}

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

/// A monitor or a subscription, with the token that goes with it.
#[derive(Debug, Clone)]
pub(crate) struct Handle {
    pub id: String,
    pub token: Option<String>,
    /// The reply that made it.
    pub made: Value,
    collection: &'static str,
}

impl Handle {
    /// The same thing, shown another token or none.
    pub fn with(&self, token: Option<&str>) -> Self {
        Self {
            token: token.map(str::to_owned),
            ..self.clone()
        }
    }

    /// Where a subscription began, which need not be called 0.
    pub fn first_cursor(&self) -> &Value {
        &self.made["subscription"]["cursor"]
    }

    pub fn request(&self, method: &str, action: &str) -> Request {
        let slash = if action.is_empty() { "" } else { "/" };
        request(
            method,
            &format!("/{}/{}{slash}{action}", self.collection, self.id),
            self.token.as_deref(),
        )
    }
}

pub(crate) fn request(method: &str, path: &str, token: Option<&str>) -> Request {
    let request = Request::new(method, format!("/mp/v0{path}"));
    token.into_iter().fold(request, |request, token| {
        request.header("authorization", format!("Bearer {token}"))
    })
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

    pub fn discover(&mut self) -> Result<Value, Stop> {
        self.send("discover", request("GET", "/discover", None))?
            .is(200)
    }

    /// A public monitor of an agent's with every capability, but for `changes`, in which null removes.
    pub fn try_monitor(&mut self, changes: Value) -> Result<Answer, Stop> {
        let usual = json!({
            "id": format!("c-{}", unique()), "name": "conformance", "owner": "agent:conformance", "horizon": "minute",
            "capabilities": ["observe", "react", "act"], "visibility": "public",
            "source": { "kind": "shell", "ref": "conformance" }, "types": [READING, CONTRADICTION, RESOLVED],
        });
        self.send(
            "create",
            request("POST", "/monitors", self.registration_token.as_deref())
                .json(&changed(usual, changes)),
        )
    }

    pub fn monitor(&mut self, changes: Value) -> Result<Handle, Stop> {
        let answer = self.try_monitor(changes)?;
        if answer.response.status == 401 {
            return Err(Stop::unverifiable(
                "the server refuses to create a monitor; give the right --registration-token",
            ));
        }
        let monitor = handle(answer, "monitors", "monitor", "owner_token")?;
        self.undo.push(
            monitor
                .request("POST", "retire")
                .json(&json!({ "reason": "the check is over" })),
        );
        Ok(monitor)
    }

    /// A monitor, or with the action `state` its state.
    pub fn get(&mut self, monitor: &Handle, action: &str) -> Result<Answer, Stop> {
        let kind = if action.is_empty() { "monitor" } else { action };
        self.send_for(
            &format!("get the {kind}"),
            monitor.request("GET", action),
            Some(kind),
        )
    }

    /// Shows the monitor's token, if the handle has one.
    pub fn try_subscribe(&mut self, monitor: &Handle, changes: Value) -> Result<Answer, Stop> {
        let usual = json!({ "monitor": monitor.id, "subscriber": format!("s-{}", unique()), "capabilities": ["observe"] });
        self.send(
            "subscribe",
            request("POST", "/subscriptions", monitor.token.as_deref())
                .json(&changed(usual, changes)),
        )
    }

    pub fn subscribe(&mut self, monitor: &Handle, changes: Value) -> Result<Handle, Stop> {
        handle(
            self.try_subscribe(monitor, changes)?,
            "subscriptions",
            "subscription",
            "token",
        )
    }

    /// Subscribes under the same name, showing the old token as release 0.2.0 demands.
    pub fn resubscribe(
        &mut self,
        monitor: &Handle,
        old: &Handle,
        changes: Value,
    ) -> Result<Answer, Stop> {
        let name = json!({ "subscriber": old.made["subscription"]["subscriber"] });
        self.try_subscribe(&monitor.with(old.token.as_deref()), changed(name, changes))
    }

    /// The same subscription, with a new token.
    pub fn renew(&mut self, subscription: &Handle) -> Result<Handle, Stop> {
        let reply = self.post(subscription, "renew", json!({}))?.is(200)?;
        Ok(subscription.with(reply["token"].as_str()))
    }

    /// A stranger's subscription to these types, or with none to all.
    pub fn reader(&mut self, monitor: &Handle, types: &[&str]) -> Result<Handle, Stop> {
        let filter = if types.is_empty() {
            json!({})
        } else {
            json!({ "types": types })
        };
        self.subscribe(&monitor.with(None), json!({ "filter": filter }))
    }

    pub fn worker(&mut self, monitor: &Handle) -> Result<Handle, Stop> {
        self.subscribe(monitor, json!({ "capabilities": ["observe", "act"] }))
    }

    pub fn try_publish(&mut self, monitor: &Handle, changes: Value) -> Result<Answer, Stop> {
        self.send("publish", publication(monitor, changes))
    }

    /// Gives the observation.
    pub fn publish(&mut self, monitor: &Handle, changes: Value) -> Result<Value, Stop> {
        let observation = self.try_publish(monitor, changes)?.is(201)?["observation"].take();
        demand!(
            number(&observation) > 0,
            "publish: the reply has no observation whose id is its number"
        );
        Ok(observation)
    }

    /// Publishes so many readings, and gives their numbers.
    pub fn readings(&mut self, monitor: &Handle, count: u64) -> Result<Vec<u64>, Stop> {
        (0..count)
            .map(|value| {
                Ok(number(
                    &self.publish(monitor, json!({ "data": { "value": value } }))?,
                ))
            })
            .collect()
    }

    pub fn try_pull(&mut self, subscription: &Handle, query: &str) -> Result<Answer, Stop> {
        self.send(
            "pull",
            subscription.request("GET", format!("pull?{query}").trim_end_matches('?')),
        )
    }

    pub fn pull(&mut self, subscription: &Handle, query: &str) -> Result<Page, Stop> {
        let body = self.try_pull(subscription, query)?.is(200)?;
        let whole = |name: &str| {
            body[name]
                .as_u64()
                .ok_or_else(|| fail(format!("pull: the reply has no whole number `{name}`")))
        };
        let observations = body["observations"]
            .as_array()
            .ok_or_else(|| fail("pull: the reply has no `observations`".into()))?
            .clone();
        Ok(Page {
            cursor: whole("cursor")?,
            next: whole("next")?,
            head: whole("head")?,
            lag: whole("lag")?,
            observations,
        })
    }

    pub fn ack(&mut self, subscription: &Handle, cursor: u64) -> Result<Answer, Stop> {
        self.post(subscription, "ack", json!({ "cursor": cursor }))
    }

    /// The payload of each of the server's own records of this name that a subscription is given.
    pub fn records(&mut self, witness: &Handle, name: &str) -> Result<Vec<Value>, Stop> {
        let page = self.pull(witness, "limit=200")?;
        let of_type = page
            .observations
            .iter()
            .filter(|record| record["type"] == format!("{RECORD}{name}"));
        Ok(of_type
            .map(|record| record["data"]["payload"].clone())
            .collect())
    }

    /// The server's own record with this number.
    pub fn record(&mut self, witness: &Handle, number: &Value) -> Result<Value, Stop> {
        let found = self
            .pull(witness, "limit=200")?
            .observations
            .into_iter()
            .find(|record| *number == self::number(record));
        found.ok_or_else(|| fail("no record has the number that a reply gave as its own".into()))
    }

    /// A subject to claim: the user's next, or else a new one. Release 0.2.0 demands that it be published first.
    pub fn lease_subject(&mut self, monitor: &Handle) -> Result<String, Stop> {
        let given = self
            .client
            .subject()
            .option("subjects")
            .and_then(|list| list.split(',').cycle().nth(self.subjects_taken));
        self.subjects_taken += 1;
        let subject = given.map_or_else(
            || format!("subject-{}", unique()),
            |given| given.trim().to_owned(),
        );
        self.publish(monitor, json!({ "subject": subject }))?;
        Ok(subject)
    }

    /// A claim, which is released when the check ends.
    pub fn claim_request(&mut self, worker: &Handle, subject: &str, seconds: u32) -> Request {
        self.undo.push(
            worker
                .request("POST", "leases/release")
                .json(&json!({ "subject": subject })),
        );
        worker
            .request("POST", "leases/claim")
            .json(&json!({ "subject": subject, "lease_duration_seconds": seconds }))
    }

    pub fn claim(&mut self, worker: &Handle, subject: &str, seconds: u32) -> Result<Answer, Stop> {
        let claim = self.claim_request(worker, subject, seconds);
        self.send("leases/claim", claim)
    }

    pub fn lease(&mut self, worker: &Handle, action: &str, subject: &str) -> Result<Answer, Stop> {
        self.post(
            worker,
            &format!("leases/{action}"),
            json!({ "subject": subject, "outcome": "done", "reason": "conformance" }),
        )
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

pub(crate) fn handle(
    answer: Answer,
    collection: &'static str,
    object: &str,
    token: &str,
) -> Result<Handle, Stop> {
    let made = answer.is(201)?;
    let (Some(id), Some(token)) = (made[object]["id"].as_str(), made[token].as_str()) else {
        return Err(fail(format!(
            "the reply lacks the new `{object}` or its `{token}`"
        )));
    };
    Ok(Handle {
        id: id.to_owned(),
        token: Some(token.to_owned()),
        collection,
        made,
    })
}

pub(crate) fn changed(mut usual: Value, changes: Value) -> Value {
    if let (Some(members), Value::Object(changes)) = (usual.as_object_mut(), changes) {
        members.extend(changes);
        members.retain(|_, value| !value.is_null());
    }
    usual
}
