//! Runs the planned cases on parallel lanes, then repeats each new failure in a fresh worker.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::executor::Executor;
use super::lane::Lane;
use crate::base::{in_parallel, locked};
use crate::model::baseline::Baseline;
use crate::model::report::{Attempt, Obstacle, Status};
use crate::seams::script::{Stop, Tried};

/// Past this many failures, the rest are repeated together in fresh workers and not one to a
/// worker.
const REPEATED_ALONE: usize = 512;
/// The same, where a worker is slow to start.
const REPEATED_ALONE_IF_SLOW: usize = 8;

/// How one round of attempts ended. Of a pass, only the fact is kept.
struct Round {
    was_tried: Vec<bool>,
    stops: HashMap<usize, Stop>,
}

impl Round {
    fn note(&mut self, case: usize, tried: Tried) {
        self.was_tried[case] = true;
        match tried {
            Ok(()) => self.stops.remove(&case),
            Err(stop) => self.stops.insert(case, stop),
        };
    }

    fn take(&mut self, case: usize) -> Option<Tried> {
        self.was_tried[case].then(|| self.stops.remove(&case).map_or(Ok(()), Err))
    }
}

/// Every attempt at every case.
pub(super) struct Attempts<'a> {
    executor: &'a Executor<'a>,
    baseline: Option<&'a Baseline>,
    first: Round,
    repeat: Round,
    pub unreproduced: Vec<String>,
}

/// The conclusion about a case that did not pass.
pub(crate) struct Confirmed {
    pub verdict: Attempt,
    pub flaky: bool,
    pub attempts: Vec<Attempt>,
}

impl<'a> Attempts<'a> {
    /// Call it inside the thread pool whose threads are to be the lanes. All but one wait for
    /// `head_start`.
    pub fn make(
        executor: &'a Executor<'a>,
        baseline: Option<&'a Baseline>,
        mut cases: Vec<usize>,
        flaky: &[bool],
        head_start: Duration,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Self {
        let all = executor.run.suite.cases();
        let round = || Round {
            was_tried: vec![false; all.len()],
            stops: HashMap::new(),
        };
        let mut attempts = Self {
            executor,
            baseline,
            first: round(),
            repeat: round(),
            unreproduced: Vec::new(),
        };
        executor.expect_cases(&cases);
        // A death in a batch that does not recur can be blamed on no case, so a flaky one has none.
        let is_lone = |case: &mut usize| all.outline(*case).alone || flaky[*case];
        let lone: Vec<usize> = cases.extract_if(.., is_lone).collect();
        attempts.unreproduced = sweep(executor, &cases, head_start, &mut attempts.first, progress);
        cases.retain(|case| attempts.is_new_failure(*case));
        attempts.repeat(cases, head_start);
        attempts.run_alone(&lone, progress);
        attempts.unreproduced.sort_unstable();
        attempts
    }

    fn repeat(&mut self, mut alone: Vec<usize>, head_start: Duration) {
        let executor = self.executor;
        let most = if executor.connector.starts_quickly() {
            REPEATED_ALONE
        } else {
            REPEATED_ALONE_IF_SLOW
        };
        let mut together = alone.split_off(alone.len().min(most));
        // Backwards, so that a case which an earlier one spoiled is not spoiled again.
        together.reverse();
        let unreproduced = sweep(executor, &together, head_start, &mut self.repeat, &|_| {});
        self.unreproduced.extend(unreproduced);
        let repeats = in_parallel(alone.len(), &|at| executor.attempt_alone(alone[at]));
        for (case, tried) in alone.iter().zip(repeats) {
            self.repeat.note(*case, tried);
        }
    }

    fn run_alone(&mut self, cases: &[usize], progress: &(dyn Fn(usize) + Sync)) {
        let mut lane = Lane::new(self.executor);
        for &case in cases {
            lane.run(&[case]);
            if let Some((_, tried)) = lane.findings.tried.pop() {
                self.first.note(case, tried);
            }
            if self.is_new_failure(case) {
                self.repeat.note(case, self.executor.attempt_alone(case));
            }
            progress(1);
        }
        self.unreproduced.extend(lane.finish().unreproduced);
    }

    /// A failure needs no repeat if it is proof in itself, or was repeated when it was blessed.
    fn is_new_failure(&self, case: usize) -> bool {
        let Some(stop) = self.first.stops.get(&case) else {
            return false;
        };
        let knows = |baseline: &Baseline| baseline.knows(case, &stop.0) || baseline.is_flaky(case);
        stop.is_failure() && !stop.is_witnessed() && !self.baseline.is_some_and(knows)
    }

    /// `None` if the case passed.
    pub fn confirmed(&mut self, case: usize) -> Option<Confirmed> {
        let needs_repeat = self.is_new_failure(case);
        let confirmed = match (self.first.take(case), self.repeat.take(case)) {
            (Some(Ok(())), _) => return None,
            (Some(Err(first)), Some(Ok(()))) => Confirmed::repeated(*first.0, Attempt::passed()),
            (Some(Err(first)), Some(Err(repeat))) => Confirmed::repeated(*first.0, *repeat.0),
            (Some(Err(first)), None) if !needs_repeat => Confirmed::once(first),
            _ => Confirmed {
                verdict: inconclusive(self.executor.health.given_up().unwrap_or("not attempted")),
                flaky: false,
                attempts: Vec::new(),
            },
        };
        Some(confirmed)
    }
}

impl Confirmed {
    pub fn once(stop: Stop) -> Self {
        Self {
            verdict: (*stop.0).clone(),
            flaky: false,
            attempts: vec![*stop.0],
        }
    }

