//! Plumbline's suite for RFC 8785, the JSON Canonicalization Scheme of Anders Rundgren, Bret Jordan
//! and Samuel Erdtman.
//!
//! A [`Codecer`](plumbline::Codecer) turns JSON text into canonical bytes. An
//! [`Identifier`](plumbline::Identifier) may also serve the kinds `content` (SHA-256 of those
//! bytes, in hex) and `thumbprint` (RFC 7638 with SHA-256, in base64url).

mod ids;
mod properties;
mod sequence;

use plumbline::Suite;
use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = Suite::embedded("jcs", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"))
    .checks(&[
        ("es6-numbers", sequence::check),
        ("idempotent", properties::idempotent),
        ("size-limit", properties::size_limit),
    ])
    .self_check(ids::rederive);

/// The canonical form, or `None` where the RFC lets the implementation refuse.
fn unless_refused(subject: &mut Subject<'_>, input: &[u8]) -> Result<Option<Vec<u8>>, Stop> {
    match subject.canonicalize(input) {
        Err(stop) if stop.kind() == Some(Kind::RejectedValid) => Ok(None),
        answer => answer.map(Some),
    }
}
