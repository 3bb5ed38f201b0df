//! The implementation under test, as one attempt at one case sees it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::service::Served;
use super::{Ledger, LoadedSuite, Stop, Tried};
use crate::base::escape;
use crate::base::exact::Json;
use crate::model::placeholders::Captured;
use crate::model::{Case, Contracts, Expect, Symbols};
use crate::seams::{Call, Job, Outcome, Refusal, Reply, Request, Target, Wrapper};

/// What all the attempts of a run share.
pub(crate) struct RunState<'a> {
    pub suite: &'a LoadedSuite,
    pub target: Target,
    pub profile: Option<String>,
    pub timeout: Duration,
    pub is_sharded: bool,
    pub trace: bool,
    pub contracts: Option<Contracts>,
    pub ledger: Ledger,
    pub wrapper: Option<Arc<dyn Wrapper>>,
}

/// What the names in an expectation stand for in one attempt.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    /// Those of what the suite built for a runner.
    pub symbols: &'a Symbols,
    pub captured: &'a Captured,
}

impl Values<'static> {
    pub const NONE: Self = Self {
        symbols: &Symbols::new(),
        captured: Captured::NONE,
    };
}

/// What the engine does for one attempt.
/// It is not `Send`, since a worker dies with the thread that started it.
pub(crate) trait Messenger {
    /// Stops on a fault, on a crash, on the binding's own error, and on a forbidden string.
    fn exchange(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, Stop>;

    fn judge(&self, expect: &Expect, reply: &Reply, values: Values<'_>) -> Tried;

    /// Looks for the case's forbidden strings.
    fn check_leaks(&self, reply: &Reply) -> Tried;

    fn restart(&mut self);

    fn has_faulted(&self) -> bool;

    /// Takes note of a crash or a timeout of a child that the check speaks to.
    fn blame(&mut self, stop: &Stop);
}

/// What a scripted check is given: its case, and a way to call the binding.
///
/// A crash, a timeout, the binding's own error, or one of the case's forbidden strings in a
/// reply comes back as a [`Stop`]; pass it on with `?`.
pub struct Subject<'a> {
    pub(super) run: &'a RunState<'a>,
    pub(super) case: &'a Case,
    pub(crate) messenger: &'a mut dyn Messenger,
    pub(super) answers: usize,
    pub(super) served: Served,
    has_instance: bool,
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
    pub fn new<S: Into<String>>(
        dir: impl Into<PathBuf>,
        args: impl IntoIterator<Item = S>,
    ) -> Self {
        Self {
            dir: dir.into(),
            args: args.into_iter().map(Into::into).collect(),
            input: Vec::new(),
        }
    }

    /// Sets standard input.
    #[must_use]
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        run: &'a RunState<'a>,
        case: &'a Case,
        messenger: &'a mut dyn Messenger,
    ) -> Self {
        Self {
            run,
            case,
            messenger,
            answers: 0,
            served: Served::default(),
            has_instance: false,
        }
    }

    pub(crate) fn was_answered(&self) -> bool {
        self.answers > 0
    }

    /// The case being run.
    pub fn case(&self) -> &'a Case {
        self.case
    }

    /// The suite that it belongs to.
    pub fn suite(&self) -> &'a LoadedSuite {
        self.run.suite
    }

    /// The value of one of the suite's options: the user's, or else the binding's.
    pub fn option(&self, name: &str) -> Option<&'a str> {
        let of_binding = || self.run.target.binding()?.options.get(name);
        Some(self.suite().options.get(name).or_else(of_binding)?)
    }

    /// The case's `input`; empty if it has none, or if that needs a symbol.
    pub fn input(&self) -> Vec<u8> {
        let bytes = |input| self.suite().bytes(input);
        self.case.input().and_then(bytes).unwrap_or_default()
    }

    /// The canonical form of a valid input. A rejection fails the case.
    pub fn canonicalize(&mut self, input: &[u8]) -> Result<Vec<u8>, Stop> {
        Ok(self.canonicalize_all(&[input])?.remove(0))
    }

    /// The same for many inputs, sent ahead of their replies.
    pub fn canonicalize_all(&mut self, inputs: &[impl AsRef<[u8]>]) -> Result<Vec<Vec<u8>>, Stop> {
        let requests: Vec<_> = inputs
            .iter()
            .map(|input| Request::Canonicalize(input.as_ref().into()))
            .collect();
        let mut outputs = Vec::with_capacity(inputs.len());
        for (reply, input) in self.exchange(&requests)?.into_iter().zip(inputs) {
            let Reply::Output(output) = reply else {
                let input = escape::excerpt(input.as_ref(), 60);
                return Err(refusal(&reply).during(format!("on `{input}`")));
            };
            outputs.push(output);
        }
        Ok(outputs)
    }

    /// The id of a valid input. A rejection fails the case.
    pub fn identify(&mut self, kind: &str, input: &[u8]) -> Result<String, Stop> {
        match self.ask(Request::Identify(kind.into(), input.into()))? {
            Reply::Value(value) => Ok(value),
            other => Err(refusal(&other)),
        }
    }

    /// The result of an operation. The calls of one attempt share an instance.
    /// A rejection fails the case.
    pub fn call(&mut self, operation: &str, params: Json) -> Result<Json, Stop> {
        let call = Box::new(Call::new(operation, Some(params.compact()), None));
        let fresh = !std::mem::replace(&mut self.has_instance, true);
        match self.ask(Request::Call(call, fresh))? {
            Reply::Result(result) => Ok(result),
            other => Err(refusal(&other)),
        }
    }

    /// Runs the implementation. Death by a signal comes back as an outcome, for the check to judge.
    pub fn run(&mut self, invocation: Invocation) -> Result<Outcome, Stop> {
        let Invocation { dir, args, input } = invocation;
        let job = Job {
            case: self.case.id.clone(),
            declared: self.case.declared.clone(),
            dir,
            args,
            input,
        };
        match self.ask(Request::Run(Box::new(job)))? {
            Reply::Ran(outcome) => Ok(*outcome),
            other => Err(refusal(&other)),
        }
    }

    /// Judges an outcome as a data case's would be.
    pub fn judge(&self, expect: &Expect, outcome: &Outcome) -> Result<(), Stop> {
        let reply = Reply::Ran(Box::new(outcome.clone()));
        self.messenger.judge(expect, &reply, Values::NONE)
    }

    /// Ends the binding's process, so that the next call starts a new one.
    pub fn restart(&mut self) {
        self.has_instance = false;
        self.messenger.restart();
    }

    pub(crate) fn ask(&mut self, request: Request<'_>) -> Result<Reply, Stop> {
        Ok(self.exchange(&[request])?.remove(0))
    }

    fn exchange(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, Stop> {
        let replies = self.messenger.exchange(requests)?;
        let is_answer = |reply: &&Reply| !matches!(reply, Reply::Started(_) | Reply::Stopped);
        self.answers += replies.iter().filter(is_answer).count();
        Ok(replies)
    }
}

pub(super) fn refusal(reply: &Reply) -> Stop {
    match reply {
        Reply::Refused(Refusal::Rejected { message, code }) => {
            Stop::rejected_valid("an answer".to_owned(), message, code.as_deref())
        }
        _ => Stop::unverifiable("the binding answered another request than the one asked"),
    }
}
