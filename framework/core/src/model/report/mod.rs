//! The report: all that a run found, from which every rendering is made.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Clause, ClauseIndex, Profile, Seam};
use crate::base::escape;
use crate::base::json::{self, is_default};

pub use attempt::Attempt;
pub use case::{CaseResult, Change, Details, Kind, Obstacle, Status};
pub use evidence::Exchange;

mod attempt;
mod case;
mod evidence;
mod later;
mod redact;

/// The version of an implementation that has no handshake in which to give one.
pub(crate) const UNKNOWN_VERSION: &str = "unknown";

/// The results of one or more runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// `plumbline-report/1`.
    pub format: String,
    /// The worst verdict of any run.
    pub verdict: Verdict,
    /// One for each suite and binding.
    pub runs: Vec<Run>,
    /// Bindings that are not installed here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unavailable: Vec<Unavailable>,
}

pub(crate) const FORMAT: &str = "plumbline-report/1";

impl Report {
    /// Gathers runs. With none, the verdict is `incomplete`.
    pub fn new(runs: Vec<Run>, unavailable: Vec<Unavailable>) -> Self {
        let worst = runs.iter().map(|run| run.verdict).max();
        Self {
            format: FORMAT.to_owned(),
            verdict: worst.unwrap_or(Verdict::Incomplete),
            runs,
            unavailable,
        }
    }
}

/// A binding that could not run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unavailable {
    /// The suite's name.
    pub suite: String,
    /// The binding's name.
    pub binding: String,
    /// Why, and how to install it.
    pub reason: String,
}

/// What the gate concluded, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Verdict {
    /// Exit code 0.
    Pass,
    /// Exit code 3.
    Incomplete,
    /// Exit code 1.
    Fail,
}

impl Verdict {
    /// The command line's exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::Incomplete => 3,
        }
    }
}

/// One suite against one binding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Run {
    /// What was run.
    pub suite: SuiteInfo,
    /// What it was run against.
    pub binding: BindingInfo,
    /// What the gate concluded.
    #[serde(default = "unconcluded")]
    pub verdict: Verdict,
    /// When it began, in RFC 3339.
    #[serde(default)]
    pub started: String,
    /// How long it took.
    #[serde(default)]
    pub duration_ms: u64,
    /// The profile in force.
    #[serde(default, deserialize_with = "later::one")]
    pub profile: Profile,
    /// The globs or name filters that narrowed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selection: Vec<String>,
    /// Its share of the cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The baseline that it was judged against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineInfo>,
    /// It was replayed from a recording, so its times and verdicts are only the last known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replayed: bool,
    /// What the suite established about the run as a whole, such as the requests that it spent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facts: BTreeMap<String, serde_json::Value>,
    /// The command that runs one case, once the case's id is appended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rerun: String,
    /// The command that records this run as the baseline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bless: String,
    /// What stops the gate, though no single case shows it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problems: Vec<Problem>,
    /// What a reader should know, though it stops nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// Every case of the suite, in the suite's order.
    pub cases: Vec<CaseResult>,
    /// For each of those cases, a hash of what it sends and expects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fingerprints: Vec<String>,
    /// The requests and responses that attempts cite.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<Exchange>,
    /// What the implementation was found to offer, which a bless records.
    #[serde(skip)]
    pub contracts: crate::model::Contracts,
}

impl Run {
    /// What was run, against what.
    pub fn title(&self) -> String {
        let SuiteInfo { name, version, .. } = &self.suite;
        format!("{name} {version}, {}", self.binding.title())
    }

