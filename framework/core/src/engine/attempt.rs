//! One attempt at one case, with nothing else in flight.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::channel::Channel;
use super::comparisons::Comparisons;
use super::lane::Bench;
use super::{materialize, steps};
use crate::judge;
use crate::link::Fault;
use crate::model::report::Kind;
use crate::model::{Case, Expect, Symbols};
use crate::seams::script::{Check, Conduit, Stage, Stop, Subject, Tried};
use crate::seams::{Refusal, Reply, Request};

struct Attempt<'a, 'c> {
    stage: &'a Stage<'a>,
    comparisons: &'a Comparisons,
    case: &'a Case,
    channel: &'a mut Channel<'c>,
    /// Kept so that a check cannot pass by swallowing a fault.
    fault: Option<(Fault, Stop)>,
    /// Likewise a crash that the binding outlived.
    crash: Option<Stop>,
}

/// Gives the result, and any fault that closed the channel.
pub(super) fn attempt(
    bench: &Bench<'_>,
    case: usize,
    channel: &mut Channel<'_>,
) -> (Tried, Option<Fault>) {
    let (stage, case) = (&bench.stage, &bench.suite.cases[case]);
    let mut attempt = Attempt {
        stage,
        comparisons: bench.comparisons,
        case,
        channel,
        fault: None,
        crash: None,
    };
    let tried = match case
        .check
        .as_ref()
        .and_then(|name| stage.suite.script.check(name))
    {
        None if !case.steps.is_empty() => steps::run(case, stage, &mut attempt),
        None => attempt.run_declared(),
        Some(check) => attempt.run_scripted(check),
    };
    (tried, attempt.fault.map(|(fault, _)| fault))
}

impl Attempt<'_, '_> {
    fn run_declared(&mut self) -> Tried {
        let contents = &self.stage.suite.contents;
        let built = materialize::build(self.case, contents)?;
        let replies = self.exchange(std::slice::from_ref(&built.request))?;
        judge::judge(
            &self.case.expect,
            &replies[0],
            &self
                .comparisons
                .standard(self.case, contents, &built.symbols),
        )
    }

    fn run_scripted(&mut self, check: Check) -> Tried {
        let mut subject = Subject::new(self.stage, self.case, self);
        let tried = match catch_unwind(AssertUnwindSafe(|| check(&mut subject))) {
            Ok(Ok(())) if !subject.was_answered() => Err(Stop::unverifiable(
                "the suite's check ended without asking the binding anything",
            )),
            Ok(tried) => tried,
            Err(_) => Err(Stop::unverifiable("the suite's check panicked")),
        };
        let served = subject.stop_servers();
        let tried = match &self.fault {
            // A server's death explains the lost connection that the check saw.
            Some((Fault::Died(_), stop)) if self.case.seam.is_served() => Err(stop.clone()),
            Some((_, stop)) => tried.and(Err(stop.clone())),
            None => tried.and(self.crash.take().map_or(Ok(()), Err)),
        };
        served.with_evidence(tried, self.case, &self.stage.ledger)
    }
}

impl Conduit for Attempt<'_, '_> {
    fn exchange(&mut self, requests: &[Request<'_>]) -> Result<Vec<Reply>, Stop> {
        let mut replies = Vec::with_capacity(requests.len());
        if let Err((fault, log)) = self
            .channel
            .exchange(requests, &mut |reply| replies.push(reply))
        {
            let stop = fault.stop(self.stage.timeout).with_log(log);
            self.fault.get_or_insert((fault, stop.clone()));
            return Err(stop);
        }
        for reply in &replies {
            if matches!(
                reply,
                Reply::Refused(Refusal::Error(_) | Refusal::Crashed(_))
            ) {
                judge::answered(reply)
                    .inspect_err(|stop| self.crash = Some(stop.clone()).filter(Stop::is_failure))?;
            }
            judge::no_leak(&self.case.expect.forbidden, reply)?;
        }
        Ok(replies)
    }

    fn judge(&self, expect: &Expect, reply: &Reply) -> Tried {
        judge::judge(
            expect,
            reply,
            &self
                .comparisons
                .standard(self.case, &self.stage.suite.contents, &Symbols::new()),
        )
    }

    fn check_leaks(&self, forbidden: &[String], text: &str, may_be_json: bool) -> Tried {
        judge::no_leak_in(forbidden, "the output", text.as_bytes(), may_be_json)
    }

    fn restart(&mut self) {
        self.channel.close(false);
    }

    fn has_faulted(&self) -> bool {
        self.fault.is_some()
    }

    fn blame(&mut self, stop: &Stop) {
        let fault = match stop.kind() {
            Some(Kind::Crash) => Fault::Died(stop.0.pin().to_owned()),
            Some(Kind::Timeout) => Fault::Timeout,
            _ => return,
        };
        self.fault.get_or_insert((fault, stop.clone()));
    }
}
