//! The rules of notifications.

use serde_json::Value;

use super::{Carrier, Message, Pending, Side, Watcher, key};
use crate::revision::meta;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
/// What only a subscription carries in the stateless revision, and the member that asks for it.
const SUBSCRIBED: [(&str, &str); 4] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    (
        "notifications/resources/list_changed",
        "resourcesListChanged",
    ),
    ("notifications/resources/updated", "resourceSubscriptions"),
];

impl Watcher {
    pub(super) fn notice(&mut self, message: Message<'_>, name: &str, about: &str) {
        self.party(message.from).has_notified = true;
        match name {
            "notifications/progress" => self.progress(message),
            "notifications/cancelled" => self.cancellation(message),
            _ => {}
        }
        if self.revision.is_stateless() && message.from == Side::Server {
            self.stateless_notice(message, name, about);
        }
    }

    fn progress(&mut self, message: Message<'_>) {
        let params = &message.value["params"];
        let token = key(&params["progressToken"]);
        let asker = self.party(message.from.other());
        let mut pending = asker.pending.iter_mut();
        let running = pending.find(|request| {
            request
                .progress_token()
                .is_some_and(|own| key(own) == token)
        });
        if let Some(request) = running {
            if let Some(now) = params["progress"].as_f64()
                && request
                    .progress
                    .replace(now)
                    .is_some_and(|before| now <= before)
            {
                let what = "`progress` did not rise";
                self.breach(message, "MCP-PROGRESS", what, "/params/progress");
            }
            return;
        }
        let what = if !asker.used_tokens.contains(&token) {
            "progress names a token that no request gave"
        } else if message.carrier == Carrier::Http || asker.lasting_tokens.contains(&token) {
            // On a stream of its own, it may have been overtaken by the reply. A task outlasts that.
            return;
        } else {
            "progress came after its request's reply"
        };
        self.breach(message, "MCP-PROGRESS", what, "/params/progressToken");
    }

    fn cancellation(&mut self, message: Message<'_>) {
        let id = &message.value["params"]["requestId"];
        if self.revision.is_stateless() && message.from == Side::Server {
            if !self.subscriptions.contains(&key(id)) {
                let what = "the server cancelled a request that is no subscription";
                self.breach(message, "MCP-SERVER-CANCEL", what, "/params/requestId");
            }
            return;
        }
        let sender = self.party(message.from);
        match sender.pending.iter_mut().find(|request| request.has_id(id)) {
            Some(request) if request.method == "initialize" => {
                let what = "`initialize` was cancelled";
                self.breach(message, "MCP-CLIENT-OPENING", what, "/params/requestId");
            }
            Some(request) => request.is_cancelled = true,
            // It may have crossed the reply.
            None if sender.used_ids.contains(&key(id)) || message.from == Side::Server => {}
            None => {
                let what = "a request that was never sent was cancelled";
                self.breach(message, "MCP-CLIENT-TOKENS", what, "/params/requestId");
            }
        }
    }

    fn stateless_notice(&mut self, message: Message<'_>, name: &str, about: &str) {
        let params = &message.value["params"];
        let pending = &self.client().pending;
        // The request on whose stream it came.
        let host = match message.carrier {
            Carrier::Response(id) => pending.iter().find(|request| request.has_id(id)),
            _ => None,
        };
        let is_listening = host.is_some_and(Pending::is_subscription);
        let needs_subscription =
            name == ACKNOWLEDGED || SUBSCRIBED.iter().any(|(method, _)| *method == name);
        let names_subscription = params["_meta"].get(meta::SUBSCRIPTION).is_some();
        let is_elsewhere = match name {
            "notifications/progress" => host.is_some_and(|request| {
                key(&request.params["_meta"]["progressToken"]) != key(&params["progressToken"])
            }),
            _ => needs_subscription && host.is_some() && !is_listening,
        };
        let wants_logs = |request: &Pending| request.params["_meta"].get(meta::LOG_LEVEL).is_some();
        let may_log = host.map_or_else(|| pending.iter().any(wants_logs), wants_logs);
        if is_elsewhere {
            let what = format!("{about} came on the stream of a request that it does not concern");
            self.breach(message, "MCP-NO-REQUESTS", what, "/method");
        } else if name == "notifications/message" && !may_log {
            let what = "a log came, though no running request has a `logLevel`";
            self.breach(message, "MCP-LOG-OPT-IN", what, "/method");
        } else if (needs_subscription || is_listening || names_subscription)
            && let Some((fault, pointer)) = self.subscription_fault(name, params)
        {
            let what = format!("{about} {fault}");
            self.breach(message, "MCP-SUBSCRIPTION", what, pointer);
        }
    }

    /// How a notification departs from its subscription, and where. Records an acknowledgement.
    fn subscription_fault(
        &mut self,
        name: &str,
        params: &Value,
    ) -> Option<(&'static str, &'static str)> {
        let Some(id) = params["_meta"].get(meta::SUBSCRIPTION) else {
            return Some(("has no `subscriptionId`", "/params/_meta"));
        };
        let mut pending = self.party(Side::Client).pending.iter_mut();
        let Some(open) = pending.find(|asked| asked.is_subscription() && asked.has_id(id)) else {
            return Some(("names no open subscription", "/params/_meta"));
        };
        let asked = &open.params["notifications"];
        let is_asked = |kind: &str| asked[kind] == true || asked[kind].get(0).is_some();
        let mut kinds = SUBSCRIBED.iter();
        if name == ACKNOWLEDGED {
            open.is_acknowledged = true;
            let promised = &params["notifications"];
            let is_more = kinds.any(|(_, kind)| promised[kind] == true && !is_asked(kind));
            let fault = "promises a kind that was not asked for";
            return is_more.then_some((fault, "/params/notifications"));
        }
        if !open.is_acknowledged {
            return Some(("came before the acknowledgement", "/method"));
        }
        let is_wanted = name == "notifications/cancelled"
            || kinds.any(|(method, kind)| *method == name && is_asked(kind));
        (!is_wanted).then_some(("is of a kind that was not asked for", "/method"))
    }
}
