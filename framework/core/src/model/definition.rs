//! `suite.json`: a suite's clauses and the other vocabularies that its cases draw on.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use serde::Deserialize;

use super::accessors::accessors;
use super::import::{Import, Layout};
use super::{Capability, Clause, ClauseIndex, Corpus, Likeness, Profile, Seam, Spec};
use crate::base::exact::{Json, Reader};
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{one_or_more, unique_map};
use crate::base::{Error, Result};

pub(crate) const FORMAT: &str = "plumbline-suite/1";
pub(crate) const DEFAULT_PROFILE: &str = "default";

/// The content of `suite.json`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Definition {
    /// For editors; ignored.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// `plumbline-suite/1`.
    format: String,
    /// Letters, digits, `-`, `_` and `.`.
    pub(crate) name: String,
    /// The suite's own version.
    pub(crate) version: String,
    /// The document that the suite tests against.
    #[serde(default)]
    pub(crate) spec: Spec,
    /// The spec's rules.
    #[serde(default)]
    pub(crate) clauses: Vec<Clause>,
    #[serde(skip)]
    pub(crate) index: ClauseIndex,
    /// Optional abilities that cases may require.
    #[serde(default)]
    pub(crate) capabilities: Vec<Capability>,
    /// Named selections. One called `default` applies when none is asked for.
    #[serde(default)]
    pub(crate) profiles: Vec<Profile>,
    /// The kinds of id. When listed, cases may use no other.
    #[serde(default)]
    pub(crate) kinds: Vec<String>,
    /// The spec's rejection and diagnostic codes. When listed, cases may use no other.
    #[serde(default)]
    pub(crate) codes: Vec<String>,
    /// Where a runner writes its diagnostic codes.
    #[serde(default)]
    pub(crate) diagnostics: Diagnostics,
    /// Exit codes besides 0 with which a runner gives a result and not a refusal, as `grep` does
    /// with 1.
    #[serde(default)]
    pub(crate) result_exits: Vec<i32>,
    /// Inclusive limits that the spec sets.
    #[serde(default)]
    pub(crate) limits: Vec<Limit>,
    /// How many cases run at once by default, for a suite whose cases mostly wait.
    pub(crate) jobs: Option<NonZeroUsize>,
    /// How many seconds one request may take by default.
    pub(crate) timeout: Option<NonZeroU32>,
    /// A server that `--start` starts gets only `PATH`, `HOME`, `LANG`, `TMPDIR` and its port.
    #[serde(default)]
    pub(crate) minimal_environment: bool,
    /// A server that `--start` starts serves every case, and is started again only if it dies.
    #[serde(default)]
    pub(crate) shares_server: bool,
    /// A file of the suite whose claims are its clauses and cases.
    pub(crate) catalogue: Option<String>,
    /// The profile that `audit` runs when none is asked for.
    pub(crate) audit_profile: Option<String>,
    /// A correct implementation, for `run` and `audit` when no other is named.
    pub(crate) reference: Option<Program>,
    /// Implementations that each break one clause, for `audit`.
    #[serde(default)]
    pub(crate) mutants: Vec<Program>,
    /// Implementations that are right in another way, which `audit` demands should pass.
    #[serde(default)]
    pub(crate) variants: Vec<Program>,
    /// The profile that applies when none is asked for, if not `default`.
    pub(crate) default_profile: Option<String>,
    /// The operations. When listed, cases may call no other.
    #[serde(default)]
    pub(crate) operations: Vec<String>,
    /// How answers are compared, unless a case says otherwise.
    pub(crate) compare: Option<String>,
    /// The suite's own ways to compare, by name.
    #[serde(default, deserialize_with = "unique_map")]
    pub(crate) comparisons: BTreeMap<String, Comparison>,
    /// A `--command` that exits with 0 and writes on stderr has rejected its input.
    #[serde(default)]
    pub(crate) stderr_rejects: bool,
    /// Findings of `check` that are accepted.
    #[serde(default)]
    pub(crate) waivers: Vec<Waiver>,
    /// Where the imported files come from.
    #[serde(default)]
    pub(crate) corpus: Corpus,
    /// How the corpus's files become cases.
    #[serde(default)]
    pub(crate) imports: Vec<Import>,
}

