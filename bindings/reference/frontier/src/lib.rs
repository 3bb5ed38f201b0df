//! A reference implementation of Change Frontier V0 (`frontier/0`).
//!
//! Given one Git change and one list of requirements, a frontier lists what is still unproven.
//! [`run`] is the command line, [`canonicalize`] the codec, and [`identify`] the three ids.
//! [`mutants`] holds variants that are wrong on purpose, for a suite to catch.
//!
//! ```
//! use plumbline_frontier_reference::{canonicalize, identify};
//!
//! let spelled = br#"{ "universeId": "u", "subjectId": "s", "kind": "HUNK_BASIS" }"#;
//! let preimage = canonicalize(spelled)?;
//! assert!(identify("item", &preimage)?.starts_with("frontier-item:sha256:"));
//! # Ok::<(), plumbline_frontier_reference::Rejection>(())
//! ```
//!
//! A computation needs the `git` program, 2.39 or later, and reads only committed objects.
//! Test claims may be in Go or Python; one in JavaScript or TypeScript is valid too, but
//! gives `TEST_CLAIM_UNSUPPORTED`.

mod analysis;
mod cem;
mod cli;
mod codec;
mod document;
mod failure;
mod git;
mod grammar;
mod id;
mod items;
mod json;
mod lexer;
mod limits;
mod lrf;
pub mod mutants;
mod ocm;
mod output;
mod patch;
mod tcq;
mod verify;
mod vocabulary;

pub use cli::{interrupted, run};
pub use codec::{Rejection, canonicalize};
pub use id::identify;
pub use output::Output;
