//! A Rust binding's seams, built and called in this process: inside a worker, or for a debugger.

use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::wire::{Hello, PROTOCOL, RequestFrame, read_line, write_request};
use super::{Connector, Fault, Link, Remains};
use crate::base::{gathered, limits, platform};
use crate::model::Seam;
use crate::seams::{
    Binding, Caller, Codecer, Context, Endpoint, Identifier, Refusal, Reply, Request, Runner,
    Service,
};

pub(super) struct Seams<'a> {
    binding: &'a Binding,
    /// With whether it has been called.
    caller: RefCell<Option<(Box<dyn Caller>, bool)>>,
    codec: Option<Box<dyn Codecer>>,
    identifier: Option<Box<dyn Identifier>>,
    runner: Option<Box<dyn Runner>>,
    service: Option<Box<dyn Service>>,
    running: RefCell<Vec<Endpoint>>,
}

impl<'a> Seams<'a> {
    pub fn build(binding: &'a Binding, context: Context) -> Self {
        context.enter();
        Self {
            binding,
            caller: RefCell::new(binding.caller.as_ref().map(|build| (build(), false))),
            codec: binding.codec.as_ref().map(|build| build()),
            identifier: binding.identifier.as_ref().map(|build| build()),
            runner: binding.runner.as_ref().map(|build| build()),
            service: binding.service.as_ref().map(|build| build()),
            running: RefCell::default(),
        }
    }

    pub fn hello(&self) -> Hello {
        let (binding, caller) = (self.binding, self.caller.borrow());
        let served = [
            self.codec
                .as_ref()
                .map(|codec| (Seam::Codec, codec.supports())),
            self.identifier
                .as_ref()
                .map(|identifier| (Seam::Identifier, identifier.supports())),
            self.runner
                .as_ref()
                .map(|runner| (Seam::Runner, runner.supports())),
            self.service
                .as_ref()
                .map(|service| (Seam::Service, service.supports())),
            caller
                .as_ref()
                .map(|(caller, _)| (Seam::Call, caller.supports())),
        ];
        let served = || served.iter().flatten();
        Hello {
            protocol: PROTOCOL,
            name: binding.name.clone(),
            version: binding.version.clone().unwrap_or_default(),
            seams: served().map(|(seam, _)| seam.to_string()).collect(),
            kinds: self
                .identifier
                .as_ref()
                .and_then(|identifier| identifier.kinds()),
            capabilities: Some(
                served()
                    .flat_map(|(_, supports)| supports.has.clone())
                    .collect(),
            ),
            lacks: Some(gathered(
                served().flat_map(|(_, supports)| supports.lacks.clone()),
            )),
            runtime: Some(
                binding
                    .runtime
                    .clone()
                    .unwrap_or_else(|| env!("PLUMBLINE_RUNTIME").to_owned()),
            ),
            call: binding.call.clone(),
            operations: caller.as_ref().and_then(|(caller, _)| caller.operations()),
            is_one_shot: false,
        }
    }

    pub fn answer(&self, request: &Request<'_>) -> Reply {
        let answer = match request {
            Request::Canonicalize(input) => self
                .codec
                .as_ref()
                .map(|codec| codec.canonicalize(input).map(Reply::Output)),
            Request::Identify(kind, input) => self
                .identifier
                .as_ref()
                .map(|identifier| identifier.identify(kind, input).map(Reply::Value)),
            Request::Run(job) => self
                .runner
                .as_ref()
                .map(|runner| runner.run(job).map(|outcome| Reply::Ran(Box::new(outcome)))),
            Request::Call(call, fresh) => self.binding.caller.as_ref().map(|build| {
                let mut instance = self.caller.borrow_mut();
                // The old one goes first, since it may hold what the new one needs.
                instance.take_if(|(_, was_called)| *fresh && *was_called);
                let (caller, was_called) = instance.get_or_insert_with(|| (build(), false));
                *was_called = true;
                caller.call(call).map(Reply::Result)
            }),
            Request::Start(options) => self.service.as_ref().map(|service| {
                let endpoint = service.start(options)?;
                let base = endpoint.base.clone();
                self.running.borrow_mut().push(endpoint);
                Ok(Reply::Started(base))
            }),
            Request::Stop(base) => {
                self.running
                    .borrow_mut()
                    .retain(|endpoint| endpoint.base != *base);
                Some(Ok(Reply::Stopped))
            }
        };
        answer
            .unwrap_or_else(|| {
                Err(Refusal::Error(
                    "this binding does not serve that seam".to_owned(),
                ))
            })
            .unwrap_or_else(Reply::Refused)
    }
}

/// Runs a binding on a thread of this process. There is no timeout, so a breakpoint may hold it.
pub(super) struct InProcess(pub Binding, pub Context);

impl Connector for InProcess {
    fn connect(&self) -> Result<(Box<dyn Link>, Hello), (Fault, Remains)> {
        let (binding, context) = (self.0.clone(), self.1.clone());
        let (requests, inbox) = mpsc::channel::<Vec<u8>>();
        let (outbox, replies) = mpsc::channel();
        let (greeting, greeted) = mpsc::channel();
        // A thread of its own, because a binding need not be `Send`.
        let serve = move || {
            let seams = Seams::build(&binding, context);
            let _ = greeting.send(seams.hello());
            for line in inbox {
                let request = read_line::<RequestFrame<'_>>(&line)
                    .and_then(|frame| frame.into_request(&line));
                let _ = outbox.send(request.map_or_else(
                    |fault| Reply::Refused(Refusal::Error(fault)),
                    |request| seams.answer(&request),
                ));
            }
        };
        let hello = platform::forbid_exit(|| {
            let started = thread::Builder::new()
                .stack_size(limits::STACK_BYTES)
                .spawn(|| platform::watch_exit(serve));
            started
                .map_err(|cause| Fault::Unstarted(cause.to_string()))
                .and_then(|_| greeted.recv().map_err(|_| panicked()))
        });
        Ok((
            Box::new(Thread { requests, replies }),
            hello.map_err(|fault| (fault, Remains::default()))?,
        ))
    }
}

struct Thread {
    requests: Sender<Vec<u8>>,
    replies: Receiver<Reply>,
}

impl Link for Thread {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        for request in requests {
            let mut line = Vec::new();
            write_request(0, request, &mut line);
            let reply = platform::forbid_exit(|| {
                self.requests
                    .send(line)
                    .ok()
                    .and_then(|()| self.replies.recv().ok())
            });
            on_reply(reply.ok_or_else(panicked)?);
        }
        Ok(())
    }
}

/// Described as a worker's death by panic is, so that one baseline serves both.
fn panicked() -> Fault {
    Fault::Died(format!("exit code {}", super::worker::PANIC_EXIT))
}