    /// The clauses that a case cites, or the one that it found broken.
    pub fn clauses_of<'a>(&'a self, case: &'a CaseResult) -> impl Iterator<Item = &'a Clause> {
        let SuiteInfo { clauses, index, .. } = &self.suite;
        let position = |id: &String| index.position(clauses, id);
        let mut places: Vec<_> = case.blamed().iter().filter_map(position).collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|at| &clauses[at])
    }

    /// The command that runs a case alone, if the run came from a command.
    pub fn rerun_of(&self, case: &CaseResult) -> Option<String> {
        let appended = || format!("{}{}", self.rerun, escape::shell_word(&case.id));
        let own = case.details().rerun.clone();
        own.or_else(|| (!self.rerun.is_empty()).then(appended))
    }

    /// The exchanges that an attempt cites.
    pub fn evidence_of<'a>(&'a self, attempt: &'a Attempt) -> impl Iterator<Item = &'a Exchange> {
        attempt.evidence.iter().filter_map(|id| {
            let found = self.evidence.binary_search_by_key(id, |kept| kept.id);
            Some(&self.evidence[found.ok()?])
        })
    }
}

impl BindingInfo {
    /// Its name, and its version if that is known.
    pub fn title(&self) -> String {
        if self.version == UNKNOWN_VERSION {
            self.name.clone()
        } else {
            format!("{} {}", self.name, self.version)
        }
    }
}

/// Identifies a suite.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SuiteInfo {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The SHA-256 of its manifest, and of any corpus that was read.
    pub digest: String,
    /// The title of its spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_title: Option<String>,
    /// Where its spec is published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_source: Option<String>,
    /// The spec's version or commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_revision: Option<String>,
    /// The corpus that its cases were imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corpus: Option<CorpusInfo>,
    /// Its clauses.
    #[serde(default, deserialize_with = "later::each")]
    pub clauses: Vec<Clause>,
    #[serde(skip)]
    pub(crate) index: ClauseIndex,
}

/// Identifies the files that a suite imported.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CorpusInfo {
    /// The SHA-256 of their names and bytes.
    pub digest: String,
    /// They are those that the suite's manifest pins.
    pub pinned: bool,
    /// How many records the mapping leaves out, for each of its reasons.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: BTreeMap<String, usize>,
}

/// What an implementation said of itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BindingInfo {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// What it ran on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// The exact call that was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The seams that it serves.
    #[serde(default, deserialize_with = "later::seams")]
    pub seams: Vec<Seam>,
    /// The id kinds that it serves. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<String>>,
    /// The operations that it serves. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<Vec<String>>,
    /// The capabilities that it declares.
    #[serde(default)]
    pub capabilities: Vec<String>,
    /// Its own reasons for those that it lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks: BTreeMap<String, String>,
}

/// Identifies a baseline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BaselineInfo {
    /// Its file.
    pub path: String,
    /// The version of the suite that it was recorded with.
    pub suite_version: String,
    /// The label that the run was judged under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// The `index`th of `count` shares, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Shard {
    /// Which share.
    pub index: u32,
    /// How many there are.
    pub count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("write I/N with I from 1 to N, such as 1/4".to_owned()),
        }
    }
}

/// Something that stops the gate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Problem {
    /// Its sort.
    pub kind: ProblemKind,
    /// What happened, and what to do.
    pub message: String,
}

/// The sorts of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum ProblemKind {
    /// The profile requires a capability or an operation that the binding lacks. The run fails.
    ProfileUnmet,
    /// A baseline entry matches no case. The run fails.
    Orphan,
    /// No case passed or failed. The run is incomplete.
    NothingRan,
    /// Nothing was filtered out, and no case passed. The run is incomplete.
    NonePassed,
    /// The corpus lacks cases that the suite pins, or has changed some that the baseline has seen.
    /// The run is incomplete.
    Lacking,
    /// The binding died, hung or broke the protocol, and no replay did so again.
    /// The run is incomplete.
    Unreproduced,
    /// The run was to be recorded as the baseline, and that was refused. The run is incomplete.
    NotBlessed,
}

impl ProblemKind {
    /// What such a problem makes of the gate.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::ProfileUnmet | Self::Orphan => Verdict::Fail,
            _ => Verdict::Incomplete,
        }
    }
}

fn unconcluded() -> Verdict {
    Verdict::Incomplete
}

/// Displays each variant as the report spells it.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(json::compact(self).trim_matches('"'))
            }
        }
    )*};
}
display_as_serialized!(Verdict, Status, Kind);
