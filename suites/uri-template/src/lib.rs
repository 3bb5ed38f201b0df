//! Plumbline's mapping of the tests for URI Template (RFC 6570).
//!
//! A [`Caller`](plumbline::Caller) serves `expand`. Its parameters are `template` and `variables`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "uri-template",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
);
