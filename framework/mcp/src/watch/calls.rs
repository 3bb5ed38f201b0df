//! The rules of a message that has a method.

use plumbline::text::shorten;
use serde_json::Value;

use super::basics::{ANY_PARAMS, STATELESS_PARAMS};
use super::methods::Method;
use super::{Message, Pending, Seen, Side, Watcher, key, scalars};
use crate::revision::{Revision, meta};

const NAME_SHOWN: usize = 80;

impl Watcher {
    pub(super) fn call(&mut self, message: Message<'_>) -> Option<Seen> {
        let Some(name) = message.value["method"].as_str() else {
            let what = "a message's `method` is not a string";
            self.breach(message, "MCP-ENVELOPE", what, "/method");
            return None;
        };
        let about = format!("`{}`", shorten(name, NAME_SHOWN));
        let method = Method::named(name);
        let is_notice = name.starts_with("notifications/");
        self.fit(message, "params", ANY_PARAMS, &about);
        if let Some(method) = method {
            self.fit(message, "params", method.params, &about);
            self.keep_to_agreement(message, method, &about);
            self.asked(message, name, &["params"]);
        }
        self.keep_to_opening(message, name, &about);
        match message.value.get("id") {
            Some(_) if is_notice => {
                let what = format!("{about} has an id");
                self.breach(message, "MCP-NOTIFICATION", what, "/id");
            }
            Some(id) => {
                self.request(message, id, name, &about);
                return Some(Seen::Request(message.value.clone()));
            }
            None if method.is_some() && !is_notice => {
                self.breach(message, "MCP-REQUEST-ID", format!("{about} has no id"), "");
            }
            None => {}
        }
        self.notice(message, name, &about);
        Some(Seen::Notice(message.value.clone()))
    }

    fn keep_to_agreement(&mut self, message: Message<'_>, method: &Method, about: &str) {
        let from = message.from;
        let is_notice = method.name.starts_with("notifications/");
        if from == Side::Server && self.revision.is_stateless() && !is_notice {
            // Any request is a breach there, and is named as one.
            return;
        }
        let capability = method.capability.trim_start_matches('/').replace('/', ".");
        let is_in_force = (method.since..=method.until).contains(&self.revision);
        if method.sender == Some(from.other()) || !is_in_force {
            let what = format!("{about} is not this side's to send in this revision");
            self.breach(message, self.agreement(), what, "/method");
        } else if is_notice && self.lacks(from, method.capability) {
            let rule = match from {
                Side::Server
                    if self.revision > Revision::March25 || method.capability == "/logging" =>
                {
                    "MCP-DECLARED"
                }
                _ => self.agreement(),
            };
            let what = format!("{about} was sent, but `{capability}` was not declared");
            self.breach(message, rule, what, "/method");
        } else if !is_notice && self.lacks(from.other(), method.capability) {
            let what =
                format!("{about} was sent, but the other side did not declare `{capability}`");
            self.breach(message, self.agreement(), what, "/method");
        }
    }

    fn keep_to_opening(&mut self, message: Message<'_>, name: &str, about: &str) {
        if self.revision.is_stateless() {
            return;
        }
        let has_greeted = self.client().capabilities.is_some();
        let has_result = self.agreed.is_some();
        let initialized = "`notifications/initialized`";
        let result = "the result of `initialize`";
        let (rule, due) = match (message.from, name) {
            (Side::Client, "initialize") => return self.start_over(&message.value["params"]),
            (Side::Client, _) if !has_greeted => ("MCP-CLIENT-OPENING", "`initialize`"),
            (Side::Client, "notifications/initialized") if has_result => {
                self.is_initialized = true;
                return;
            }
            _ if self.is_initialized => return,
            (_, "ping" | "notifications/message" | "notifications/cancelled") => return,
            (Side::Client, _) if has_result => ("MCP-CLIENT-OPENING", initialized),
            (Side::Client, "notifications/initialized") => ("MCP-CLIENT-OPENING", result),
            (Side::Client, _) => ("MCP-CLIENT-PATIENCE", result),
            (Side::Server, _) => ("MCP-QUIET-START", initialized),
        };
        let what = format!("{about} came before {due}");
        self.breach(message, rule, what, "/method");
    }

    /// Each `initialize` begins the conversation anew.
    fn start_over(&mut self, greeting: &Value) {
        self.agreed = None;
        self.is_initialized = false;
        self.parties = Default::default();
        self.party(Side::Client).capabilities = Some(greeting["capabilities"].clone());
    }

    fn request(&mut self, message: Message<'_>, id: &Value, name: &str, about: &str) {
        let params = &message.value["params"];
        let is_stateless = self.revision.is_stateless();
        if is_stateless && message.from == Side::Server {
            let what = format!("the server sent the request {about}");
            self.breach(message, "MCP-NO-REQUESTS", what, "/method");
        } else if is_stateless {
            self.fit(message, "params", STATELESS_PARAMS, about);
            self.party(Side::Client).capabilities =
                params["_meta"].get(meta::CAPABILITIES).cloned();
            for name in params["inputResponses"]
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys())
            {
                self.roots(message, &format!("/params/inputResponses/{name}"));
            }
        }
        if name == "subscriptions/listen" {
            self.subscriptions.insert(key(id));
        }
        let sender = self.party(message.from);
        let token = params["_meta"].get("progressToken");
        let has_token = |other: &Pending| other.progress_token() == token;
        let shares_token = token.is_some() && sender.pending.iter().any(has_token);
        let is_running = sender.pending.iter().any(|other| other.has_id(id));
        let is_reused = !sender.used_ids.insert(key(id)) && (is_running || !is_stateless);
        sender.used_tokens.extend(token.map(key));
        sender.pending.push(Pending {
            id: id.clone(),
            method: name.to_owned(),
            params: params.clone(),
            progress: None,
            is_acknowledged: false,
            is_cancelled: false,
        });
        if !scalars::is_id(id) {
            let what = format!("the id of {about} is neither a string nor an integer");
            self.breach(message, "MCP-REQUEST-ID", what, "/id");
        } else if is_reused {
            let what = format!("{about} has an id that was used before");
            self.breach(message, "MCP-REQUEST-ID", what, "/id");
        } else if shares_token && message.from == Side::Client {
            let what = format!("{about} has the progress token of a request that is still running");
            let pointer = "/params/_meta/progressToken";
            self.breach(message, "MCP-CLIENT-TOKENS", what, pointer);
        }
    }
}
