//! Suites: their model, and the Rust that a suite may add to its data.

pub use crate::base::platform::Scratch;
#[cfg(feature = "git")]
pub use crate::engine::git::Repository;
pub use crate::model::{
    Bytes, CallStep, Capability, Case, Clause, Commit, Corpus, Definition, Diagnostics, Expect,
    History, Level, Limit, LimitProbe, NearMiss, ObjectFormat, Options, Profile, Program, Rare,
    Response, Seam, Spec, SpecTable, Statuses, Step, Stream, Symbols,
};
#[doc(hidden)]
pub use crate::seams::script::Finish;
pub use crate::seams::script::{
    Check, CommandFn, Compare, Embedded, Host, Invocation, LoadedSuite, Prepare, Seal, SelfCheck,
    Stop, Subject, Suite, SuiteCommand, SuiteOption,
};
