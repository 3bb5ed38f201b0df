//! An adapter that Plumbline did not start: the test runner that started Plumbline.

use std::sync::{Arc, OnceLock};

use super::adapter::trace;
use super::wire::{self, RequestFrame};
use super::{Connection, Connector, Fault, Hello, Link, Remains};
use crate::seams::{Context, Peer, Reply, Request};

pub(super) struct Hosted {
    pub line: Line,
    pub suite: (String, String),
    pub context: Context,
    /// It cannot be started again, so it is greeted once.
    pub hello: OnceLock<Result<Hello, Fault>>,
}

#[derive(Clone)]
pub(super) struct Line {
    pub peer: Arc<dyn Peer>,
    pub trace: bool,
}

impl Line {
    fn ask(&self, request: &[u8]) -> Result<Vec<u8>, Fault> {
        let reply = self.peer.ask(request).ok_or(Fault::Timeout)?;
        if self.trace {
            trace("->", request.trim_ascii_end());
            trace("<-", reply.trim_ascii_end());
        }
        Ok(reply)
    }
}

impl Connector for Hosted {
    fn connect(&self) -> Connection {
        let hello = self.hello.get_or_init(|| {
            let mut request = Vec::new();
            let hello = RequestFrame::hello(&self.suite.0, &self.suite.1, &self.context);
            wire::write_line(&hello, &mut request);
            wire::read_line(&self.line.ask(&request)?).map_err(Fault::Protocol)
        });
        let hello = hello.clone().map_err(|fault| (fault, Remains::default()))?;
        let line = self.line.clone();
        Ok((Box::new(Conversation { line, last_id: 0 }), hello))
    }
}

/// The requests of one case, whose ids count from 1.
struct Conversation {
    line: Line,
    last_id: u64,
}

impl Link for Conversation {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        for request in requests {
            self.last_id += 1;
            let mut written = Vec::new();
            wire::write_request(self.last_id, request, &mut written);
            let reply = self.line.ask(&written)?;
            on_reply(wire::read_reply(&reply, self.last_id, request).map_err(Fault::Protocol)?);
        }
        Ok(())
    }
}
