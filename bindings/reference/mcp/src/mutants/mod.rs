//! Servers that each break one clause, by wrapping the conforming one.
//!
//! A mutant of an `MCP-HTTP-` clause conforms over stdio, and one of an `MCP-STDIO-` clause conforms over HTTP.

mod exchanges;
mod replies;
mod streams;
mod table;

pub use table::MUTANTS;

use crate::http::{self, Endpoint};
use crate::protocol::{self, Responder};
use crate::{Server, rpc, stdio};
use serde_json::Value;
use std::io::{self, BufRead, Write};
use std::time::Duration;

/// A server with one deliberate fault.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// What `--mutant` calls it.
    pub name: &'static str,
    /// The id of the clause it breaks, such as `MCP-PAGING`.
    pub breaks: &'static str,
    fault: Fault,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// Edits the reply to a request, on both transports.
    Reply(fn(&rpc::Request, &mut Value)),
    /// Stands in front of the HTTP endpoint.
    Http(fn(&Endpoint, &http::Request) -> http::Response),
    /// Stands around the stdio loop.
    Stdio(fn(Responder, &mut dyn BufRead, &mut dyn Write) -> io::Result<()>),
    /// Stays alive this long after stdin closes.
    Linger(Duration),
}

impl Mutant {
    /// Starts this mutant over HTTP, as [`Server::start`] starts the conforming server.
    pub fn start(&self, port: u16) -> io::Result<Server> {
        let endpoint = Endpoint::new(self.responder());
        let handle = if let Fault::Http(handle) = self.fault { handle } else { Endpoint::handle };
        Server::with_handler(port, move |request| handle(&endpoint, request))
    }

    pub(crate) fn serve_stdio(&self, input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
        let serve = if let Fault::Stdio(serve) = self.fault { serve } else { stdio::serve };
        serve(self.responder(), input, output)?;
        if let Fault::Linger(delay) = self.fault {
            std::thread::sleep(delay);
        }
        Ok(())
    }

    fn responder(&self) -> Responder {
        let respond = protocol::responder();
        let Fault::Reply(edit) = self.fault else { return respond };
        Box::new(move |request| {
            let mut messages = respond(request);
            if let Some(reply) = messages.last_mut() {
                edit(request, reply);
            }
            messages
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = include_str!("../../tests/loopback/script.jsonl");

    #[test]
    fn over_stdio_exactly_the_mutants_it_concerns_change_the_output() {
        let mut expected = Vec::new();
        stdio::serve(protocol::responder(), &mut SCRIPT.as_bytes(), &mut expected).unwrap();
        for mutant in MUTANTS.iter().filter(|mutant| !matches!(mutant.fault, Fault::Linger(_))) {
            let mut output = Vec::new();
            mutant.serve_stdio(&mut SCRIPT.as_bytes(), &mut output).unwrap();
            assert_eq!(output == expected, mutant.breaks.starts_with("MCP-HTTP-"), "{}", mutant.name);
        }
    }

    #[test]
    fn a_lingering_mutant_outlives_its_input() {
        let delay = Duration::from_millis(50);
        let started = std::time::Instant::now();
        Mutant { fault: Fault::Linger(delay), ..MUTANTS[0] }.serve_stdio(&mut io::empty(), &mut io::sink()).unwrap();
        assert!(started.elapsed() >= delay);
    }
}
