//! Tells a binding that is beyond use from one that merely fails many cases in a row.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::base::locked;
use crate::link::Fault;

/// Eight deaths in a row, or two timeouts, call for a probe.
const MOST_STRAIN: u32 = 8;
const TIMEOUT_STRAIN: u32 = 4;
const PROBES: usize = 5;

#[derive(Default)]
pub(super) struct Health {
    strain: AtomicU32,
    /// A case that the binding has answered, and so should answer again.
    answered: OnceLock<usize>,
    /// Cases from all over the plan.
    probes: OnceLock<Vec<usize>>,
    probing: Mutex<()>,
    given_up: OnceLock<String>,
}

impl Health {
    pub fn watch(&self, plan: &[usize]) {
        let step = plan.len().div_ceil(PROBES).max(1);
        let spread = plan.iter().rev().step_by(step);
        self.probes.get_or_init(|| spread.copied().collect());
    }

    pub fn answered(&self, case: usize) {
        self.answered.get_or_init(|| case);
        self.strain.store(0, Relaxed);
    }

    /// Counts a fault. After too many in a row, tries cases from all over the plan at once,
    /// and gives up if `answers` holds for none.
    pub fn faulted(&self, fault: &Fault, slow: bool, answers: &(dyn Fn(usize) -> bool + Sync)) {
        let strain = if slow { TIMEOUT_STRAIN } else { 1 };
        self.strain.fetch_add(strain, Relaxed);
        let _alone = locked(&self.probing);
        if self.given_up().is_some() || self.strain.load(Relaxed) < MOST_STRAIN {
            return;
        }
        let spread = self.probes.get().map_or(&[][..], Vec::as_slice);
        let alive = std::thread::scope(|scope| {
            let mut probes = Vec::new();
            for case in spread.iter().chain(self.answered.get()) {
                probes.push(scope.spawn(|| answers(*case)));
            }
            let mut answered = probes.into_iter().map(|probe| probe.join());
            answered.any(|answered| answered.unwrap_or(false))
        });
        if alive {
            self.strain.store(0, Relaxed);
        } else {
            let _ = self.given_up.set(format!(
                "not attempted: the binding answered none of the cases tried from across the \
                 suite; last, {fault}"
            ));
        }
    }

    /// Why no more cases are being attempted, if none are.
    pub fn given_up(&self) -> Option<&str> {
        self.given_up.get().map(String::as_str)
    }
}
