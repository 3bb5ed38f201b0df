//! A request that has been handled, and the places where each kind of object shows in its outcome.

use serde_json::Value;

use crate::handler::Handler;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::observation::Observation;
use crate::model::vocabulary::kind;
use crate::routes::Action::{self, *};

/// Nobody has yet read the reply, or what the request logged, so both can still be changed.
pub(super) struct Exchange<'a> {
    pub hub: &'a mut Hub,
    pub request: Request,
    pub reply: Reply,
    last_seq_before: u64,
}

impl<'a> Exchange<'a> {
    pub fn run(hub: &'a mut Hub, request: Request, handler: Handler) -> Exchange<'a> {
        let last_seq_before = hub.store.log.last_seq;
        let reply = handler(hub, request.clone());
        Exchange {
            hub,
            request,
            reply,
            last_seq_before,
        }
    }

    /// The action, unless it was refused.
    pub fn done(&self) -> Option<Action> {
        self.reply.refusal.is_none().then_some(self.request.action)
    }

    /// The reply's body, if `action` was done.
    pub fn result_of(&mut self, action: Action) -> Option<&mut Value> {
        (self.done() == Some(action)).then_some(&mut self.reply.body)
    }

    pub fn error(&mut self) -> Option<&mut Value> {
        self.reply.refusal.map(|_| &mut self.reply.body)
    }

    pub fn logged(&mut self) -> &mut [Observation] {
        let records = &mut self.hub.store.log.records;
        let first = records.partition_point(|record| record.seq <= self.last_seq_before);
        &mut records[first..]
    }

    /// The payloads of the protocol records of one type that the request logged.
    pub fn payloads(&mut self, kind: &str) -> impl Iterator<Item = &mut Value> {
        self.logged()
            .iter_mut()
            .filter(move |record| !record.published && record.kind == kind)
            .filter_map(|record| record.fields.get_mut("payload"))
    }

    /// In the reply and in the log, so that the two agree.
    pub fn edit_monitors(&mut self, edit: impl Fn(&mut Value)) {
        let done = self.done();
        let body = &mut self.reply.body;
        match done {
            Some(List) => items(body, "monitors").iter_mut().for_each(&edit),
            Some(Get) => edit(body),
            Some(Create | Update | Pause | Resume | RetireMonitor) => edit(&mut body["monitor"]),
            _ => {}
        }
        for payload in self.payloads(kind::CONFIGURED) {
            edit(&mut payload["after"]);
        }
    }

    /// In the reply and in the log, so that the two agree.
    pub fn edit_states(&mut self, edit: impl Fn(&mut Value)) {
        self.result_of(State).into_iter().for_each(&edit);
        self.payloads(kind::STATE).for_each(edit);
    }

    pub fn edit_observations(&mut self, edit: impl Fn(&mut Value)) {
        let done = self.done();
        let body = &mut self.reply.body;
        match done {
            Some(Publish) => edit(&mut body["observation"]),
            Some(Pull | Stream) => items(body, "observations").iter_mut().for_each(edit),
            _ => {}
        }
    }

    pub fn edit_subscription(&mut self, edit: impl Fn(&mut Value)) {
        if let Some(Subscribe | RenewSubscription) = self.done() {
            edit(&mut self.reply.body["subscription"]);
        }
    }

    pub fn edit_lease(&mut self, edit: impl Fn(&mut Value)) {
        if let Some(Claim | RenewLease) = self.done() {
            edit(&mut self.reply.body["lease"]);
        }
    }
}

/// The array under `key`, which is empty if there is none.
pub(super) fn items<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    match object.get_mut(key) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}
