//! What became of one case, and of each attempt at it.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize};
use smol_str::SmolStr;

use super::{Attempt, Verdict};
use crate::base::json::is_default;

/// The verdict on one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CaseResult {
    /// The case's id.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub id: SmolStr,
    /// The clauses that it cites.
    pub clauses: Arc<[String]>,
    /// What happened.
    pub status: Status,
    /// How long its first attempt took, in microseconds.
    /// In a batch, that is the time since the reply before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration_us: u32,
    /// A failure of this case stops the gate, unless it is baselined.
    #[serde(default = "gating")]
    pub gates: bool,
    /// The baseline lists this very failure or skip.
    #[serde(default)]
    pub baselined: bool,
    /// How the case differs from when the baseline was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Most cases pass and have none, and those that skip for one reason share theirs.
    #[serde(flatten, deserialize_with = "unless_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "Details"))]
    pub(crate) details: Option<Arc<Details>>,
}

fn unless_empty<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Arc<Details>>, D::Error> {
    let details = Details::deserialize(from)?;
    Ok((!is_default(&details)).then(|| Arc::new(details)))
}

/// What a report says of a case that did not simply pass.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Details {
    /// How it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The clause that was broken, where the suite names one.
    /// The case need not cite it, and its level decides `gates`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaks: Option<String>,
    /// The sort of obstacle that kept it from being attempted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    /// It failed once, and not when repeated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flaky: bool,
    /// The baseline lets it pass or fail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_vary: bool,
    /// The baseline's reason for a failure that it lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_reason: Option<String>,
    /// Why the baseline no longer holds for this case, which stops the gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
    /// For a case that failed or is unverifiable: what was sent, shortened and escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// For such a case, if it was imported: its file in the corpus, and its line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// For such a case: the command that runs it alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// For such a case, and for a claim that passed: each attempt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attempts: Vec<Attempt>,
}

impl CaseResult {
    /// Why it did not pass, and what each attempt saw. It is empty for most cases that passed.
    pub fn details(&self) -> &Details {
        static NONE: LazyLock<Details> = LazyLock::new(Details::default);
        self.details.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        Arc::make_mut(self.details.get_or_insert_default())
    }

    /// Its attempts, with nothing allocated or copied for a case that has none.
    pub(crate) fn attempts_mut(&mut self) -> &mut [Attempt] {
        if self.details().attempts.is_empty() {
            &mut []
        } else {
            &mut self.details_mut().attempts
        }
    }

    /// What this case alone makes of the gate.
    pub fn verdict(&self) -> Verdict {
        let is_new_failure = self.status == Status::Fail && self.gates && !self.baselined;
        if is_new_failure || self.details().stale.is_some() {
            return Verdict::Fail;
        }
        let is_unsettled =
            self.status == Status::Unverifiable && !self.baselined && !self.is_unavailable();
        if is_unsettled || self.details().obstacle == Some(Obstacle::Budget) {
            return Verdict::Incomplete;
        }
        Verdict::Pass
    }

    /// The clauses that its result is about.
    pub fn blamed(&self) -> &[String] {
        let broken = self.details().breaks.as_ref();
        broken.map_or(&self.clauses, std::slice::from_ref)
    }

    /// Whether the suite knew beforehand that the case cannot be settled.
    pub fn is_unavailable(&self) -> bool {
        self.details().obstacle == Some(Obstacle::Unavailable)
    }

    /// Whether the result is the same however the run was asked for, and so is held to a baseline.
    pub(crate) fn is_telling(&self) -> bool {
        matches!(
            self.details().obstacle,
            None | Some(
                Obstacle::Seam
                    | Obstacle::Capability
                    | Obstacle::Service
                    | Obstacle::Disabled
                    | Obstacle::Unavailable
            )
        )
    }

    /// Whether an unverifiable result is steady enough for a baseline to list.
    pub(crate) fn was_judged(&self) -> bool {
        !self.details().flaky && !self.details().attempts.is_empty()
    }

    /// Whether the run was asked to cover this case at all.
    pub fn selected(&self) -> bool {
        !matches!(
            self.details().obstacle,
            Some(Obstacle::Selection | Obstacle::Profile | Obstacle::Shard)
        )
    }
}

/// What happened to a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Status {
    /// The expectation held.
    Pass,
    /// It did not: twice; or once, in the way that the baseline lists or by a message that is proof
    /// in itself.
    Fail,
    /// No conclusion could be drawn.
    Unverifiable,
    /// The case was not attempted.
    Skip,
}

/// How a case failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Kind {
    /// The answer was wrong.
    Mismatch,
    /// An invalid input was accepted.
    AcceptedInvalid,
    /// A valid input was refused.
    RejectedValid,
    /// The input was refused with the wrong codes.
    WrongDiagnostic,
    /// The answer held a forbidden string.
    Leak,
    /// The implementation died.
    Crash,
    /// It did not answer in time.
    Timeout,
}

/// Why a case was not attempted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Obstacle {
    /// The binding lacks the seam, or the kind of id.
    Seam,
    /// The binding lacks a capability.
    Capability,
    /// A glob or a name filter left it out.
    Selection,
    /// The profile leaves it out.
    Profile,
    /// It belongs to another shard.
    Shard,
    /// The implementation turned out not to offer what the case needs, or its binding skipped it.
    Service,
    /// The run's requests were used up. The run is incomplete.
    Budget,
    /// It would spend funds, and the user has not allowed that.
    Spend,
    /// The suite knows that it cannot be settled. The case is unverifiable, and stops nothing.
    Unavailable,
    /// The words that it quotes have left their source. The case is unverifiable.
    Source,
    /// A variable that it needs is not set.
    /// The case is unverifiable, and no baseline can excuse that.
    Environment,
    /// Its authors have switched it off.
    Disabled,
}

/// How a case differs from when the baseline was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Change {
    /// The baseline does not know it.
    New,
    /// Its input, needs or expectation are different.
    Changed,
}

fn gating() -> bool {
    true
}
