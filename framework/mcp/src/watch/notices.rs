//! The rules of notifications.

use serde_json::Value;

use super::{Carrier, Message, Side, Watcher, key};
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
        let (params, asker) = (&message.value["params"], self.party(message.from.other()));
        let token = Some(key(&params["progressToken"]));
        let was_given = token
            .as_ref()
            .is_some_and(|token| asker.used_tokens.contains(token));
        let running = asker
            .pending
            .iter_mut()
            .find(|request| request.params["_meta"].get("progressToken").map(key) == token);
        let (what, member) = match (running, params["progress"].as_f64()) {
            (Some(request), Some(now)) => match request.progress.replace(now) {
                Some(before) if now <= before => ("`progress` did not rise", "progress"),
                _ => return,
            },
            (Some(_), None) => return,
            (None, _) if !was_given => (
                "progress names a token that no request gave",
                "progressToken",
            ),
            // On a stream of its own, it may have been overtaken by the reply.
            (None, _) if message.carrier == Carrier::Http => return,
            (None, _) => ("progress came after its request's reply", "progressToken"),
        };
        self.breach(message, "MCP-PROGRESS", what, &format!("/params/{member}"));
    }

    fn cancellation(&mut self, message: Message<'_>) {
        let (id, sender) = (
            key(&message.value["params"]["requestId"]),
            self.party(message.from),
        );
        let (rule, what) = match sender
            .pending
            .iter_mut()
            .find(|request| key(&request.id) == id)
        {
            Some(request) if request.method == "initialize" => {
                ("MCP-CLIENT-OPENING", "`initialize` was cancelled")
            }
            Some(request) => return request.is_cancelled = true,
            // It may have crossed the reply.
            None if sender.used_ids.contains(&id) || message.from == Side::Server => return,
            None => (
                "MCP-CLIENT-TOKENS",
                "a request that was never sent was cancelled",
            ),
        };
        self.breach(message, rule, what, "/params/requestId");
    }

    fn stateless_notice(&mut self, message: Message<'_>, name: &str, about: &str) {
        let (params, pending) = (
            &message.value["params"],
            &self.parties[Side::Client as usize].pending,
        );
        let carried_by = |id: &Value| pending.iter().find(|request| key(&request.id) == key(id));
        let host = if let Carrier::Response(id) = message.carrier {
            carried_by(id)
        } else {
            None
        };
        let is_listening = host.is_some_and(|request| request.method == "subscriptions/listen");
        let needs_subscription =
            name == ACKNOWLEDGED || SUBSCRIBED.iter().any(|(method, _)| *method == name);
        let is_elsewhere = match name {
            "notifications/progress" => host.is_some_and(|request| {
                key(&request.params["_meta"]["progressToken"]) != key(&params["progressToken"])
            }),
            _ => needs_subscription && host.is_some() && !is_listening,
        };
        let wants_logs = |params: &Value| params["_meta"].get(meta::LOG_LEVEL).is_some();
        let may_log = host.map_or_else(
            || pending.iter().any(|request| wants_logs(&request.params)),
            |host| wants_logs(&host.params),
        );
        if is_elsewhere {
            self.breach(
                message,
                "MCP-NO-REQUESTS",
                format!("{about} came on the stream of a request that it does not concern"),
                "/method",
            );
        } else if name == "notifications/message" && !may_log {
            self.breach(
                message,
                "MCP-LOG-OPT-IN",
                "a log came, though no running request has a `logLevel`",
                "/method",
            );
        } else if (needs_subscription
            || is_listening
            || params["_meta"].get(meta::SUBSCRIPTION).is_some())
            && let Err((what, pointer)) = self.subscribed(name, params)
        {
            self.breach(
                message,
                "MCP-SUBSCRIPTION",
                format!("{about} {what}"),
                pointer,
            );
        }
    }

    fn subscribed(
        &mut self,
        name: &str,
        params: &Value,
    ) -> Result<(), (&'static str, &'static str)> {
        let id = params["_meta"]
            .get(meta::SUBSCRIPTION)
            .ok_or(("has no `subscriptionId`", "/params/_meta"))?;
        let mut open = self
            .party(Side::Client)
            .pending
            .iter_mut()
            .filter(|request| request.method == "subscriptions/listen");
        let subscription = open
            .find(|request| key(&request.id) == key(id))
            .ok_or(("names no open subscription", "/params/_meta"))?;
        let asked = &subscription.params["notifications"];
        let is_asked = |kind: &str| asked[kind] == true || asked[kind].get(0).is_some();
        if name == ACKNOWLEDGED {
            let promised = subscription
                .acknowledged
                .insert(params["notifications"].clone());
            let is_more = SUBSCRIBED
                .iter()
                .any(|(_, kind)| promised[kind] == true && !is_asked(kind));
            return if is_more {
                Err((
                    "promises a kind that was not asked for",
                    "/params/notifications",
                ))
            } else {
                Ok(())
            };
        }
        subscription
            .acknowledged
            .as_ref()
            .ok_or(("came before the acknowledgement", "/method"))?;
        let is_wanted = name == "notifications/cancelled"
            || SUBSCRIBED
                .iter()
                .any(|(method, kind)| *method == name && is_asked(kind));
        if is_wanted {
            Ok(())
        } else {
            Err(("is of a kind that was not asked for", "/method"))
        }
    }
}
