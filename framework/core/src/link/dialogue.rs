//! A program that is spoken to a line at a time, for protocols that run over stdio.

use std::time::{Duration, Instant};

use super::Fault;
use super::adapter::trace;
use super::child::{self, Child, Output};
use super::launch::{Launch, strip_environment};
use super::wire::Lines;
use crate::base::{Error, Result};
use crate::seams::script::Stop;
use crate::seams::{Server, StdioProgram};

const TIME_TO_DIE: Duration = Duration::from_secs(1);

/// A child with a minimal environment. It is killed when dropped.
pub struct Dialogue {
    child: Child,
    lines: Lines,
    server: Server,
    last_said: String,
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
    /// Refuses a program that cannot be started, without starting it. Gives its name.
    pub fn check(program: &StdioProgram) -> Result<String> {
        Launch::parse(&program.line, program.dir.as_deref()).map(|launch| launch.name())
    }

    /// Starts a server that [speaks over stdio](Server::is_stdio).
    pub fn start(server: &Server) -> Result<Self> {
        let Some(program) = &server.program else {
            let message = "the server does not speak over stdio";
            return Err(Error::new(message, "name a program to start"));
        };
        let launch = Launch::parse(&program.line, program.dir.as_deref())?;
        let mut command = launch.command();
        strip_environment(&mut command);
        command.envs(&program.variables);
        let child = Child::spawn_lasting(command).map_err(|cause| {
            let message = launch.unstarted(&cause).to_string();
            Error::new(message, "run it by hand to see why")
        })?;
        Ok(Self {
            child,
            lines: Lines::default(),
            server: server.clone(),
            last_said: String::new(),
        })
    }

    /// Sends a line.
    pub fn say(&mut self, line: &str) {
        line.clone_into(&mut self.last_said);
        if self.server.trace {
            trace("->", line.as_bytes());
        }
        self.child.write(format!("{line}\n").into_bytes());
    }

    /// Waits for a line of at most `most` bytes.
    pub fn listen(&mut self, deadline: Instant, most: usize) -> Heard {
        loop {
            if let Some(line) = self.lines.pop() {
                if self.server.trace {
                    trace("<-", line);
                }
                if line.len() > most {
                    return Heard::Flood;
                }
                return match &self.server.wrapper {
                    Some(wrapper) => Heard::Line(wrapper.line(&self.last_said, line.to_vec())),
                    None => Heard::Line(line.to_vec()),
                };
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

    /// What it has written on stderr since this was last asked.
    pub fn take_log(&self) -> String {
        self.child.take_log()
    }

    /// Kills it once its output has ended too soon, and gives the crash with its stderr.
    pub fn crash(&mut self) -> Stop {
        let ending = self.ending(Instant::now() + TIME_TO_DIE);
        let how = ending.unwrap_or_else(|| "it closed its stdout".to_owned());
        let log = self.child.finish().into_log();
        Fault::Died(how)
            .explained_by(&log)
            .stop(Duration::ZERO)
            .with_log(log)
    }
}
