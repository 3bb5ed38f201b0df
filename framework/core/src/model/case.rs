//! A case, as `cases/*.json` spell it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::accessors::accessors;
use super::{Bytes, Definition, Expect, Hex, History, NearMisses, Seam, Step};
use crate::base::exact::{Json, present};
use crate::base::json::{is_default, unique_map};

/// One test: the clauses it cites, what it needs, what it sends and what must come back.
// Absent keys are left out when serializing, so that adding one never changes a case's fingerprint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a case object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Case {
    /// Stable and unique within the suite.
    pub(crate) id: String,
    /// What the case is about, in a line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) title: Option<String>,
    /// The clauses that a failure breaks; at least one.
    pub(crate) clauses: Arc<[String]>,
    /// Capabilities without which the case skips. The skip names the first that is lacking.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) requires: Vec<String>,
    /// Labels, by which `--tag` and profiles select.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) tags: Vec<String>,
    /// The seam that the case goes through.
    pub(crate) seam: Seam,
    /// The kind of id to compute (identifier seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) kind: Option<String>,
    /// The operation to call (call seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) operation: Option<String>,
    /// Its parameters, which are sent as they are written.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "present")]
    pub(crate) params: Option<Json>,
    /// In place of one operation: several, on one instance, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) steps: Vec<Step>,
    /// The input, or a runner's stdin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) input: Option<Bytes>,
    /// The input in hex, in place of `input`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) input_hex: Option<Hex>,
    /// The input's SHA-256, which `check` verifies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) input_sha256: Option<String>,
    /// Arguments (runner seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) args: Vec<Bytes>,
    /// Files to write into the working directory (runner seam).
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "unique_map")]
    pub(crate) files: BTreeMap<String, Bytes>,
    /// A Git history to build in the working directory (runner seam).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<Box<History>>,
    /// Requests to send in order (http seam).
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) requests: Vec<Step>,
    /// The case would disturb others on a shared server, so it runs after them, with nothing beside
    /// it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) alone: bool,
    /// Why the case cannot be settled for now.
    /// It is then unverifiable without being tried, and stops no gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) unavailable: Option<String>,
    /// Why the case's authors have switched it off. It then skips.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) disabled: Option<String>,
    /// The suite's own description of the case, for a runner or a scripted check.
    /// It never holds the expectation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) declared: Value,
    /// The suite's Rust function that runs this case, making it scripted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) check: Option<String>,
    /// Strings planted in what the case sends, which must not come back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) canaries: Vec<String>,
    /// The declared limit that this case probes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<Box<LimitProbe>>,
    /// How `output`, `stdout` or `result` is compared: `bytes`, `json`, `unordered`, or as the
    /// suite defines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) compare: Option<String>,
    /// Derives a case for each rule of a JSON Schema, in which this one's input breaks that rule.
    #[serde(default, skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing))]
    pub(crate) near_misses: Option<Box<NearMisses>>,
    /// For an imported case: its file in the corpus, and its line.
    #[serde(skip)]
    pub(crate) origin: Option<String>,
    /// What must come back. A scripted case may leave it to its check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) expect: Expect,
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

accessors!(Case {
    id: &str,
    title: Option<&str> = as_deref,
    clauses: &[String],
    requires: &[String],
    tags: &[String],
    seam: Seam = to_owned,
    kind: Option<&str> = as_deref,
    operation: Option<&str> = as_deref,
    params: Option<&Json> = as_ref,
    input: Option<&Bytes> = as_ref,
    input_sha256: Option<&str> = as_deref,
    args: &[Bytes],
    files: &BTreeMap<String, Bytes>,
    git: Option<&History> = as_deref,
    unavailable: Option<&str> = as_deref,
    disabled: Option<&str> = as_deref,
    declared: &Value,
    check: Option<&str> = as_deref,
    canaries: &[String],
    limit: Option<&LimitProbe> = as_deref,
    compare: Option<&str> = as_deref,
    expect: &Expect,
});

