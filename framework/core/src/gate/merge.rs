//! Joins the shards of a run, and the runs of several reports.

use std::collections::{HashMap, HashSet};

use crate::base::{Error, Result};
use crate::model::report::{Exchange, Obstacle, Report, Run};

#[inline]
pub(super) fn merge(reports: Vec<Report>) -> Result<Report> {
    let (mut groups, mut unavailable): (Vec<Vec<Run>>, Vec<_>) = Default::default();
    for report in reports {
        unavailable.extend(report.unavailable);
        for run in report.runs {
            let mut of_suite = groups
                .iter_mut()
                .filter(|group| group[0].suite.name == run.suite.name)
                .peekable();
            if of_suite
                .peek()
                .is_some_and(|group| group[0].suite.digest != run.suite.digest)
            {
                let message = format!(
                    "the reports have two different digests of the suite `{}`",
                    run.suite.name
                );
                return Err(Error::new(
                    message,
                    "run them all with one version of the suite; to compare versions, use `plumbline diff`",
                ));
            }
            match of_suite.find(|group| group[0].binding.name == run.binding.name) {
                Some(group) => group.push(run),
                None => groups.push(vec![run]),
            }
        }
    }
    let runs = groups.into_iter().map(join).collect::<Result<Vec<_>>>()?;
    let mut seen: HashSet<_> = runs
        .iter()
        .map(|run| (run.suite.name.clone(), run.binding.name.clone()))
        .collect();
    unavailable.retain(|absent| seen.insert((absent.suite.clone(), absent.binding.clone())));
    Ok(Report::new(runs, unavailable))
}

#[inline]
fn join(mut shards: Vec<Run>) -> Result<Run> {
    shards.sort_by_key(|run| run.shard.map(|shard| shard.index));
    check_shards(&shards).map_err(|fault| {
        fault.at(format!(
            "{} on {}",
            shards[0].suite.name, shards[0].binding.name
        ))
    })?;
    let mut whole = shards[0].clone();
    if shards.len() > 1 {
        (whole.cases, whole.evidence) = Default::default();
        let mut numbers = HashMap::new();
        for at in 0..shards[0].cases.len() {
            // A case that no shard selected is the same in all of them.
            let owner = shards
                .iter()
                .position(|shard| shard.cases[at].details().obstacle != Some(Obstacle::Shard));
            let owner = owner.ok_or_else(|| {
                Error::new(
                    format!("no shard has the case `{}`", shards[0].cases[at].id),
                    "run every shard again",
                )
            })?;
            let mut case = shards[owner].cases[at].clone();
            for attempt in case.attempts_mut() {
                let renumbered = shards[owner].evidence_of(attempt).map(|exchange| {
                    *numbers.entry((owner, exchange.id)).or_insert_with(|| {
                        whole.evidence.push(Exchange {
                            id: whole.evidence.len() as u64 + 1,
                            ..exchange.clone()
                        });
                        whole.evidence.len() as u64
                    })
                });
                attempt.evidence = renumbered.collect();
            }
            whole.cases.push(case);
        }
    }
    for shard in &shards[1..] {
        whole.started = whole.started.min(shard.started.clone());
        whole.duration_ms = whole.duration_ms.max(shard.duration_ms);
        whole.replayed |= shard.replayed;
        extend_once(&mut whole.problems, &shard.problems);
        extend_once(&mut whole.warnings, &shard.warnings);
    }
    // Each shard has its own budget, so a fact on which they differ is given for each.
    for (name, fact) in whole.facts.iter_mut().filter(|(name, fact)| {
        shards
            .iter()
            .any(|shard| shard.facts.get(*name) != Some(fact))
    }) {
        *fact = shards
            .iter()
            .map(|shard| shard.facts.get(name).cloned().unwrap_or_default())
            .collect();
    }
    whole.shard = None;
    super::verdict::conclude(&mut whole);
    Ok(whole)
}

fn check_shards(shards: &[Run]) -> Result<()> {
    let place = |run: &Run| run.shard.map_or((1, 1), |shard| (shard.index, shard.count));
    let (first, (_, count)) = (&shards[0], place(&shards[0]));
    if shards.iter().any(|run| place(run).1 != count)
        || shards
            .windows(2)
            .any(|pair| place(&pair[0]) == place(&pair[1]))
    {
        let help = "give each shard of one split once; runs of two implementations need two names, which --name gives";
        return Err(Error::new("the runs overlap", help));
    }
    if let Some(missing) =
        (1..=count).find(|index| !shards.iter().any(|run| place(run).0 == *index))
    {
        return Err(Error::new(
            format!("the shard {missing}/{count} is missing"),
            "give every shard's report",
        ));
    }
    let is_alike = |run: &Run| {
        let asked = |run: &Run| {
            (
                run.binding.version.clone(),
                run.binding.capabilities.clone(),
                run.profile.id.clone(),
                run.selection.clone(),
            )
        };
        asked(run) == asked(first)
            && run
                .cases
                .iter()
                .map(|case| &case.id)
                .eq(first.cases.iter().map(|case| &case.id))
    };
    match shards.iter().all(is_alike) {
        true => Ok(()),
        false => Err(Error::new(
            "the shards differ in version, capabilities, profile, selection or cases",
            "run them all alike",
        )),
    }
}

fn extend_once<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
