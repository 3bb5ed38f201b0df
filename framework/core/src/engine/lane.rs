//! One worker's share of a run: pipelines requests, and finds whom to blame when the worker fails.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::attempt::attempt;
use super::channel::Channel;
use super::comparisons::Comparisons;
use super::health::Health;
use super::materialize::plain_request;
use crate::judge::judge;
use crate::link::target::Target;
use crate::link::{Connector, Fault, Link};
use crate::model::{Contents, Seam, Settings, Symbols};
use crate::seams::Request;
use crate::seams::script::{Ledger, LoadedSuite, Stage, Tried};

const BATCH_CASES: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

/// What all the lanes of a run share. Cases are named by their index in the suite.
pub(crate) struct Bench<'a> {
    pub suite: &'a Contents,
    pub stage: Stage<'a>,
    pub(super) connector: &'a dyn Connector,
    pub(super) comparisons: &'a Comparisons,
    plan: &'a [usize],
    pub(super) health: Health,
    /// In microseconds; 0 for a case that has not been attempted.
    took: Vec<AtomicU32>,
}

impl<'a> Bench<'a> {
    pub fn new(
        suite: &'a LoadedSuite,
        connector: &'a dyn Connector,
        comparisons: &'a Comparisons,
        target: &'a Target,
        settings: &Settings,
        plan: &'a [usize],
    ) -> Self {
        let stage = Stage {
            suite,
            options: target.binding().map(|binding| &binding.options),
            profile: target.profile(settings).map(str::to_owned),
            timeout: target.timeout(suite, settings),
            is_sharded: settings.shard.is_some_and(|shard| shard.count > 1),
            shares_server: target.shares_server(suite),
            aim: if let Target::Standing(aim) = target {
                Some(aim)
            } else {
                None
            },
            trace: settings.trace,
            ledger: Ledger::default(),
            bend: None,
            tap: None,
        };
        let took = suite.cases().iter().map(|_| AtomicU32::new(0)).collect();
        Self {
            suite: &suite.contents,
            stage,
            connector,
            comparisons,
            plan,
            health: Health::default(),
            took,
        }
    }

    pub(super) fn took(&self, case: usize) -> u32 {
        self.took[case].load(Relaxed)
    }

    fn time(&self, case: usize, took: Duration) {
        let _ = self.took[case].compare_exchange(
            0,
            u32::try_from(took.as_micros()).unwrap_or(u32::MAX).max(1),
            Relaxed,
            Relaxed,
        );
    }

    /// Cuts cases into units of work: batches that can be pipelined, and single cases.
    pub fn units<'c>(&self, cases: &'c [usize], lanes: usize) -> Vec<&'c [usize]> {
        let size = |index: usize| {
            let case = &self.suite.cases[index];
            let plain = self.connector.pipelines()
                && case.check.is_none()
                && case.seam != Seam::Runner
                && case.steps.is_empty();
            let params = case
                .params
                .as_ref()
                .map_or(0, |params| params.as_str().len());
            if plain {
                params
                    + case
                        .input
                        .as_ref()
                        .map_or(0, |input| input.size(&self.suite.files))
            } else {
                BATCH_BYTES
            }
        };
        let most = cases.len().div_ceil(lanes).clamp(1, BATCH_CASES);
        let (mut units, mut rest) = (Vec::new(), cases);
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.iter().take(most).take_while(|case| {
                bytes += size(**case).max(1);
                bytes < BATCH_BYTES
            });
            let (unit, later) = rest.split_at(fitting.count().max(1));
            units.push(unit);
            rest = later;
        }
        units
    }

    /// Attempts a case in a worker of its own. When `patient`, output after the reply counts against it.
    pub fn alone(&self, case: usize, patient: bool) -> (Tried, Option<Fault>) {
        let mut channel = Channel::new(self.connector, None);
        let (tried, fault) = attempt(self, case, &mut channel);
        let remains = channel.close(patient);
        let tried = remains
            .stray
            .as_ref()
            .map_or(tried, |stray| Err(stray.stop(self.stage.timeout)));
        (
            tried.map_err(|stop| stop.with_log(remains.log)),
            fault.or(remains.stray),
        )
    }

    fn faulted(&self, fault: &Fault, took: Duration) {
        self.health
            .faulted(fault, took >= self.stage.timeout, self.plan, |case| {
                self.alone(case, false).1.is_none()
            });
    }
}