    fn repeated(first: Attempt, repeat: Attempt) -> Self {
        let once = &first.reason;
        let then = &repeat.reason;
        let flaky = "flaky: it failed once and not when repeated";
        let verdict = if repeat.obstacle == Some(Obstacle::Budget) {
            inconclusive(&format!(
                "it failed once ({once}), and confirming that needs more requests: {then}"
            ))
        } else {
            match repeat.status {
                Status::Fail => repeat.clone(),
                Status::Pass => inconclusive(&format!("{flaky} ({once})")),
                _ => inconclusive(&format!("{flaky} ({once}; then: {then})")),
            }
        };
        Self {
            verdict,
            flaky: repeat.status != Status::Fail,
            attempts: vec![first, repeat],
        }
    }
}

fn inconclusive(reason: &str) -> Attempt {
    *Stop::unverifiable(reason).0
}

/// Has each thread of the pool take units of work until none is left. Gives the faults that did not
/// recur.
fn sweep(
    executor: &Executor<'_>,
    cases: &[usize],
    head_start: Duration,
    round: &mut Round,
    progress: &(dyn Fn(usize) + Sync),
) -> Vec<String> {
    let units = executor.units(cases, rayon_core::current_num_threads());
    let next = AtomicUsize::new(0);
    let is_done = Mutex::new(false);
    let done = Condvar::new();
    let round = Mutex::new(round);
    let note = |attempts: Vec<(usize, Tried)>| {
        let mut round = locked(&round);
        for (case, tried) in attempts {
            round.note(case, tried);
        }
    };
    let unreproduced = rayon_core::broadcast(|thread| {
        if thread.index() > 0 {
            drop(done.wait_timeout_while(locked(&is_done), head_start, |is_done| !*is_done));
        }
        let mut lane = None;
        while let Some(unit) = units.get(next.fetch_add(1, Relaxed)) {
            let lane = lane.get_or_insert_with(|| Lane::new(executor));
            lane.run(unit);
            note(std::mem::take(&mut lane.findings.tried));
            progress(unit.len());
        }
        *locked(&is_done) = true;
        done.notify_all();
        let findings = lane.map(Lane::finish).unwrap_or_default();
        note(findings.tried);
        findings.unreproduced
    });
    unreproduced.concat()
}
