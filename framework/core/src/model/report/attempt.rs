//! What one attempt at a case saw.

use serde::{Deserialize, Serialize};

use super::{Kind, Obstacle, Status};
use crate::base::json::is_default;

/// One try at a case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attempt {
    /// What happened.
    pub status: Status,
    /// How it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// What should have come back, shortened and escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What came back, shortened and escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// The whole wrong answer, a line for each fault, where that is more than `observed` or else
    /// `reason`. A baseline pins this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// It has a step, an exception or a further fault that `observed` does not show.
    #[serde(skip)]
    pub(crate) has_more: bool,
    /// The arguments with which a runner was last run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// Where the two differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The message at fault, on one line, and under it a line that marks the place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    /// Where a case is tried in several ways, such as revisions: those in which this happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    #[serde(skip)]
    pub(crate) breaks: Option<String>,
    /// The message that it saw is proof enough, and may never be sent again.
    #[serde(skip)]
    pub(crate) is_witnessed: bool,
    /// The end of the binding's stderr.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log: String,
    /// The ids of its exchanges in the run's `evidence`, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<u64>,
    /// What cut it short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
}

impl Attempt {
    pub(crate) fn passed() -> Self {
        Self {
            status: Status::Pass,
            kind: None,
            reason: String::new(),
            expected: None,
            observed: None,
            answer: None,
            has_more: false,
            arguments: None,
            diff: None,
            marked: None,
            under: None,
            breaks: None,
            is_witnessed: false,
            log: String::new(),
            evidence: Vec::new(),
            obstacle: None,
        }
    }

    /// What tells this failure from any other.
    pub fn whole_answer(&self) -> &str {
        self.answer.as_deref().unwrap_or(self.first_fault())
    }

    /// All that a baseline of version 1 holds of it.
    pub(crate) fn first_fault(&self) -> &str {
        self.observed.as_deref().unwrap_or(&self.reason)
    }
}
