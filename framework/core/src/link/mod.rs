//! The ways in: each is a [`Link`] that carries requests to an implementation and replies back.

mod adapter;
mod child;
mod command;
mod command_line;
pub(crate) mod dialogue;
pub(crate) mod launch;
mod local;
mod peer;
mod port;
mod readiness;
mod server;
mod target;
mod target_runner;

pub(crate) mod wire;
pub(crate) mod worker;

use std::time::Duration;

use crate::base::uncaught::last_words;
use crate::model::report::Kind;
use crate::seams::script::Stop;
use crate::seams::{Reply, Request};
pub(crate) use adapter::Early;
pub(crate) use wire::Hello;

/// The exit code of a Rust program that panicked.
const PANIC_EXIT: u8 = 101;

/// Why a link gave no reply. It is of no more use afterwards.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The process ended, in the way described.
    Died(String),
    /// It did not answer in time.
    Timeout,
    /// It wrote something other than the reply that was due.
    Protocol(String),
    /// It could not be started.
    Unstarted(String),
}

/// What a link leaves behind.
#[derive(Debug, Default)]
pub(crate) struct Remains {
    /// The end of its stderr.
    pub log: String,
    /// What went wrong after its last reply: more output, or an exit with a failure.
    pub stray: Option<Fault>,
}

pub(crate) trait Link: Send {
    /// Sends the requests and hands over their replies in order, until all are answered or the link
    /// fails.
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault>;

    /// Ends the link. When `patient`, a process first gets the chance to exit by itself.
    fn close(self: Box<Self>, _patient: bool) -> Remains {
        Remains::default()
    }
}

/// A fresh link with its greeting, or why there is none.
pub(crate) type Connection = Result<(Box<dyn Link>, Hello), (Fault, Remains)>;

/// Opens fresh links to one implementation.
pub(crate) trait Connector: Send + Sync {
    fn connect(&self) -> Connection;

    /// Takes a worker that is already starting, for its first link.
    fn adopt(&mut self, _: Early) {}

    /// Whether requests may be sent ahead of their replies, which hides who is to blame for a
    /// fault.
    fn pipelines(&self) -> bool {
        false
    }

    /// The name of the program that it starts, if it starts one.
    fn program(&self) -> Option<String> {
        None
    }

    /// False for what may be an interpreter, whose start costs as much as hundreds of cases.
    fn starts_quickly(&self) -> bool {
        true
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Died(how) => write!(out, "it ended ({how})"),
            Self::Timeout => out.write_str("it did not answer in time"),
            Self::Protocol(what) => write!(out, "it broke the protocol: {what}"),
            Self::Unstarted(why) => out.write_str(why),
        }
    }
}

impl Fault {
    /// Adds to a death the exception that the process's log names.
    pub(crate) fn explained_by(self, log: &str) -> Self {
        let Self::Died(how) = &self else {
            return self;
        };
        let exit = how
            .strip_prefix("exit code ")
            .and_then(|code| code.parse().ok());
        match last_words(exit, log) {
            Some(words) if !how.contains(": ") => Self::Died(format!("{how}: {words}")),
            _ => self,
        }
    }

    /// What it makes of the attempt in which it happened.
    pub(crate) fn stop(&self, timeout: Duration) -> Stop {
        match self {
            Self::Died(how) => {
                let reason = format!("the implementation ended without an answer ({how})");
                let stop = Stop::fail(Kind::Crash, reason);
                match how.split_once(": ") {
                    Some((end, words)) => stop.showing("an answer", end).by_exception(words),
                    None => stop.showing("an answer", how),
                }
            }
            Self::Timeout => Stop::fail(Kind::Timeout, format!("no answer within {timeout:?}"))
                .showing("an answer", "no answer in time"),
            Self::Protocol(what) => Stop::unverifiable(format!("protocol fault: {what}")),
            Self::Unstarted(why) => Stop::unverifiable(why),
        }
    }
}
