//! Joins the shards of a run, and the runs of several reports.

use std::collections::{HashMap, HashSet};

use super::verdict::conclude;
use crate::base::{Error, Result};
use crate::model::report::{Exchange, Obstacle, Report, Run};

#[inline]
pub(super) fn merge(reports: Vec<Report>) -> Result<Report> {
    let mut groups: Vec<Vec<Run>> = Vec::new();
    let mut unavailable = Vec::new();
    for report in reports {
        unavailable.extend(report.unavailable);
        for run in report.runs {
            let name = &run.suite.name;
            let is_of_suite = |group: &[Run]| group[0].suite.name == *name;
            if let Some(group) = groups.iter().find(|group| is_of_suite(group))
                && group[0].suite.digest != run.suite.digest
            {
                let message =
                    format!("the reports have two different digests of the suite `{name}`");
                let help = "run them all with one version of the suite; to compare versions, use \
                            `plumbline diff`";
                return Err(Error::new(message, help));
            }
            let mut of_suite = groups.iter_mut().filter(|group| is_of_suite(group));
            match of_suite.find(|group| group[0].binding.name == run.binding.name) {
                Some(group) => group.push(run),
                None => groups.push(vec![run]),
            }
        }
    }
    let runs = groups.into_iter().map(join).collect::<Result<Vec<_>>>()?;
    let names = |run: &Run| (run.suite.name.clone(), run.binding.name.clone());
    let mut seen: HashSet<_> = runs.iter().map(names).collect();
    unavailable.retain(|absent| seen.insert((absent.suite.clone(), absent.binding.clone())));
    Ok(Report::new(runs, unavailable))
}

#[inline]
fn join(mut shards: Vec<Run>) -> Result<Run> {
    shards.sort_by_key(|run| run.shard.map(|shard| shard.index));
    let mut whole = shards[0].clone();
    let place = format!("{} on {}", whole.suite.name, whole.binding.name);
    check_shards(&shards).map_err(|fault| fault.at(place))?;
    if shards.len() > 1 {
        join_cases(&shards, &mut whole)?;
    }
    for shard in &shards[1..] {
        whole.started = whole.started.min(shard.started.clone());
        whole.duration_ms = whole.duration_ms.max(shard.duration_ms);
        whole.replayed |= shard.replayed;
        extend_once(&mut whole.problems, &shard.problems);
        extend_once(&mut whole.warnings, &shard.warnings);
    }
    // Each shard has its own budget, so a fact on which they differ is given for each.
    for (name, fact) in &mut whole.facts {
        let each = || shards.iter().map(|shard| shard.facts.get(name));
        if each().any(|own| own != Some(fact)) {
            *fact = each().map(|own| own.cloned().unwrap_or_default()).collect();
        }
    }
    whole.shard = None;
    conclude(&mut whole);
    Ok(whole)
}

/// Takes each case from the shard that ran it, and numbers the evidence afresh.
#[inline]
fn join_cases(shards: &[Run], whole: &mut Run) -> Result<()> {
    whole.cases.clear();
    whole.evidence.clear();
    let mut numbers = HashMap::new();
    for at in 0..shards[0].cases.len() {
        // A case that no shard selected is the same in all of them.
        let owns = |shard: &Run| shard.cases[at].details().obstacle != Some(Obstacle::Shard);
        let Some(owner) = shards.iter().position(owns) else {
            let message = format!("no shard has the case `{}`", shards[0].cases[at].id);
            return Err(Error::new(message, "run every shard again"));
        };
        let mut case = shards[owner].cases[at].clone();
        for attempt in case.attempts_mut() {
            let renumbered = shards[owner].evidence_of(attempt).map(|exchange| {
                *numbers.entry((owner, exchange.id)).or_insert_with(|| {
                    let id = whole.evidence.len() as u64 + 1;
                    let exchange = exchange.clone();
                    whole.evidence.push(Exchange { id, ..exchange });
                    id
                })
            });
            attempt.evidence = renumbered.collect();
        }
        whole.cases.push(case);
    }
    Ok(())
}

fn check_shards(shards: &[Run]) -> Result<()> {
    let place = |run: &Run| run.shard.map_or((1, 1), |shard| (shard.index, shard.count));
    let first = &shards[0];
    let (_, count) = place(first);
    let is_repeat = |pair: &[Run]| place(&pair[0]) == place(&pair[1]);
    if shards.iter().any(|run| place(run).1 != count) || shards.windows(2).any(is_repeat) {
        let help = "give each shard of one split once; runs of two implementations need two \
                    names, which --name gives";
        return Err(Error::new("the runs overlap", help));
    }
    for index in 1..=count {
        if !shards.iter().any(|run| place(run).0 == index) {
            let message = format!("the shard {index}/{count} is missing");
            return Err(Error::new(message, "give every shard's report"));
        }
    }
    let label = |run: &Run| run.baseline.as_ref().map(|baseline| baseline.label.clone());
    let is_alike = |run: &Run| {
        let ids = run.cases.iter().map(|case| &case.id);
        run.binding.version == first.binding.version
            && run.binding.capabilities == first.binding.capabilities
            && run.profile.id == first.profile.id
            && run.selection == first.selection
            && label(run) == label(first)
            && ids.eq(first.cases.iter().map(|case| &case.id))
    };
    if !shards.iter().all(is_alike) {
        let message =
            "the shards differ in version, capabilities, profile, selection, baseline or cases";
        return Err(Error::new(message, "run them all alike"));
    }
    Ok(())
}

fn extend_once<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
