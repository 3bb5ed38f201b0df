//! How another project's corpus is laid out, and how its records become cases.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use super::Profile;
use super::fingerprint::SHORTEST_START;
use crate::base::exact::Json;
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{one_or_more, unique_map};

/// Where a corpus comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Corpus {
    /// Its Git URL, for `fetch`.
    pub repository: Option<String>,
    /// The commit that `fetch` takes.
    pub revision: Option<String>,
    /// Where it lies when `--corpus` is not given, from the suite's folder.
    pub folder: Option<String>,
    /// Globs of files that are no cases, but that an implementation reads.
    #[serde(default)]
    pub support: Vec<String>,
}

/// Some files of a corpus, and the cases that they become.
/// `${name}` stands for a value of the record.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Import {
    /// Globs from the corpus's root. One that ends in `/` matches folders.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub files: Vec<String>,
    /// Globs of the files to leave out.
    #[serde(default)]
    pub except: Vec<String>,
    /// A file that has a path on each line. Only those files are read.
    pub list: Option<String>,
    /// Tags, each with a file that lists the files whose cases get it.
    #[serde(default, deserialize_with = "unique_map")]
    pub tags_from: BTreeMap<String, String>,
    /// How a file is cut into records.
    #[serde(default)]
    pub read: Layout,
    /// A JSON Pointer to the records, in which `*` is each item or member.
    pub records: Option<String>,
    /// How examples stand in Markdown.
    pub examples: Option<Examples>,
    /// For lines and blocks: what begins a comment, which runs to the end of its line.
    pub comment: Option<String>,
    /// What stands between two fields of a line, or between a key and its value in a block.
    pub separator: Option<String>,
    /// For lines: the name of each field.
    #[serde(default)]
    pub fields: Vec<String>,
    /// For lines: a regular expression for a whole line, whose named groups are the fields.
    pub pattern: Option<String>,
    /// For lines and blocks: a regular expression for a line that heads the records after it.
    pub heading: Option<String>,
    /// The lines that open a section. The first also opens a record.
    #[serde(default)]
    pub sections: Vec<String>,
    /// Members that a record takes from the one before it, until one is `null`.
    #[serde(default)]
    pub inherit: Vec<String>,
    /// Tables for the filter `replace`. Each maps regular expressions to their replacements.
    #[serde(default, deserialize_with = "unique_map")]
    pub replacements: BTreeMap<String, Json>,
    /// Names, each with a list. A record gives its cases once for each item.
    #[serde(default, deserialize_with = "unique_map")]
    pub each: BTreeMap<String, Json>,
    /// A copy of the corpus may lack all of these files.
    #[serde(default)]
    pub optional: bool,
    /// Names, each with the path of a file that goes with the record.
    #[serde(default, deserialize_with = "unique_map")]
    pub beside: BTreeMap<String, String>,
    /// The clause that the cases cite: its id, or a whole clause.
    /// It is added if the suite lacks it.
    pub clause: Option<Json>,
    /// The case, or what all the rules' cases have in common.
    pub case: Json,
    /// The first that holds of a record decides it. A record of which none holds is an error.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// The import to use in its place, for a copy of the corpus that is in another form.
    pub or: Option<Box<Import>>,
    /// The corpus is a part of upstream's, which may lack its lists.
    #[serde(skip)]
    pub is_vendored: bool,
}

impl Import {
    /// Whether a name is, or leads into, an item of some `each`.
    pub fn has_item(&self, name: &str) -> bool {
        let first = name.split('/').next().unwrap_or_default();
        let mut lists = self.rules.iter().map(|rule| &rule.each).chain([&self.each]);
        lists.any(|lists| lists.contains_key(first))
    }
}

