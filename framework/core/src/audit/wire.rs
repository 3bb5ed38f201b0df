//! Mutants without an author: each change that can be made to what a correct implementation is asked and answers.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use rayon::prelude::*;
use serde::Serialize;

use super::rig::{Rig, grouped};
use crate::base::{Error, Globs, Result};
use crate::engine::comparisons::Comparisons;
use crate::engine::{Planned, thread_pool};
use crate::gate;
use crate::link::target::Target;
use crate::model::report::{Run, Status, Verdict};
use crate::model::{Seam, Settings};
use crate::seams::script::{Change, LoadedSuite};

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
        self.unbroken.verdict == Verdict::Pass
            && self.survivors.is_empty()
            && self.idle_waivers.is_empty()
    }
}

/// Tries each change that one of `only` matches, or with none, all. `progress` is given the number of rounds after each.
pub fn audit_wire(
    suite: &LoadedSuite,
    target: &Target,
    only: &[String],
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<WireAudit> {
    let profile = settings
        .profile
        .clone()
        .or_else(|| suite.definition().audit_profile.clone());
    let settings = &Settings {
        profile,
        ..settings.clone()
    };
    let unbroken = gate::run(Planned::new(suite, target, settings.clone())?, &|_| {})?;
    let (waived, survivors, idle_waivers) = Default::default();
    let mut audit = WireAudit {
        unbroken,
        caught: 0,
        waived,
        survivors,
        idle_waivers,
    };
    if audit.unbroken.verdict != Verdict::Pass {
        return Ok(audit);
    }
    let seam = |case: &usize| suite.cases()[*case].seam;
    let passed =
        (0..suite.cases().len()).filter(|case| audit.unbroken.cases[*case].status == Status::Pass);
    let (served, others): (Vec<_>, Vec<_>) = passed
        .filter(|case| ![Seam::Codec, Seam::Identifier].contains(&seam(case)))
        .partition(|case| seam(case).is_served());
    let jobs = match target {
        // A tap is found by its server's URL, so one server takes one change at a time.
        Target::Standing(_) => NonZeroUsize::new(1),
        _ => settings
            .jobs
            .or(NonZeroUsize::new(SERVERS_AT_ONCE).filter(|_| !served.is_empty())),
    };
    let (pool, comparisons) = (
        thread_pool(jobs, usize::MAX)?,
        Comparisons::of(suite, settings)?,
    );
    let rig = Rig {
        suite,
        target,
        settings,
        comparisons,
        catchers: Mutex::default(),
    };

    // The checks of a server may share what one of them asked, so each is watched alone.
    let groups: Vec<_> = served.chunks(1).chain([&others[..]]).collect();
    let seen = pool.install(|| {
        groups
            .par_iter()
            .with_max_len(1)
            .map(|cases| rig.survey(cases))
            .collect::<Result<Vec<_>>>()
    })?;
    let mut changes = BTreeMap::<Change, BTreeSet<_>>::new();
    seen.into_iter().flatten().for_each(|(change, took, case)| {
        _ = changes.entry(change).or_default().insert((took, case))
    });
    let only = Globs::new(only);
    let mut changes: Vec<_> = changes
        .into_iter()
        .map(|(change, cases)| (change.to_string(), change, cases))
        .collect();
    let waivers = || {
        suite
            .definition()
            .waivers
            .iter()
            .filter(|waiver| waiver.is_of_wire())
    };
    let is_idle = |glob: &&String| {
        let glob = Globs::new([glob]);
        !changes.iter().any(|(name, ..)| glob.matches(name))
    };
    audit.idle_waivers = waivers()
        .flat_map(|waiver| &waiver.only)
        .filter(is_idle)
        .cloned()
        .collect();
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
    let groups = grouped(
        changes
            .into_iter()
            .map(|(_, change, cases)| (change, cases))
            .collect(),
    );
    let sift = |group: &Vec<_>| rig.try_group(group).inspect(|_| progress(groups.len()));
    let fates = pool.install(|| {
        groups
            .par_iter()
            .with_max_len(1)
            .map(sift)
            .collect::<Result<Vec<_>>>()
    })?;
    audit.caught = fates.iter().map(|(caught, _)| caught).sum();
    for change in fates
        .into_iter()
        .flat_map(|(_, survivors)| survivors)
        .collect::<BTreeSet<_>>()
    {
        audit
            .survivors
            .entry(change.route.clone())
            .or_default()
            .push(change.what());
    }
    Ok(audit)
}
