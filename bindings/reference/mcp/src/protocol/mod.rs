//! The MCP methods, apart from any transport.

mod call;
pub mod modern;
mod peer;
mod service;
pub mod task;
pub mod tasks;
mod watchers;

pub use call::{Call, Sink};
pub use peer::{Flag, Peer};
pub use service::Service;

use crate::features::{prompts, resources, tools};
use crate::options::{MODERN, Options, POLLING};
use crate::rpc::{self, Error, INVALID_REQUEST, METHOD_NOT_FOUND, Outcome};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The state that all clients share. A clone shares it too.
#[derive(Clone)]
pub struct Core {
    pub options: Options,
    pub notes: Arc<AtomicU64>,
    /// As clients without a session see it.
    pub has_extra_tool: Arc<AtomicBool>,
    pub watchers: Arc<watchers::Watchers>,
}

impl Core {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            notes: Arc::default(),
            has_extra_tool: Arc::default(),
            watchers: Arc::default(),
        }
    }

    /// A notification gets no reply, and nor does a request that was cancelled.
    pub fn answer(&self, call: &Call) -> Option<Value> {
        if call.id.is_null() {
            match call.method.as_str() {
                "notifications/initialized" => call.peer.state().ready = true,
                "notifications/cancelled" => call.peer.cancel(&call.params["requestId"]),
                _ => {}
            }
            return None;
        }
        let reply = match if call.is_modern() {
            self.modern(call)
        } else {
            self.legacy(call)
        } {
            Ok(result) => call.success(result),
            Err(error) => error.reply(&call.id),
        };
        (!call.cancelled.is_raised()).then_some(reply)
    }

    fn modern(&self, call: &Call) -> Outcome {
        if call.method == "initialize" && !modern::claims(&call.params) {
            return Err(modern::unsupported(rpc::string(
                &call.params,
                "protocolVersion",
            )?));
        }
        modern::check(&call.params)?;
        match call.method.as_str() {
            "server/discover" => {
                Ok(json!({"supportedVersions": [MODERN], "capabilities": capabilities(true)}))
            }
            "subscriptions/listen" => self.watchers.listen(call),
            _ => self.feature(call),
        }
    }

    fn legacy(&self, call: &Call) -> Outcome {
        let opened = call.peer.state().revision.is_some();
        match call.method.as_str() {
            "initialize" if opened && call.peer.lasts() => {
                return Err(Error::new(
                    INVALID_REQUEST,
                    "the session is already initialized",
                ));
            }
            "initialize" => return self.initialize(call),
            "ping" => {}
            _ if !opened => {
                return Err(Error::new(
                    METHOD_NOT_FOUND,
                    "only `initialize` and `ping` are served yet",
                ));
            }
            "logging/setLevel" => {
                call.peer.state().level = Some(call::level(&call.params["level"])?)
            }
            "resources/subscribe" | "resources/unsubscribe" if call.peer.lasts() => {
                resources::read(self, call)?;
                let uri = rpc::string(&call.params, "uri")?;
                self.watchers
                    .subscribe(&call.peer, uri, call.method == "resources/subscribe");
            }
            _ => return self.feature(call),
        }
        Ok(json!({}))
    }

    fn initialize(&self, call: &Call) -> Outcome {
        let revision = self
            .options
            .legacy(rpc::string(&call.params, "protocolVersion")?);
        if !call.params["capabilities"].is_object() || !call.params["clientInfo"].is_object() {
            return Err(Error::params(
                "`capabilities` and `clientInfo` must be objects",
            ));
        }
        let mut state = call.peer.state();
        (state.revision, state.capabilities) = (revision, call.params["capabilities"].clone());
        let mut capabilities = capabilities(call.peer.lasts());
        if revision == Some(POLLING) && call.peer.lasts() {
            capabilities["tasks"] = tasks::capability();
        }
        Ok(
            json!({"protocolVersion": revision, "capabilities": capabilities, "serverInfo": server_info()}),
        )
    }

    fn feature(&self, call: &Call) -> Outcome {
        let has_tasks = tasks::are_served(call);
        match call.method.as_str() {
            "tools/list" => self.page(call, "tools", tools::list(self, call)),
            "resources/list" => self.page(call, "resources", resources::list()),
            "resources/templates/list" => {
                self.page(call, "resourceTemplates", resources::templates())
            }
            "prompts/list" => self.page(call, "prompts", prompts::list()),
            "tools/call" => tools::call(self, call),
            "resources/read" => resources::read(self, call),
            "prompts/get" => prompts::get(self, &call.params),
            "completion/complete" => prompts::complete(self, &call.params),
            "tasks/list" if has_tasks => self.page(call, "tasks", tasks::list(call)),
            "tasks/get" if has_tasks => tasks::get(call),
            "tasks/result" if has_tasks => tasks::result(call),
            "tasks/cancel" if has_tasks => tasks::cancel(call),
            other => Err(Error::new(
                METHOD_NOT_FOUND,
                format!("there is no method `{other}`"),
            )),
        }
    }

    fn page(&self, call: &Call, member: &str, items: Vec<Value>) -> Outcome {
        let items = if self.options.empty {
            &[]
        } else {
            items.as_slice()
        };
        let size = self.options.page_size;
        let start = match call.params.get("cursor") {
            None => 0,
            // The end counts, as the list may have shrunk since the cursor was given.
            Some(given) => (size..=items.len())
                .find(|&start| *given == cursor(start))
                .ok_or_else(|| {
                    Error::params("unknown `cursor`; pass a `nextCursor` back unchanged")
                })?,
        };
        let mut result = json!({member: items[start..items.len().min(start + size)]});
        if start + size < items.len() {
            result["nextCursor"] = cursor(start + size).into();
        }
        Ok(result)
    }
}

/// Scrambled, so that a client cannot get by with counting.
fn cursor(start: usize) -> String {
    format!(
        "{:016x}",
        (start as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    )
}

/// `announces` is whether changes have a way to reach the client.
fn capabilities(announces: bool) -> Value {
    json!({
        "tools": {"listChanged": announces},
        "resources": {"listChanged": announces, "subscribe": announces},
        "prompts": {"listChanged": announces},
        "completions": {},
        "logging": {},
    })
}

fn server_info() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}