/// Rules for JSON values; a program of the codec seam, through which both sides go; or a function of
/// the suite's crate.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Comparison {
    /// One rule, or several.
    Json(Likeness),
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
#[non_exhaustive]
pub struct Waiver {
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
    /// Whether it is about `audit --wire`, and not about `check`.
    pub fn is_of_wire(&self) -> bool {
        self.check == "wire"
    }
}

fn globs<'de, D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Vec<String>, D::Error> {
    let Some(given) = Option::<Json>::deserialize(from)? else {
        return Ok(Vec::new());
    };
    one_or_more(Reader::new(&given)).map_err(serde::de::Error::custom)
}

/// Where a runner writes its diagnostic codes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Diagnostics {
    /// The stream that holds them.
    #[serde(default)]
    pub stream: Stream,
    /// A JSON Pointer to an array of codes. Without it, the first word of each line is a code.
    pub pointer: Option<String>,
}

impl Diagnostics {
    /// The code at the start of a line such as `E12: no such file`.
    pub(crate) fn leading_code(line: &str) -> Option<&str> {
        Some(line.split_whitespace().next()?.trim_end_matches(':'))
    }
}

/// One of a program's two outputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Stream {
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
    /// The types of uncaught exception by which a command rejects an input.
    pub rejects: Option<Vec<String>>,
}

accessors!(Definition {
    name: &str,
    version: &str,
    spec: &Spec,
    clauses: &[Clause],
    capabilities: &[Capability],
    profiles: &[Profile],
    codes: &[String],
    limits: &[Limit],
    jobs: Option<NonZeroUsize> = to_owned,
    shares_server: bool = to_owned,
    catalogue: Option<&str> = as_deref,
    audit_profile: Option<&str> = as_deref,
    mutants: &[Program],
    variants: &[Program],
    operations: &[String],
    compare: Option<&str> = as_deref,
    waivers: &[Waiver],
    corpus: &Corpus,
});

impl Definition {
    /// Whether its cases, or some of them, are read from a corpus.
    pub fn imports_cases(&self) -> bool {
        !self.imports.is_empty()
    }

    /// Whether that corpus is in YAML, which needs the `yaml` feature.
    pub fn imports_yaml(&self) -> bool {
        let is_yaml = |import: &Import| import.read == Layout::Yaml;
        self.imports.iter().any(is_yaml)
    }

    /// Whether that corpus is in CSV or TSV, which needs the `csv` feature.
    pub fn imports_csv(&self) -> bool {
        let is_table = |import: &Import| matches!(import.read, Layout::Csv | Layout::Tsv);
        self.imports.iter().any(is_table)
    }

    /// What its mapping spells out for this key of a case, which is known with no corpus at hand.
    pub fn mapped(&self, key: &str) -> Vec<&Json> {
        let mut templates: Vec<_> = self.imports.iter().map(|import| &import.case).collect();
        for import in &self.imports {
            templates.extend(import.rules.iter().filter_map(|rule| rule.case.as_ref()));
        }
        let cases = templates.into_iter().flat_map(Json::items_or_self);
        let is_literal = |value: &&Json| !value.as_str().contains("${");
        let values = cases.filter_map(|case| case.child(key));
        values.filter(is_literal).collect()
    }

    /// Each operation that its mapping spells out, with the template of its `params`.
    pub fn mapped_calls(&self) -> Vec<(String, Option<Json>)> {
        let mut calls = Vec::new();
        for import in &self.imports {
            let of_rules = import.rules.iter().filter_map(|rule| rule.case.as_ref());
            for case in [&import.case]
                .into_iter()
                .chain(of_rules.flat_map(Json::items_or_self))
            {
                let key = |name| case.child(name).or(import.case.child(name));
                let steps = key("steps").and_then(Json::items).unwrap_or_default();
                let of_steps = steps
                    .iter()
                    .map(|step| (step.child("operation"), step.child("params")));
                for (operation, params) in of_steps.chain([(key("operation"), key("params"))]) {
                    let name = operation
                        .map(Json::plain)
                        .filter(|name| !name.contains("${"));
                    calls.extend(name.map(|name| (name.into_owned(), params.cloned())));
                }
            }
        }
        calls
    }

