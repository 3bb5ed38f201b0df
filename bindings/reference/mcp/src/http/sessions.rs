//! The legacy sessions that are open, and their streams.

use super::stream::Stream;
use super::{Request, Response, SESSION_HEADER};
use crate::lock;
use crate::options::POLLING;
use crate::protocol::Peer;
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// Clients need not end their sessions, so past this many the oldest expires.
const MAX_OPEN: usize = 10_000;
/// Past this many, a session forgets the oldest stream that nobody is reading.
const MAX_STREAMS: usize = 256;

pub struct Session {
    pub peer: Arc<Peer>,
    /// Oldest first, each with whether a GET opened it.
    pub streams: Mutex<Vec<(Arc<Stream>, bool)>>,
    streams_made: AtomicU64,
}

impl Session {
    pub fn new() -> Arc<Self> {
        Arc::new_cyclic(|session: &Weak<Self>| {
            let session = session.clone();
            let peer = Peer::lasting(move |message| {
                let newest = session
                    .upgrade()
                    .and_then(|session| session.listeners().pop());
                newest.map(|stream| stream.push(message.clone())).is_some()
            });
            Self {
                peer,
                streams: Mutex::default(),
                streams_made: 0.into(),
            }
        })
    }

    /// A new stream. It can be resumed once it is kept.
    pub fn stream(&self) -> Arc<Stream> {
        let stream = Stream::numbered(self.streams_made.fetch_add(1, Relaxed));
        // An id to resume from. Clients of earlier revisions would try to read the empty data as JSON.
        if self.peer.state().revision == Some(POLLING) {
            stream.push(Value::Null);
        }
        Arc::new(stream)
    }

    pub fn keep(&self, stream: &Arc<Stream>, listener: bool) {
        let mut streams = lock(&self.streams);
        if streams.len() >= MAX_STREAMS
            && let Some(idle) = streams.iter().position(|(stream, _)| !stream.is_read())
        {
            streams.remove(idle);
        }
        streams.push((Arc::clone(stream), listener));
    }

    /// The streams that a GET opened, and that are still being read.
    pub fn listeners(&self) -> Vec<Arc<Stream>> {
        let streams = lock(&self.streams);
        streams
            .iter()
            .filter(|(stream, listener)| *listener && stream.is_read())
            .map(|kept| kept.0.clone())
            .collect()
    }

    /// Resumes the stream that holds `last_event`, or opens one for news of the session.
    pub fn listen(&self, last_event: Option<&str>) -> Response {
        let resumed = lock(&self.streams)
            .iter()
            .find_map(|(stream, _)| Some(stream.read(stream.after(last_event?)?)));
        Response::stream(resumed.unwrap_or_else(|| {
            let stream = self.stream();
            self.keep(&stream, true);
            stream.read(0)
        }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.peer.close();
        lock(&self.streams)
            .iter()
            .for_each(|(stream, _)| stream.end());
    }
}

#[derive(Default)]
pub struct Sessions(Mutex<VecDeque<Arc<Session>>>);

impl Sessions {
    pub fn open(&self, session: &Arc<Session>) {
        let mut open = lock(&self.0);
        open.truncate(MAX_OPEN - 1);
        open.push_front(Arc::clone(session));
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        lock(&self.0).iter().cloned().collect()
    }

    /// The session that a request names.
    pub fn find(&self, request: &Request) -> Result<Arc<Session>, Response> {
        let Some(id) = request.header(SESSION_HEADER) else {
            return Err(request.refuse(
                400,
                &format!("send the {SESSION_HEADER} that `initialize` gave"),
            ));
        };
        let found = lock(&self.0)
            .iter()
            .find(|session| session.peer.id == id)
            .cloned();
        found.ok_or_else(|| request.refuse(404, "there is no such session; initialize again"))
    }

    pub fn end(&self, session: &Arc<Session>) {
        lock(&self.0).retain(|open| !Arc::ptr_eq(open, session));
        session.peer.close();
    }
}
