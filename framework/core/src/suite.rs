//! Suites: their model, and the Rust that a suite may add to its data.

pub use crate::base::locked;
pub use crate::base::platform::Scratch;
#[cfg(feature = "git")]
pub use crate::engine::git::Repository;
pub use crate::engine::unique;
pub use crate::link::dialogue::{Dialogue, Heard};
pub use crate::model::{
    Bytes, Capability, Case, Cases, Clause, Commit, Contracts, Corpus, CorpusTotals, Definition,
    Expect, History, Level, Limit, LimitProbe, NearMiss, ObjectFormat, Options, Profile, Program,
    Seam, Spec, SpecTable, Step, Symbols, Terms, Waiver, Wording,
};
pub use crate::seams::http::{Headers, HttpRequest, Limits, Piece, Response, Take};
pub use crate::seams::script::{
    Check, CommandFn, Compare, Embedded, Finish, Host, Invocation, LoadedSuite, Prepare, Seal,
    SelfCheck, Shared, Stop, Subject, Suite, SuiteCommand, SuiteOption,
};
pub use crate::seams::{Enough, Server, StdioProgram, Target};
