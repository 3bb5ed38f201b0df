//! What the user asks of a run, whether by flag or by variable.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::Contracts;
use super::report::Shard;
use crate::base::limits::MOST_JOBS;

const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

/// Values for the options that a suite declares, by name.
pub type Options = BTreeMap<String, String>;

/// The choices for one run.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Globs of the case ids to run. None means all.
    pub only: Vec<String>,
    /// Globs of the case ids to leave out.
    pub skip: Vec<String>,
    /// Only cases with one of these tags run. None means all.
    pub tags: Vec<String>,
    /// The profile, if not the binding's or the suite's default.
    pub profile: Option<String>,
    /// How long one request may take.
    pub timeout: Option<Duration>,
    /// How many workers run at once. By default, one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// What the report calls the implementation, in place of its own name.
    pub name: Option<String>,
    /// The share of the cases to run.
    pub shard: Option<Shard>,
    /// Runs Rust bindings in this process, for a debugger.
    pub in_process: bool,
    /// Prints each line of the adapter protocol on stderr.
    pub trace: bool,
    /// Shows what a binding prints, as it comes.
    pub shows_output: bool,
    /// What to judge the run against.
    pub baseline: BaselineSource,
    /// The contracts to hold the implementation to, in place of the baseline's. Empty ones demand
    /// nothing, so that the run records what it finds.
    pub contracts: Option<Contracts>,
    /// Records the run in the baseline.
    pub bless: bool,
    /// Has that bless forget the cases that the suite no longer has.
    pub prune: bool,
    /// Has that bless let the selected cases pass or fail.
    pub flaky: bool,
    /// The environment whose own entries in the baseline apply.
    pub label: Option<String>,
    /// Gives the report each case's fingerprint, by which two reports are compared.
    pub fingerprints: bool,
    /// The reason for failures that the baseline does not list yet.
    pub reason: Option<String>,
    /// A skip list, whose reasons go before that one.
    pub excuses: Vec<Excuse>,
    /// How a user of this front end repeats and records the run.
    pub hints: Hints,
}

impl Settings {
    /// What narrows the run, as the report lists it.
    pub(crate) fn selection(&self) -> Vec<String> {
        let mut selection = self.only.clone();
        selection.extend(self.skip.iter().map(|glob| format!("--skip {glob}")));
        selection.extend(self.tags.iter().map(|tag| format!("--tag {tag}")));
        selection
    }
}

/// A line of a skip list.
#[derive(Debug, Clone)]
pub struct Excuse {
    pub(crate) pattern: String,
    pub(crate) reason: String,
}

/// Where a run's baseline comes from.
#[derive(Debug, Clone, Default)]
pub enum BaselineSource {
    /// It has none.
    #[default]
    None,
    /// A file that the user named, which must exist unless the run is blessed.
    Named(PathBuf),
    /// A binding's own file, which need not exist.
    Default(PathBuf),
    /// A copy compiled into the program, and what to call it.
    Embedded(String, &'static str),
}

/// Commands for the report to offer.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    /// Runs one case, once the case's name is appended as a word.
    pub rerun: String,
    /// What comes before the id in that name.
    pub case_prefix: String,
    /// Records the run as the baseline.
    pub bless: String,
}

/// Parses a timeout in seconds.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds @ 0.001..=LONGEST_TIMEOUT_SECONDS) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!(
            "give seconds from 0.001 to {LONGEST_TIMEOUT_SECONDS}, such as 2.5"
        )),
    }
}

/// Parses a number of jobs.
pub fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    match text.parse::<NonZeroUsize>() {
        Ok(jobs) if jobs.get() <= MOST_JOBS => Ok(jobs),
        _ => Err(format!("give a whole number from 1 to {MOST_JOBS}")),
    }
}
