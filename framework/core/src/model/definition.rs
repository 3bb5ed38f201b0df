//! `suite.json`: a suite's clauses and the other vocabularies that its cases draw on.

use std::collections::BTreeMap;
use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::import::{Import, Layout};
use super::{ClauseIndex, Corpus, Seam};
use crate::base::exact::{Json, Node};
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{is_default, one_or_more, unique_map};
use crate::base::{Error, Result};

pub(crate) const FORMAT: &str = "plumbline-suite/1";
pub(crate) const DEFAULT_PROFILE: &str = "default";

/// The content of `suite.json`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Definition {
    /// For editors; ignored.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// `plumbline-suite/1`.
    format: String,
    /// Letters, digits, `-`, `_` and `.`.
    pub name: String,
    /// The suite's own version.
    pub version: String,
    /// The document that the suite tests against.
    #[serde(default)]
    pub spec: Spec,
    /// The spec's rules.
    #[serde(default)]
    pub clauses: Vec<Clause>,
    #[serde(skip)]
    pub(crate) index: ClauseIndex,
    /// Optional abilities that cases may require.
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    /// Named selections. One called `default` applies when none is asked for.
    #[serde(default)]
    pub profiles: Vec<Profile>,
    /// The kinds of id. When listed, cases may use no other.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// The spec's rejection and diagnostic codes. When listed, cases may use no other.
    #[serde(default)]
    pub codes: Vec<String>,
    /// Where a runner writes its diagnostic codes.
    #[serde(default)]
    pub diagnostics: Diagnostics,
    /// Exit codes besides 0 with which a runner gives a result and not a refusal, as `grep` does with 1.
    #[serde(default)]
    pub result_exits: Vec<i32>,
    /// Inclusive limits that the spec sets.
    #[serde(default)]
    pub limits: Vec<Limit>,
    /// How many cases run at once by default, for a suite whose cases mostly wait.
    pub jobs: Option<NonZeroUsize>,
    /// How many seconds one request may take by default.
    pub timeout: Option<NonZeroU32>,
    /// A server that `--start` starts gets only `PATH`, `HOME`, `LANG`, `TMPDIR` and its port.
    #[serde(default)]
    pub minimal_environment: bool,
    /// A server that `--start` starts serves every case, and is started again only if it dies.
    #[serde(default)]
    pub shares_server: bool,
    /// A file of the suite whose claims are its clauses and cases.
    pub catalogue: Option<String>,
    /// The profile that `audit` runs when none is asked for.
    pub audit_profile: Option<String>,
    /// A correct implementation, for `run` and `audit` when no other is named.
    pub reference: Option<Program>,
    /// Implementations that each break one clause, for `audit`.
    #[serde(default)]
    pub mutants: Vec<Program>,
    /// Implementations that are right in another way, which `audit` demands should pass.
    #[serde(default)]
    pub variants: Vec<Program>,
    /// The profile that applies when none is asked for, if not `default`.
    pub default_profile: Option<String>,
    /// The operations. When listed, cases may call no other.
    #[serde(default)]
    pub operations: Vec<String>,
    /// How answers are compared, unless a case says otherwise.
    pub compare: Option<String>,
    /// The suite's own ways to compare, by name.
    #[serde(default, deserialize_with = "unique_map")]
    pub(crate) comparisons: BTreeMap<String, Comparison>,
    /// A `--command` that exits with 0 and writes on stderr has rejected its input.
    #[serde(default)]
    pub stderr_rejects: bool,
    /// Findings of `check` that are accepted.
    #[serde(default)]
    pub(crate) waivers: Vec<Waiver>,
    /// Where the imported files come from.
    #[serde(default)]
    pub corpus: Corpus,
    /// How the corpus's files become cases.
    #[serde(default)]
    pub(crate) imports: Vec<Import>,
}

/// A program of the codec seam, through which both sides go; or a function of the suite's crate.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Comparison {
    /// As `--adapter`.
    Adapter(String),
    /// As `--command`.
    Command(String),
    /// `true`: `Suite::comparisons` gives it.
    Rust(bool),
}

/// Accepts findings of `check`, or of `audit --wire`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Waiver {
    /// The check's name, or `wire` for changes that `audit --wire` is not to make.
    pub check: String,
    /// Globs of the cases, clauses or changes that it is about. By default, all.
    #[serde(default, deserialize_with = "globs")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<OneOrMore>"))]
    pub only: Vec<String>,
    /// Why they are accepted.
    pub reason: String,
}

impl Waiver {
    pub(crate) fn is_of_wire(&self) -> bool {
        self.check == "wire"
    }
}

fn globs<'de, D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Vec<String>, D::Error> {
    let given = Option::<serde_json::Value>::deserialize(from)?;
    given
        .map_or(Ok(Vec::new()), one_or_more)
        .map_err(serde::de::Error::custom)
}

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
    /// Its live Markdown file, relative to the suite's folder, for `check` to compare with the suite.
    pub file: Option<String>,
    /// A regular expression for clause ids in that file. By default, anything shaped like the suite's own ids.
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
    /// What goes wrong for users when it is broken. A failure shows this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// Why the clause cannot be tested. It then needs no case and no mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<String>,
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
    /// Why an implementation may lack it. A skip shows this unless the binding gives its own reason.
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
    /// Capabilities without which the gate fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Vec<String>,
    /// Levels besides `must` whose failures gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Level>,
}

