//! The baseline: what each case did when an implementer last accepted a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::report::{Kind, Status};
use crate::base::json::{is_default, unique_map};

pub(crate) const FORMAT: &str = "plumbline-baseline/1";

/// A baseline file. Every list is sorted by id, and each case appears once.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Baseline"))]
pub(crate) struct BaselineFile {
    /// `plumbline-baseline/1`.
    format: String,
    /// The suite's name.
    pub suite: String,
    /// The suite's version when this was recorded.
    pub suite_version: String,
    /// Known failures.
    #[serde(default)]
    pub failures: Vec<Entry>,
    /// Cases that are known to reach no conclusion.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unverifiable: Vec<Entry>,
    /// Cases that skipped for want of a seam or a capability.
    #[serde(default)]
    pub skips: Vec<Entry>,
    /// The fingerprint of each case that passed, which tells a regression from a new or changed case.
    #[serde(default, deserialize_with = "unique_map")]
    pub passes: BTreeMap<String, String>,
}

/// One case that did not pass.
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
    /// The wrong answer. Without it, any failure of that kind is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// A short hash of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Baseline {
    pub path: String,
    pub suite_version: String,
    pub entries: BTreeMap<String, (Status, Entry)>,
}

impl Baseline {
    pub fn used_to_run(&self, id: &str) -> bool {
        self.entries.get(id).is_some_and(|(status, _)| *status != Status::Skip)
    }

    pub fn to_file(&self, suite: &str) -> BaselineFile {
        let with =
            |wanted| self.entries.values().filter(move |(status, _)| *status == wanted).map(|(_, entry)| entry.clone());
        BaselineFile {
            format: FORMAT.to_owned(),
            suite: suite.to_owned(),
            suite_version: self.suite_version.clone(),
            failures: with(Status::Fail).collect(),
            unverifiable: with(Status::Unverifiable).collect(),
            skips: with(Status::Skip).collect(),
            passes: with(Status::Pass).map(|entry| (entry.id, entry.fingerprint.unwrap_or_default())).collect(),
        }
    }
}
