//! A stream of server-sent events, which outlives the connection that reads it.

use crate::lock;
use crate::protocol::Sink;
use crate::rpc;
use serde_json::Value;
use std::sync::{Arc, Mutex};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

#[derive(Clone)]
pub struct Event {
    pub id: Option<String>,
    /// Null in an event that only gives an id.
    pub message: Value,
}

impl Event {
    /// The replies to a batch take an event each. Only the last has the id, so that resuming loses none.
    pub fn split(self) -> Vec<Event> {
        let messages = rpc::each(&self.message);
        let id = |index| self.id.clone().filter(|_| index + 1 == messages.len());
        messages
            .iter()
            .enumerate()
            .map(|(index, message)| Event {
                id: id(index),
                message: message.clone(),
            })
            .collect()
    }

    pub fn frame(self) -> Vec<u8> {
        let mut text = String::new();
        for Event { id, message } in self.split() {
            text.extend(id.map(|id| format!("id: {id}\n")));
            text += &if message.is_null() {
                "data: \n\n".into()
            } else {
                format!("event: message\ndata: {message}\n\n")
            };
        }
        text.into()
    }
}

#[derive(Default)]
pub struct Stream {
    /// Its place in a session. Without one it cannot be resumed, so its events have no ids.
    number: Option<u64>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    events: Vec<Event>,
    reader: Option<UnboundedSender<Event>>,
    ended: bool,
}

impl Stream {
    pub fn numbered(number: u64) -> Self {
        Self {
            number: Some(number),
            ..Self::default()
        }
    }

    pub fn push(&self, message: Value) {
        let mut log = lock(&self.log);
        let event = Event {
            id: self
                .number
                .map(|number| format!("{number}-{}", log.events.len())),
            message,
        };
        if let Some(reader) = &log.reader {
            let _ = reader.send(event.clone());
        }
        log.events.push(event);
    }

    pub fn end(&self) {
        let mut log = lock(&self.log);
        (log.ended, log.reader) = (true, None);
    }

    /// Writes to the stream, and ends it when the last copy is dropped.
    pub fn sink(self: &Arc<Self>) -> Sink {
        struct Writer(Arc<Stream>);
        impl Drop for Writer {
            fn drop(&mut self) {
                self.0.end();
            }
        }
        let writer = Writer(Arc::clone(self));
        Arc::new(move |message| writer.0.push(message))
    }

    /// The events from this index on, past and to come. Any earlier reader is cut off.
    pub fn read(&self, from: usize) -> UnboundedReceiver<Event> {
        let (mut log, (reader, events)) = (lock(&self.log), unbounded_channel());
        log.events
            .iter()
            .skip(from)
            .for_each(|event| drop(reader.send(event.clone())));
        log.reader = (!log.ended).then_some(reader);
        events
    }

    /// Waits for the first message that is `wanted`, or the end.
    pub fn first(&self, wanted: fn(&Value) -> bool) -> Option<Value> {
        let mut events = self.read(0);
        std::iter::from_fn(|| events.blocking_recv())
            .map(|event| event.message)
            .find(wanted)
    }

    pub fn is_read(&self) -> bool {
        lock(&self.log)
            .reader
            .as_ref()
            .is_some_and(|reader| !reader.is_closed())
    }

    pub fn past(&self) -> Vec<Event> {
        lock(&self.log).events.clone()
    }

    /// The index that follows the event with this id, if it is one of this stream's.
    pub fn after(&self, id: &str) -> Option<usize> {
        lock(&self.log)
            .events
            .iter()
            .position(|event| event.id.as_deref() == Some(id))
            .map(|index| index + 1)
    }
}
