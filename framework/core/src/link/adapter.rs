//! A long-lived process that speaks the adapter protocol. A Rust worker is one too.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::child::{self, Child, Output};
use super::launch::Launch;
use super::wire::{self, Lines, RequestFrame};
use super::{Connection, Connector, Fault, Link, Remains};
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
        if binding.adapter.is_some() || binding.unavailable.is_some() {
            return None;
        }
        let mut command = Launch::worker(binding).ok()?.command();
        Child::spawn(&mut command, limits::STDERR_BYTES)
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
    pub shows_output: bool,
    pub timeout: Duration,
    /// Set to print each line.
    pub trace: bool,
}

impl Connector for Adapter {
    fn connect(&self) -> Connection {
        let early = self.early.lock().ok().and_then(|mut early| early.take());
        let child = match early {
            Some(Early(child)) => child,
            None => Child::spawn(&mut self.launch.command(), limits::STDERR_BYTES)
                .map_err(|cause| (self.launch.unstarted(&cause), Remains::default()))?,
        };
        if self.shows_output {
            child.echo_stderr();
        }
        let mut link = Box::new(Process {
            child,
            lines: Lines::default(),
            next_id: 1,
            timeout: self.timeout,
            trace: self.trace,
        });
        let hello = RequestFrame::hello(&self.suite.0, &self.suite.1, &self.context);
        let mut line = Vec::new();
        wire::write_line(&hello, &mut line);
        link.send(line);
        let timeout = self.timeout.max(LEAST_STARTUP);
        match link.receive(timeout, |line| wire::read_line(line)) {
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

    fn program(&self) -> Option<String> {
        Some(self.launch.name())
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
            for line in lines.trim_ascii_end().split(|byte| *byte == b'\n') {
                trace("->", line);
            }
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
            self.lines.check_length().map_err(Fault::Protocol)?;
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + timeout);
            match self.child.read(deadline) {
                Output::Data(chunk) => self.lines.push(&chunk),
                Output::Late if self.lines.rest().is_empty() => return Err(Fault::Timeout),
                Output::Late => {
                    let rest = escape::excerpt(self.lines.rest(), 120);
                    return Err(Fault::Protocol(format!("no newline came after `{rest}`")));
                }
                Output::End => {
                    let status = self.child.wait(Instant::now() + FAREWELL);
                    let how = status.map_or_else(|| "its output closed".into(), child::describe);
                    return Err(Fault::Died(how));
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
                    // A sanitizer reports by the exit code, and may take its time.
                    Output::End => {
                        let status = self.child.wait(Instant::now() + self.timeout);
                        let failure = status.filter(|status| !status.success());
                        stray = failure.map(|status| Fault::Died(child::describe(status)));
                    }
                    Output::Late => {}
                }
            }
            if !self.lines.rest().is_empty() {
                let rest = escape::excerpt(self.lines.rest(), 120);
                let what = format!("output followed the reply: `{rest}`");
                stray = Some(Fault::Protocol(what));
            }
        }
        let log = self.child.finish().into_log();
        Remains { log, stray }
    }
}

pub(super) fn trace(direction: &str, line: &[u8]) {
    tell(&format!("{direction} {}", escape::excerpt(line, 2000)));
}
