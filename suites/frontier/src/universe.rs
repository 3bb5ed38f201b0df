//! The closed vocabulary in which a case declares its universe, and the needs that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use plumbline::suite::{Case, ObjectFormat};
use serde::Deserialize;

use crate::claims::Diagnostic;

/// Declares a closed set of words. The first is the default.
macro_rules! words {
    ($($name:ident { $first:ident = $default:literal $(, $variant:ident = $word:literal)* $(,)? })*) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub(crate) enum $name {
            #[default]
            #[serde(rename = $default)]
            $first,
            $(#[serde(rename = $word)] $variant,)*
        }
    )*};
}
pub(crate) use words;

words! {
    CemProfile { Current = "cem/0.2", Old = "cem/0.1" }
    OcmProfile { Current = "ocm/0.1-experimental", TiedToOldCem = "ocm/0.1-bound-to-cem-0.1" }
    Revision { Matching = "matching", Missing = "missing", Mismatched = "mismatched" }
    Sidecar { Canonical = "canonical", Forged = "forged", Absent = "absent" }
    Tuple {
        Absent = "absent", Complete = "complete", Command = "command-only", Observation = "observation-only",
        Report = "report-only", CommandObservation = "command+observation", CommandReport = "command+report",
        ObservationReport = "observation+report",
    }
    Lrf { Normal = "normal", AggregateBound = "aggregate-relevance-bound-exceeded", UnsupportedContext = "unsupported-lrf-context" }
    Tcq {
        Normal = "normal", Exhausted = "resource-exhausted", ForgedAuthority = "forged-authority",
        UnknownRelation = "unknown-relation", InvalidJunit = "invalid-junit", InvalidObservation = "validation-error",
    }
    Injected {
        Timeout = "timeout", Memory = "memory-error", Interruption = "interruption",
        UnknownCode = "unknown-upstream-code", Kill = "uncatchable-termination",
    }
    Repeat { Reordered = "reordered-caller-arrays", TwoProcesses = "two-fresh-processes" }
    HunkDisposition {
        Supported = "supported", Unknown = "unknown", Whitespace = "whitespace-only",
        LineEnding = "line-ending-only", Deletion = "deletion",
    }
    Basis {
        Qualifying = "qualifying", Candidate = "ocm-lexical-candidate", TooBroad = "rejected-span-too-broad",
        SelfReferential = "rejected-self-referential", Unrelated = "rejected-insufficient-lexical-support",
        TermBound = "local-term-bound", Deletion = "deletion-abstained", Drifted = "drifted",
    }
    Reason {
        Unassessed = "unassessed", NoEvidence = "no-evidence", NoTestClaim = "no-test-claim", Insufficient = "insufficient-evidence",
        Conflicting = "conflicting-evidence", TermBound = "subject-term-bound-exceeded",
    }
    ObligationDisposition { Linked = "linked", Unknown = "unknown" }
    Relation { Matched = "test-report-matched-v0" }
    ClaimSource { Go = "go", PythonTooNew = "python-post-3.9", PythonCrlf = "python-crlf" }
    Limit {
        HunkItems = "hunkItems", ChangeItems = "intentChangeItems", TestItems = "intentTestItems", TotalItems = "totalItems",
        RelatedIds = "relatedIdsPerItem", Reasons = "reasonsPerItem", OutputBytes = "outputBytes",
    }
    Place {
        Source = "source-body", Diff = "diff-body", Command = "command-body", Report = "report-body",
        Sibling = "sibling-path", Exception = "exception-text",
    }
    Candidate { Sealed = "sealed", Unsealed = "unsealed" }
}