/// Where a runner writes its diagnostic codes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostics {
    /// The stream that holds them.
    #[serde(default)]
    pub stream: Stream,
    /// A JSON Pointer to an array of codes. Without it, the first word of each line is a code.
    pub pointer: Option<String>,
}

impl Diagnostics {
    /// The code at the start of a line such as `E12: no such file`.
    pub(crate) fn leading_code(line: &str) -> Option<&str> {
        line.split_whitespace()
            .next()
            .map(|word| word.trim_end_matches(':'))
    }
}

/// One of a program's two outputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Stream {
    /// Standard output.
    #[default]
    Stdout,
    /// Standard error.
    Stderr,
}

/// An inclusive limit, which needs cases at its value and one past it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Limit {
    /// The name that cases cite.
    pub id: String,
    /// The largest size that is allowed.
    pub value: u64,
}

/// An implementation that a folder suite brings along. It starts in the suite's folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Program {
    /// A mutant's or a variant's name.
    pub id: Option<String>,
    /// The clause that a mutant breaks.
    pub breaks: Option<String>,
    /// As `--adapter`.
    pub adapter: Option<String>,
    /// As `--command`.
    pub command: Option<String>,
    /// As `--start`.
    pub start: Option<String>,
    /// As `--ready`. A mutant takes the reference's by default.
    pub ready: Option<String>,
    /// As `--seam`. A mutant takes the reference's by default.
    pub seam: Option<Seam>,
    /// As `--capability`. A mutant takes the reference's by default.
    pub capabilities: Option<Vec<String>>,
    /// As `--reject-exit`. A mutant takes the reference's by default.
    pub reject_exit: Option<u8>,
}

impl Definition {
    /// Whether its cases, or some of them, are read from a corpus.
    pub fn imports_cases(&self) -> bool {
        !self.imports.is_empty()
    }

    #[doc(hidden)]
    pub fn imports_yaml(&self) -> bool {
        self.imports
            .iter()
            .any(|import| import.read == Layout::Yaml)
    }

    /// What its mapping spells out for this key of a case, which is known with no corpus at hand.
    #[doc(hidden)]
    pub fn mapped<T: DeserializeOwned>(&self, key: &str) -> Vec<T> {
        let of_rules = self
            .imports
            .iter()
            .flat_map(|import| &import.rules)
            .flat_map(|rule| &rule.case);
        let templates = self
            .imports
            .iter()
            .map(|import| &import.case)
            .chain(of_rules)
            .map(Json::node);
        let spelled = |case: &Node<'_>| {
            serde_json::from_str(
                case.child(key)
                    .filter(|value| !value.text().contains("${"))?
                    .text(),
            )
            .ok()
        };
        templates
            .flat_map(|one| {
                one.items()
                    .unwrap_or(std::slice::from_ref(&one))
                    .iter()
                    .filter_map(spelled)
                    .collect::<Vec<_>>()
            })
            .collect()
    }

    /// The clause with this id.
    pub fn clause(&self, id: &str) -> Option<&Clause> {
        self.index
            .position(&self.clauses, id)
            .map(|at| &self.clauses[at])
    }

    pub(crate) fn assumed_capabilities(&self) -> impl Iterator<Item = String> {
        self.capabilities
            .iter()
            .filter(|capability| capability.assumed)
            .map(|capability| capability.id.clone())
    }

    pub(crate) fn is_refusal(&self, exit: i32) -> bool {
        exit != 0 && !self.result_exits.contains(&exit)
    }

    pub(crate) fn known_clause(&self, id: &str) -> Result<&Clause> {
        self.clause(id).ok_or_else(|| {
            Error::unknown("clause", id, self.clauses.iter().map(|clause| &clause.id))
        })
    }

    pub(crate) fn known_capability(&self, id: &str) -> Result<&Capability> {
        let found = self
            .capabilities
            .iter()
            .find(|capability| capability.id == id);
        found.ok_or_else(|| {
            Error::unknown(
                "capability",
                id,
                self.capabilities.iter().map(|capability| &capability.id),
            )
        })
    }

    /// The profile asked for. Every suite has a `default`, which selects all unless the suite defines it.
    pub(crate) fn profile(&self, id: Option<&str>) -> Result<Profile> {
        let id = id
            .filter(|id| *id != DEFAULT_PROFILE)
            .or(self.default_profile.as_deref())
            .unwrap_or(DEFAULT_PROFILE);
        match self.profiles.iter().find(|profile| profile.id == id) {
            Some(profile) => Ok(profile.clone()),
            None if id == DEFAULT_PROFILE => Ok(Profile {
                id: id.to_owned(),
                ..Profile::default()
            }),
            None => {
                let named = self
                    .profiles
                    .iter()
                    .map(|profile| profile.id.as_str())
                    .filter(|id| *id != DEFAULT_PROFILE);
                Err(Error::unknown(
                    "profile",
                    id,
                    named.chain([DEFAULT_PROFILE]),
                ))
            }
        }
    }
}
