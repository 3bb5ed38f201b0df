//! Plain data: a suite and its cases, what a user asks of a run, the baseline and the report.

pub mod baseline;
mod bytes;
mod call;
mod case;
mod clause_index;
mod contents;
mod definition;
mod expect;
mod files;
pub(crate) mod import;
mod near_misses;
pub mod placeholders;
mod rare;
pub mod report;
mod settings;
mod steering;
mod step;

pub(crate) use bytes::Hex;
pub use bytes::{Bytes, Symbols};
pub use call::CallStep;
pub use case::{Case, Commit, History, LimitProbe, ObjectFormat, Seam};
pub(crate) use clause_index::ClauseIndex;
pub(crate) use contents::Contents;
pub use definition::{
    Capability, Clause, Definition, Diagnostics, Level, Limit, Profile, Program, Spec, SpecTable,
    Stream,
};
pub(crate) use definition::{Comparison, DEFAULT_PROFILE, FORMAT as SUITE_FORMAT};
pub use expect::Expect;
pub(crate) use files::Files;
pub use import::Corpus;
pub use near_misses::NearMiss;
pub(crate) use near_misses::NearMisses;
pub use rare::Rare;
pub use settings::{BaselineSource, Excuse, Hints, Options, Settings, parse_jobs, parse_timeout};
pub use steering::{Aim, StdioProgram};
pub(crate) use steering::{Skip, Steering};
pub use step::{Response, Statuses, Step};

pub(crate) const DEFINITION: &str = "suite.json";
/// The symbol for a runner case's working directory.
pub(crate) const DIR_SYMBOL: &str = "dir";
/// The check that every http case names. `plumbline-http` supplies it.
pub(crate) const HTTP_CHECK: &str = "http";
/// The option that names a corpus.
pub const CORPUS_OPTION: &str = "corpus";
/// The comparisons that every suite has.
pub(crate) const COMPARISONS: [&str; 3] = ["bytes", "json", "unordered"];
/// The name of each binding's closing trial, which no case may take.
pub(crate) const GATE: &str = "gate";