/// How a file is cut into records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Layout {
    /// It is one record, whose bytes are `@content`.
    #[default]
    File,
    /// It is a JSON value.
    Json,
    /// It is an array, written an item a line.
    Jsonl,
    /// It is YAML 1.2. Several documents are an array.
    Yaml,
    /// Each fenced example is a record.
    Markdown,
    /// Each line is a record.
    Lines,
    /// Each run of `KEY = value` lines is a record.
    Blocks,
    /// A record is named sections, each opened by a line of its own.
    Sections,
    /// Each row after the header is a record.
    Csv,
    /// The same, with tabs and no quoting.
    Tsv,
}

/// Fenced examples in Markdown.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Examples {
    /// The first word after an example's opening fence.
    pub fence: String,
    /// The name of each of its parts.
    pub parts: Vec<String>,
    /// The line between two parts. By default, a full stop.
    pub separator: Option<String>,
    /// Text that stands for other text in every part.
    #[serde(default, deserialize_with = "unique_map")]
    pub replace: BTreeMap<String, String>,
}

/// Conditions on a record, all of which must hold, and what then becomes of it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Rule {
    /// Names that have a value in the record itself; or, after `../`, in a group.
    #[serde(default)]
    pub has: Vec<String>,
    /// Names that have none.
    #[serde(default)]
    pub lacks: Vec<String>,
    /// The record has no member but these.
    pub only: Option<Vec<String>>,
    /// Names, each with its value.
    #[serde(default, deserialize_with = "unique_map")]
    pub is: BTreeMap<String, Json>,
    /// Names, each with a glob that its value matches, or with several of which it matches one.
    #[serde(default, deserialize_with = "unique_map")]
    pub like: BTreeMap<String, Patterns>,
    /// In place of the import's `each`.
    #[serde(default, deserialize_with = "unique_map")]
    pub each: BTreeMap<String, Json>,
    /// Keys to add to the import's case; or a list of such, for several cases.
    pub case: Option<Json>,
    /// Why the record is no case.
    pub ignore: Option<String>,
}

/// One glob, or several.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Patterns(
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub Vec<String>,
);

/// A corpus that has been read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Imported {
    /// Absolute.
    pub root: PathBuf,
    /// Of the names and bytes of all the files that were read.
    pub digest: String,
    pub is_pinned: bool,
    /// The manifest says which cases it must have.
    pub has_pinned_cases: bool,
    pub lacking: Vec<Lacking>,
    pub totals: CorpusTotals,
    /// What this copy lacks besides cases.
    pub notes: Vec<String>,
}

impl Imported {
    /// The lacking cases, less those that this profile would certainly not have run.
    pub fn lacking_for<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = &'a Lacking> {
        // A manifest may have cut the id, so only a glob of a short start is sure to be told.
        let start_of = |glob: &'a String| {
            let start = glob.strip_suffix('*')?;
            (start.len() < SHORTEST_START && !start.contains(['*', '?'])).then_some(start)
        };
        self.lacking.iter().filter(move |case| {
            let fits = |glob| start_of(glob).map(|start| case.id.starts_with(start));
            let may_include = profile.include.is_empty()
                || profile.include.iter().any(|glob| fits(glob) != Some(false));
            may_include && !profile.exclude.iter().any(|glob| fits(glob) == Some(true))
        })
    }
}

/// A case that the manifest pins and a corpus does not have.
#[derive(Debug, Clone)]
pub(crate) struct Lacking {
    pub id: String,
    /// The corpus has another case under that id.
    pub is_changed: bool,
}

impl fmt::Display for Lacking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.is_changed { " (changed)" } else { "" };
        write!(out, "{}{note}", self.id)
    }
}

/// Where each file and record of a corpus ended.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CorpusTotals {
    /// The files that were read, from the corpus's root.
    pub read: BTreeSet<String>,
    /// Those that a glob matches, and that `except` or `list` leaves out.
    pub left_out: BTreeSet<String>,
    /// How many records gave cases.
    pub mapped: usize,
    /// How many cases they gave.
    pub cases: usize,
    /// How many records a rule ignores, for each reason.
    pub ignored: BTreeMap<String, usize>,
    /// A message for each part of the mapping that did nothing. It names the part first.
    pub unused: Vec<String>,
}
