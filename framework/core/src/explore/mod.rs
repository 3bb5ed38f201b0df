//! Compares implementations on inputs that grow from a suite's cases, to find the faults that no case shows.

mod aside;
mod findings;
mod grow;
mod panel;
mod pattern;
mod search;
mod shrink;
mod tree;
mod values;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::base::exact::Json;
use crate::base::{Error, Result};
use crate::engine::channel::Channel;
use crate::engine::comparisons::Comparisons;
use crate::engine::handshake::handshake;
use crate::engine::materialize::plain_request;
use crate::engine::{plan, thread_pool};
use crate::link::target::Target;
use crate::model::report::{BindingInfo, Obstacle};
use crate::model::{Contents, Seam, Settings, Skip};
use crate::seams::Request;
use crate::seams::script::LoadedSuite;
use aside::Aside;
pub use findings::{Findings, Found, Said};
use grow::{Grower, LONGEST_INPUT};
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

#[derive(Debug, Clone)]
struct Input {
    /// The case whose seam, kind, operation and comparison it has.
    case: usize,
    is_params: bool,
    bytes: Vec<u8>,
}

impl Input {
    fn of(suite: &Contents, at: usize) -> Option<Self> {
        let case = &suite.cases[at];
        let is_plain = [Seam::Codec, Seam::Identifier, Seam::Call].contains(&case.seam)
            && case.check.is_none()
            && case.steps.is_empty();
        let is_small = case
            .input
            .as_ref()
            .is_none_or(|input| input.size(&suite.files) <= LONGEST_INPUT);
        let input = match (is_plain && is_small).then(|| plain_request(case, suite))? {
            Request::Call { call, .. } if call.input.is_none() => Self {
                case: at,
                is_params: true,
                bytes: call.params.as_str().into(),
            },
            request => Self {
                case: at,
                is_params: false,
                bytes: request.input().into(),
            },
        };
        (input.bytes.len() <= LONGEST_INPUT).then_some(input)
    }

    fn params(&self) -> Option<Json> {
        std::str::from_utf8(&self.bytes)
            .ok()
            .filter(|_| self.is_params)?
            .parse()
            .ok()
    }

    fn is_sendable(&self) -> bool {
        !self.is_params || self.params().is_some()
    }
}

/// `progress` is given the findings after each batch, and whether any is new. An error from it ends the search.
pub fn explore(
    suite: &LoadedSuite,
    targets: &[Target],
    settings: &Settings,
    asked: Exploration,
    progress: &mut (dyn FnMut(&Findings, bool) -> Result<()> + Send),
) -> Result<Findings> {
    let profiles = targets
        .iter()
        .map(|target| suite.definition().profile(target.profile(settings)))
        .collect::<Result<Vec<_>>>()?;
    if let Some(other) = profiles.iter().find(|profile| profile.id != profiles[0].id) {
        let message = format!(
            "the implementations are of the profiles `{}` and `{}`",
            profiles[0].id, other.id
        );
        return Err(Error::new(
            message,
            "compare those of one profile, or name one with --profile",
        ));
    }
    let connectors = targets
        .iter()
        .map(|target| target.connector(suite, settings))
        .collect::<Result<Vec<_>>>()?;
    let comparisons = Comparisons::of(suite, settings)?;
    let (mut channels, mut bindings, mut plans) =
        (Vec::new(), Vec::<BindingInfo>::new(), Vec::new());
    for (target, connector) in targets.iter().zip(&connectors) {
        let mut greeted = handshake(&**connector, suite.definition())?;
        plans.push(plan::plan(suite, &greeted, &profiles[0], settings));
        let name = target
            .binding()
            .map_or(&greeted.binding.name, |binding| &binding.name)
            .clone();
        let is_taken = bindings.iter().any(|binding| binding.name == name);
        greeted.binding.name = if is_taken {
            format!("{name} ({})", bindings.len() + 1)
        } else {
            name
        };
        channels.push(Channel::new(&**connector, Some(greeted.link)));
        bindings.push(greeted.binding);
    }
    let (mut seeds, mut optional) = (Vec::new(), Vec::new());
    for input in (0..suite.cases().len()).filter_map(|case| Input::of(&suite.contents, case)) {
        let skips: Vec<&Skip> = plans
            .iter()
            .filter_map(|plan| plan[input.case].as_ref())
            .collect();
        match skips
            .iter()
            .all(|skip| skip.obstacle == Obstacle::Capability)
        {
            _ if skips.is_empty() => seeds.push(input),
            true if asked.sets_aside => optional.push(input),
            _ => {}
        }
    }
    lend_comparisons(&suite.contents, &mut seeds);
    if seeds.is_empty() {
        let help = "inputs grow from cases of the seams codec, identifier and call that have no steps, and that each implementation can run";
        return Err(Error::new(
            "the suite has no case to grow inputs from",
            help,
        ));
    }
    let findings = Findings {
        format: findings::FORMAT.to_owned(),
        suite: suite.definition().name.clone(),
        seed: asked.seed,
        tried: 0,
        accepted: 0,
        unconfirmed: 0,
        findings: Vec::new(),
        set_aside: Vec::new(),
    };
    thread_pool(
        settings.jobs.or(NonZeroUsize::new(targets.len())),
        targets.len(),
    )?
    .install(|| {
        let mut panel = Panel {
            suite: &suite.contents,
            comparisons: &comparisons,
            connectors: &connectors,
            channels,
        };
        let aside = Aside::learn(&mut panel, &optional);
        run(
            Search::new(panel, findings, &bindings, aside),
            seeds,
            asked,
            progress,
        )
    })
}

