//! Clients that each break one clause, by wrapping the transport of the conforming one.

mod authorization;
mod exchanges;
mod messages;
mod table;
mod wire;

pub use table::MUTANTS;

use crate::error::Result;
use crate::events::Event;
use crate::transport::{Http, Request, Response};
use serde_json::Value;
use std::sync::Arc;
use wire::{Shared, Wire};

/// A client with one deliberate fault.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// What `--mutant` calls it.
    pub name: &'static str,
    /// The id of the clause it breaks, such as `MCP-CLIENT-CURSORS`.
    pub breaks: &'static str,
    fault: Fault,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// Edits each JSON object that the client sends.
    Says(fn(&mut Value)),
    /// Edits each JSON object that the client receives.
    Hears(fn(&mut Value)),
    /// Edits each HTTP request.
    Sends(fn(&mut Request)),
    /// Edits each event of a response.
    Reads(fn(&mut Event)),
    /// Leaves a header, or all that start so, out of the requests that match.
    Omits(&'static str, fn(&Request) -> bool),
    /// Never sends the requests that match.
    Skips(fn(&Request) -> bool),
    /// Stands around each exchange.
    Around(fn(&Wire, Request) -> Result<Response>),
}

impl Mutant {
    /// Does what [`run`](crate::run) does, but with this fault.
    pub fn run(&self, url: &str) -> std::result::Result<String, String> {
        self.run_over(Arc::new(Http), url)
    }

    pub(crate) fn run_over(
        &self,
        transport: Shared,
        url: &str,
    ) -> std::result::Result<String, String> {
        crate::run_over(&Wire::new(transport, self.fault), url)
    }
}
