//! An existing program, started once for each request.

use std::time::{Duration, Instant};

use super::child::{self, Child, Output};
use super::launch::Launch;

use super::{Connection, Connector, Fault, Hello, Link, Remains};
use crate::base::exact::Json;
use crate::base::uncaught::{ADVICE, Uncaught, last_words};
use crate::base::{escape, limits};
use crate::model::Diagnostics;
use crate::seams::{Outcome, Refusal, Reply, Request};

#[derive(Clone)]
pub(super) struct OneShot {
    pub launch: Launch,
    pub hello: Hello,
    pub reject_exit: u8,
    /// The types of exception that are refusals.
    pub rejects: Vec<String>,
    pub stderr_rejects: bool,
    pub timeout: Duration,
    /// The stderr of the last start.
    pub log: String,
}

impl Connector for OneShot {
    fn connect(&self) -> Connection {
        Ok((Box::new(self.clone()), self.hello.clone()))
    }
}

impl Link for OneShot {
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

impl OneShot {
    fn answer(&mut self, request: &Request<'_>) -> Result<Reply, Fault> {
        let output = self.start(request)?;
        if matches!(request, Request::Run(_)) {
            return Ok(Reply::Ran(Box::new(Outcome::from(output))));
        }
        let complained =
            self.stderr_rejects && output.status.success() && !output.stderr.is_empty();
        let code = if complained {
            Some(self.reject_exit.into())
        } else {
            output.status.code()
        };
        let garbled = |what: &str| {
            let shown = escape::excerpt(&output.stdout, 120);
            Fault::Protocol(format!("{what}: `{shown}`"))
        };
        match (code, request) {
            (Some(0), Request::Call(..)) => match Json::read_bytes(&output.stdout) {
                Ok(result) => Ok(Reply::Result(result.compact())),
                Err(fault) => Err(garbled(&format!("its output is not JSON ({fault})"))),
            },
            (Some(0), Request::Identify(..)) => {
                let text =
                    str::from_utf8(&output.stdout).map_err(|_| garbled("the id is not UTF-8"))?;
                let line = text.strip_suffix("\r\n").or(text.strip_suffix('\n'));
                Ok(Reply::Value(line.unwrap_or(text).to_owned()))
            }
            (Some(0), _) => Ok(Reply::Output(output.stdout)),
            (Some(code), _) => {
                let stderr = String::from_utf8_lossy(&output.stderr);

                self.refusal(code, stderr.trim())
                    .map(Reply::Refused)
                    .ok_or_else(|| death(&output))
            }
            (None, _) => Err(death(&output)),
        }
    }

    /// An interpreter exits with 1 when it crashes too, so the exit code alone cannot tell.
    fn refusal(&self, exit: i32, stderr: &str) -> Option<Refusal> {
        let rejected = |message: &str| Refusal::Rejected {
            message: message.to_owned(),
            code: Diagnostics::leading_code(message).map(str::to_owned),
        };
        let is_reject_exit = exit == i32::from(self.reject_exit);
        if !is_reject_exit && self.rejects.is_empty() {
            return None;
        }
        match Uncaught::find(exit, stderr) {
            Some(exception) if self.rejects.iter().any(|name| exception.is_a(name)) => {
                Some(rejected(exception.line))
            }
            Some(Uncaught { kind, line }) => Some(Refusal::Crashed(format!(
                "uncaught {line}{ADVICE}, add --rejects {}",
                escape::shell_word(kind)
            ))),
            None => is_reject_exit.then(|| rejected(stderr)),
        }
    }

    fn start(&mut self, request: &Request<'_>) -> Result<std::process::Output, Fault> {
        let mut command = match request {
            Request::Run(job) => self.launch.command_in(&job.dir),
            _ => self.launch.command(),
        };
        match request {
            Request::Canonicalize(_) | Request::Start(_) | Request::Stop(_) => &mut command,
            Request::Identify(kind, _) => command.arg(kind.as_ref()),
            Request::Call(call, _) => command.arg(&call.operation),
            Request::Run(job) => command.args(&job.args),
        };
        let mut child = Child::spawn(&mut command, limits::VALUE_BYTES)
            .map_err(|cause| self.launch.unstarted(&cause))?;
        let deadline = Instant::now() + self.timeout;
        child.write(match request {
            Request::Call(call, _) => call.params.as_str().into(),
            _ => request.input().to_vec(),
        });
        child.close_stdin();

        let flood = || {
            let limit = limits::in_mib(limits::VALUE_BYTES);
            Fault::Protocol(format!("the output is past the limit of {limit}"))
        };
        let mut stdout = Vec::new();
        let status = loop {
            match child.read(deadline) {
                Output::Data(chunk) if stdout.len() + chunk.len() > limits::VALUE_BYTES => {
                    break Err(flood());
                }
                Output::Data(chunk) => stdout.extend(chunk),
                Output::End => break child.wait(deadline).ok_or(Fault::Timeout),
                Output::Late => break Err(Fault::Timeout),
            }
        };
        let tail = child.finish();
        let stderr = Vec::from(tail.bytes.clone());
        let flooded = tail.cut;
        self.log = tail.into_log();
        if flooded {
            return Err(flood());
        }
        Ok(std::process::Output {
            status: status?,
            stdout,
            stderr,
        })
    }
}

/// All of its stderr is about this one request, so the last line will do where no exception is known.
fn death(output: &std::process::Output) -> Fault {
    let how = child::describe(output.status);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let last_line = || Some(stderr.trim().lines().next_back()?.to_owned());
    match last_words(output.status.code(), &stderr).or_else(last_line) {
        Some(words) => Fault::Died(format!("{how}: {words}")),
        None => Fault::Died(how),
    }
}
