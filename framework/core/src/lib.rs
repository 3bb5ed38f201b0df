//! A conformance test framework. A spec author writes a suite once; an implementer adds one binding
//! file and gets a CI gate in which each case passes, fails with a diff, or skips with its reason.
//!
//! A binding is a test target with `harness = false`:
//!
//! ```no_run
//! # mod plumbline_jcs { pub static SUITE: plumbline::Suite = plumbline::Suite::folder("jcs", ""); }
//! # mod my_crate { pub fn canonicalize(_: &[u8]) -> Result<Vec<u8>, String> { Ok(Vec::new()) } }
//! struct Mine;
//!
//! impl plumbline::Codecer for Mine {
//!     fn canonicalize(&self, input: &[u8]) -> plumbline::Answer<Vec<u8>> {
//!         my_crate::canonicalize(input).map_err(plumbline::reject)
//!     }
//! }
//!
//! plumbline::bind!(plumbline_jcs::SUITE, "mine", codec = Mine);
//! plumbline::main!();
//! ```
//!
//! The items at the root are for implementers. [`suite`] is for authors of suites with Rust in
//! them, and [`report`] for programs that read results.

mod audit;
mod baseline;
mod binding;
mod disk;
mod engine;
mod error;
mod gate;
#[cfg(feature = "git")]
mod git;
mod harness;
mod json;
mod limits;
mod link;
mod macros;
mod platform;
mod redact;
mod render;
pub mod report;
#[cfg(feature = "schema")]
mod schema;
mod seams;
pub mod suite;

pub use binding::Binding;
pub use error::Error;
pub use seams::{
    Answer, Capabilities, Codecer, Endpoint, Identifier, Job, Outcome, Refusal, Runner, Service, reject, reject_with,
};
/// The JSON in a [`Job`] or in the options of a [`Service`].
pub use serde_json::Value;
pub use suite::Suite;

/// What the macros and the `plumbline` command need. It is no part of the public API, and may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use {include_dir, inventory};

    pub use crate::audit::{Audit, Audited, Fate, Mutant, audit};
    pub use crate::binding::{Registration, registered};
    pub use crate::disk::{check_writable, read, write};
    pub use crate::engine::ledger::Shared;
    pub use crate::engine::plan::Globs;
    pub use crate::engine::settings::{BaselineSource, Hints, Settings, parse_jobs, parse_timeout};
    pub use crate::engine::{Planned, describe_input};
    pub use crate::harness::harness_main;
    pub use crate::json::{Document, pretty, reword};
    pub use crate::link::dialogue::{Dialogue, Heard};
    pub use crate::link::target::{Target, check_base};
    pub use crate::link::worker::{serve, serve_if_worker};
    pub use crate::render::{
        BAD, BOLD, GOOD, Tally, UNSURE, count, escape, failure, github, headline, label, markdown, paint,
        plain_failure, summary, verdict,
    };
    #[cfg(feature = "schema")]
    pub use crate::schema::schemas;
    pub use crate::suite::load::{Aim, Locked, assemble, load_folder, lock};
    pub use crate::suite::self_check::{Finding, self_check};
    pub use crate::suite::validate::check_name;

    /// In lower-case hex.
    pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
        crate::sha256_hex(bytes)
    }
}

fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(8785), failure_persistence: None, ..Config::default() }
}
