//! What the server remembers of one client.

use super::tasks::Tasks;
use crate::options::Revision;
use crate::{lock, random};
use serde_json::Value;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

/// Sends a message that belongs to no request, and says whether the client was listening.
type Tell = Box<dyn Fn(&Value) -> bool + Send + Sync>;

/// The other end of stdio or of an HTTP session; without a session, the sender of one POST.
pub struct Peer {
    /// Unguessable, so that it can name a session.
    pub id: String,
    tell: Option<Tell>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub revision: Option<Revision>,
    pub capabilities: Value,
    /// It has sent `notifications/initialized`.
    pub ready: bool,
    /// The rank of the least level to log, once chosen.
    pub level: Option<usize>,
    pub has_extra_tool: bool,
    pub running: Vec<Running>,
    /// Our own requests that await a reply, by id.
    pub waiting: Vec<(String, Sender<Value>)>,
    pub requests_sent: u64,
    pub tasks: Tasks,
    pub closed: bool,
}

pub struct Running {
    pub id: Value,
    pub cancelled: Flag,
    /// It runs until it is cancelled.
    pub endless: bool,
}

impl Peer {
    pub fn lasting(tell: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Arc<Self> {
        Self::new(Some(Box::new(tell)), State::default())
    }

    pub fn passing(revision: Revision) -> Arc<Self> {
        Self::new(
            None,
            State {
                revision: Some(revision),
                ready: true,
                ..State::default()
            },
        )
    }

    fn new(tell: Option<Tell>, state: State) -> Arc<Self> {
        Arc::new(Self {
            id: format!("{:016x}{:016x}", random(), random()),
            tell,
            state: Mutex::new(state),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn lasts(&self) -> bool {
        self.tell.is_some()
    }

    pub fn tell(&self, message: &Value) -> bool {
        self.tell.as_ref().is_some_and(|tell| tell(message))
    }

    /// Hands a reply to whoever awaits it.
    pub fn deliver(&self, reply: &Value) {
        if let Some((_, waiter)) = self
            .state()
            .waiting
            .iter()
            .find(|(id, _)| reply["id"] == *id)
        {
            let _ = waiter.send(reply.clone());
        }
    }

    pub fn cancel(&self, id: &Value) {
        self.state()
            .running
            .iter()
            .filter(|running| running.id == *id)
            .for_each(|running| running.cancelled.raise());
    }

    /// Releases whatever would wait for the client for ever. Other requests may finish.
    pub fn close(&self) {
        let mut state = self.state();
        state.closed = true;
        state.waiting.clear();
        state
            .running
            .iter()
            .filter(|running| running.endless)
            .for_each(|running| running.cancelled.raise());
    }
}

/// Raised once, and for good.
#[derive(Clone, Default)]
pub struct Flag(Arc<(Mutex<bool>, Condvar)>);

impl Flag {
    pub fn raise(&self) {
        *lock(&self.0.0) = true;
        self.0.1.notify_all();
    }

    pub fn is_raised(&self) -> bool {
        *lock(&self.0.0)
    }

    pub fn wait(&self) {
        drop(self.0.1.wait_while(lock(&self.0.0), |raised| !*raised));
    }

    pub fn is_raised_within(&self, time: Duration) -> bool {
        drop(
            self.0
                .1
                .wait_timeout_while(lock(&self.0.0), time, |raised| !*raised),
        );
        self.is_raised()
    }
}
