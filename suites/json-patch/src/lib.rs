//! Plumbline's mapping of json-patch-tests, the corpus for JSON Patch (RFC 6902).
//!
//! A [`Caller`](plumbline::Caller) serves `apply`, whose parameters are `document` and `patch`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "json-patch",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
);
