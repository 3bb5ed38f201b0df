//! A long-lived process that speaks the adapter protocol. A Rust worker is one too.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::child::{self, Child, Output};
use super::launch::Launch;
use super::wire::{self, Hello, Lines, RequestFrame};
use super::{Connector, Fault, Link, Remains};
use crate::base::{escape, limits, tell};
use crate::seams::{Binding, Context, Reply, Request};

/// A short timeout for requests should not fail an interpreter that is slow to start.
pub(super) const LEAST_STARTUP: Duration = Duration::from_secs(5);
/// How long a process gets to exit once its input or output has ended.
const FAREWELL: Duration = Duration::from_secs(1);
const MANY_REPLIES: u64 = 32;

/// A Rust worker that starts while its suite loads. It builds nothing until it is greeted.
pub(crate) struct Early(Child);

impl Early {
    /// If it cannot be started, the handshake says why.
    pub fn start(binding: &Binding) -> Option<Self> {
        let is_worker = binding.adapter.is_none() && binding.unavailable.is_none();
        let launch = Launch::worker(binding).ok().filter(|_| is_worker)?;
        Child::spawn(&mut launch.command(), limits::LOG_BYTES)
            .ok()
            .map(Self)
    }
}

pub(super) struct Adapter {
    pub early: Mutex<Option<Early>>,
    pub launch: Launch,
    pub suite: (String, String),
    pub context: Context,
    pub is_worker: bool,
    pub timeout: Duration,
    /// Set to print each line.
    pub trace: bool,
}

impl Connector for Adapter {
    fn connect(&self) -> Result<(Box<dyn Link>, Hello), (Fault, Remains)> {
        let early = self.early.lock().ok().and_then(|mut early| early.take());
        let child = early
            .map_or_else(
                || Child::spawn(&mut self.launch.command(), limits::LOG_BYTES),
                |early| Ok(early.0),
            )
            .map_err(|cause| (self.launch.unstarted(&cause), Remains::default()))?;
        let mut link = Box::new(Process {
            child,
            lines: Lines::default(),
            next_id: 1,
            timeout: self.timeout,
            trace: self.trace,
        });
        let mut line = Vec::new();
        wire::write_line(
            &RequestFrame::hello(&self.suite.0, &self.suite.1, &self.context),
            &mut line,
        );
        link.send(line);
        match link.receive(self.timeout.max(LEAST_STARTUP), |line| {
            wire::read_line(line)
        }) {
            Ok(hello) => Ok((link, hello)),
            Err(fault) => Err((fault, link.close(false))),
        }
    }

    fn adopt(&mut self, early: Early) {
        self.early = Some(early).into();
    }

    fn pipelines(&self) -> bool {
        true
    }

    fn starts_quickly(&self) -> bool {
        self.is_worker
    }
}

struct Process {
    child: Child,
    lines: Lines,
    next_id: u64,
    timeout: Duration,
    trace: bool,
}

impl Process {
    fn send(&self, lines: Vec<u8>) {
        if self.trace {
            lines
                .trim_ascii_end()
                .split(|byte| *byte == b'\n')
                .for_each(|line| trace("->", line));
        }
        self.child.write(lines);
    }

    fn receive<T>(
        &mut self,
        timeout: Duration,
        parse: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<T, Fault> {
        let mut deadline = None;
        loop {
            if let Some(line) = self.lines.pop() {
                if self.trace {
                    trace("<-", line);
                }
                return parse(line).map_err(Fault::Protocol);
            }
            if self.lines.rest().len() > limits::LINE_BYTES {
                return Err(Fault::Protocol(format!(
                    "a line is past the limit of {}",
                    limits::in_mib(limits::LINE_BYTES)
                )));
            }
            match self
                .child
                .read(*deadline.get_or_insert_with(|| Instant::now() + timeout))
            {
                Output::Data(chunk) => self.lines.push(&chunk),
                Output::Late if self.lines.rest().is_empty() => return Err(Fault::Timeout),
                Output::Late => {
                    return Err(Fault::Protocol(format!(
                        "no newline came after `{}`",
                        escape::excerpt(self.lines.rest(), 120)
                    )));
                }
                Output::End => {
                    let status = self.child.wait(Instant::now() + FAREWELL);
                    return Err(Fault::Died(
                        status.map_or_else(|| "its output closed".to_owned(), child::describe),
                    ));
                }
            }
        }
    }
}

impl Link for Process {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        let ids = self.next_id..;
        self.next_id += requests.len() as u64;
        let mut lines = Vec::new();
        for (request, id) in requests.iter().zip(ids.clone()) {
            wire::write_request(id, request, &mut lines);
        }
        self.send(lines);
        for (request, id) in requests.iter().zip(ids) {
            self.child.expect_much(self.next_id - id > MANY_REPLIES);
            on_reply(self.receive(self.timeout, |line| wire::read_reply(line, id, request))?);
        }
        Ok(())
    }

    fn close(mut self: Box<Self>, patient: bool) -> Remains {
        let mut stray = None;
        if patient {
            self.child.close_stdin();
            let deadline = Instant::now() + FAREWELL.min(self.timeout);
            if self.lines.rest().is_empty() {
                match self.child.read(deadline) {
                    Output::Data(chunk) => self.lines.push(&chunk),
                    Output::End => _ = self.child.wait(deadline),
                    Output::Late => {}
                }
            }
            let rest = self.lines.rest();
            stray = (!rest.is_empty()).then(|| {
                Fault::Protocol(format!(
                    "output followed the reply: `{}`",
                    escape::excerpt(rest, 120)
                ))
            });
        }
        Remains {
            log: self.child.finish().into_log(),
            stray,
        }
    }
}

pub(super) fn trace(direction: &str, line: &[u8]) {
    tell(&format!("{direction} {}", escape::excerpt(line, 2000)));
}
