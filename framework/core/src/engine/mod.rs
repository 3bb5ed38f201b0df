//! The one engine behind every way in: handshake, plan, execute, blame, confirm.

mod attempt;
pub(crate) mod channel;
pub(crate) mod comparisons;
mod describe;
mod execute;
#[cfg(feature = "git")]
pub(crate) mod git;
pub(crate) mod handshake;
mod health;
pub(crate) mod lane;
pub(crate) mod materialize;
pub(crate) mod plan;
mod result;
mod steps;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant, SystemTime};

use comparisons::Comparisons;
pub use describe::describe_input;

use crate::base::{Error, Result, limits};
use crate::link::target::Target;
use crate::link::{Connector, Early, Link};
use crate::load;
use crate::model::baseline::Baseline;
use crate::model::report::{
    BindingInfo, CaseResult, CorpusInfo, Obstacle, Problem, ProblemKind, Run, SuiteInfo, Verdict,
};
use crate::model::{Case, Contents, Profile, Settings, Skip};
use crate::seams::script::LoadedSuite;

/// A further worker is worth its start once the run has lasted this many starts.
const STARTS_WAITED: u32 = 4;
/// A worker that started early answers at once, which says nothing of what the next will cost.
const QUICKEST_START: Duration = Duration::from_millis(5);

/// A run that has been checked and planned, and has executed nothing yet.
pub struct Planned<'a> {
    suite: &'a LoadedSuite,
    settings: Settings,
    connector: Box<dyn Connector>,
    /// The worker that answered the handshake, kept for the first lane.
    spare: Option<Box<dyn Link>>,
    head_start: Duration,
    comparisons: Comparisons,
    target: Target,
    binding: BindingInfo,
    profile: Profile,
    baseline: Option<Baseline>,
    warnings: Vec<String>,
    plan: Vec<Option<Skip>>,
}

/// A run with every status and no verdict yet, and what the gate needs to give it one.
pub(crate) struct Executed<'a> {
    pub run: Run,
    pub suite: &'a Contents,
    pub settings: Settings,
    pub baseline: Option<Baseline>,
}

impl<'a> Planned<'a> {
    /// Refuses invalid input, greets the binding and plans. Execute on the same thread.
    pub fn new(suite: &'a LoadedSuite, target: &Target, settings: Settings) -> Result<Self> {
        Self::starting_with(None, suite, target, settings)
    }

    pub(crate) fn starting_with(
        early: Option<Early>,
        suite: &'a LoadedSuite,
        target: &Target,
        settings: Settings,
    ) -> Result<Self> {
        let profile = suite.definition().profile(target.profile(&settings))?;
        plan::check_selection(suite, &profile, &settings)?;
        if let Some(option) = suite.aim().and_then(|aim| {
            aim.chosen_by
                .filter(|_| !matches!(target, Target::Standing(at) if at == aim))
        }) {
            return Err(Error::new(
                format!(
                    "--{option} names what to run against, and so does another flag or a binding"
                ),
                "keep one of the two",
            ));
        }
        target.binding().map_or(Ok(()), |binding| {
            suite.script.check_options(&binding.options)
        })?;
        let baseline = load::baseline::open(&settings, &suite.contents)?;
        let mut connector = target.connector(suite, &settings)?;
        early.into_iter().for_each(|early| connector.adopt(early));
        let comparisons = Comparisons::of(suite, &settings)?;
        let greeted = handshake::handshake(&*connector, suite.definition())?;
        let plan = plan::plan(suite, &greeted, &profile, &settings);
        let (mut binding, mut warnings) = (greeted.binding, greeted.warnings);
        if let Some(name) = settings
            .name
            .as_ref()
            .or(target.binding().map(|registered| &registered.name))
        {
            binding.name.clone_from(name);
        }
        warnings.extend(target.warning(&binding.seams));
        if suite.corpus().is_some() && !suite.has_pinned_corpus() {
            warnings.push(
                "the corpus is not the pinned one, so its cases may differ from those that others run".to_owned(),
            );
        }
        let is_sparing =
            connector.pipelines() && settings.jobs.or(suite.definition().jobs).is_none();
        Ok(Self {
            suite,
            connector,
            spare: Some(greeted.link),
            head_start: if is_sparing {
                greeted.took.max(QUICKEST_START) * STARTS_WAITED
            } else {
                Duration::ZERO
            },
            comparisons,
            target: target.clone(),
            warnings,
            plan,
            binding,
            profile,
            baseline,
            settings,
        })
    }

    /// Leaves out the cases that a front end's own filters reject.
    pub(crate) fn narrow(&mut self, filters: Vec<String>, chosen: &[bool]) {
        for (step, _) in self
            .plan
            .iter_mut()
            .zip(chosen)
            .filter(|(_, chosen)| !**chosen)
        {
            *step = Some(Skip {
                obstacle: Obstacle::Selection,
                reason: "not selected".to_owned(),
            });
        }
        self.settings.only = if filters.is_empty() {
            vec!["--ignored".to_owned()]
        } else {
            filters
        };
    }