/// For [`Suite::prepare`](crate::Suite::prepare) and for seals.
/// The suite checks the case again when it takes it.
impl Case {
    /// Replaces the capabilities that it needs.
    pub fn set_requires(&mut self, capabilities: Vec<String>) {
        self.requires = capabilities;
    }

    /// Has it run after the others, with nothing beside it.
    pub fn set_alone(&mut self) {
        self.alone = true;
    }

    /// Replaces its input.
    pub fn set_input(&mut self, input: Option<Bytes>) {
        self.input = input;
    }

    /// Replaces what must come back.
    pub fn set_expect(&mut self, expect: Expect) {
        self.expect = expect;
    }

    /// Names the function that runs it.
    pub fn set_check(&mut self, check: &str) {
        self.check = Some(check.to_owned());
    }

    /// The suite's own description of it.
    pub fn declared_mut(&mut self) -> &mut Value {
        &mut self.declared
    }
}

impl Case {
    /// For an imported case: its file in the corpus, and its line.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }

    /// The steps listed under `steps` or `requests`. A case that lists none is itself one step.
    pub fn listed_steps(&self) -> &[Step] {
        if self.seam == Seam::Http {
            &self.requests
        } else {
            &self.steps
        }
    }

    pub(crate) fn steps(&self) -> Cow<'_, [Step]> {
        match self.listed_steps() {
            [] => vec![self.clone().into_step()].into(),
            listed => listed.into(),
        }
    }

    /// The one step of a case that lists none.
    pub(crate) fn into_step(self) -> Step {
        Step {
            kind: self.kind,
            operation: self.operation,
            params: self.params,
            input: self.input,
            expect: self.expect,
            ..Step::default()
        }
    }

    /// Its own expectation, and those of its steps.
    pub fn expectations(&self) -> impl Iterator<Item = &Expect> {
        std::iter::once(&self.expect).chain(self.listed_steps().iter().map(|step| &step.expect))
    }

    /// Each operation that it calls.
    pub fn operations(&self) -> impl Iterator<Item = &String> {
        let of_steps = self.steps.iter().flat_map(|step| &step.operation);
        self.operation.iter().chain(of_steps)
    }

    /// Whether an implementation that refuses everything would pass.
    pub fn is_refusal(&self, suite: &Definition) -> bool {
        let may_be_refused = |step: &Step| !step.expect.accepts(suite);
        self.expect.refuses(suite)
            || !self.requests.is_empty() && self.requests.iter().all(may_be_refused)
    }

    /// Whether some input of the case must be accepted.
    pub fn is_acceptance(&self, suite: &Definition) -> bool {
        self.expect.accepts(suite) && !self.is_refusal(suite)
    }

    /// Every spelling of bytes in what the case sends.
    pub fn sent_bytes(&self) -> impl Iterator<Item = &Bytes> {
        let commits = self.git.iter().flat_map(|git| &git.commits);
        let committed = commits.flat_map(|commit| commit.files.values().flatten());
        let of_steps = self.steps.iter().flat_map(|step| &step.input);
        let inputs = self.input.iter().chain(of_steps).chain(&self.args);
        inputs.chain(self.files.values()).chain(committed)
    }

    /// Every spelling of bytes in what the case expects.
    pub fn expected_bytes(&self) -> impl Iterator<Item = &Bytes> {
        self.expectations().flat_map(Expect::bytes)
    }

    /// Rewrites its shorthands, so that the rest of Plumbline meets one spelling.
    pub(crate) fn normalise(&mut self) {
        if self.input.is_none() {
            self.input = self.input_hex.take().map(|hex| Bytes::Hex(hex.0));
        }
        // Key order would otherwise depend on a serde_json feature of whoever links us.
        self.declared.sort_all_objects();
        self.expect.normalise();
        for step in self.steps.iter_mut().chain(&mut self.requests) {
            step.expect.normalise();
        }
    }
}
