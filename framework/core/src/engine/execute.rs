//! Runs the planned cases on parallel lanes, then repeats each new failure in a fresh worker.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use super::lane::{Bench, Lane};
use crate::link::Link;
use crate::model::baseline::Baseline;
use crate::model::report::{Attempt, Obstacle, Status};
use crate::seams::script::{Stop, Tried};

/// Past this many failures, the rest are repeated together in fresh workers and not one to a worker.
const REPEATED_ALONE: usize = 512;
/// The same, where a worker is slow to start.
const REPEATED_ALONE_IF_SLOW: usize = 8;

/// Every attempt at every case, by the case's index.
pub(super) struct Attempts<'a> {
    bench: &'a Bench<'a>,
    baseline: Option<&'a Baseline>,
    first: Vec<Option<Tried>>,
    repeat: Vec<Option<Tried>>,
    given_up: String,
    pub unreproduced: Vec<String>,
}

/// The conclusion about one case.
pub(super) struct Confirmed {
    pub verdict: Attempt,
    pub flaky: bool,
    pub attempts: Vec<Attempt>,
}

/// Call it inside the thread pool whose threads are to be the lanes. All but one wait for `head_start`.
pub(super) fn execute<'a>(
    bench: &'a Bench<'a>,
    baseline: Option<&'a Baseline>,
    cases: &[usize],
    (spare, head_start): (Option<Box<dyn Link>>, Duration),
    progress: &(dyn Fn(usize) + Sync),
) -> Attempts<'a> {
    let mut unreproduced = Vec::new();
    let (lone, cases): (Vec<usize>, Vec<usize>) = cases
        .iter()
        .partition(|case| bench.suite.cases[**case].alone);
    let mut first = sweep(
        bench,
        &cases,
        (spare, head_start),
        progress,
        &mut unreproduced,
    );
    let is_new_failure = |case: usize, tried: &Option<Tried>| matches!(tried, Some(Err(stop)) if stop.is_failure() && !is_settled(bench, baseline, case, stop));
    let mut alone: Vec<usize> = cases
        .iter()
        .copied()
        .filter(|case| is_new_failure(*case, &first[*case]))
        .collect();
    let most = if bench.connector.starts_quickly() {
        REPEATED_ALONE
    } else {
        REPEATED_ALONE_IF_SLOW
    };
    let mut together = alone.split_off(alone.len().min(most));
    // Backwards, so that a case which an earlier one spoiled is not spoiled again.
    together.reverse();
    let mut repeat = sweep(
        bench,
        &together,
        (None, head_start),
        &|_| {},
        &mut unreproduced,
    );
    let repeats: Vec<Tried> = alone
        .par_iter()
        .with_max_len(1)
        .map(|case| bench.alone(*case, false).0)
        .collect();
    for (case, tried) in alone.iter().zip(repeats) {
        repeat[*case] = Some(tried);
    }
    let mut lane = Lane::new(bench, None);
    for case in lone {
        lane.run(&[case]);
        first[case] = lane.findings.tried.pop().map(|(_, tried)| tried);
        repeat[case] = is_new_failure(case, &first[case]).then(|| bench.alone(case, false).0);
        progress(1);
    }
    unreproduced.extend(lane.finish().unreproduced);
    unreproduced.sort();
    let given_up = bench
        .health
        .given_up()
        .unwrap_or("not attempted")
        .to_owned();
    Attempts {
        bench,
        baseline,
        first,
        repeat,
        given_up,
        unreproduced,
    }
}

/// Such a failure is proof in itself, or was repeated when it was blessed.
fn is_settled(bench: &Bench<'_>, baseline: Option<&Baseline>, case: usize, stop: &Stop) -> bool {
    stop.0.is_witnessed
        || baseline.is_some_and(|baseline| baseline.knows(&bench.suite.cases[case].id, &stop.0))
}

fn sweep(
    bench: &Bench<'_>,
    cases: &[usize],
    (spare, head_start): (Option<Box<dyn Link>>, Duration),
    progress: &(dyn Fn(usize) + Sync),
    unreproduced: &mut Vec<String>,
) -> Vec<Option<Tried>> {
    let units = bench.units(cases, rayon::current_num_threads());
    let (next, spare) = (AtomicUsize::new(0), Mutex::new(spare));
    let (is_done, done) = (Mutex::new(false), Condvar::new());
    let findings = rayon::broadcast(|thread| {
        if thread.index() > 0 {
            let waiting = is_done.lock().unwrap_or_else(PoisonError::into_inner);
            drop(done.wait_timeout_while(waiting, head_start, |is_done| !*is_done));
        }
        let mut lane = None;
        while let Some(unit) = units.get(next.fetch_add(1, Relaxed)) {
            lane.get_or_insert_with(|| {
                Lane::new(
                    bench,
                    spare.lock().unwrap_or_else(PoisonError::into_inner).take(),
                )
            })
            .run(unit);
            progress(unit.len());
        }
        *is_done.lock().unwrap_or_else(PoisonError::into_inner) = true;
        done.notify_all();
        lane.map(Lane::finish).unwrap_or_default()
    });
    let mut results = vec![None; bench.suite.cases.len()];
    for findings in findings {
        findings
            .tried
            .into_iter()
            .for_each(|(case, tried)| results[case] = Some(tried));
        unreproduced.extend(findings.unreproduced);
    }
    results
}

impl Attempts<'_> {
    pub fn confirmed(&mut self, case: usize) -> Confirmed {
        let inconclusive = |reason: &str| *Stop::unverifiable(reason).0;
        let (verdict, flaky, attempts) = match (self.first[case].take(), self.repeat[case].take()) {
            (None, _) => (inconclusive(&self.given_up), false, Vec::new()),
            (Some(Ok(())), _) => (Attempt::passed(), false, Vec::new()),
            (Some(Err(first)), None)
                if first.is_failure() && !is_settled(self.bench, self.baseline, case, &first) =>
            {
                (inconclusive(&self.given_up), false, Vec::new())
            }
            (Some(Err(first)), None) => ((*first.0).clone(), false, vec![*first.0]),
            (Some(Err(first)), Some(repeat)) => {
                let repeat = repeat.map_or_else(|stop| *stop.0, |()| Attempt::passed());
                let flaky = repeat.status != Status::Fail;
                let verdict = if repeat.obstacle == Some(Obstacle::Budget) {
                    inconclusive(&format!(
                        "it failed once ({}), and confirming that needs more requests: {}",
                        first.0.reason, repeat.reason
                    ))
                } else if flaky {
                    let how = if repeat.status == Status::Pass {
                        String::new()
                    } else {
                        format!("; then: {}", repeat.reason)
                    };
                    inconclusive(&format!(
                        "flaky: it failed once and not when repeated ({}{how})",
                        first.0.reason
                    ))
                } else {
                    repeat.clone()
                };
                (verdict, flaky, vec![*first.0, repeat])
            }
        };
        Confirmed {
            verdict,
            flaky,
            attempts,
        }
    }
}
