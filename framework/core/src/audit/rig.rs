//! Runs cases with changes on the wire, and finds which changes they notice.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::auditor::first_failure;
use super::tapped::Tapped;
use crate::base::Result;
use crate::engine::comparisons::Comparisons;
use crate::engine::lane::{Bench, Lane};
use crate::link::target::Target;
use crate::model::Settings;
use crate::seams::script::{Change, LoadedSuite, Tap};

const MOST_TOGETHER: usize = 48;

/// A change, and the cases in which it can be made, each after how long it takes.
pub(super) type Trial = (Change, BTreeSet<(Duration, usize)>);

/// A change that survives must meet every case, so those that can be made together are.
pub(super) fn grouped(trials: Vec<Trial>) -> Vec<Vec<Trial>> {
    let mut groups: Vec<Vec<Trial>> = Vec::new();
    for trial in trials {
        let fits = |group: &&mut Vec<Trial>| {
            group.len() < MOST_TOGETHER && group.iter().all(|(other, _)| other.goes_with(&trial.0))
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(trial),
            None => groups.push(vec![trial]),
        }
    }
    groups
}

pub(super) struct Rig<'a> {
    pub suite: &'a LoadedSuite,
    pub target: &'a Target,
    pub settings: &'a Settings,
    pub comparisons: Comparisons,
    /// The cases that have caught a change on each route, the latest last. They are tried first.
    pub catchers: Mutex<Vec<(String, usize)>>,
}

impl Rig<'_> {
    fn with_tap<T>(
        &self,
        tap: &Arc<Tap>,
        cases: &[usize],
        work: impl FnOnce(&Bench<'_>, &mut Lane<'_>) -> T,
    ) -> Result<T> {
        let correct = self.target.connector(self.suite, self.settings)?;
        let connector = Tapped {
            correct: &*correct,
            tap: Arc::clone(tap),
        };
        let mut bench = Bench::new(
            self.suite,
            &connector,
            &self.comparisons,
            self.target,
            self.settings,
            cases,
        );
        bench.stage.tap = Some(Arc::clone(tap));
        Ok(work(&bench, &mut Lane::new(&bench, None)))
    }

    /// Each change that could be made in these cases, with the case and how long that takes.
    pub fn survey(&self, cases: &[usize]) -> Result<Vec<(Change, Duration, usize)>> {
        let tap = Arc::default();
        self.with_tap(&tap, cases, |_, lane| {
            let one = |case: &usize| {
                let began = Instant::now();
                lane.run(&[*case]);
                let (took, case) = (began.elapsed(), *case);
                tap.take_possible()
                    .into_iter()
                    .map(move |change| (change, took, case))
            };
            cases.iter().flat_map(one).collect()
        })
    }

    /// Survivors are tried twice, since a busy machine can leave the one case that sees a change unverifiable.
    pub fn try_group(&self, group: &[Trial]) -> Result<(usize, Vec<Change>)> {
        let (caught, survivors) = self.sift(group.to_vec())?;
        let again: Vec<_> = group
            .iter()
            .filter(|(change, _)| survivors.contains(change))
            .cloned()
            .collect();
        let (more, survivors) = if again.is_empty() {
            (0, survivors)
        } else {
            self.sift(again)?
        };
        Ok((caught + more, survivors))
    }

    /// How many are caught, each alone, and which survive. One that is never made, as a heartbeat need not be, is neither.
    fn sift(&self, mut pending: Vec<Trial>) -> Result<(usize, Vec<Change>)> {
        let catchers = || self.catchers.lock().unwrap_or_else(PoisonError::into_inner);
        let (all, route) = (pending.len(), pending[0].0.route.clone());
        let (mut met, mut made) = (BTreeSet::new(), BTreeSet::new());
        loop {
            let unmet: BTreeSet<_> = pending.iter().flat_map(|(_, cases)| cases).collect();
            let mut cases: Vec<_> = unmet
                .iter()
                .map(|(_, case)| *case)
                .filter(|case| !met.contains(case))
                .collect();
            let recent: Vec<_> = catchers()
                .iter()
                .filter(|(of, _)| *of == route)
                .map(|(_, case)| *case)
                .collect();
            cases.sort_by_key(|case| Reverse(recent.iter().position(|recent| recent == case)));
            let tap = Arc::new(Tap::making(
                pending.iter().map(|(change, _)| change.clone()),
            ));
            let upset = self.first_upset(&tap, &cases)?;
            made.extend(tap.made().cloned());
            let Some(case) = upset else { break };
            met.extend(
                cases
                    .iter()
                    .copied()
                    .take_while(|earlier| *earlier != case)
                    .chain([case]),
            );
            let suspects = pending
                .iter()
                .filter(|(_, cases)| cases.iter().any(|(_, of)| *of == case));
            let caught = self.caught_by(
                case,
                &suspects
                    .map(|(change, _)| change.clone())
                    .collect::<Vec<_>>(),
            )?;
            if !caught.is_empty() {
                let (mut catchers, catcher) = (catchers(), (route.clone(), case));
                catchers.retain(|known| *known != catcher);
                catchers.push(catcher);
            }
            pending.retain(|(change, _)| !caught.contains(change));
        }
        let caught = all - pending.len();
        Ok((
            caught,
            pending
                .into_iter()
                .map(|(change, _)| change)
                .filter(|change| made.contains(change))
                .collect(),
        ))
    }

    /// The first case that does not pass.
    fn first_upset(&self, tap: &Arc<Tap>, cases: &[usize]) -> Result<Option<usize>> {
        self.with_tap(tap, cases, |bench, lane| {
            bench.units(cases, 1).into_iter().find_map(|unit| {
                lane.run(unit);
                lane.findings
                    .tried
                    .drain(..)
                    .find(|(_, tried)| tried.is_err())
                    .map(|(case, _)| case)
            })
        })
    }

    /// Those of which each fails the case twice. Halves that it passes are spared.
    fn caught_by(&self, case: usize, suspects: &[Change]) -> Result<Vec<Change>> {
        let tap = |changes: &[Change]| Arc::new(Tap::making(changes.iter().cloned()));
        let mut caught = Vec::new();
        for part in suspects.chunks(if suspects.len() > 6 {
            suspects.len().div_ceil(2)
        } else {
            1
        }) {
            if part.len() == 1 {
                let failure = self.with_tap(&tap(part), &[case], |bench, lane| {
                    first_failure(bench, lane, &[case])
                })?;
                caught.extend(failure.map(|_| part[0].clone()));
            } else if self.first_upset(&tap(part), &[case])?.is_some() {
                caught.extend(self.caught_by(case, part)?);
            }
        }
        Ok(caught)
    }
}
