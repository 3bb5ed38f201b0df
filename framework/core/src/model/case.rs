//! A case, as `cases/*.json` spell it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Bytes, CallStep, Definition, Expect, Hex, NearMisses, Rare, Step};
use crate::base::exact::Json;
use crate::base::json::{is_default, unique_map};

/// The trait through which a case reaches an implementation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Seam {
    /// `Codecer`: raw bytes to canonical bytes.
    Codec,
    /// `Identifier`: a kind and a preimage to an id.
    Identifier,
    /// `Runner`: a directory, arguments and input to a program's outcome.
    Runner,
    /// `Service`: a running server, which a scripted check talks to.
    Service,
    /// `Service` too: a running server, to which the case's `requests` are sent.
    Http,
    /// `Caller`: an operation and its parameters to a result.
    Call,
}

impl Seam {
    /// Those that a binding can have.
    pub(crate) const BOUND: [Self; 5] = [
        Self::Codec,
        Self::Identifier,
        Self::Runner,
        Self::Service,
        Self::Call,
    ];

    pub(crate) fn bound(name: &str) -> Option<Self> {
        Self::BOUND
            .into_iter()
            .find(|seam| seam.to_string() == name)
    }

    /// Whether its cases need a server.
    pub fn is_served(self) -> bool {
        matches!(self, Self::Service | Self::Http)
    }

    /// The seam that a binding must have.
    pub fn bound_as(self) -> Self {
        if self == Self::Http {
            Self::Service
        } else {
            self
        }
    }
}

impl fmt::Display for Seam {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Codec => "codec",
            Self::Identifier => "identifier",
            Self::Runner => "runner",
            Self::Service => "service",
            Self::Http => "http",
            Self::Call => "call",
        })
    }
}

/// One test: the clauses it cites, what it needs, what it sends and what must come back.
// Absent keys are left out when serializing, so that adding one never changes a case's fingerprint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a case object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Case {
    /// Stable and unique within the suite.
    pub id: String,
    /// What the case is about, in a line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Rare<Option<String>>,
    /// The clauses that a failure breaks; at least one.
    pub clauses: Arc<[String]>,
    /// Capabilities without which the case skips. The skip names the first that is lacking.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Rare<Vec<String>>,
    /// Labels, by which `--tag` and profiles select.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Rare<Vec<String>>,
    /// The seam that the case goes through.
    pub seam: Seam,
    /// The kind of id to compute (identifier seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Rare<Option<String>>,
    /// The operation to call (call seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub operation: Rare<Option<String>>,
    /// Its parameters, which are sent as they are written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: Rare<Option<Json>>,
    /// In place of one operation: several, on one instance, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Rare<Vec<CallStep>>,
    /// The input, or a runner's stdin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Bytes>,
    /// The input in hex, in place of `input`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) input_hex: Rare<Option<Hex>>,
    /// The input's SHA-256, which `check` verifies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input_sha256: Rare<Option<String>>,
    /// Arguments (runner seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Rare<Vec<Bytes>>,
    /// Files to write into the working directory (runner seam).
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub files: Rare<BTreeMap<String, Bytes>>,
    /// A Git history to build in the working directory (runner seam).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<Box<History>>,
    /// Requests to send in order (http seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests: Rare<Vec<Step>>,
    /// The case would disturb others on a shared server, so it runs after them, with nothing beside it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alone: bool,
    /// Why the case cannot be settled for now. It is then unverifiable without being tried, and stops no gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unavailable: Rare<Option<String>>,
    /// Why the case's authors have switched it off. It then skips.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: Rare<Option<String>>,
    /// The suite's own description of the case, for a runner or a scripted check. It never holds the expectation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declared: Rare<Value>,
    /// The suite's Rust function that runs this case, making it scripted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: Rare<Option<String>>,
    /// Strings planted in what the case sends, which must not come back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub canaries: Rare<Vec<String>>,
    /// The declared limit that this case probes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Box<LimitProbe>>,
    /// How `output`, `stdout` or `result` is compared: `bytes`, `json`, `unordered`, or as the suite defines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub compare: Rare<Option<String>>,
    /// Derives a case for each rule of a JSON Schema, in which this one's input breaks that rule.
    #[serde(default, skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing))]
    pub(crate) near_misses: Rare<Option<NearMisses>>,
    /// For an imported case: its file in the corpus, and its line.
    #[serde(skip)]
    pub origin: Rare<Option<String>>,
    /// What must come back. A scripted case may leave it to its check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect,
}

/// Where a case stands against a declared limit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LimitProbe {
    /// The limit's id.
    pub id: String,
    /// The size that the case reaches.
    pub at: u64,
}

/// Commits on the branch `main`, oldest first. The last one is checked out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct History {
    /// The repository's hash function.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object_format: ObjectFormat,
    /// At least one commit.
    pub commits: Vec<Commit>,
}

/// The hash function of a Git repository.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum ObjectFormat {
    /// 40-digit object ids.
    #[default]
    Sha1,
    /// 64-digit object ids.
    Sha256,
}

/// One commit of a declared history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Commit {
    /// The commit's message, and the symbol that stands for its id.
    pub name: String,
    /// Files that the commit writes; `null` deletes one.
    #[serde(default, deserialize_with = "unique_map")]
    pub files: BTreeMap<String, Option<Bytes>>,
}

impl Case {
    /// Its own expectation, and those of its steps.
    pub(crate) fn expectations(&self) -> impl Iterator<Item = &Expect> {
        std::iter::once(&self.expect).chain(self.steps.iter().map(|step| &step.expect))
    }

    /// Each operation that it calls.
    pub fn operations(&self) -> impl Iterator<Item = &String> {
        self.operation
            .iter()
            .chain(self.steps.iter().map(|step| &step.operation))
    }

    /// Whether an implementation that refuses everything would pass.
    pub(crate) fn is_refusal(&self, suite: &Definition) -> bool {
        self.expect.refuses(suite)
            || !self.requests.is_empty() && self.requests.iter().all(Step::may_be_refused)
    }

    /// Whether some input of the case must be accepted.
    pub(crate) fn is_acceptance(&self, suite: &Definition) -> bool {
        self.expect.accepts(suite) && !self.is_refusal(suite)
    }

    /// Every spelling of bytes in what the case sends.
    pub(crate) fn sent_bytes(&self) -> impl Iterator<Item = &Bytes> {
        let committed = self
            .git
            .iter()
            .flat_map(|git| &git.commits)
            .flat_map(|commit| commit.files.values().flatten());
        self.input
            .iter()
            .chain(self.steps.iter().flat_map(|step| &step.input))
            .chain(&self.args)
            .chain(self.files.values())
            .chain(committed)
    }

    /// Every spelling of bytes in what the case expects.
    pub(crate) fn expected_bytes(&self) -> impl Iterator<Item = &Bytes> {
        self.expect
            .with_alternatives()
            .flat_map(|expect| [&expect.output, &expect.stdout, &expect.stderr])
            .flatten()
    }
}
