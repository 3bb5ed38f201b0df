//! The one engine behind every way in: handshake, plan, execute, blame, confirm.

mod attempt;
mod channel;
mod comparisons;
mod describe;
mod execute;
mod executor;
#[cfg(feature = "git")]
pub(crate) mod git;
mod handshake;
mod health;
mod lane;
mod materialize;
mod plan;
mod result;
mod selection;
mod steps;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::base::output::Output;
use crate::base::{Error, Result, limits};
use crate::link::Early;
use crate::load;
use crate::model::baseline::Baseline;
use crate::model::report::{
    CaseResult, CorpusInfo, Obstacle, Problem, ProblemKind, Run, SuiteInfo, Verdict,
};
use crate::model::{Profile, Settings};
use crate::seams::Target;
use crate::seams::script::{LoadedSuite, Skip};
pub use channel::Channel;
pub use comparisons::Comparisons;
pub use describe::describe_input;
use execute::Attempts;
pub use executor::Executor;
pub use lane::Lane;
pub use materialize::plain_request;
pub use plan::Plan;
pub use steps::unique;

/// A further worker is worth its start once the run has lasted this many starts.
const STARTS_WAITED: u32 = 4;
/// A worker that started early answers at once, which says nothing of what the next will cost.
const QUICKEST_START: Duration = Duration::from_millis(5);

/// When a run began.
pub(crate) struct Began {
    time: SystemTime,
    clock: Instant,
}

impl Began {
    pub fn now() -> Self {
        Self {
            time: SystemTime::now(),
            clock: Instant::now(),
        }
    }
}

/// A run that has been checked and planned, and has executed nothing yet.
pub struct Planned<'a> {
    pub(crate) suite: &'a LoadedSuite,
    pub(crate) settings: Settings,
    pub(crate) baseline: Option<Baseline>,
    pub(crate) executor: Executor<'a>,
    profile: Profile,
    pub(crate) plan: Plan,
}

impl<'a> Planned<'a> {
    /// Refuses invalid input, greets the binding and plans. Run it on the same thread.
    pub fn new(suite: &'a LoadedSuite, target: &Target, settings: Settings) -> Result<Self> {
        Self::starting_with(None, suite, target, settings)
    }

    pub(crate) fn starting_with(
        early: Option<Early>,
        suite: &'a LoadedSuite,
        target: &Target,
        mut settings: Settings,
    ) -> Result<Self> {
        let asked = target.profile(settings.profile.as_deref());
        let profile = suite.definition().profile(asked)?;
        selection::check(suite, &profile, &settings)?;
        if let Some(option) = suite.target().and_then(|own| own.chosen_by)
            && !target.is_chosen()
        {
            let message = format!(
                "--{option} names what to run against, and so does another flag or a binding"
            );
            return Err(Error::new(message, "keep one of the two"));
        }
        if let Some(binding) = target.binding() {
            suite.script.check_options(&binding.options)?;
        }
        if settings.bless {
            Output::updating(load::baseline::destination(&settings)?)?;
        }
        let baseline = load::baseline::open(&settings, &suite.contents, &profile)?;
        if settings.bless {
            settings.contracts = Some(Default::default());
        } else if settings.contracts.is_none() {
            settings.contracts = baseline.as_ref().and_then(Baseline::contracts);
        }
        let comparisons = Comparisons::of(suite, &settings)?;
        let mut executor = Executor::new(suite, target, &settings, comparisons)?;
        if let Some(early) = early {
            executor.connector.adopt(early);
        }
        let mut plan = executor.plan(&profile, &settings)?;
        let greeting = &mut plan.greeting;
        let registered = target.binding().map(|binding| &binding.name);
        if let Some(name) = settings.name.as_ref().or(registered) {
            greeting.binding.name.clone_from(name);
        }
        let corpus = suite.contents.corpus.as_ref();
        greeting
            .warnings
            .extend(corpus.iter().flat_map(|corpus| corpus.notes.clone()));
        if corpus.is_some_and(|corpus| !corpus.is_pinned && !suite.contents.is_excerpt) {
            let warning = "the corpus is not the pinned one, so its cases may differ from those \
                           that others run";
            greeting.warnings.push(warning.to_owned());
        }
        Ok(Self {
            suite,
            settings,
            baseline,
            executor,
            profile,
            plan,
        })
    }

    /// Leaves out the cases that a front end's own filters reject.
    pub(crate) fn narrow(&mut self, filters: Vec<String>, chosen: &[bool]) {
        let left_out = Arc::new(Skip {
            obstacle: Obstacle::Selection,
            reason: "not selected".to_owned(),
        });
        for (skip, is_chosen) in self.plan.skips.iter_mut().zip(chosen) {
            if !is_chosen {
                *skip = Some(Arc::clone(&left_out));
            }
        }
        self.settings.only = if filters.is_empty() {
            vec!["--ignored".to_owned()]
        } else {
            filters
        };
    }

    /// How many cases will run.
    pub fn size(&self) -> usize {
        self.plan.runnable().count()
    }

    /// Whether a case is a skip that the baseline, if any, allows.
    pub(crate) fn is_harmless_skip(&self, case: usize) -> bool {
        let Some(skip) = self.plan.skip(case) else {
            return false;
        };
        let is_judged = matches!(
            skip.obstacle,
            Obstacle::Seam | Obstacle::Capability | Obstacle::Disabled | Obstacle::Unavailable
        );
        let used_to_run = |baseline: &Baseline| baseline.used_to_run(case);
        !is_judged || !self.baseline.as_ref().is_some_and(used_to_run)
    }

