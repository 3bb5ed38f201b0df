//! A Rust binding's seams, built and called in this process: inside a worker, or for a debugger.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::wire::{Hello, PROTOCOL, RequestFrame, read_line, write_request};
use super::{Connection, Connector, Fault, Link, PANIC_EXIT, Remains};
use crate::base::{limits, platform, uncaught};
use crate::model::Seam;
use crate::seams::{
    Binding, Caller, Capabilities, Codecer, Context, Endpoint, Identifier, Refusal, Reply, Request,
    Runner, Service,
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
        let mut seams = Vec::new();
        let mut capabilities = Vec::new();
        let mut lacks = BTreeMap::new();
        let mut serve = |seam: Seam, supports: Capabilities| {
            seams.push(seam.to_string());
            capabilities.extend(supports.has);
            lacks.extend(supports.lacks);
        };
        let caller = self.caller.borrow();
        if let Some(codec) = &self.codec {
            serve(Seam::Codec, codec.supports());
        }
        if let Some(identifier) = &self.identifier {
            serve(Seam::Identifier, identifier.supports());
        }
        if let Some(runner) = &self.runner {
            serve(Seam::Runner, runner.supports());
        }
        if let Some(service) = &self.service {
            serve(Seam::Service, service.supports());
        }
        if let Some((caller, _)) = &*caller {
            serve(Seam::Call, caller.supports());
        }
        let binding = self.binding;
        let runtime = binding.runtime.as_deref();
        Hello {
            protocol: PROTOCOL,
            name: binding.name.clone(),
            version: binding.version.clone().unwrap_or_default(),
            seams,
            kinds: self.identifier.as_ref().and_then(|seam| seam.kinds()),
            capabilities: Some(capabilities),
            lacks: Some(lacks),
            runtime: Some(runtime.unwrap_or(env!("PLUMBLINE_RUNTIME")).to_owned()),
            call: binding.call.clone(),
            operations: caller.as_ref().and_then(|(caller, _)| caller.operations()),
            is_one_shot: false,
        }
    }

    /// A request that could not be read is answered with why.
    pub fn reply(&self, request: Result<Request<'_>, String>) -> Reply {
        match request {
            Ok(request) => self.answer(&request).unwrap_or_else(Reply::Refused),
            Err(fault) => Reply::Refused(Refusal::Error(fault)),
        }
    }

    fn answer(&self, request: &Request<'_>) -> Result<Reply, Refusal> {
        Ok(match request {
            Request::Canonicalize(input) => {
                Reply::Output(served(&self.codec)?.canonicalize(input)?)
            }
            Request::Identify(kind, input) => {
                Reply::Value(served(&self.identifier)?.identify(kind, input)?)
            }
            Request::Run(job) => Reply::Ran(Box::new(served(&self.runner)?.run(job)?)),
            Request::Call(call, fresh) => {
                let build = served(&self.binding.caller)?;
                let mut instance = self.caller.borrow_mut();
                // The old one goes first, since it may hold what the new one needs.
                instance.take_if(|(_, was_called)| *fresh && *was_called);
                let (caller, was_called) = instance.get_or_insert_with(|| (build(), false));
                *was_called = true;
                Reply::Result(caller.call(call)?)
            }
            Request::Start(options) => {
                let endpoint = served(&self.service)?.start(options)?;
                let base = endpoint.base.clone();
                self.running.borrow_mut().push(endpoint);
                Reply::Started(base)
            }
            Request::Stop(base) => {
                let mut running = self.running.borrow_mut();
                running.retain(|endpoint| endpoint.base != *base);
                Reply::Stopped
            }
        })
    }
}

fn served<T>(seam: &Option<T>) -> Result<&T, Refusal> {
    let unserved = || Refusal::Error("this binding does not serve that seam".to_owned());
    seam.as_ref().ok_or_else(unserved)
}

/// Runs a binding on a thread of this process. There is no timeout, so a breakpoint may hold it.
pub(super) struct InProcess(pub Binding, pub Context);

impl Connector for InProcess {
    fn connect(&self) -> Connection {
        let binding = self.0.clone();
        let context = self.1.clone();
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
                let _ = outbox.send(seams.reply(request));
            }
        };
        let (hello, thread) = platform::forbid_exit(|| {
            let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
            let thread = builder.spawn(|| platform::watch_exit(serve));
            let thread = thread.map_err(|cause| Fault::Unstarted(cause.to_string()))?;
            match greeted.recv() {
                Ok(hello) => Ok((hello, Some(thread))),
                Err(_) => Err(panicked(Some(thread))),
            }
        })
        .map_err(|fault| (fault, Remains::default()))?;
        Ok((
            Box::new(Thread {
                requests,
                replies,
                thread,
            }),
            hello,
        ))
    }
}

struct Thread {
    requests: Sender<Vec<u8>>,
    replies: Receiver<Reply>,
    thread: Option<JoinHandle<()>>,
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
                self.requests.send(line).ok()?;
                self.replies.recv().ok()
            });
            on_reply(reply.ok_or_else(|| panicked(self.thread.take()))?);
        }
        Ok(())
    }
}

/// Described as a worker's death by panic is, so that one baseline serves both.
fn panicked(thread: Option<JoinHandle<()>>) -> Fault {
    let payload = thread.and_then(|thread| thread.join().err());
    let message = payload.as_ref().and_then(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        formatted.or(payload.downcast_ref::<&str>().copied())
    });
    let words = uncaught::panicked(message.unwrap_or("Box<dyn Any>"));
    Fault::Died(format!("exit code {PANIC_EXIT}: {words}"))
}
