//! Mutants without an author: each change that can be made to what a correct implementation is asked and answers.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;

use super::auditor::first_failure;
use super::tapped::Tapped;
use crate::base::{Error, Globs, Result};
use crate::engine::comparisons::Comparisons;
use crate::engine::lane::{Bench, Lane};
use crate::engine::{Planned, thread_pool};
use crate::gate;
use crate::link::target::Target;
use crate::model::report::{Run, Status, Verdict};
use crate::model::{Seam, Settings};
use crate::seams::script::{Change, LoadedSuite, Tap};

const SERVERS_AT_ONCE: usize = 8;

/// What an audit of the wire found.
#[derive(Debug, Clone, Serialize)]
pub struct WireAudit {
    /// The run of the unbroken implementation. Unless it passes, no change is tried.
    #[serde(skip)]
    pub unbroken: Run,
    /// How many changes some case failed twice.
    pub caught: usize,
    /// How many were not tried, for each reason.
    pub waived: BTreeMap<String, usize>,
    /// What was changed unnoticed, by route.
    pub survivors: BTreeMap<String, Vec<String>>,
    /// The globs of waivers that match no change.
    pub idle_waivers: Vec<String>,
}

impl WireAudit {
    /// Whether every change is caught or waived.
    pub fn passed(&self) -> bool {
        self.unbroken.verdict == Verdict::Pass && self.survivors.is_empty() && self.idle_waivers.is_empty()
    }
}

struct Rig<'a> {
    suite: &'a LoadedSuite,
    target: &'a Target,
    settings: &'a Settings,
    comparisons: Comparisons,
    /// The cases that have caught a change on each route, the latest last. They are tried first.
    catchers: Mutex<Vec<(String, usize)>>,
}

impl Rig<'_> {
    fn with_tap<T>(
        &self,
        tap: &Arc<Tap>,
        cases: &[usize],
        work: impl FnOnce(&Bench<'_>, &mut Lane<'_>) -> T,
    ) -> Result<T> {
        let correct = self.target.connector(self.suite, self.settings)?;
        let connector = Tapped { correct: &*correct, tap: Arc::clone(tap) };
        let mut bench = Bench::new(self.suite, &connector, &self.comparisons, self.target, self.settings, cases);
        bench.stage.tap = Some(Arc::clone(tap));
        Ok(work(&bench, &mut Lane::new(&bench, None)))
    }

    /// Each change that could be made in these cases, with the case and how long that takes.
    fn survey(&self, cases: &[usize]) -> Result<Vec<(Change, Duration, usize)>> {
        let tap = Arc::default();
        self.with_tap(&tap, cases, |_, lane| {
            let one = |case: &usize| {
                let began = Instant::now();
                lane.run(&[*case]);
                let (took, case) = (began.elapsed(), *case);
                tap.take_possible().into_iter().map(move |change| (change, took, case))
            };
            cases.iter().flat_map(one).collect()
        })
    }

    /// Whether it is caught; `None` if what it changes did not come again, as a heartbeat need not.
    fn catches(&self, change: &Change, mut cases: Vec<usize>) -> Result<Option<bool>> {
        let catchers = || self.catchers.lock().unwrap_or_else(PoisonError::into_inner);
        let recent: Vec<_> =
            catchers().iter().filter(|(route, _)| *route == change.route).map(|(_, case)| *case).collect();
        cases.sort_by_key(|case| std::cmp::Reverse(recent.iter().position(|recent| recent == case)));
        let tap = Arc::new(Tap::making(change.clone()));
        let caught = self.with_tap(&tap, &cases, |bench, lane| first_failure(bench, lane, &cases))?;
        if let Some(catcher) = caught.map(|(case, _)| (change.route.clone(), case)) {
            let mut catchers = catchers();
            catchers.retain(|known| *known != catcher);
            catchers.push(catcher);
        }
        Ok(tap.was_made().then_some(caught.is_some()))
    }
}

