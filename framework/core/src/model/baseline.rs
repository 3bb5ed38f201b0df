//! The baseline: what each case did when an implementer last accepted a run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Contracts;
use super::fingerprint::DIGITS_OF_SPELLING;
use super::report::{Attempt, Kind, Status};
use crate::base::{escape, steady};

pub(crate) const FORMAT: &str = "plumbline-baseline/2";

/// What one case did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Entry {
    /// The case's id.
    pub id: String,
    /// Why this is accepted. Blessing keeps it.
    pub reason: String,
    /// How a failure fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The whole wrong answer, with a line for each fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// Why an unverifiable case reached no conclusion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// A short hash of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    #[serde(skip)]
    pub recorded: Recorded,
    /// The suite's case no longer has that fingerprint.
    #[serde(skip)]
    pub is_changed: bool,
}

/// One thing that the implementation offered.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Term {
    /// The id of the case that holds the implementation to it.
    pub case: String,
    /// Its name.
    pub term: String,
    /// What it was.
    pub is: serde_json::Value,
}

/// The list that an entry is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Recorded {
    #[default]
    Pass,
    Fail,
    Unverifiable,
    Skip,
    /// It may pass or fail.
    Flaky,
}

impl From<Status> for Recorded {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Pass,
            Status::Fail => Self::Fail,
            Status::Unverifiable => Self::Unverifiable,
            Status::Skip => Self::Skip,
        }
    }
}

/// The entries that hold everywhere, or those that differ under one label.
#[derive(Debug, Clone, Default)]
pub(crate) struct Section {
    /// Those that it was blessed under. One of version 1 has none.
    pub profiles: BTreeSet<String>,
    /// For each case of the suite. It is empty until the section is matched to the suite.
    pub by_case: Vec<Option<Entry>>,
    /// The entries that are matched to no case.
    pub orphans: Vec<Entry>,
    /// Cases that the run may lack, or have in another form than the suite pins.
    pub absent: BTreeSet<String>,
    pub contracts: Contracts,
}

impl Section {
    pub fn entry(&self, case: usize) -> Option<&Entry> {
        self.by_case.get(case)?.as_ref()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_case.iter().flatten().chain(&self.orphans)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Baseline {
    pub path: String,
    pub suite_version: String,
    pub common: Section,
    pub labels: BTreeMap<String, Section>,
    /// The label of this run.
    pub label: Option<String>,
}

impl Baseline {
    pub fn labelled(&self) -> Option<&Section> {
        self.labels.get(self.label.as_ref()?)
    }

    /// The sections that apply to this run, the label's first.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.labelled().into_iter().chain([&self.common])
    }

    pub fn entry(&self, case: usize) -> Option<&Entry> {
        self.sections().find_map(|section| section.entry(case))
    }

    /// Those that apply to this run, if there are any.
    pub fn contracts(&self) -> Option<Contracts> {
        let mut contracts = self.common.contracts.clone();
        contracts.extend(
            self.labelled()
                .into_iter()
                .flat_map(|own| own.contracts.clone()),
        );
        (!contracts.is_empty()).then_some(contracts)
    }

    pub fn used_to_run(&self, case: usize) -> bool {
        let entry = self.entry(case);
        entry.is_some_and(|entry| entry.recorded != Recorded::Skip)
    }

    pub fn is_flaky(&self, case: usize) -> bool {
        let entry = self.entry(case);
        entry.is_some_and(|entry| entry.recorded == Recorded::Flaky)
    }

    /// Whether the baseline lists this very failure.
    pub fn knows(&self, case: usize, attempt: &Attempt) -> bool {
        self.entry(case).is_some_and(|entry| entry.pins(attempt))
    }
}

impl Entry {
    /// Whether it was blessed in version 1, which pinned the first fault alone.
    pub fn is_of_version_1(&self) -> bool {
        let digits = self.fingerprint.as_ref().map(String::len);
        digits == Some(DIGITS_OF_SPELLING)
    }

    pub fn pins(&self, attempt: &Attempt) -> bool {
        let Some(pinned) = &self.observed else {
            return false;
        };
        let is_same = if self.is_of_version_1() {
            !attempt.has_more && attempt.first_fault() == pinned
        } else {
            steady::fits(pinned, attempt.whole_answer())
        };
        is_same && self.kind == attempt.kind && self.fingerprint.is_some() && !self.is_changed
    }

    /// Whether it may be about this failure, but holds too little of it to tell.
    pub fn is_too_brief_for(&self, attempt: &Attempt) -> bool {
        let Some(pinned) = self
            .observed
            .as_ref()
            .filter(|_| self.fingerprint.is_some())
        else {
            return self.kind == attempt.kind;
        };
        self.is_of_version_1() && attempt.has_more && attempt.first_fault() == pinned
    }

    /// Whether it lists this reason for reaching no conclusion.
    pub fn has_cause(&self, reason: &str) -> bool {
        let cause = if self.is_of_version_1() && !reason.contains('\n') {
            escape::shorten(&without_numbers(reason), 200)
        } else {
            cause_in(reason)
        };
        self.cause == Some(cause)
    }
}

/// A reason, less the ports, times and ids that are new on each run.
pub(crate) fn cause_in(reason: &str) -> String {
    let cause = without_numbers(&steady::exception_in_full(reason));
    steady::abridged(&cause, 200)
}

fn without_numbers(reason: &str) -> String {
    const LONGEST_STATUS: usize = 3;
    let is_mark = |character: char| !character.is_alphanumeric();
    let mut cause = String::new();
    for piece in reason.split_inclusive(is_mark) {
        let word = piece.trim_end_matches(is_mark);
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_fresh = has_digit && word.len() > LONGEST_STATUS;
        cause.push_str(if is_fresh { "#" } else { word });
        cause.push_str(&piece[word.len()..]);
    }
    cause
}
