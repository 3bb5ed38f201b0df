//! Servers with no binding: one that is already running, and one that a command starts for each
//! attempt or for the run.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::adapter::LEAST_STARTUP;
use super::child::{self, Child};
use super::launch::Launch;
use super::port::Port;
use super::readiness::{Progress, Readiness};
use super::{Connection, Connector, Fault, Hello, Link, Remains};
use crate::base::{Error, locked};
use crate::seams::{Refusal, Reply, Request};

const POLL: Duration = Duration::from_millis(10);
/// A program that asks for a port by its number may still take it before the server does.
const STARTS_TRIED: usize = 3;

#[derive(Clone)]
pub(super) struct Standing {
    pub hello: Hello,
    pub base: String,
}

impl Connector for Standing {
    fn connect(&self) -> Connection {
        Ok((Box::new(self.clone()), self.hello.clone()))
    }
}

impl Link for Standing {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        for request in requests {
            on_reply(match request {
                Request::Start(_) => Reply::Started(self.base.clone()),
                Request::Stop(_) => Reply::Stopped,
                _ => other_seam(),
            });
        }
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Starter {
    pub launch: Launch,
    pub hello: Hello,
    pub timeout: Duration,
    pub minimal_environment: bool,
    pub readiness: Readiness,
    /// Set if one server serves every case.
    pub shared: Option<Arc<Mutex<Option<Running>>>>,
}

/// A server's base, and its process.
pub(super) type Running = (String, Child);

impl Starter {
    /// A command that never listens is bad input, and not a reason for every case to be
    /// unverifiable.
    pub fn tried_once(mut self) -> Result<Self, Error> {
        let help = "it must listen on 127.0.0.1, at the port given as PORT and for {port} in its \
                    arguments";
        let started = self.start(&serde_json::json!({}));
        let (base, server, warmed_up) = started.map_err(|fault| Error::new(fault, help))?;
        if self.readiness == Readiness::Available && !warmed_up {
            self.readiness = Readiness::Listening;
        }
        if let Some(shared) = &mut self.shared {
            *shared = Arc::new(Mutex::new(Some((base, server))));
        }
        Ok(self)
    }

    /// Also says whether the server listened for a while before it was ready.
    fn start(&self, options: &Value) -> Result<(String, Child, bool), String> {
        let mut fault = String::new();
        for _ in 0..STARTS_TRIED {
            // Once the server listens, that keeps others off the port.
            let claimed = Port::claim().map_err(|cause| format!("no port is free: {cause}"))?;
            let port = claimed.number();
            let mut command = self.launch.command_on(port, self.minimal_environment);
            command.env("PLUMBLINE_OPTIONS", options.to_string());
            let mut server = Child::spawn_lasting(command)
                .map_err(|cause| self.launch.unstarted(&cause).to_string())?;
            server.ignore_stdout().map_err(|cause| cause.to_string())?;
            let deadline = Instant::now() + self.timeout.max(LEAST_STARTUP);
            let base = format!("http://127.0.0.1:{port}");
            let mut was_warming = false;
            let ended = loop {
                if let Some(status) = server.wait(Instant::now() + POLL) {
                    break status;
                }
                let progress = self.readiness.probe(port);
                if progress == Progress::Ready {
                    return Ok((base, server, was_warming));
                }
                if Instant::now() <= deadline {
                    was_warming |= progress != Progress::Closed;
                    continue;
                }
                let late = match (progress, &self.readiness) {
                    (Progress::Warming(status), Readiness::Healthy(path)) => {
                        let status = status.map_or("no status".into(), |code| code.to_string());
                        format!("become ready in time: GET {path} got {status}")
                    }
                    // A 503 may be all that it ever says at its root.
                    (Progress::Warming(_), _) => return Ok((base, server, false)),
                    _ => "listen in time".to_owned(),
                };
                let log = server.finish().into_log();
                return Err(format!("the server did not {late}\n{log}"));
            };
            let how = child::describe(ended);
            let log = server.finish().into_log();
            fault = format!("the server ended before it listened ({how})\n{log}");
        }
        Err(fault)
    }
}

impl Connector for Starter {
    fn connect(&self) -> Connection {
        let link = Started {
            starter: self.clone(),
            running: Vec::new(),
            log: String::new(),
        };
        Ok((Box::new(link), self.hello.clone()))
    }
}

struct Started {
    starter: Starter,
    running: Vec<Running>,
    /// The stderr of the server that was stopped last.
    log: String,
}

impl Link for Started {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        for request in requests {
            on_reply(self.answer(request)?);
        }
        Ok(())
    }

    fn close(self: Box<Self>, _patient: bool) -> Remains {
        Remains {
            log: self.log,
            stray: None,
        }
    }
}

impl Started {
    fn answer(&mut self, request: &Request<'_>) -> Result<Reply, Fault> {
        if let Some(shared) = self.starter.shared.clone() {
            return self.answer_with(&mut locked(&shared), request);
        }
        match request {
            Request::Start(options) => {
                let (base, server, _) = self.starter.start(options).map_err(Fault::Unstarted)?;
                self.running.push((base.clone(), server));
                Ok(Reply::Started(base))
            }
            Request::Stop(base) => {
                let Some(at) = self.running.iter().position(|(known, _)| known == base) else {
                    return Ok(Reply::Stopped);
                };
                let (_, mut server) = self.running.swap_remove(at);
                // A dying server closes its sockets a moment before it can be waited for.
                let ended = server.wait(Instant::now() + POLL);
                self.log = server.finish().into_log();
                match ended {
                    Some(status) => Err(Fault::Died(child::describe(status))),
                    None => Ok(Reply::Stopped),
                }
            }
            _ => Ok(other_seam()),
        }
    }

    /// The shared server is never stopped. A case that ends after its death is blamed for it.
    fn answer_with(
        &mut self,
        shared: &mut Option<Running>,
        request: &Request<'_>,
    ) -> Result<Reply, Fault> {
        if let Some((_, server)) = shared {
            if let Some(status) = server.wait(Instant::now()) {
                self.log = server.finish().into_log();
                *shared = None;
                return Err(Fault::Died(child::describe(status)));
            }
            self.log = server.take_log();
        }
        match (request, &shared) {
            (Request::Start(_), Some((base, _))) => Ok(Reply::Started(base.clone())),
            (Request::Start(options), None) => {
                let (base, server, _) = self.starter.start(options).map_err(Fault::Unstarted)?;
                Ok(Reply::Started(shared.insert((base, server)).0.clone()))
            }
            (Request::Stop(_), _) => Ok(Reply::Stopped),
            _ => Ok(other_seam()),
        }
    }
}

fn other_seam() -> Reply {
    Reply::Refused(Refusal::Error("a server serves no other seam".to_owned()))
}
