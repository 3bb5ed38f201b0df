//! Plumbline's mapping of the tests for Structured Field Values for HTTP (RFC 9651).
//!
//! A [`Caller`](plumbline::Caller) serves `parse`, and may serve `serialize`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "structured-fields",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
);
