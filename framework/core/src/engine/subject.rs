//! The implementation under test, as one attempt at one case sees it.

mod service;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use super::channel::Channel;
use super::judge;
use super::lane::Bench;
use super::materialize;
use super::stop::{Stop, Tried};
use crate::link::{Fault, Reply, Request};
use crate::seams::{Job, Outcome, Refusal};
use crate::suite::{Case, Expect, LoadedSuite, Symbols};

/// What a scripted check is given: its case, and a way to call the binding.
///
/// A crash, a timeout, the binding's own error, or one of the case's forbidden strings in a
/// reply comes back as a [`Stop`]; pass it on with `?`.
pub struct Subject<'a> {
    bench: &'a Bench<'a>,
    suite: &'a LoadedSuite,
    case: &'a Case,
    channel: Channel<'a>,
    answers: usize,
    /// Kept so that a check cannot pass by swallowing a fault.
    fault: Option<(Fault, Stop)>,
    served: service::Served,
    /// A worker dies with the thread that started it, so this must stay on the lane's own.
    _not_send: std::marker::PhantomData<*const ()>,
}

/// What a scripted check asks a runner to do.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Invocation {
    /// The absolute working directory.
    pub dir: PathBuf,
    /// The arguments.
    pub args: Vec<String>,
    /// Standard input.
    pub input: Vec<u8>,
}

impl Invocation {
    /// An invocation with empty input.
    pub fn new<S: Into<String>>(dir: impl Into<PathBuf>, args: impl IntoIterator<Item = S>) -> Self {
        Self { dir: dir.into(), args: args.into_iter().map(Into::into).collect(), input: Vec::new() }
    }

    /// Sets standard input.
    #[must_use]
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }
}

impl<'a> Subject<'a> {
    /// Makes one attempt at a case, and hands back the channel with any fault that closed it.
    pub(crate) fn attempt(
        bench: &'a Bench<'a>,
        case: usize,
        channel: Channel<'a>,
    ) -> (Tried, Option<Fault>, Channel<'a>) {
        let (suite, case) = (bench.suite, &bench.suite.cases[case]);
        let (served, _not_send) = Default::default();
        let mut subject = Self { bench, suite, case, channel, answers: 0, fault: None, served, _not_send };
        let tried = match case.check.as_ref().and_then(|name| suite.script.check(name)) {
            None => subject.run_declared(),
            Some(check) => match catch_unwind(AssertUnwindSafe(|| check(&mut subject))) {
                Ok(Ok(())) if subject.answers == 0 => {
                    Err(Stop::unverifiable("the suite's check ended without asking the binding anything"))
                }
                Ok(tried) => tried,
                Err(_) => Err(Stop::unverifiable("the suite's check panicked")),
            },
        };
        subject.stop_servers();
        let (tried, fault) = match subject.fault.take() {
            // A server's death explains the lost connection that the check saw.
            Some((fault @ Fault::Died(_), stop)) if case.seam.is_served() => (Err(stop), Some(fault)),
            Some((fault, stop)) => (tried.and(Err(stop)), Some(fault)),
            None => (tried, None),
        };
        (subject.with_evidence(tried), fault, subject.channel)
    }

    /// The case being run.
    pub fn case(&self) -> &'a Case {
        self.case
    }

    /// The suite that it belongs to.
    pub fn suite(&self) -> &'a LoadedSuite {
        self.suite
    }

    /// The value of one of the suite's options: the user's, or else the binding's.
    pub fn option(&self, name: &str) -> Option<&'a str> {
        self.suite.options.get(name).or_else(|| self.bench.target.binding()?.options.get(name)).map(String::as_str)
    }

    /// The case's `input`; empty if it has none, or if that needs a symbol.
    pub fn input(&self) -> Vec<u8> {
        self.case.input.as_ref().and_then(|input| self.suite.bytes(input)).unwrap_or_default()
    }

    /// The canonical form of a valid input. A rejection fails the case.
    pub fn canonicalize(&mut self, input: &[u8]) -> Result<Vec<u8>, Stop> {
        Ok(self.canonicalize_all(&[input])?.remove(0))
    }

    /// The same for many inputs, sent ahead of their replies.
    pub fn canonicalize_all(&mut self, inputs: &[impl AsRef<[u8]>]) -> Result<Vec<Vec<u8>>, Stop> {
        let requests: Vec<_> = inputs.iter().map(|input| Request::Canonicalize(input.as_ref().into())).collect();
        let outputs = self.exchange(&requests)?.into_iter().zip(inputs).map(|(reply, input)| match reply {
            Reply::Output(output) => Ok(output),
            other => {
                Err(refusal(&other).during(format!("on `{}`", crate::render::escape::excerpt(input.as_ref(), 60))))
            }
        });
        outputs.collect()
    }

    /// The id of a valid input. A rejection fails the case.
    pub fn identify(&mut self, kind: &str, input: &[u8]) -> Result<String, Stop> {
        match self.ask(Request::Identify { kind: kind.into(), input: input.into() })? {
            Reply::Value(value) => Ok(value),
            other => Err(refusal(&other)),
        }
    }

    /// Runs the implementation. Death by a signal comes back as an outcome, for the check to judge.
    pub fn run(&mut self, invocation: Invocation) -> Result<Outcome, Stop> {
        let Invocation { dir, args, input } = invocation;
        let job = Job { case: self.case.id.clone(), declared: (*self.case.declared).clone(), dir, args, input };
        match self.ask(Request::Run(Box::new(job)))? {
            Reply::Ran(outcome) => Ok(*outcome),
            other => Err(refusal(&other)),
        }
    }

    /// Judges an outcome as a data case's would be.
    pub fn judge(&self, expect: &Expect, outcome: &Outcome) -> Result<(), Stop> {
        judge::judge(expect, &Reply::Ran(Box::new(outcome.clone())), self.suite, &Symbols::new())
    }

    /// Ends the binding's process, so that the next call starts a new one.
    pub fn restart(&mut self) {
        self.channel.close(false);
    }

    fn run_declared(&mut self) -> Tried {
        let built = materialize::build(self.case, self.suite)?;
        let replies = self.exchange(std::slice::from_ref(&built.request))?;
        judge::judge(&self.case.expect, &replies[0], self.suite, &built.symbols)
    }

    fn ask(&mut self, request: Request<'_>) -> Result<Reply, Stop> {
        Ok(self.exchange(&[request])?.remove(0))
    }

    fn exchange(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, Stop> {
        let mut replies = Vec::with_capacity(requests.len());
        if let Err((fault, log)) = self.channel.exchange(requests, &mut |reply| replies.push(reply)) {
            let stop = Stop::from_fault(&fault, self.bench.timeout).with_log(log);
            self.fault.get_or_insert((fault, stop.clone()));
            return Err(stop);
        }
        for reply in &replies {
            if matches!(reply, Reply::Refused(Refusal::Error(_))) {
                judge::answered(reply)?;
            }
            judge::no_leak(&self.case.expect.forbidden, reply)?;
            self.answers += usize::from(!matches!(reply, Reply::Started(_) | Reply::Stopped));
        }
        Ok(replies)
    }
}

fn refusal(reply: &Reply) -> Stop {
    match reply {
        Reply::Refused(Refusal::Rejected { message, code }) => {
            judge::rejected_valid("an answer".to_owned(), message, code.as_deref())
        }
        _ => Stop::unverifiable("the binding answered another request than the one asked"),
    }
}
