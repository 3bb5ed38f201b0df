//! The state that connections share. They all run on one thread and the handler never waits, so each request is atomic.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::Notify;

use crate::failure::Code;
use crate::handler::Handler;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::state_file::StateFile;

pub(crate) struct Service {
    hub: RefCell<Hub>,
    state_file: Option<RefCell<StateFile>>,
    handler: Handler,
    log_grew: Notify,
}

impl Service {
    pub fn new(hub: Hub, state_file: Option<StateFile>, handler: Handler) -> Service {
        Service {
            hub: RefCell::new(hub),
            state_file: state_file.map(RefCell::new),
            handler,
            log_grew: Notify::new(),
        }
    }

    pub fn max_body(&self) -> usize {
        self.hub.borrow().options.max_body
    }

    /// Runs the handler once. Whatever the reply confirms is on disk by the time it is returned.
    pub fn step(&self, request: &Request) -> Reply {
        let hub = &mut *self.hub.borrow_mut();
        let last_seq = hub.store.log.last_seq;
        let reply = (self.handler)(hub, request.clone());
        if let Some(Err(error)) = self
            .state_file
            .as_ref()
            .map(|file| file.borrow_mut().commit(&mut hub.store))
        {
            let failure = Code::INTERNAL.because(format!(
                "nothing was done, as the state cannot be saved: {error}"
            ));
            return Reply {
                headers: reply.headers,
                ..failure.into()
            };
        }
        if hub.store.log.last_seq != last_seq {
            self.log_grew.notify_waiters();
        }
        reply
    }

    /// Runs the handler until a long poll has something to say or has run out.
    pub async fn answer(&self, request: &Request) -> Reply {
        loop {
            let reply = self.step(request);
            let Sequel::AskAgain { within } = reply.sequel else {
                return reply;
            };
            self.wait_for_news(within).await;
        }
    }

    /// To miss no news, call this with no other wait since the last [`Service::step`].
    pub async fn wait_for_news(&self, at_most: Duration) {
        // Either way, the caller looks again.
        let _ = tokio::time::timeout(at_most, self.log_grew.notified()).await;
    }
}
