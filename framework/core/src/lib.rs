//! A conformance test framework. A spec author writes a suite once; an implementer adds one binding
//! file and gets a CI gate in which each case passes, fails with a diff, or skips with its reason.
//!
//! A binding is a test target with `harness = false`:
//!
//! ```no_run
//! # mod plumbline_jcs { use plumbline::*; pub static SUITE: Suite = Suite::folder("jcs", ""); }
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
//! The items at the root are for implementers. [`suite`], [`io`] and [`text`] are for authors of
//! suites with Rust in them, [`report`] is for programs that read results, and [`driver`] for those
//! that make them.

// The layers, from the bottom. Each uses only those before it.
mod base;

mod model;

mod seams;

mod load;

mod link;

mod judge;

mod engine;

mod gate;

mod render;

mod harness;

// What the layers show to the outside.
pub mod driver;
pub mod io;
mod macros;
pub mod report;
#[cfg(feature = "schema")]
mod schema;
pub mod suite;
pub mod text;

/// What the macros expand to.
#[doc(hidden)]
pub mod __macros {
    pub use {include_dir, inventory};

    pub use crate::seams::Registration;
}

pub use base::Error;
pub use base::exact::Json;
pub use seams::script::Suite;
pub use seams::{
    Answer, Binding, Call, Caller, Capabilities, Codecer, Context, Endpoint, Identifier, Job,
    Outcome, Refusal, Runner, Service, reject, reject_with, skip,
};
/// The JSON in a [`Job`] or in the options of a [`Service`].
pub use serde_json::Value;
