//! One attempt at one case, with nothing else in flight.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::channel::Channel;
use super::executor::Executor;
use super::steps;
use crate::base::escape;
use crate::judge;
use crate::link::Fault;
use crate::model::report::{Kind, Status};
use crate::model::{Case, Expect};
use crate::seams::script::{Messenger, Stop, Subject, Tried, Values};
use crate::seams::{Refusal, Reply, Request};

const ARGUMENTS_SHOWN: usize = 1000;

struct Attempt<'a, 'c> {
    executor: &'a Executor<'a>,
    case: &'a Case,
    channel: &'a mut Channel<'c>,
    /// Kept so that a check cannot pass by swallowing a fault.
    fault: Option<(Fault, Stop)>,
    /// Likewise a crash that the binding outlived, or its skip.
    crash: Option<Stop>,
    /// Those of the last job that a runner was given.
    arguments: Option<String>,
}

/// Gives the result, and any fault that closed the channel.
pub(super) fn attempt(
    executor: &Executor<'_>,
    index: usize,
    channel: &mut Channel<'_>,
) -> (Tried, Option<Fault>) {
    let run = &executor.run;
    let case = &*run.suite.cases().at(index);
    let name = case.check.as_ref();
    let own = name.and_then(|name| run.suite.script.check(name));
    let check = own.unwrap_or(steps::take_all);
    let mut attempt = Attempt {
        executor,
        case,
        channel,
        fault: None,
        crash: None,
        arguments: None,
    };
    let mut subject = Subject::new(run, case, &mut attempt);
    let tried = match catch_unwind(AssertUnwindSafe(|| check(&mut subject))) {
        Ok(Ok(())) if !subject.was_answered() => Err(Stop::unverifiable(
            "the suite's check ended without asking the binding anything",
        )),
        Ok(tried) => tried,
        Err(_) => Err(Stop::unverifiable("the suite's check panicked")),
    };
    let served = subject.stop_servers();
    let tried = match &attempt.fault {
        // A server's death explains the lost connection that the check saw.
        Some((Fault::Died(_), stop)) if case.seam.is_served() => Err(stop.clone()),
        Some((_, stop)) => tried.and(Err(stop.clone())),
        None => tried.and(attempt.crash.take().map_or(Ok(()), Err)),
    };
    let tried = tried.map_err(|mut stop| {
        stop.0.arguments = attempt.arguments;
        stop
    });
    let fault = attempt.fault.map(|(fault, _)| fault);
    (served.with_evidence(tried, case, &run.ledger), fault)
}

impl Messenger for Attempt<'_, '_> {
    fn exchange(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, Stop> {
        if let Some(Request::Run(job)) = requests.last() {
            let words: Vec<_> = job
                .args
                .iter()
                .map(|word| escape::shell_word(word))
                .collect();
            let words = words
                .join(" ")
                .replace(&*job.dir.to_string_lossy(), "{dir}");
            self.arguments = (!words.is_empty()).then(|| escape::shorten(&words, ARGUMENTS_SHOWN));
        }
        let mut replies = Vec::with_capacity(requests.len());
        let on_reply = &mut |reply| replies.push(reply);
        if let Err((fault, log)) = self.channel.exchange(requests, on_reply) {
            let stop = fault.stop(self.executor.run.timeout).with_log(log);
            self.fault.get_or_insert((fault, stop.clone()));
            return Err(stop);
        }
        for reply in &replies {
            if let Reply::Refused(Refusal::Error(_) | Refusal::Crashed(_) | Refusal::Skipped(_)) =
                reply
                && let Err(stop) = judge::answered(reply)
            {
                self.crash = (stop.status() != Status::Unverifiable).then(|| stop.clone());
                return Err(stop);
            }
            self.check_leaks(reply)?;
        }
        Ok(replies)
    }

    fn judge(&self, expect: &Expect, reply: &Reply, values: Values<'_>) -> Tried {
        let compare = self.case.compare.as_deref();
        self.executor.judge(compare, expect, reply, values)
    }

    fn check_leaks(&self, reply: &Reply) -> Tried {
        // Without a check, each step is judged whole, leaks included.
        if self.case.check.is_none() {
            return Ok(());
        }
        judge::no_leak(&self.case.expect.forbidden, reply)
    }

    fn restart(&mut self) {
        self.channel.close(false);
    }

    fn has_faulted(&self) -> bool {
        self.fault.is_some()
    }

    fn blame(&mut self, stop: &Stop) {
        let fault = match stop.kind() {
            Some(Kind::Crash) => Fault::Died(stop.0.first_fault().to_owned()),
            Some(Kind::Timeout) => Fault::Timeout,
            _ => return,
        };
        self.fault.get_or_insert((fault, stop.clone()));
    }
}
