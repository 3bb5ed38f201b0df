//! One implementation, ready to be given a suite's cases. A run has one, and so has each mutant of
//! an audit.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::attempt::attempt;
use super::channel::Channel;
use super::comparisons::Comparisons;
use super::handshake::{greet, understand};
use super::health::Health;
use super::materialize;
use super::plan::Plan;
use crate::base::{Redactor, Result, locked};
use crate::judge::Judge;
use crate::link::{Connector, Fault, Link, Remains, wire};
use crate::model::placeholders::Captured;
use crate::model::{Expect, Profile, Settings, Step};
use crate::seams::script::{Ledger, LoadedSuite, RunState, Tried, Values};
use crate::seams::{Reply, Request, Target, Wrapper};

const BATCH_CASES: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

/// What all the lanes of a run share. Cases are named by their index in the suite.
pub struct Executor<'a> {
    pub(super) run: RunState<'a>,
    pub(super) connector: Box<dyn Connector>,
    pub(super) health: Health,
    comparisons: Comparisons,
    /// The worker that answered the handshake, kept for the first channel.
    spare: Mutex<Option<Box<dyn Link>>>,
    /// In microseconds; 0 for a case that has not been attempted.
    took: Vec<AtomicU32>,
}

impl<'a> Executor<'a> {
    /// Refuses a target that cannot be started.
    pub fn new(
        suite: &'a LoadedSuite,
        target: &Target,
        settings: &Settings,
        comparisons: Comparisons,
    ) -> Result<Self> {
        let profile = target.profile(settings.profile.as_deref());
        let comparisons = comparisons.under(&suite.definition().profile(profile)?);
        let run = RunState {
            suite,
            target: target.clone(),
            profile: profile.map(str::to_owned),
            timeout: target.timeout(suite, settings),
            is_sharded: settings.shard.is_some_and(|shard| shard.count > 1),
            trace: settings.trace,
            contracts: settings.contracts.clone(),
            ledger: Ledger::default(),
            wrapper: None,
        };
        let cases = 0..suite.cases().len();
        Ok(Self {
            run,
            connector: target.connector(suite, settings)?,
            health: Health::default(),
            comparisons,
            spare: Mutex::default(),
            took: cases.map(|_| AtomicU32::new(0)).collect(),
        })
    }

    /// Puts a wrapper around each of its links, HTTP and stdio among them.
    #[must_use]
    pub fn wrapped(mut self, wrapper: Arc<dyn Wrapper>) -> Self {
        self.run.wrapper = Some(wrapper);
        self
    }

    /// Starts the implementation, and decides from its handshake which cases run.
    pub fn plan(&self, profile: &Profile, settings: &Settings) -> Result<Plan> {
        let began = Instant::now();
        let (link, hello) = greet(&*self.connector)?;
        let took = began.elapsed();
        *locked(&self.spare) = Some(link);
        let greeting = understand(hello, self.run.suite.definition())?;
        Ok(Plan::new(self.run.suite, greeting, took, profile, settings))
    }

    /// Names the cases that are to run, from which it picks some to see whether a failing
    /// implementation still lives.
    pub fn expect_cases(&self, cases: &[usize]) {
        self.health.watch(cases);
    }

    /// A channel to the process that answered the handshake, or else to a new one.
    pub fn channel(&self) -> Channel<'_> {
        let spare = locked(&self.spare).take();
        Channel::new(&*self.connector, spare, self.run.wrapper.as_deref())
    }

    /// A channel to a process that has seen no request.
    pub fn fresh_channel(&self) -> Channel<'_> {
        Channel::new(&*self.connector, None, self.run.wrapper.as_deref())
    }

    /// Attempts a case in a process of its own.
    pub fn attempt_alone(&self, case: usize) -> Tried {
        self.alone(case, false).0
    }

    /// The same. When `patient`, output after the reply counts against the case.
    pub(super) fn alone(&self, case: usize, patient: bool) -> (Tried, Option<Fault>) {
        let mut channel = self.fresh_channel();
        let (mut tried, fault) = attempt(self, case, &mut channel);
        let Remains { log, stray } = channel.close(patient);
        if let Some(stray) = &stray {
            tried = Err(stray.stop(self.run.timeout));
        }
        (tried.map_err(|stop| stop.with_log(log)), fault.or(stray))
    }

    /// The request of a case that is one plain step.
    pub(super) fn request<'s>(&'s self, step: &'s Step) -> Request<'s> {
        materialize::request(step, &self.run.suite.contents, Captured::NONE, true)
            .expect("nothing is filled in")
    }

    /// That request as the first line of a case, if the case is plain and sends at most `most` bytes.
    pub(crate) fn line_of(&self, case: usize, most: usize) -> Option<String> {
        let cases = self.run.suite.cases();
        if !cases.outline(case).is_plain() || cases.outline(case).size > most {
            return None;
        }
        let step = cases.at(case).into_owned().into_step();
        let mut line = Vec::new();
        wire::write_request(1, &self.request(&step), &mut line);
        line.pop();
        String::from_utf8(line).ok()
    }

    pub(crate) fn secrets(&self) -> Redactor {
        self.run.ledger.secrets()
    }

    /// `compare` is the case's own way to compare, if it has one.
    pub(super) fn judge(
        &self,
        compare: Option<&str>,
        expect: &Expect,
        reply: &Reply,
        values: Values<'_>,
    ) -> Tried {
        let suite = &self.run.suite.contents;
        let usual = if matches!(reply, Reply::Result(_)) {
            "json"
        } else {
            "bytes"
        };
        let replaced = self.comparisons.replaces(usual).then_some(usual);
        let name = compare.or(suite.definition.compare()).or(replaced);
        let comparison = name.map(|name| self.comparisons.named(name));
        let judge = Judge {
            suite,
            values,
            comparison,
            reply,
        };
        judge.judge(expect)
    }

    /// Cuts cases into units of work: batches that can be pipelined, and single cases.
    pub(super) fn units<'c>(&self, cases: &'c [usize], lanes: usize) -> Vec<&'c [usize]> {
        let all = self.run.suite.cases();
        let size = |case: usize| {
            let is_batched = self.connector.pipelines() && all.outline(case).is_plain();
            if is_batched {
                all.outline(case).size.max(1)
            } else {
                BATCH_BYTES
            }
        };
        let most = cases.len().div_ceil(lanes).clamp(1, BATCH_CASES);
        let mut units = Vec::new();
        let mut rest = cases;
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.iter().take(most).take_while(|case| {
                bytes += size(**case);
                bytes < BATCH_BYTES
            });
            let (unit, later) = rest.split_at(fitting.count().max(1));
            units.push(unit);
            rest = later;
        }
        units
    }

    pub(super) fn took(&self, case: usize) -> u32 {
        self.took[case].load(Relaxed)
    }

    /// Only a case's first attempt counts.
    pub(super) fn time(&self, case: usize, took: Duration) {
        let micros = u32::try_from(took.as_micros()).unwrap_or(u32::MAX).max(1);
        let _ = self.took[case].compare_exchange(0, micros, Relaxed, Relaxed);
    }

    pub(super) fn faulted(&self, fault: &Fault, took: Duration) {
        let is_slow = took >= self.run.timeout;
        let answers = |case| self.alone(case, false).1.is_none();
        self.health.faulted(fault, is_slow, &answers);
    }
}
