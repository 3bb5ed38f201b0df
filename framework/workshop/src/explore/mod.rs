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
mod shrink;
mod tree;
mod values;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plumbline::Error;
use plumbline::driver::{Comparisons, Executor, Plan, Settings, thread_pool};
use plumbline::report::{BindingInfo, Obstacle};
use plumbline::suite::{Definition, LoadedSuite, Profile, Target};

use crate::Result;
use aside::Aside;
use contract::Contract;
pub use findings::{Answer, Findings, Found, Said};
use grow::Grower;
use input::Input;
use panel::Panel;
use search::{Fate, Search};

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

    let mut seeds = Vec::new();
    let mut optional = Vec::new();
    for (at, case) in suite.cases().iter().enumerate() {
        let Some(input) = Input::of(case.into_owned(), suite) else {
            continue;
        };
        let skips: Vec<_> = plans.iter().filter_map(|plan| plan.skip(at)).collect();
        let is_optional = skips
            .iter()
            .all(|skip| skip.obstacle == Obstacle::Capability);
        if skips.is_empty() {
            seeds.push(input);
        } else if asked.sets_aside && is_optional {
            optional.push(input);
        }
    }
    lend_comparisons(definition, &mut seeds);
    if seeds.is_empty() {
        let help = "inputs grow from cases of the seams codec, identifier and call that have no \
            steps, and that each implementation can run";
        let message = "the suite has no case to grow inputs from";
        return Err(Error::new(message, help));
    }
    let findings = Findings::new(definition, &bindings, asked.seed);
    let jobs = settings.jobs.or(NonZeroUsize::new(targets.len()));
    thread_pool(jobs, targets.len())?.install(|| {
        let mut panel = Panel::new(definition, &comparisons, &executors);
        let aside = Aside::learn(&mut panel, &optional);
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

/// A refusal needs no comparison, but what grows from it may be accepted, so it borrows that of the
/// first case of its sort.
fn lend_comparisons(definition: &Definition, inputs: &mut [Input]) {
    let sort = |input: &Input| {
        let case = input.case();
        let asked = case.kind().or(case.operation()).map(str::to_owned);
        let fixed_params = case.params().filter(|_| !input.is_params);
        let fixed_params = fixed_params.map(|params| params.as_str().to_owned());
        (case.seam(), asked, fixed_params)
    };
    let mut lenders = BTreeMap::new();
    for input in inputs.iter() {
        if input.case().compare().is_some() {
            lenders.entry(sort(input)).or_insert(input.seed.clone());
        }
    }
    for input in inputs {
        if input.case().is_refusal(definition)
            && let Some(lender) = lenders.get(&sort(input))
        {
            input.seed = Arc::clone(lender);
        }
    }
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
    Ok(search.findings)
}
