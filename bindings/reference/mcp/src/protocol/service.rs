//! Turns the messages that a transport receives into calls, and runs them side by side.

use super::peer::Running;
use super::{Call, Flag, Peer, Sink, modern};
use crate::options::{BATCHING, MODERN, Options, Revision};
use crate::rpc::{self, Kind};
use serde_json::{Value, json};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// Gives the reply to a call, if it is to have one.
pub type Handler = Arc<dyn Fn(Call) -> Option<Value> + Send + Sync>;

pub struct Service {
    pub options: Options,
    pub handler: Handler,
}

impl Service {
    /// Takes a message or a batch. `out` gets all that is said in answer, and is dropped after the reply.
    ///
    /// `cancelled` is for a transport that has its own way to cancel. Returns the thread at work, if any.
    pub fn receive(
        &self,
        peer: &Arc<Peer>,
        message: &Value,
        out: Sink,
        cancelled: Option<&Flag>,
    ) -> Option<JoinHandle<()>> {
        let batch = message
            .as_array()
            .filter(|batch| !batch.is_empty() && peer.state().revision == Some(BATCHING));
        let (mut replies, mut calls) = (Vec::new(), Vec::new());
        for message in batch.map_or(std::slice::from_ref(message), Vec::as_slice) {
            match rpc::kind(message) {
                Err(reply) => replies.push(reply),
                Ok(Kind::Reply) => peer.deliver(message),
                Ok(kind) => {
                    let call =
                        self.call(peer, message, &out, cancelled.cloned().unwrap_or_default());
                    // These change how the next message is read, so they cannot run beside it.
                    if kind == Kind::Notification || call.method == "initialize" {
                        replies.extend((self.handler)(call));
                    } else {
                        let (id, endless) =
                            (call.id.clone(), call.method == "subscriptions/listen");
                        peer.state().running.push(Running {
                            id,
                            cancelled: call.cancelled.clone(),
                            endless,
                        });
                        calls.push(call);
                    }
                }
            }
        }
        let (handler, peer, batched, idle) = (
            self.handler.clone(),
            peer.clone(),
            batch.is_some(),
            calls.is_empty(),
        );
        let finish = move || {
            for call in calls {
                let id = call.id.clone();
                replies.extend(handler(call));
                peer.state().running.retain(|running| running.id != id);
            }
            if batched && !replies.is_empty() {
                out(replies.into());
            } else if let Some(reply) = replies.pop() {
                out(reply);
            }
        };
        if idle {
            finish();
            return None;
        }
        Some(thread::spawn(finish))
    }

    fn call(&self, peer: &Arc<Peer>, message: &Value, out: &Sink, cancelled: Flag) -> Call {
        let method = message["method"].as_str().unwrap_or_default().to_owned();
        let params = message.get("params").cloned().unwrap_or_else(|| json!({}));
        let revision = self.revision(peer, &method, &params);
        let capabilities = match revision {
            MODERN => params["_meta"][modern::CAPABILITIES].clone(),
            _ => peer.state().capabilities.clone(),
        };
        let (listener, fallback) = (peer.clone(), out.clone());
        let aside = Arc::new(move |message| {
            if !listener.tell(&message) {
                fallback(message);
            }
        });
        let (id, peer, out) = (message["id"].clone(), peer.clone(), out.clone());
        Call {
            id,
            method,
            params,
            revision,
            capabilities,
            peer,
            cancelled,
            out,
            aside,
        }
    }

    /// Before a handshake, only `initialize` and `ping` can be legacy.
    fn revision(&self, peer: &Peer, method: &str, params: &Value) -> Revision {
        let agreed = peer.state().revision;
        let unopened = agreed.is_none() && !matches!(method, "initialize" | "ping");
        if self.options.speaks(MODERN) && (unopened || modern::claims(params)) {
            return MODERN;
        }
        agreed.or(self.options.legacy("")).unwrap_or(MODERN)
    }
}
