//! Plumbline's mapping of the YAML test suite.
//!
//! A [`Caller`](plumbline::Caller) serves `events`, `load`, or both. Their parameter is `yaml`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite =
    Suite::embedded("yaml", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"));
