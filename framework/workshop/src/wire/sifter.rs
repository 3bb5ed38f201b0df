//! Runs cases with changes on the wire, and finds which changes they notice.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use plumbline::driver::{Comparisons, Executor, Lane, Settings};
use plumbline::suite::{LoadedSuite, Target, locked};

use super::change::Change;
use super::interceptor::Interceptor;
use super::relay::Relay;
use crate::Result;
use crate::trial::first_failure;

const MOST_TOGETHER: usize = 48;
/// Up to this many suspects are tried one by one, and more than that in halves.
const FEW_SUSPECTS: usize = 6;

#[derive(Clone)]
pub(super) struct Trial {
    pub change: Change,
    /// The cases in which it can be made, the quickest first.
    pub cases: BTreeSet<(Duration, usize)>,
}

/// A change that survives must meet every case, which is slow, so changes that can be
/// made together are grouped.
pub(super) fn grouped(trials: Vec<Trial>) -> Vec<Vec<Trial>> {
    let mut groups: Vec<Vec<Trial>> = Vec::new();
    for trial in trials {
        let goes_with = |other: &Trial| other.change.goes_with(&trial.change);
        let fits =
            |group: &&mut Vec<Trial>| group.len() < MOST_TOGETHER && group.iter().all(goes_with);
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(trial),
            None => groups.push(vec![trial]),
        }
    }
    groups
}

pub(super) struct Sifter<'a> {
    pub suite: &'a LoadedSuite,
    pub target: &'a Target,
    pub settings: &'a Settings,
    pub comparisons: Comparisons,
    /// The cases that have caught a change on each route, the latest last. They are tried first.
    pub catchers: Mutex<Vec<(String, usize)>>,
}

impl Sifter<'_> {
    fn executor(&self, interceptor: &Arc<Interceptor>, cases: &[usize]) -> Result<Executor<'_>> {
        let comparisons = self.comparisons.clone();
        let executor = Executor::new(self.suite, self.target, self.settings, comparisons)?;
        executor.expect_cases(cases);
        Ok(executor.wrapped(Arc::new(Relay(Arc::clone(interceptor)))))
    }

    /// Each change that could be made in these cases, with how long the case takes and which it is.
    pub fn survey(&self, cases: &[usize]) -> Result<Vec<(Change, Duration, usize)>> {
        let interceptor = Arc::default();
        let executor = self.executor(&interceptor, cases)?;
        let mut lane = Lane::new(&executor);
        let mut possible = Vec::new();
        for &case in cases {
            let began = Instant::now();
            lane.attempts(&[case]).last();
            let took = began.elapsed();
            for change in interceptor.take_possible() {
                possible.push((change, took, case));
            }
        }
        Ok(possible)
    }

    /// How many are caught, each alone, and which survive.
    /// One that is never made, as a heartbeat need not be, is neither.
    pub fn sift(&self, mut pending: Vec<Trial>) -> Result<(usize, Vec<Change>)> {
        let all = pending.len();
        let route = pending[0].change.route.clone();
        let mut met = BTreeSet::new();
        let mut made = BTreeSet::new();
        loop {
            let cases = self.cases_to_try(&route, &pending, &met);
            let interceptor = Interceptor::making(pending.iter().map(|trial| &trial.change));
            let upset = self.first_upset(&interceptor, &cases)?;
            made.extend(interceptor.made().cloned());
            let Some(case) = upset else { break };
            met.extend(cases.into_iter().take_while(|earlier| *earlier != case));
            met.insert(case);
            let suspects = pending
                .iter()
                .filter(|trial| trial.cases.iter().any(|(_, of)| *of == case));
            let suspects: Vec<_> = suspects.map(|trial| trial.change.clone()).collect();
            let caught = self.caught_by(case, &suspects, &mut made)?;
            if !caught.is_empty() {
                self.remember_catcher((route.clone(), case));
            }
            pending.retain(|trial| !caught.contains(&trial.change));
        }
        let caught = all - pending.len();
        let uncaught = pending.into_iter().map(|trial| trial.change);
        let survivors = uncaught.filter(|change| made.contains(change));
        Ok((caught, survivors.collect()))
    }

    fn cases_to_try(&self, route: &str, pending: &[Trial], met: &BTreeSet<usize>) -> Vec<usize> {
        let quickest_first: BTreeSet<_> = pending.iter().flat_map(|trial| &trial.cases).collect();
        let mut cases: Vec<_> = quickest_first.iter().map(|(_, case)| *case).collect();
        cases.retain(|case| !met.contains(case));
        let catchers = locked(&self.catchers);
        cases.sort_by_cached_key(|case| {
            let is_it = |(of, catcher): &(String, usize)| of == route && catcher == case;
            Reverse(catchers.iter().position(is_it))
        });
        cases
    }

    fn remember_catcher(&self, catcher: (String, usize)) {
        let mut catchers = locked(&self.catchers);
        catchers.retain(|known| *known != catcher);
        catchers.push(catcher);
    }

    /// The first case that does not pass.
    fn first_upset(
        &self,
        interceptor: &Arc<Interceptor>,
        cases: &[usize],
    ) -> Result<Option<usize>> {
        let executor = self.executor(interceptor, cases)?;
        let upset = Lane::new(&executor)
            .attempts(cases)
            .find(|(_, tried)| tried.is_err());
        Ok(upset.map(|(case, _)| case))
    }

    /// The suspects that, each alone, fail the case twice. A half that passes is not looked into.
    /// Some suspects are `made` only here, where no other has ended the case before their turn.
    fn caught_by(
        &self,
        case: usize,
        suspects: &[Change],
        made: &mut BTreeSet<Change>,
    ) -> Result<Vec<Change>> {
        let together = if suspects.len() > FEW_SUSPECTS {
            suspects.len().div_ceil(2)
        } else {
            1
        };
        let mut caught = Vec::new();
        for part in suspects.chunks(together) {
            let interceptor = Interceptor::making(part);
            if let [change] = part {
                let executor = self.executor(&interceptor, &[case])?;
                let found = first_failure(&executor, &mut Lane::new(&executor), &[case]);
                if found.failed_case().is_some() {
                    caught.push(change.clone());
                }
            } else if self.first_upset(&interceptor, &[case])?.is_some() {
                caught.extend(self.caught_by(case, part, made)?);
            }
            made.extend(interceptor.made().cloned());
        }
        Ok(caught)
    }
}
