//! Plumbline's mapping of html5lib's tests of tree construction.
//!
//! A [`Caller`](plumbline::Caller) serves `tree`. Its parameters are `html`, `context` and `scripting`.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite =
    Suite::embedded("html", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"));
