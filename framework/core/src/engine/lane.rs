//! One worker's share of a run: pipelines requests, and finds whom to blame when the worker fails.

use std::time::Instant;

use super::attempt::attempt;
use super::channel::Channel;
use super::executor::Executor;
use crate::link::Fault;
use crate::model::Step;
use crate::seams::script::{Tried, Values};

/// What a lane found.
#[derive(Default)]
pub(super) struct Findings {
    /// A later entry for a case replaces an earlier one.
    pub tried: Vec<(usize, Tried)>,
    /// Faults that no replay reproduced.
    pub unreproduced: Vec<String>,
}

/// Attempts cases one after another, in a process that is replaced whenever it fails.
pub struct Lane<'a> {
    executor: &'a Executor<'a>,
    channel: Channel<'a>,
    /// The last case that the open worker answered.
    previous: Option<usize>,
    pub(super) findings: Findings,
}

impl<'a> Lane<'a> {
    /// Its process starts when it is first needed.
    pub fn new(executor: &'a Executor<'a>) -> Self {
        Self {
            executor,
            channel: executor.channel(),
            previous: None,
            findings: Findings::default(),
        }
    }

    /// Attempts the cases in order, a batch at a time, for as long as their results are taken.
    pub fn attempts(&mut self, cases: &[usize]) -> impl Iterator<Item = (usize, Tried)> {
        self.executor.units(cases, 1).into_iter().flat_map(|unit| {
            self.run(unit);
            std::mem::take(&mut self.findings.tried)
        })
    }

    pub(super) fn run(&mut self, unit: &[usize]) {
        let mut rest = unit;
        while !rest.is_empty() && self.executor.health.given_up().is_none() {
            if let [case] = rest {
                self.step(*case);
                return;
            }
            if let Err(fault) = self.pipeline(&mut rest) {
                self.replay(&mut rest, &fault);
            }
        }
    }

    /// Closes the worker, and looks into anything that it wrote after its last reply.
    pub(super) fn finish(mut self) -> Findings {
        let remains = self.channel.close(true);
        if let Some(stray) = remains.stray
            && !self.blame_previous(&stray)
        {
            let mut fault = format!("{stray} after its last case");
            if let Some(said) = remains.log.lines().rfind(|line| !line.trim().is_empty()) {
                fault += &format!(", and its last words were `{said}`");
            }
            self.findings.unreproduced.push(fault);
        }
        self.findings
    }

    /// Sends a batch, and takes each answered case off the front of `rest`.
    fn pipeline(&mut self, rest: &mut &[usize]) -> Result<(), Fault> {
        let executor = self.executor;
        let cases = executor.run.suite.cases();
        let step_of = |case: &usize| cases.at(*case).into_owned().into_step();
        let steps: Vec<Step> = rest.iter().map(step_of).collect();
        let requests: Vec<_> = steps.iter().map(|step| executor.request(step)).collect();
        let mut unanswered = steps.iter();
        let mut last = Instant::now();
        let exchanged = self.channel.exchange(&requests, &mut |reply| {
            let Some((&case, step)) = rest.split_off_first().zip(unanswered.next()) else {
                return;
            };
            let now = Instant::now();
            executor.time(case, now - std::mem::replace(&mut last, now));
            let compare = cases.outline(case).compare.as_deref();
            let tried = executor.judge(compare, &step.expect, &reply, Values::NONE);
            self.findings.tried.push((case, tried));
            self.previous = Some(case);
        });
        if let Some(case) = self.previous.filter(|_| rest.len() < steps.len()) {
            executor.health.answered(case);
        }
        exchanged.map_err(|(fault, _)| fault)
    }

    /// Buffers hide which request was at fault, so the unanswered ones go one at a time until it
    /// recurs.
    fn replay(&mut self, rest: &mut &[usize], fault: &Fault) {
        if self.blame_previous(fault) {
            return;
        }
        let suspect = self.executor.run.suite.cases().id(rest[0]);
        while let Some(&case) = rest.split_off_first() {
            if self.executor.health.given_up().is_some() || self.step(case) {
                return;
            }
        }
        let fault = format!(
            "{fault} while `{suspect}` was the first unanswered case; look for state kept between \
             calls"
        );
        self.findings.unreproduced.push(fault);
    }

    /// Attempts one case with nothing else in flight, and says whether a fault was pinned on some
    /// case.
    fn step(&mut self, case: usize) -> bool {
        let executor = self.executor;
        let began = Instant::now();
        let (tried, fault) = attempt(executor, case, &mut self.channel);
        let took = began.elapsed();
        executor.time(case, took);
        match &fault {
            Some(fault) if self.blame_previous(fault) => _ = self.step(case),
            Some(fault) => {
                self.findings.tried.push((case, tried));
                executor.faulted(fault, took);
            }
            None => {
                self.findings.tried.push((case, tried));
                self.previous = Some(case);
                executor.health.answered(case);
            }
        }
        fault.is_some()
    }

    /// A stray line is read only when the next reply is due, so it may belong to the case before.
    fn blame_previous(&mut self, fault: &Fault) -> bool {
        let Some(previous) = self.previous.take() else {
            return false;
        };
        if !self.executor.connector.pipelines() || !matches!(fault, Fault::Protocol(_)) {
            return false;
        }
        let (tried, Some(Fault::Protocol(_))) = self.executor.alone(previous, true) else {
            return false;
        };
        self.findings.tried.push((previous, tried));
        true
    }
}
