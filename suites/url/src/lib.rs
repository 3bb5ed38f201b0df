//! Plumbline's mapping of web-platform-tests' data for the URL Standard.
//!
//! A [`Caller`](plumbline::Caller) serves `parse`, and may serve `set`. Both answer with the URL's attributes.

use plumbline::Suite;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded("url", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"));