    /// Gives a run with every status and no verdict yet. `progress` is told how many more cases are
    /// done.
    pub(crate) fn execute(&self, progress: &(dyn Fn(usize) + Sync)) -> Result<Run> {
        let began = Began::now();
        self.check_flaky()?;
        let jobs = self.settings.jobs.or(self.suite.definition().jobs);
        let is_sparing = self.executor.connector.pipelines() && jobs.is_none();
        let head_start = if is_sparing {
            self.plan.start.max(QUICKEST_START) * STARTS_WAITED
        } else {
            Duration::ZERO
        };
        let cases: Vec<usize> = self.plan.runnable().collect();
        let flaky: Vec<bool> = (0..self.suite.cases().len())
            .map(|case| self.is_flaky(case))
            .collect();
        let executor = &self.executor;
        let baseline = self.baseline.as_ref();
        let mut attempts = thread_pool(jobs, cases.len())?
            .install(|| Attempts::make(executor, baseline, cases, &flaky, head_start, progress));
        let unreproduced = |fault| Problem {
            kind: ProblemKind::Unreproduced,
            message: format!("the binding failed once and no replay repeated it: {fault}"),
        };
        let mut run = self.run_of(self.results(&mut attempts), &began);
        run.problems
            .extend(attempts.unreproduced.iter().map(unreproduced));
        self.complete(run)
    }

    pub(crate) fn check_flaky(&self) -> Result<()> {
        if self.settings.flaky && (!self.settings.bless || self.settings.selection().is_empty()) {
            let help = "name the flaky cases with --only GLOB or a test filter, and bless them";
            return Err(Error::new("this would let every case pass or fail", help));
        }
        Ok(())
    }

    pub(crate) fn run_of(&self, cases: Vec<CaseResult>, began: &Began) -> Run {
        let hints = &self.settings.hints;
        Run {
            cases,
            suite: self.suite_info(),
            binding: self.plan.binding().clone(),
            verdict: Verdict::Incomplete,
            started: humantime::format_rfc3339_millis(began.time).to_string(),
            duration_ms: began.clock.elapsed().as_millis() as u64,
            profile: self.profile.clone(),
            selection: self.settings.selection(),
            shard: self.settings.shard,
            baseline: None,
            replayed: false,
            facts: Default::default(),
            rerun: format!("{}{}", hints.rerun, hints.case_prefix),
            fingerprints: Vec::new(),
            evidence: Vec::new(),
            contracts: Default::default(),
            bless: hints.bless.clone(),
            problems: Vec::new(),
            warnings: self.plan.greeting.warnings.clone(),
        }
    }

    /// Adds the evidence and what the suite has to say of the whole, and takes out the secrets.
    pub(crate) fn complete(&self, mut run: Run) -> Result<Run> {
        run.fingerprints = self.fingerprints();
        let ledger = &self.executor.run.ledger;
        ledger.settle(&mut run);
        let secrets = ledger.secrets();
        // Redact before finishing, which may store the evidence, and again after, since it may add
        // to the run.
        run.redact(&secrets);
        if let Some(finish) = self.suite.script.finish {
            finish(self.suite, &ledger.shared, &mut run)?;
            run.redact(&secrets);
        }
        Ok(run)
    }

    fn fingerprints(&self) -> Vec<String> {
        if !self.settings.fingerprints {
            return Vec::new();
        }
        let suite = &self.suite.contents;
        suite
            .cases
            .iter()
            .map(|case| suite.fingerprint(&case))
            .collect()
    }

    /// Whether a case is to be let pass or fail.
    fn is_flaky(&self, case: usize) -> bool {
        self.settings.flaky
            || self
                .baseline
                .as_ref()
                .is_some_and(|baseline| baseline.is_flaky(case))
    }

    fn suite_info(&self) -> SuiteInfo {
        let definition = self.suite.definition();
        let corpus = self.suite.contents.corpus.as_ref();
        SuiteInfo {
            name: definition.name.clone(),
            version: definition.version.clone(),
            digest: self.suite.digest().to_owned(),
            spec_title: definition.spec.title.clone(),
            spec_source: definition.spec.source.clone(),
            spec_revision: definition.spec.revision.clone(),
            corpus: corpus.map(|corpus| CorpusInfo {
                digest: corpus.digest.clone(),
                pinned: corpus.is_pinned,
                ignored: corpus.totals.ignored.clone(),
            }),
            clauses: definition.clauses.clone(),
            index: Default::default(),
        }
    }
}

/// Threads on which to run lanes: as many as `jobs`, or one for each core, but no more than there
/// is `work`.
pub fn thread_pool(jobs: Option<NonZeroUsize>, work: usize) -> Result<rayon_core::ThreadPool> {
    let jobs = jobs
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let pool = rayon_core::ThreadPoolBuilder::new()
        .num_threads(jobs.min(work).max(1))
        .stack_size(limits::STACK_BYTES);
    pool.build().map_err(|cause| {
        let message = format!("cannot start {jobs} threads: {cause}");
        Error::new(message, "ask for fewer jobs")
    })
}