/// A refusal needs no comparison, but what grows from it may be accepted.
fn lend_comparisons(suite: &Contents, seeds: &mut [Input]) {
    let sort = |seed: &Input| {
        let case = &suite.cases[seed.case];
        (
            case.seam,
            &*case.kind,
            &*case.operation,
            case.params
                .as_ref()
                .filter(|_| !seed.is_params)
                .map(Json::as_str),
        )
    };
    let comparing = seeds
        .iter()
        .rev()
        .filter(|seed| suite.cases[seed.case].compare.is_some());
    let lenders: BTreeMap<_, _> = comparing.map(|seed| (sort(seed), seed.case)).collect();
    for seed in seeds
        .iter_mut()
        .filter(|seed| suite.cases[seed.case].is_refusal(&suite.definition))
    {
        seed.case = lenders.get(&sort(seed)).copied().unwrap_or(seed.case);
    }
}

fn run(
    mut search: Search<'_>,
    seeds: Vec<Input>,
    asked: Exploration,
    progress: &mut dyn FnMut(&Findings, bool) -> Result<()>,
) -> Result<Findings> {
    let began = Instant::now();
    search.deadline = if let Budget::Time(most) = asked.budget {
        began.checked_add(most)
    } else {
        None
    };
    let mut report =
        |search: &mut Search<'_>| progress(&search.findings, std::mem::take(&mut search.has_news));
    let room = |search: &Search<'_>| match asked.budget {
        Budget::Inputs(most) => (most - search.findings.tried).min(BATCH as u64) as usize,
        Budget::Time(most) => usize::from(began.elapsed() < most) * BATCH,
    };
    // A case on which they already differ would only breed more of the same.
    let (mut calm, mut rest) = (Vec::new(), &seeds[..]);
    while let Some(batch) = rest
        .split_off(..room(&search).min(rest.len()))
        .filter(|batch| !batch.is_empty())
    {
        let fates = search.try_all(batch, true);
        calm.extend(
            batch
                .iter()
                .zip(fates)
                .filter(|(_, fate)| *fate != Fate::Divisive)
                .map(|(input, _)| input.clone()),
        );
        report(&mut search)?;
    }
    let mut grower = Grower::new(asked.seed, if calm.is_empty() { seeds } else { calm });
    while let size @ 1.. = room(&search) {
        let batch: Vec<_> = (0..size).map(|_| grower.next()).collect();
        let fates = search.try_all(&batch, false);
        batch
            .iter()
            .zip(fates)
            .filter(|(_, fate)| *fate == Fate::Novel)
            .for_each(|(input, _)| grower.keep(input));
        report(&mut search)?;
    }
    Ok(search.findings)
}