    /// The names of the suite's own comparisons.
    pub fn comparisons(&self) -> impl Iterator<Item = &str> {
        self.comparisons.keys().map(String::as_str)
    }

    /// The rules of a comparison, if it is given as data.
    pub(crate) fn likeness(&self, name: Option<&str>) -> Option<&Likeness> {
        match self.comparisons.get(name?)? {
            Comparison::Json(likeness) => Some(likeness),
            _ => None,
        }
    }

    /// Whether the comparison of this name reads both sides as JSON.
    pub(crate) fn compares_json(&self, name: Option<&str>) -> bool {
        matches!(name, Some("json" | "unordered")) || self.likeness(name).is_some()
    }

    /// Replaces the clauses.
    pub fn set_clauses(&mut self, clauses: Vec<Clause>) {
        self.clauses = clauses;
        self.index = ClauseIndex::default();
    }

    /// Adds a profile.
    pub fn add_profile(&mut self, profile: Profile) {
        self.profiles.push(profile);
    }

    /// Sets how many seconds one request may take by default.
    pub fn set_timeout(&mut self, seconds: NonZeroU32) {
        self.timeout = Some(seconds);
    }

    /// Names a suite that was made of one catalogue file. One that has a name keeps it.
    pub fn name_if_unnamed(&mut self, name: &str, version: &str) {
        if self.name.is_empty() {
            self.name = name.to_owned();
            self.version = version.to_owned();
        }
    }

    /// The clause with this id.
    pub fn clause(&self, id: &str) -> Option<&Clause> {
        Some(&self.clauses[self.index.position(&self.clauses, id)?])
    }

    /// The capabilities that a server is taken to have when the user names it.
    pub fn assumed_capabilities(&self) -> impl Iterator<Item = String> {
        self.capabilities
            .iter()
            .filter(|capability| capability.assumed)
            .map(|capability| capability.id.clone())
    }

    pub(crate) fn is_refusal(&self, exit: i32) -> bool {
        exit != 0 && !self.result_exits.contains(&exit)
    }

    /// The same as [`clause`](Self::clause), with an error that offers the nearest id.
    pub fn known_clause(&self, id: &str) -> Result<&Clause> {
        let known = self.clauses.iter().map(|clause| &clause.id);
        self.clause(id)
            .ok_or_else(|| Error::unknown("clause", id, known))
    }

    pub(crate) fn known_capability(&self, id: &str) -> Result<&Capability> {
        let known = self.capabilities.iter().map(|capability| &capability.id);
        let found = self.capabilities.iter().find(|known| known.id == id);
        found.ok_or_else(|| Error::unknown("capability", id, known))
    }

    /// The profile asked for.
    /// Every suite has a `default`, which selects all unless the suite defines it.
    pub fn profile(&self, id: Option<&str>) -> Result<Profile> {
        let default = self.default_profile.as_deref().unwrap_or(DEFAULT_PROFILE);
        let id = id.filter(|id| *id != DEFAULT_PROFILE).unwrap_or(default);
        if let Some(profile) = self.profiles.iter().find(|profile| profile.id == id) {
            return Ok(profile.clone());
        }
        if id == DEFAULT_PROFILE {
            return Ok(Profile {
                id: id.to_owned(),
                ..Profile::default()
            });
        }
        let mut known: Vec<&str> = self.profiles.iter().map(|profile| &*profile.id).collect();
        known.retain(|id| *id != DEFAULT_PROFILE);
        known.push(DEFAULT_PROFILE);
        Err(Error::unknown("profile", id, known))
    }
}
