//! Who is to be told when something changes.

use super::modern::SUBSCRIPTION;
use super::{Call, Peer};
use crate::lock;
use crate::rpc::{self, Error, Outcome};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, Weak};

const FILTERS: [&str; 4] = [
    "toolsListChanged",
    "promptsListChanged",
    "resourcesListChanged",
    "resourceSubscriptions",
];

#[derive(Default)]
pub struct Watchers {
    /// The open `subscriptions/listen` requests.
    listening: Mutex<Vec<Arc<Call>>>,
    /// Legacy clients, and a URI that each has subscribed to.
    subscribed: Mutex<Vec<(Weak<Peer>, String)>>,
}

impl Watchers {
    /// Returns only once the request is cancelled.
    pub fn listen(&self, call: &Call) -> Outcome {
        let asked = call.params["notifications"].as_object();
        let mut honoured = asked
            .ok_or_else(|| Error::params("`notifications` must be an object"))?
            .clone();
        honoured.retain(|kind, wanted| FILTERS.contains(&kind.as_str()) && *wanted != false);
        let fits = |(kind, wanted): (&String, &Value)| match wanted {
            Value::Array(uris) => {
                kind == "resourceSubscriptions" && uris.iter().all(Value::is_string)
            }
            _ => kind != "resourceSubscriptions" && wanted.is_boolean(),
        };
        if !honoured.iter().all(fits) {
            return Err(Error::params(
                "`resourceSubscriptions` must list URIs, and the other kinds be booleans",
            ));
        }
        let call = Arc::new(call.clone());
        // Under the lock, so that no change comes before the acknowledgement or is missed after it.
        let mut listening = lock(&self.listening);
        notify(
            &call,
            "subscriptions/acknowledged",
            json!({"notifications": honoured}),
        );
        listening.push(Arc::clone(&call));
        drop(listening);
        call.cancelled.wait();
        lock(&self.listening).retain(|other| !Arc::ptr_eq(other, &call));
        Ok(json!({"_meta": {SUBSCRIPTION: call.id}}))
    }

    pub fn subscribe(&self, peer: &Arc<Peer>, uri: &str, wanted: bool) {
        let (mut subscribed, peer) = (lock(&self.subscribed), Arc::downgrade(peer));
        subscribed.retain(|(other, other_uri)| {
            other.strong_count() > 0 && !(other.ptr_eq(&peer) && other_uri == uri)
        });
        subscribed.extend(wanted.then(|| (peer, uri.to_owned())));
    }

    pub fn tools_changed(&self) {
        self.broadcast("tools/list_changed", &json!({}), &|filter| {
            filter["toolsListChanged"] == true
        });
    }

    /// `cause` is the call that changed it.
    pub fn resource_updated(&self, cause: &Call, uri: &str) {
        let params = json!({"uri": uri});
        let names =
            |filter: &Value| rpc::each(&filter["resourceSubscriptions"]).contains(&params["uri"]);
        self.broadcast("resources/updated", &params, &names);
        for (peer, _) in lock(&self.subscribed)
            .iter()
            .filter(|(_, subscribed)| subscribed == uri)
        {
            let Some(peer) = peer.upgrade().filter(|peer| peer.state().ready) else {
                continue;
            };
            let message = rpc::notification("resources/updated", params.clone());
            // The caller can be reached even if it has opened no stream to listen on.
            if Arc::ptr_eq(&peer, &cause.peer) {
                (cause.aside)(message);
            } else {
                peer.tell(&message);
            }
        }
    }

    fn broadcast(&self, name: &str, params: &Value, wants: &dyn Fn(&Value) -> bool) {
        for call in lock(&self.listening).iter() {
            if wants(&call.params["notifications"]) && !call.cancelled.is_raised() {
                notify(call, name, params.clone());
            }
        }
    }
}

fn notify(call: &Call, name: &str, mut params: Value) {
    params["_meta"][SUBSCRIPTION] = call.id.clone();
    (call.out)(rpc::notification(name, params));
}
