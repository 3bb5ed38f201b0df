//! Stand-ins with one fault each, to show that a claim's check can fail.

mod gateway;
mod hosting;
mod ledger;
mod models;
mod parameters;
mod probes;

use std::io;

use crate::edit::{self, Edit};
use crate::server::Server;

/// A stand-in on which one claim is false, on every request alike.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The claim's id and then the fault. Unique among mutants and empties.
    pub name: String,
    /// The id of the claim that must fail.
    pub breaks: String,
    edits: Vec<Edit>,
}

impl Mutant {
    /// Serves this mutant on 127.0.0.1. Port 0 means any free port.
    pub fn start(&self, port: u16) -> io::Result<Server> {
        edit::serve(port, &self.edits)
    }

    fn new(breaks: &str, fault: &str, edit: Edit) -> Self {
        Self {
            name: format!("{breaks}-{fault}"),
            breaks: breaks.into(),
            edits: vec![edit],
        }
    }

    fn and(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }
}

/// Every mutant: at least one for each hand-designed claim, docs parameter and tool probe that can be checked.
pub fn all() -> Vec<Mutant> {
    let groups = [
        gateway::mutants,
        models::mutants,
        ledger::mutants,
        hosting::mutants,
        parameters::mutants,
        probes::mutants,
    ];
    groups.iter().flat_map(|group| group()).collect()
}
