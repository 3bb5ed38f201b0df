//! A program that is spoken to a line at a time, for protocols that run over stdio.

use std::time::Instant;

use super::child::{self, Child, Output};
use super::launch::{Launch, strip_environment};
use super::wire::Lines;
use crate::base::{Error, Result, limits};

/// A child with a minimal environment. It is killed when dropped.
pub struct Dialogue {
    child: Child,
    lines: Lines,
}

/// What came of listening.
#[derive(Debug)]
pub enum Heard {
    /// A line, without its newline. The last may have had none.
    Line(Vec<u8>),
    /// A line that is past the limit.
    Flood,
    /// Its output has ended.
    End,
    /// Nothing, in time.
    Silence,
}

impl Dialogue {
    /// Refuses a command line that cannot be started, without starting it. Gives the program's name.
    pub fn check(line: &str) -> Result<String> {
        Launch::parse(line, None).map(|launch| launch.name())
    }

    /// Starts a command line.
    pub fn start(line: &str) -> Result<Self> {
        let launch = Launch::parse(line, None)?;
        let mut command = launch.command();
        strip_environment(&mut command);
        let unstarted = |cause| Error::new(launch.unstarted(&cause).to_string(), "run it by hand to see why");
        Ok(Self { child: Child::spawn(&mut command, limits::LOG_BYTES).map_err(unstarted)?, lines: Lines::default() })
    }

    /// Sends a line.
    pub fn say(&self, line: &str) {
        self.child.write(format!("{line}\n").into_bytes());
    }

    /// Waits for a line of at most `most` bytes.
    pub fn listen(&mut self, deadline: Instant, most: usize) -> Heard {
        loop {
            if let Some(line) = self.lines.pop() {
                return if line.len() > most { Heard::Flood } else { Heard::Line(line.to_vec()) };
            } else if self.lines.rest().len() > most {
                return Heard::Flood;
            }
            match self.child.read(deadline) {
                Output::Data(chunk) => self.lines.push(&chunk),
                Output::End if self.lines.rest().is_empty() => return Heard::End,
                Output::End => self.lines.push(b"\n"),
                Output::Late => return Heard::Silence,
            }
        }
    }

    /// Closes its stdin.
    pub fn hang_up(&mut self) {
        self.child.close_stdin();
    }

    /// How it ended, unless it is still running at the deadline.
    pub fn ending(&mut self, deadline: Instant) -> Option<String> {
        self.child.wait(deadline).map(child::describe)
    }

    /// Kills it, and gives the end of its stderr.
    pub fn into_log(self) -> String {
        self.child.finish().into_log()
    }
}
