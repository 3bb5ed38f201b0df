//! Mutants without an author: each change that can be made to what a correct implementation is
//! asked and answers.

mod change;
mod interceptor;
mod relay;
mod sifter;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use plumbline::Error;
use plumbline::driver::{Comparisons, Settings, thread_pool};
use plumbline::report::{Run, Verdict};
use plumbline::suite::{LoadedSuite, Seam, Target};
use plumbline::text::Globs;
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::trial::{audit_settings, passed, whole_run};
use change::Change;
use sifter::{Sifter, Trial, grouped};

const SERVERS_AT_ONCE: usize = 8;
/// More than this are not the work of a busy machine.
const FEW_SURVIVORS: usize = 20;

/// What an audit of the wire found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct WireAudit {
    /// The run of the unbroken implementation. Unless it passes, no change is tried.
    #[serde(skip)]
    pub unbroken: Run,
    /// How many changes some case failed twice.
    pub caught: usize,
    /// How many were not tried, for each reason.
    pub waived: BTreeMap<String, usize>,
    /// Those changes, for each reason and by route.
    pub covered: BTreeMap<String, BTreeMap<String, Vec<String>>>,
    /// What was changed unnoticed, by route.
    pub survivors: BTreeMap<String, Vec<String>>,
    /// The globs of waivers that match no change.
    pub idle_waivers: Vec<String>,
}

impl WireAudit {
    /// Whether every change is caught or waived.
    pub fn passed(&self) -> bool {
        self.unbroken.verdict == Verdict::Pass
            && self.survivors.is_empty()
            && self.idle_waivers.is_empty()
    }

    /// The trials that `only` selects and no waiver covers.
    /// What is waived, and which waivers are idle, is noted.
    fn select(
        &mut self,
        trials: Vec<Trial>,
        suite: &LoadedSuite,
        only: &[String],
    ) -> Result<Vec<Trial>> {
        let mut named: Vec<_> = trials
            .into_iter()
            .map(|trial| (trial.change.to_string(), trial))
            .collect();
        let waivers = suite.definition().waivers().iter();
        let waivers = waivers.filter(|waiver| waiver.is_of_wire());
        for glob in waivers.clone().flat_map(|waiver| &waiver.only) {
            let matcher = Globs::new([glob]);
            if !named.iter().any(|(name, _)| matcher.matches(name)) {
                self.idle_waivers.push(glob.clone());
            }
        }
        let only = Globs::new(only);
        named.retain(|(name, _)| only.selects(name));
        if named.is_empty() {
            let help = "it changes what passes over HTTP, and the answers of calls and runners; \
                a glob is matched against `ROUTE CHANGE`";
            return Err(Error::new("--wire has nothing to change", help));
        }
        for waiver in waivers {
            let globs = Globs::new(&waiver.only);
            for (_, trial) in named.extract_if(.., |(name, _)| globs.selects(name)) {
                *self.waived.entry(waiver.reason.clone()).or_default() += 1;
                let covered = self.covered.entry(waiver.reason.clone()).or_default();
                let of_route = covered.entry(trial.change.route.clone()).or_default();
                of_route.push(trial.change.what());
            }
        }
        Ok(named.into_iter().map(|(_, trial)| trial).collect())
    }
}

/// Tries each change that a glob of `only` matches, or all if there is no glob.
/// After each round, `progress` is given the number of rounds.
pub fn audit_wire(
    suite: &LoadedSuite,
    target: &Target,
    only: &[String],
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<WireAudit> {
    let settings = &audit_settings(suite, settings);
    let mut audit = WireAudit {
        unbroken: whole_run(suite, target, settings)?,
        caught: 0,
        waived: BTreeMap::new(),
        covered: BTreeMap::new(),
        survivors: BTreeMap::new(),
        idle_waivers: Vec::new(),
    };
    if audit.unbroken.verdict != Verdict::Pass {
        return Ok(audit);
    }
    let seam = |case: &usize| suite.cases().at(*case).seam();
    let (served, others): (Vec<_>, Vec<_>) = passed(&audit.unbroken)
        .filter(|case| ![Seam::Codec, Seam::Identifier].contains(&seam(case)))
        .partition(|case| seam(case).is_served());
    let jobs = if target.is_running() {
        // Trials that shared one server would see each other's state.
        NonZeroUsize::new(1)
    } else if served.is_empty() {
        settings.jobs
    } else {
        settings.jobs.or(NonZeroUsize::new(SERVERS_AT_ONCE))
    };
    let pool = thread_pool(jobs, usize::MAX)?;
    let comparisons = Comparisons::of(suite, settings)?;
    let sifter = Sifter {
        suite,
        target,
        settings,
        comparisons,
        catchers: Mutex::default(),
    };

    // The checks of a server may share what one of them asked, so each is watched alone.
    let watched: Vec<_> = served.chunks(1).chain([&others[..]]).collect();
    let trials = pool.install(|| survey(&sifter, &watched))?;
    let groups = grouped(audit.select(trials, suite, only)?);
    let sift = |group: &Vec<_>| {
        sifter
            .sift(group.clone())
            .inspect(|_| progress(groups.len()))
    };
    let rounds = groups.par_iter().with_max_len(1);
    let fates: Vec<_> = pool.install(|| rounds.map(sift).collect::<Result<_>>())?;
    let is_doubtful = fates
        .iter()
        .map(|(_, survived)| survived.len())
        .sum::<usize>()
        <= FEW_SURVIVORS;
    let mut survivors = BTreeSet::new();
    for ((caught, mut survived), group) in fates.into_iter().zip(groups) {
        audit.caught += caught;
        // A busy machine can leave the one case that sees a change without a verdict, so survivors
        // are tried again with nothing beside them.
        if is_doubtful && !survived.is_empty() {
            let again = group
                .into_iter()
                .filter(|trial| survived.contains(&trial.change));
            let again = again.collect();
            let caught;
            (caught, survived) = pool.install(|| sifter.sift(again))?;
            audit.caught += caught;
        }
        survivors.extend(survived);
    }
    for change in survivors {
        let of_route = audit.survivors.entry(change.route.clone()).or_default();
        of_route.push(change.what());
    }
    Ok(audit)
}

/// Every change that could be made, with the cases in which it could.
fn survey(sifter: &Sifter<'_>, watched: &[&[usize]]) -> Result<Vec<Trial>> {
    let seen: Vec<_> = watched
        .par_iter()
        .with_max_len(1)
        .map(|cases| sifter.survey(cases))
        .collect::<Result<_>>()?;
    let mut changes = BTreeMap::<Change, BTreeSet<_>>::new();
    for (change, took, case) in seen.into_iter().flatten() {
        changes.entry(change).or_default().insert((took, case));
    }
    let trial = |(change, cases)| Trial { change, cases };
    Ok(changes.into_iter().map(trial).collect())
}
