//! A reference validator for HACP v0.3-candidate: record shapes, digests, timestamps and the 49
//! chain rules. Manifests and external bundles are out of scope.
//!
//! ```
//! let output = plumbline_hacp_reference::run(br#"{"entries": []}"#);
//! assert_eq!(output.stdout, b"{\"diagnostics\":[\"UNDECLARED_VALIDATION_INPUT\"]}\n");
//! assert_eq!(output.exit, 1);
//! ```
//!
//! # Where the protocol is silent
//!
//! - A rule that reaches into a missing member sees an absent value, and the run goes on.
//! - Two absent values are equal, except that an absent digest matches nothing and an absent id is
//!   shared with no one.
//! - A `startEvidence` that is no object counts as absent.
//! - Timestamps outside RFC 3339 are read as upstream's JavaScript runtime reads them, but one with
//!   no offset is in UTC, not in local time.
//! - Of two members with one name, the last wins.

mod chain;
mod condition;
mod digest;
mod error;
mod kind;
pub mod mutants;
mod output;
mod records;
mod request;
mod rules;
mod shape;
mod time;

pub use digest::digest;
pub use error::Error;
pub use output::Output;

/// Validates one chain, as a command would that reads `stdin`.
///
/// The request is one JSON object. `bundle`, `context` and `revokedDecisionDigests` may be absent
/// or null; a member or a role that HACP does not name is refused.
///
/// ```json
/// {
///   "bundle": {"kind": "pre_start_stop", "records": [{"role": "task_packet", "path": "t.json"}]},
///   "entries": [{"role": "task_packet", "path": "t.json", "record": {}}],
///   "context": {"revokedDecisionDigests": []}
/// }
/// ```
///
/// A `record` may be any JSON value: a misshapen one earns diagnostics, and the request stands.
pub fn run(stdin: &[u8]) -> Output {
    match request::parse(stdin) {
        Ok(chain) => Output::verdict(rules::broken_by(&chain).map(|rule| rule.code).collect()),
        Err(error) => Output::refusal(&error),
    }
}