    /// The cases that will run.
    pub(crate) fn runnable(&self) -> Vec<usize> {
        (0..self.plan.len())
            .filter(|case| self.plan[*case].is_none())
            .collect()
    }

    /// How many cases will run.
    pub fn size(&self) -> usize {
        self.runnable().len()
    }

    /// For each case, whether it is a skip that the baseline, if any, allows.
    pub(crate) fn harmless_skips(&self) -> Vec<bool> {
        let allowed = |case: &Case, skip: &Skip| {
            let judged = matches!(skip.obstacle, Obstacle::Seam | Obstacle::Capability);
            !judged
                || self
                    .baseline
                    .as_ref()
                    .is_none_or(|baseline| !baseline.used_to_run(&case.id))
        };
        self.suite
            .cases()
            .iter()
            .zip(&self.plan)
            .map(|(case, step)| step.as_ref().is_some_and(|skip| allowed(case, skip)))
            .collect()
    }

    /// Executes and confirms. `progress` is told how many more cases are done.
    pub(crate) fn execute(mut self, progress: &(dyn Fn(usize) + Sync)) -> Result<Executed<'a>> {
        let (started, clock) = (SystemTime::now(), Instant::now());
        let (cases, spare) = (self.runnable(), self.spare.take());
        let bench = lane::Bench::new(
            self.suite,
            &*self.connector,
            &self.comparisons,
            &self.target,
            &self.settings,
            &cases,
        );
        let jobs = self.settings.jobs.or(self.suite.definition().jobs);
        let mut executed = thread_pool(jobs, cases.len())?.install(|| {
            execute::execute(
                &bench,
                self.baseline.as_ref(),
                &cases,
                (spare, self.head_start),
                progress,
            )
        });

        let steps = self
            .suite
            .cases()
            .iter()
            .zip(std::mem::take(&mut self.plan))
            .enumerate();
        let results = steps
            .map(|(index, (case, skip))| CaseResult {
                duration_us: bench.took(index),
                ..self.result(
                    case,
                    skip.map_or_else(|| Ok(executed.confirmed(index)), Err),
                )
            })
            .collect();
        let unreproduced = executed.unreproduced.into_iter().map(|fault| Problem {
            kind: ProblemKind::Unreproduced,
            message: format!(
                "the binding failed once and no replay repeated it: {fault}; look for state kept between calls"
            ),
        });
        let definition = self.suite.definition();
        let mut run = Run {
            suite: SuiteInfo {
                name: definition.name.clone(),
                version: definition.version.clone(),
                digest: self.suite.digest().to_owned(),
                spec_source: definition.spec.source.clone(),
                spec_revision: definition.spec.revision.clone(),
                corpus: self
                    .suite
                    .contents
                    .corpus
                    .as_ref()
                    .map(|corpus| CorpusInfo {
                        digest: corpus.digest.clone(),
                        pinned: corpus.is_pinned,
                    }),
                clauses: definition.clauses.clone(),
                index: Default::default(),
            },
            binding: self.binding,
            verdict: Verdict::Incomplete,
            started: humantime::format_rfc3339_millis(started).to_string(),
            duration_ms: clock.elapsed().as_millis() as u64,
            profile: self.profile,
            selection: self.settings.selection(),
            shard: self.settings.shard,
            baseline: None,
            replayed: false,
            facts: Default::default(),
            rerun: format!(
                "{}{}",
                self.settings.hints.rerun, self.settings.hints.case_prefix
            ),
            evidence: Vec::new(),
            bless: self.settings.hints.bless.clone(),
            problems: unreproduced.collect(),
            warnings: self.warnings,
            cases: results,
        };
        bench.stage.ledger.settle(&mut run);
        let secrets = bench.stage.ledger.secrets();
        // Before, since finishing may store the evidence; after, since it may add to the run.
        run.redact(&secrets);
        if let Some(finish) = self.suite.script.finish {
            finish(self.suite, &bench.stage.ledger.shared, &mut run)?;
            run.redact(&secrets);
        }
        Ok(Executed {
            run,
            suite: &self.suite.contents,
            settings: self.settings,
            baseline: self.baseline,
        })
    }
}

pub(crate) fn thread_pool(jobs: Option<NonZeroUsize>, work: usize) -> Result<rayon::ThreadPool> {
    let jobs = jobs
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.min(work).max(1))
        .stack_size(limits::STACK_BYTES)
        .build();
    pool.map_err(|cause| {
        Error::new(
            format!("cannot start {jobs} threads: {cause}"),
            "ask for fewer jobs",
        )
    })
}