/// The spelling of a word.
pub(crate) fn spell(word: impl serde::Serialize) -> String {
    serde_json::json!(word)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

/// Every obligation's id begins so, which makes it an informative anchor with a known slug.
pub(crate) const OBLIGATION_PREFIX: &str = "GEAR-BOX-";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Universe {
    pub cem_profile: CemProfile,
    pub ocm_profile: OcmProfile,
    pub object_format: ObjectFormat,
    pub expected_base: Revision,
    pub target: Revision,
    pub sidecar: Sidecar,
    pub dynamic_tuple: Tuple,
    pub lrf: Lrf,
    pub tcq: Tcq,
    pub injected: Option<Injected>,
    pub repeat: Option<Repeat>,
    pub hunks: Vec<Hunk>,
    pub obligations: Vec<Obligation>,
    pub counts: BTreeMap<Limit, String>,
    pub canaries: Vec<Canary>,
    /// The case hands over a document to verify, whose own `id` is right if it is `sealed`.
    pub candidate: Option<Candidate>,
    /// `.git` is a file that points at another repository.
    pub sibling_repository: bool,
    pub human_mode: bool,
    /// The CEM lists its hunks, evidence and bases backwards.
    pub cem_reversed: bool,
    /// Build the inputs even though a ceiling forbids them, to see the ceiling hold.
    pub probes_ceiling: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hunk {
    pub id: String,
    pub disposition: HunkDisposition,
    pub reason: Option<Reason>,
    #[serde(default)]
    pub bases: Vec<Basis>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Obligation {
    pub id: String,
    pub disposition: ObligationDisposition,
    pub reason: Option<Reason>,
    pub hunk_ids: Vec<String>,
    pub claim_ids: Vec<String>,
    /// What TCQ says of each claim in turn. Any further claim has the relation, or else is not matched.
    pub tcq_reasons: Vec<Diagnostic>,
    pub tcq_relation: Option<Relation>,
    pub claim_source: ClaimSource,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Canary {
    pub value: String,
    #[serde(rename = "where")]
    pub place: Place,
}

/// What a runner must be able to do for a case to run.
pub(crate) struct Need {
    pub capability: &'static str,
    /// No real inputs give this universe, so the runner is handed only the declaration.
    pub builds_its_own: bool,
}

impl Universe {
    pub fn of(case: &Case) -> Result<Self> {
        let universe = Self::deserialize(case.declared())?;
        universe.count()?;
        for obligation in &universe.obligations {
            ensure!(
                obligation.id.starts_with(OBLIGATION_PREFIX),
                "obligation `{}` does not begin with {OBLIGATION_PREFIX}",
                obligation.id
            );
            for id in &obligation.hunk_ids {
                ensure!(
                    universe.hunks.iter().any(|hunk| hunk.id == *id),
                    "obligation `{}` cites the undeclared hunk `{id}`",
                    obligation.id
                );
            }
        }
        Ok(universe)
    }

    /// The limit that the case drives, and how far.
    pub fn count(&self) -> Result<Option<(Limit, usize)>> {
        ensure!(self.counts.len() <= 1, "a case drives one limit at a time");
        self.counts
            .iter()
            .next()
            .map(|(limit, count)| Ok((*limit, count.parse()?)))
            .transpose()
    }

    pub fn canary(&self, place: Place) -> &str {
        self.canaries
            .iter()
            .find(|canary| canary.place == place)
            .map_or("", |canary| &canary.value)
    }

    /// The event, if it is one that the suite can bring about by a signal.
    pub fn signal(&self) -> Option<Injected> {
        let is_signal = |event: &Injected| matches!(event, Injected::Interruption | Injected::Kill);
        self.injected
            .filter(is_signal)
            .filter(|_| cfg!(target_os = "linux"))
    }

    /// The first obstacle between this universe and a plain command line.
    pub fn need(&self) -> Option<Need> {
        let hook = |capability| {
            Some(Need {
                capability,
                builds_its_own: false,
            })
        };
        let own = |capability| {
            Some(Need {
                capability,
                builds_its_own: true,
            })
        };
        let ceiling = self
            .count()
            .ok()
            .flatten()
            .and_then(|(limit, count)| crate::counts::ceiling(limit, count));
        match self {
            _ if self.candidate.is_some() => hook("candidate-document"),
            _ if self.probes_ceiling || self.signal().is_some() => None,
            _ if ceiling.is_some() => own(ceiling?),
            _ if self.injected.is_some() => hook("fault-injection"),
            _ if self.lrf == Lrf::UnsupportedContext => hook("lrf-result-override"),
            _ if matches!(self.tcq, Tcq::ForgedAuthority | Tcq::UnknownRelation) => {
                hook("tcq-result-override")
            }
            _ if self
                .obligations
                .iter()
                .flat_map(|obligation| &obligation.tcq_reasons)
                .any(|reason| !reason.is_buildable()) =>
            {
                own("tcq-diagnostic-set")
            }
            _ if self.repeat == Some(Repeat::Reordered) => own("reordered-caller-arrays"),
            _ if self.obligations.iter().any(|obligation| {
                obligation.hunk_ids.iter().collect::<BTreeSet<_>>().len()
                    < obligation.hunk_ids.len()
            }) =>
            {
                own("uncommittable-ocm-references")
            }
            _ => None,
        }
    }
}