/// What a lane found.
#[derive(Default)]
pub(crate) struct Findings {
    /// A later entry for a case replaces an earlier one.
    pub tried: Vec<(usize, Tried)>,
    /// Faults that no replay reproduced.
    pub unreproduced: Vec<String>,
}

pub(crate) struct Lane<'a> {
    bench: &'a Bench<'a>,
    channel: Channel<'a>,
    /// The last case that the open worker answered.
    previous: Option<usize>,
    pub findings: Findings,
}

impl<'a> Lane<'a> {
    pub fn new(bench: &'a Bench<'a>, link: Option<Box<dyn Link>>) -> Self {
        Self {
            bench,
            channel: Channel::new(bench.connector, link),
            previous: None,
            findings: Findings::default(),
        }
    }

    pub fn run(&mut self, unit: &[usize]) {
        let suite = self.bench.suite;
        let mut rest = unit;
        while self.bench.health.given_up().is_none() {
            if let [] | [_] = rest {
                return rest.iter().for_each(|case| _ = self.step(*case));
            }
            let requests: Vec<_> = rest
                .iter()
                .map(|case| plain_request(&suite.cases[*case], suite))
                .collect();
            let Err(fault) = self.pipeline(&mut rest, &requests) else {
                return;
            };
            self.replay(&mut rest, &fault);
        }
    }

    /// Closes the worker, and looks into anything that it wrote after its last reply.
    pub fn finish(mut self) -> Findings {
        if let Some(stray) = self.channel.close(true).stray
            && !self.blame_previous(&stray)
        {
            self.findings
                .unreproduced
                .push(format!("{stray} after its last case"));
        }
        self.findings
    }

    /// Sends a batch, and takes each answered case off the front of `rest`.
    fn pipeline(&mut self, rest: &mut &[usize], requests: &[Request<'_>]) -> Result<(), Fault> {
        let (suite, before, symbols) = (self.bench.suite, rest.len(), Symbols::new());
        let mut last = Instant::now();
        let exchanged = self.channel.exchange(requests, &mut |reply| {
            let Some(&case) = rest.split_off_first() else {
                return;
            };
            let now = Instant::now();
            self.bench
                .time(case, now - std::mem::replace(&mut last, now));
            let standard = self
                .bench
                .comparisons
                .standard(&suite.cases[case], suite, &symbols);
            self.findings
                .tried
                .push((case, judge(&suite.cases[case].expect, &reply, &standard)));
            self.previous = Some(case);
        });
        if let Some(case) = self.previous.filter(|_| rest.len() < before) {
            self.bench.health.answered(case);
        }
        exchanged.map_err(|(fault, _)| fault)
    }

    /// Buffers hide which request was at fault, so the unanswered ones go one at a time until it recurs.
    fn replay(&mut self, rest: &mut &[usize], fault: &Fault) {
        if self.blame_previous(fault) {
            return;
        }
        let suspect = &self.bench.suite.cases[rest[0]].id;
        while let Some(&case) = rest.split_off_first() {
            if self.bench.health.given_up().is_some() || self.step(case) {
                return;
            }
        }
        self.findings.unreproduced.push(format!(
            "{fault} while `{suspect}` was the first unanswered case"
        ));
    }

    /// Attempts one case with nothing else in flight, and says whether a fault was pinned on some case.
    fn step(&mut self, case: usize) -> bool {
        let (bench, began) = (self.bench, Instant::now());
        let (tried, fault) = attempt(bench, case, &mut self.channel);
        let took = began.elapsed();
        bench.time(case, took);
        match &fault {
            Some(fault) if self.blame_previous(fault) => _ = self.step(case),
            Some(fault) => {
                self.findings.tried.push((case, tried));
                bench.faulted(fault, took);
            }
            None => {
                self.findings.tried.push((case, tried));
                self.previous = Some(case);
                bench.health.answered(case);
            }
        }
        fault.is_some()
    }

    /// A stray line is read only when the next reply is due, so it may belong to the case before.
    fn blame_previous(&mut self, fault: &Fault) -> bool {
        let Some(previous) = self
            .previous
            .take()
            .filter(|_| self.bench.connector.pipelines() && matches!(fault, Fault::Protocol(_)))
        else {
            return false;
        };
        let (tried, Some(Fault::Protocol(_))) = self.bench.alone(previous, true) else {
            return false;
        };
        self.findings.tried.push((previous, tried));
        true
    }
}