/// Tries each change that one of `only` matches, or with none, all. `progress` is given their number after each.
pub fn audit_wire(
    suite: &LoadedSuite,
    target: &Target,
    only: &[String],
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<WireAudit> {
    let profile = settings.profile.clone().or_else(|| suite.definition().audit_profile.clone());
    let settings = &Settings { profile, ..settings.clone() };
    let unbroken = gate::run(Planned::new(suite, target, settings.clone())?, &|_| {})?;
    let (waived, survivors, idle_waivers) = Default::default();
    let mut audit = WireAudit { unbroken, caught: 0, waived, survivors, idle_waivers };
    if audit.unbroken.verdict != Verdict::Pass {
        return Ok(audit);
    }
    let seam = |case: &usize| suite.cases()[*case].seam;
    let passed = (0..suite.cases().len()).filter(|case| audit.unbroken.cases[*case].status == Status::Pass);
    let (served, others): (Vec<_>, Vec<_>) = passed
        .filter(|case| ![Seam::Codec, Seam::Identifier].contains(&seam(case)))
        .partition(|case| seam(case).is_served());
    let jobs = match target {
        // A tap is found by its server's URL, so one server takes one change at a time.
        Target::Standing(_) => NonZeroUsize::new(1),
        _ => settings.jobs.or(NonZeroUsize::new(SERVERS_AT_ONCE).filter(|_| !served.is_empty())),
    };
    let (pool, comparisons) = (thread_pool(jobs, usize::MAX)?, Comparisons::of(suite, settings)?);
    let rig = Rig { suite, target, settings, comparisons, catchers: Mutex::default() };

    // The checks of a server may share what one of them asked, so each is watched alone.
    let groups: Vec<_> = served.chunks(1).chain([&others[..]]).collect();
    let seen =
        pool.install(|| groups.par_iter().with_max_len(1).map(|cases| rig.survey(cases)).collect::<Result<Vec<_>>>())?;
    let (mut seen, mut changes) = (seen.concat(), BTreeMap::<Change, Vec<usize>>::new());
    seen.sort_by_key(|(_, took, _)| *took);
    seen.into_iter().for_each(|(change, _, case)| changes.entry(change).or_default().push(case));
    let only = Globs::new(only);
    let mut changes: Vec<_> = changes.into_iter().map(|(change, cases)| (change.to_string(), change, cases)).collect();
    let waivers = || suite.definition().waivers.iter().filter(|waiver| waiver.is_of_wire());
    let is_idle = |glob: &&String| {
        let glob = Globs::new([glob]);
        !changes.iter().any(|(name, ..)| glob.matches(name))
    };
    audit.idle_waivers = waivers().flat_map(|waiver| &waiver.only).filter(is_idle).cloned().collect();
    changes.retain(|(name, ..)| only.selects(name));
    if changes.is_empty() {
        let help = "it changes what passes over HTTP, and the answers of calls and runners; a glob is matched against `ROUTE CHANGE`";
        return Err(Error::new("--wire has nothing to change", help));
    }
    for waiver in waivers() {
        let (globs, before) = (Globs::new(&waiver.only), changes.len());
        changes.retain(|(name, ..)| !globs.selects(name));
        *audit.waived.entry(waiver.reason.clone()).or_default() += before - changes.len();
    }
    let try_one = |(_, change, cases): &(String, Change, Vec<usize>)| {
        rig.catches(change, cases.clone()).inspect(|_| progress(changes.len()))
    };
    let fates = pool.install(|| changes.par_iter().with_max_len(1).map(try_one).collect::<Result<Vec<_>>>())?;
    for ((_, change, _), fate) in changes.iter().zip(fates) {
        match fate {
            Some(true) => audit.caught += 1,
            Some(false) => audit.survivors.entry(change.route.clone()).or_default().push(change.what()),
            None => {}
        }
    }
    Ok(audit)
}
