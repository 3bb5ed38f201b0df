//! The transport that applies a fault, and the tools that faults share.

use super::Fault;
use crate::connection::{MODERN, VERSION};
use crate::error::Result;
use crate::events::Event;
use crate::transport::{Headers, Request, Response, Transport};
use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Shared, since a fault may send while a response is being read, or from another thread.
pub type Shared = Arc<dyn Transport + Send + Sync>;

pub struct Wire {
    pub inner: Shared,
    fault: Fault,
    /// The earlier requests, as the conforming client made them.
    past: RefCell<Vec<Request>>,
    /// The JSON objects that came through [`Wire::overhear`], as the server sent them.
    overheard: Rc<RefCell<Vec<Value>>>,
}

impl Wire {
    pub fn new(inner: Shared, fault: Fault) -> Self {
        Self {
            inner,
            fault,
            past: RefCell::default(),
            overheard: Rc::default(),
        }
    }

    /// What `find` gives for the latest earlier request that it gives anything for.
    pub fn recall<T>(&self, find: impl Fn(&Request) -> Option<T>) -> Option<T> {
        self.past.borrow().iter().rev().find_map(find)
    }

    /// Sends a request, and keeps each JSON object of the response as the client reads it.
    pub fn overhear(&self, request: Request) -> Result<Response> {
        let overheard = self.overheard.clone();
        let response = self.inner.send(request)?;
        Ok(response.edit(move |message| overheard.borrow_mut().push(message.clone())))
    }

    /// The string at `pointer` in the latest overheard object that has one.
    pub fn heard(&self, pointer: &str) -> Option<String> {
        let overheard = self.overheard.borrow();
        let mut latest_first = overheard.iter().rev();
        latest_first.find_map(|it| it.pointer(pointer)?.as_str().map(String::from))
    }

    fn apply(&self, mut request: Request) -> Result<Response> {
        match self.fault {
            Fault::Says(edit) => request.edit(edit),
            Fault::Sends(edit) => edit(&mut request),
            Fault::Omits(name, when) if when(&request) => {
                request.headers.retain(|it, _| !it.starts_with(name))
            }
            Fault::Skips(when) if when(&request) => {
                return Ok(Response {
                    status: 202,
                    headers: Headers::new(),
                    events: Box::new(std::iter::empty()),
                });
            }
            Fault::Omits(..) | Fault::Skips(_) => {}
            Fault::Hears(edit) => return Ok(self.inner.send(request)?.edit(edit)),
            Fault::Reads(edit) => return Ok(self.inner.send(request)?.edit_events(Box::new(edit))),
            Fault::Around(exchange) => return exchange(self, request),
        }
        self.inner.send(request)
    }
}

impl Transport for Wire {
    fn send(&self, request: Request) -> Result<Response> {
        let response = self.apply(request.clone());
        self.past.borrow_mut().push(request);
        response
    }
}

impl Request {
    /// The body, or null if it is not JSON.
    pub fn message(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn calls(&self, method: &str) -> bool {
        self.message()["method"] == method
    }

    pub fn is_modern(&self) -> bool {
        self.headers
            .get(VERSION)
            .is_some_and(|version| version == MODERN)
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Value)) {
        if let mut message @ Value::Object(_) = self.message() {
            edit(&mut message);
            self.body = message.to_string().into();
        }
    }

    /// A POST of another message in the same session.
    pub fn saying(&self, message: &Value) -> Self {
        let mut request = Self {
            body: message.to_string().into(),
            ..self.clone()
        };
        request
            .headers
            .retain(|name, _| name != "mcp-name" && !name.starts_with("mcp-param-"));
        request
    }
}

impl Response {
    /// Edits each message as it arrives: reading ahead would hang on a server that waits for a reply.
    pub fn edit(self, edit: impl Fn(&mut Value) + 'static) -> Self {
        self.edit_events(Box::new(move |event| {
            let Ok(mut data) = serde_json::from_str(&event.data) else {
                return;
            };
            let messages = match &mut data {
                Value::Array(batch) => batch.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            messages
                .iter_mut()
                .filter(|message| message.is_object())
                .for_each(&edit);
            event.data = data.to_string();
        }))
    }

    pub fn edit_events(self, edit: Box<dyn Fn(&mut Event)>) -> Self {
        let events = self.events.map(move |mut event| {
            event.iter_mut().for_each(&edit);
            event
        });
        Self {
            events: Box::new(events),
            ..self
        }
    }
}

/// Removes a member of the object at `pointer`, if both are there.
pub fn remove(message: &mut Value, pointer: &str, name: &str) -> Option<Value> {
    message.pointer_mut(pointer)?.as_object_mut()?.remove(name)
}

pub fn is_reply(message: &Value) -> bool {
    message.get("id").is_some() && message.get("method").is_none()
}
