//! Servers that each break one clause, by wrapping the conforming one.
//!
//! A mutant shows its fault only in the revisions that its clause binds. One of an `MCP-HTTP-` clause conforms over
//! stdio; one of an `MCP-STDIO-` clause, `MCP-ANSWER` or `MCP-CANCEL-SILENCE`, conforms over HTTP; and one of an `MCP-AUTH-`
//! clause conforms unless it is guarded.
//!
//! These too show only over HTTP: those of `MCP-ISOLATION`, `charset-refused`, `q-values-refused`,
//! `http-error-with-made-up-id`, and `logs-authorization`, which also needs a client that sends a token.

mod asking;
mod auth;
mod basics;
mod clients;
mod edit;
mod exchanges;
mod features;
mod hosts;
mod logging;
mod modern;
mod offers;
mod sessions;
mod stdio;
mod tasks;
mod tools;
mod utilities;

use crate::Server;
use crate::options::Options;
use crate::wrap::{Build, Wrap};
use std::io;

const GROUPS: &[&[Mutant]] = &[
    basics::ALL,
    tools::ALL,
    features::ALL,
    utilities::ALL,
    logging::ALL,
    offers::ALL,
    asking::ALL,
    tasks::ALL,
    clients::ALL,
    hosts::ALL,
    modern::ALL,
    stdio::ALL,
    exchanges::ALL,
    sessions::ALL,
    auth::ALL,
];

const COUNT: usize = {
    let (mut count, mut group) = (0, 0);
    while group < GROUPS.len() {
        count += GROUPS[group].len();
        group += 1;
    }
    count
};

/// Every mutant, grouped by clause.
pub const MUTANTS: &[Mutant] = &{
    let mut all = [GROUPS[0][0]; COUNT];
    let (mut filled, mut group) = (0, 0);
    while group < GROUPS.len() {
        all.split_at_mut(filled)
            .1
            .split_at_mut(GROUPS[group].len())
            .0
            .copy_from_slice(GROUPS[group]);
        filled += GROUPS[group].len();
        group += 1;
    }
    all
};

/// A server with one deliberate fault.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// What `--mutant` calls it.
    pub name: &'static str,
    /// The id of the clause it breaks, such as `MCP-PAGING`.
    pub breaks: &'static str,
    pub(crate) build: Build,
}

impl Mutant {
    /// Starts this mutant over HTTP, as [`Server::start`] does the conforming server.
    pub fn start(&self, port: u16) -> io::Result<Server> {
        self.build.start(port, false)
    }

    /// Starts this mutant over HTTP, as [`Server::start_guarded`] does the conforming server.
    pub fn start_guarded(&self, port: u16) -> io::Result<Server> {
        self.build.start(port, true)
    }

    /// For a fault that needs other legal choices, in order to show or to break nothing else.
    const fn on(mut self, options: Options) -> Self {
        self.build.options = options;
        self
    }
}

const fn mutant(name: &'static str, breaks: &'static str, fault: Wrap) -> Mutant {
    Mutant {
        name,
        breaks,
        build: Build::new(Options::USUAL, fault),
    }
}
