//! The protocol's routes, as the checks call them. Each check makes its own monitors, under names
//! that are new each time.

use plumbline::suite::{Stop, unique};
use plumbline_http::Request;
use serde_json::{Value, json};

use super::{
    Answer, Api, CONTRADICTION, Handle, Page, READING, RECORD, RESOLVED, changed, fail, handle,
    number, publication, request,
};

impl Api<'_, '_> {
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
}
