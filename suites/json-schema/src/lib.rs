//! Plumbline's mapping of the JSON Schema Test Suite, draft 2020-12.
//!
//! A [`Caller`](plumbline::Caller) serves `validate`, whose parameters are `schema` and `instance`. The
//! remote schemas are in `remotes/` under the corpus of the [`Context`](plumbline::Context).

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "json-schema",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
);
