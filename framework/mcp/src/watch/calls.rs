//! The rules of a message that has a method.

use plumbline::text::shorten;
use serde_json::Value;

use super::methods::{ANY_PARAMS, Method, STATELESS_PARAMS};
use super::{Message, Party, Pending, Seen, Side, Watcher, key, scalars};
use crate::revision::meta;

const NAME_SHOWN: usize = 80;

impl Watcher {
    pub(super) fn call(&mut self, message: Message<'_>) -> Option<Seen> {
        let Some(name) = message.value["method"].as_str() else {
            self.breach(
                message,
                "MCP-ENVELOPE",
                "a message's `method` is not a string",
                "/method",
            );
            return None;
        };
        let (about, id) = (
            format!("`{}`", shorten(name, NAME_SHOWN)),
            message.value.get("id"),
        );
        let (method, is_notice) = (Method::named(name), name.starts_with("notifications/"));
        self.fit(message, ("params", ANY_PARAMS), "MCP-SHAPE", &about);
        if let Some(method) = method {
            self.fit(message, ("params", method.params), "MCP-SHAPE", &about);
            self.keep_to_agreement(message, method, &about);
        }
        self.keep_to_opening(message, name, &about);
        match id {
            Some(_) if is_notice => self.breach(
                message,
                "MCP-NOTIFICATION",
                format!("{about} has an id"),
                "/id",
            ),
            None if method.is_some() && !is_notice => {
                self.breach(message, "MCP-REQUEST-ID", format!("{about} has no id"), "")
            }
            _ => {}
        }
        if let Some(id) = id.filter(|_| !is_notice) {
            self.request(message, id, name, &about);
            return Some(Seen::Request(message.value.clone()));
        }
        self.notice(message, name, &about);
        Some(Seen::Notice(message.value.clone()))
    }

    fn keep_to_agreement(&mut self, message: Message<'_>, method: &Method, about: &str) {
        let (from, capability) = (
            message.from,
            method.capability[1.min(method.capability.len())..].replace('/', "."),
        );
        if from == Side::Server
            && self.revision.is_stateless()
            && !method.name.starts_with("notifications/")
        {
            // Any request is a breach there, and is named as one.
        } else if method.sender == Some(from.other())
            || !(method.since..=method.until).contains(&self.revision)
        {
            self.breach(
                message,
                self.agreement(),
                format!("{about} is not this side's to send in this revision"),
                "/method",
            );
        } else if method.name.starts_with("notifications/") {
            if self.lacks(from, method.capability) {
                let rule = if from == Side::Server {
                    "MCP-DECLARED"
                } else {
                    self.agreement()
                };
                self.breach(
                    message,
                    rule,
                    format!("{about} was sent, but `{capability}` was not declared"),
                    "/method",
                );
            }
        } else if self.lacks(from.other(), method.capability) {
            let what =
                format!("{about} was sent, but the other side did not declare `{capability}`");
            self.breach(message, self.agreement(), what, "/method");
        }
    }

    fn keep_to_opening(&mut self, message: Message<'_>, name: &str, about: &str) {
        let was_asked = self.parties[Side::Client as usize].capabilities.is_some();
        match (message.from, name) {
            _ if self.revision.is_stateless() => {}
            (Side::Client, "initialize") => {
                let capabilities = Some(message.value["params"]["capabilities"].clone());
                (self.agreed, self.is_initialized) = (None, false);
                self.parties = [
                    Party {
                        capabilities,
                        ..Party::default()
                    },
                    Party::default(),
                ];
            }
            (Side::Client, _) if !was_asked => {
                self.breach(
                    message,
                    "MCP-CLIENT-OPENING",
                    format!("{about} came before `initialize`"),
                    "/method",
                );
            }
            (Side::Client, "notifications/initialized") if self.agreed.is_some() => {
                self.is_initialized = true
            }
            _ if self.is_initialized => {}
            (_, "ping" | "notifications/message" | "notifications/cancelled") => {}
            (Side::Client, _) => {
                let (rule, due) = match (&self.agreed, name) {
                    (Some(_), _) => ("MCP-CLIENT-OPENING", "`notifications/initialized`"),
                    (None, "notifications/initialized") => {
                        ("MCP-CLIENT-OPENING", "the result of `initialize`")
                    }
                    (None, _) => ("MCP-CLIENT-PATIENCE", "the result of `initialize`"),
                };
                self.breach(
                    message,
                    rule,
                    format!("{about} came before {due}"),
                    "/method",
                );
            }
            (Side::Server, _) => {
                self.breach(
                    message,
                    "MCP-QUIET-START",
                    format!("{about} came before `notifications/initialized`"),
                    "/method",
                );
            }
        }
    }

    fn request(&mut self, message: Message<'_>, id: &Value, name: &str, about: &str) {
        let (params, is_stateless) = (&message.value["params"], self.revision.is_stateless());
        if is_stateless && message.from == Side::Server {
            self.breach(
                message,
                "MCP-NO-REQUESTS",
                format!("the server sent the request {about}"),
                "/method",
            );
        } else if is_stateless {
            self.fit(message, ("params", STATELESS_PARAMS), "MCP-SHAPE", about);
            self.party(Side::Client).capabilities =
                params["_meta"].get(meta::CAPABILITIES).cloned();
        }
        let (sender, token) = (
            self.party(message.from),
            params["_meta"].get("progressToken"),
        );
        let mut running = sender.pending.iter();
        let shares_token = token.is_some()
            && running
                .clone()
                .any(|other| other.params["_meta"].get("progressToken") == token);
        let is_running = running.any(|other| key(&other.id) == key(id));
        let is_reused = !sender.used_ids.insert(key(id)) && (is_running || !is_stateless);
        sender.used_tokens.extend(token.map(key));
        let (method, params) = (name.to_owned(), params.clone());
        sender.pending.push(Pending {
            id: id.clone(),
            method,
            params,
            progress: None,
            acknowledged: None,
            is_cancelled: false,
        });
        if !scalars::is_id(id) {
            self.breach(
                message,
                "MCP-REQUEST-ID",
                format!("the id of {about} is neither a string nor an integer"),
                "/id",
            );
        } else if is_reused {
            self.breach(
                message,
                "MCP-REQUEST-ID",
                format!("{about} has an id that was used before"),
                "/id",
            );
        } else if shares_token && message.from == Side::Client {
            let what = format!("{about} has the progress token of a request that is still running");
            self.breach(
                message,
                "MCP-CLIENT-TOKENS",
                what,
                "/params/_meta/progressToken",
            );
        }
    }
}
