//! Compares implementations on inputs that grow from a suite's cases, to find the
//! faults that no case shows.

mod aside;
mod cause;
mod contract;
mod findings;
mod grow;
mod input;
mod panel;
mod pattern;
mod search;
mod seeds;
mod shrink;
mod tree;
mod values;

use std::num::NonZeroUsize;

use std::time::{Duration, Instant};

use plumbline::Error;
use plumbline::driver::{Comparisons, Executor, Plan, Settings, thread_pool};
use plumbline::report::BindingInfo;
use plumbline::suite::{Definition, LoadedSuite, Profile, Target};

use crate::Result;
use aside::Aside;
use contract::Contract;
pub use findings::{Answer, Findings, Found, Said};
use grow::Grower;
use input::Input;
use panel::Panel;
use search::{Fate, Search};
use seeds::Seeds;

const BATCH: usize = 256;

/// When exploring ends.
#[derive(Debug, Clone, Copy)]
pub enum Budget {
    /// After this many inputs.
    Inputs(u64),
    /// After this long.
    Time(Duration),
}

/// What the user asks of exploring.
#[derive(Debug, Clone, Copy)]
pub struct Exploration {
    /// What the inputs are drawn from.
    pub seed: u64,
    /// When it ends.
    pub budget: Budget,
    /// Whether to set aside what a capability explains.
    pub sets_aside: bool,
}

/// `progress` is given the findings after each batch, and whether any is new.
/// An error from it ends the search.
pub fn explore(
    suite: &LoadedSuite,
    targets: &[Target],
    settings: &Settings,
    asked: Exploration,
    progress: &mut (dyn FnMut(&Findings, bool) -> Result<()> + Send),
) -> Result<Findings> {
    let definition = suite.definition();
    let profile = common_profile(definition, targets, settings)?;
    let comparisons = Comparisons::of(suite, settings)?.under(&profile);
    let executor = |target| Executor::new(suite, target, settings, comparisons.clone());
    let executors: Vec<_> = targets.iter().map(executor).collect::<Result<_>>()?;
    let plans = executors.iter().map(|one| one.plan(&profile, settings));
    let plans: Vec<_> = plans.collect::<Result<_>>()?;
    let bindings = named_apart(targets, &plans);

    let mut findings = Findings::new(definition, &bindings, asked.seed);
    let Seeds {
        common: seeds,
        optional,
    } = Seeds::choose(suite, &profile, &plans, &mut findings);
    if seeds.is_empty() {
        let help = "inputs grow from cases of the seams codec, identifier and call that have no \
            steps, and that each implementation can run";
        let message = "the suite has no case to grow inputs from";
        return Err(Error::new(message, help));
    }
    let jobs = settings.jobs.or(NonZeroUsize::new(targets.len()));
    thread_pool(jobs, targets.len())?.install(|| {
        let mut panel = Panel::new(definition, &comparisons, &executors);
        let aside = if asked.sets_aside {
            Aside::learn(&mut panel, &optional, &seeds)
        } else {
            Aside::default()
        };
        let contract = Contract::of(&seeds);
        let search = Search::new(panel, findings, &bindings, aside, &contract);
        run(search, seeds, asked, progress)
    })
}

fn common_profile(
    definition: &Definition,
    targets: &[Target],
    settings: &Settings,
) -> Result<Profile> {
    let asked = settings.profile.as_deref();
    let first = definition.profile(targets.first().and_then(|target| target.profile(asked)))?;
    for target in targets {
        let other = definition.profile(target.profile(asked))?;
        if other.id != first.id {
            let message = format!(
                "the implementations are of the profiles `{}` and `{}`",
                first.id, other.id
            );
            let help = "compare those of one profile, or name one with --profile";
            return Err(Error::new(message, help));
        }
    }
    Ok(first)
}

/// What each implementation said of itself, with a number after a name that is taken.
fn named_apart(targets: &[Target], plans: &[Plan]) -> Vec<BindingInfo> {
    let mut bindings: Vec<BindingInfo> = Vec::new();
    for (target, plan) in targets.iter().zip(plans) {
        let mut binding = plan.binding().clone();
        if let Some(registered) = target.binding() {
            registered.name().clone_into(&mut binding.name);
        }
        if bindings.iter().any(|earlier| earlier.name == binding.name) {
            binding.name = format!("{} ({})", binding.name, bindings.len() + 1);
        }
        bindings.push(binding);
    }
    bindings
}

fn run(
    mut search: Search<'_>,
    seeds: Vec<Input>,
    asked: Exploration,
    progress: &mut dyn FnMut(&Findings, bool) -> Result<()>,
) -> Result<Findings> {
    let began = Instant::now();
    if let Budget::Time(most) = asked.budget {
        search.deadline = began.checked_add(most);
    }
    let mut report =
        |search: &mut Search<'_>| progress(&search.findings, std::mem::take(&mut search.has_news));
    let room = |search: &Search<'_>| match asked.budget {
        Budget::Inputs(most) => (most - search.findings.tried).min(BATCH as u64) as usize,
        Budget::Time(most) if began.elapsed() < most => BATCH,
        Budget::Time(_) => 0,
    };
    // A case on which they already differ would only breed more of the same.
    let mut calm = Vec::new();
    let mut rest = &seeds[..];
    while let size @ 1.. = room(&search).min(rest.len()) {
        let (batch, later) = rest.split_at(size);
        rest = later;
        for (input, fate) in batch.iter().zip(search.try_all(batch, true)) {
            if fate != Fate::Divisive {
                calm.push(input.clone());
            }
        }
        report(&mut search)?;
    }
    if !rest.is_empty() {
        let reason = "the search ended before it reached them".to_owned();
        search.findings.left_out.insert(reason, rest.len());
    }
    let mut grower = Grower::new(
        asked.seed,
        if calm.is_empty() { seeds } else { calm },
        search.contract,
    );
    while let size @ 1.. = room(&search) {
        let batch: Vec<_> = (0..size).map(|_| grower.next()).collect();
        for (input, fate) in batch.iter().zip(search.try_all(&batch, false)) {
            if fate == Fate::Novel {
                grower.keep(input);
            }
        }
        report(&mut search)?;
    }
    for (at, fault) in search.panel.finish() {
        let name = &search.findings.bindings[at].name;
        search
            .findings
            .gaps
            .push(format!("{name} failed after its last answer: {fault}"));
    }
    Ok(search.findings)
}
