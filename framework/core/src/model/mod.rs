//! Plain data: a suite and its cases, what a user asks of a run, the baseline and the report.

mod accessors;
pub mod baseline;
mod bytes;
mod case;
mod cases;
mod clause_index;
mod contents;
mod contract;
mod definition;
mod expect;
mod files;
pub(crate) mod fingerprint;
mod history;
pub(crate) mod import;
mod likeness;
mod near_misses;
pub(crate) mod placeholders;
pub mod report;
mod seam;
mod selector;
mod settings;
mod step;
mod vocabulary;

pub(crate) use bytes::Hex;
pub use bytes::{Bytes, Symbols};
pub use case::{Case, LimitProbe};
pub use cases::Cases;
pub(crate) use cases::{Outline, Source};
pub(crate) use clause_index::ClauseIndex;
pub(crate) use contents::Contents;
pub use contract::{Contracts, Terms};
pub(crate) use definition::{
    Comparison, DEFAULT_PROFILE, Diagnostics, FORMAT as SUITE_FORMAT, Stream,
};
pub use definition::{Definition, Limit, Program, Waiver};
pub use expect::Expect;
pub(crate) use files::Files;
pub use history::{Commit, History, ObjectFormat};
pub use import::{Corpus, CorpusTotals};
pub(crate) use likeness::{Allowance, Likeness};
pub use near_misses::NearMiss;
pub(crate) use near_misses::NearMisses;
pub use seam::Seam;
pub(crate) use selector::Selector;
pub use settings::{BaselineSource, Excuse, Hints, Options, Settings, parse_jobs, parse_timeout};
pub use step::Step;
pub use vocabulary::{Capability, Clause, Level, Profile, Spec, SpecTable, Wording};

pub(crate) const DEFINITION: &str = "suite.json";
/// The symbol for a runner case's working directory.
pub(crate) const DIR_SYMBOL: &str = "dir";
/// The option that names a corpus.
pub const CORPUS_OPTION: &str = "corpus";
/// The option that names a file or a folder of the project's own cases.
pub const CASES_OPTION: &str = "cases";
/// The comparisons that every suite has.
pub(crate) const COMPARISONS: [&str; 3] = ["bytes", "json", "unordered"];
/// The name of each binding's closing trial, which no case may take.
pub(crate) const GATE: &str = "gate";
