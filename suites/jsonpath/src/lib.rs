//! Plumbline's mapping of the JSONPath Compliance Test Suite (RFC 9535).
//!
//! A [`Caller`](plumbline::Caller) serves `query`, and may serve `paths`. Their parameters are `selector` and `document`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "jsonpath",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
);
