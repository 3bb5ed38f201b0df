//! What `suite.json` says of the spec: its text, clauses, capabilities and profiles.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{is_default, one_or_more};

/// The document that a suite tests against.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Spec {
    /// Its title.
    pub title: Option<String>,
    /// Who wrote it.
    pub authors: Option<String>,
    /// Where it is published. The manifest pins this.
    pub source: Option<String>,
    /// Its version or commit. The manifest pins this.
    pub revision: Option<String>,
    /// Its text, from the suite's folder, for `check` to compare with the suite: a file of plain text,
    /// Markdown or HTML, or a folder of them.
    pub file: Option<String>,
    /// A regular expression for clause ids in that file.
    /// By default, anything shaped like the suite's own ids.
    pub clause_pattern: Option<String>,
    /// The headings of that file under which every table row needs a case.
    #[serde(default)]
    pub tables: Vec<SpecTable>,
}

/// A table of the spec in which each row needs a case.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SpecTable {
    /// The text of the heading above the table.
    pub heading: String,
    /// A glob for the ids of a row's cases, in which `{row}` is the row's first cell.
    pub cases: String,
}

/// One rule of the spec.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Clause {
    /// Stable and unique within the suite.
    pub id: String,
    /// How strongly the spec asks for it.
    pub level: Level,
    /// The rule, in the suite's words.
    pub text: String,
    /// Where the spec states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The page that states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// When that page was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_at: Option<String>,
    /// The spec's exact words, which `check` seeks in its live file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// In place of a quote: the id that `plumbline clauses` gives its sentence, or several.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "one_or_more"
    )]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub sentence: Vec<String>,
    /// For a spec with several revisions: where each that has the rule states it, by its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revisions: std::collections::BTreeMap<String, Wording>,
    /// What goes wrong for users when it is broken. A failure shows this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// Why the clause cannot be tested. It then needs no case and no mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<String>,
}

/// Where one revision of a spec states a clause.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Wording {
    /// A link to the place.
    pub source: String,
    /// The ids that `plumbline clauses` gives its sentences.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sentence: Vec<String>,
}

impl Clause {
    /// A clause with no section, quote or exclusion.
    pub fn new(id: impl Into<String>, level: Level, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            level,
            text: text.into(),
            section: None,
            source: None,
            measured_at: None,
            quote: None,
            sentence: Vec::new(),
            revisions: Default::default(),
            effect: None,
            excluded: None,
        }
    }
}

/// How strongly a spec asks for something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Level {
    /// A failure always gates.
    Must,
    /// A failure gates only under a profile that says so.
    Should,
    /// Likewise.
    May,
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::May => "may",
        })
    }
}

/// Something that not every implementation can do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Capability {
    /// The name that cases require and bindings declare.
    pub id: String,
    /// Why an implementation may lack it.
    /// A skip shows this unless the binding gives its own reason.
    pub reason: String,
    /// A server named by `--base` or `--start` is taken to have it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumed: bool,
}

/// A named selection of cases, and what it demands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Profile {
    /// The name for `--profile`.
    pub id: String,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Globs of the case ids that it selects. By default, all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub include: Vec<String>,
    /// Globs of the case ids that it leaves out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
    /// It selects only cases that have one of these tags.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// It leaves out cases that have one of these tags.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude_tags: Vec<String>,
    /// Capabilities and operations without which the gate fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Vec<String>,
    /// Levels besides `must` whose failures gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Level>,
    /// Comparisons, each with the one that takes its place under this profile.
    #[serde(default, skip_serializing_if = "is_default")]
    pub comparisons: BTreeMap<String, String>,
}
