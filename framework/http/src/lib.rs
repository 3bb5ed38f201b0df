//! An HTTP client that keeps evidence, for a suite's checks, and the `http` cases of folder suites.

mod body;
mod client;
mod courier;
mod early_reply;
mod headers;
mod proxy;
mod route;
mod schema;
mod sse;
mod steps;
mod transport;

pub use client::{Client, Heard, Response, unique};
use plumbline::Suite;
pub use schema::Schema;
pub use sse::{Event, events};
pub use transport::Request;

/// What the framework's other crates need. It is no part of the public API, and may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use crate::body::{NOT_TEXT, text_in, text_of};
    pub use crate::courier::{Courier, wait_before_retry};
    pub use crate::sse::{EventReader, RawEvent};
    pub use crate::steps::{CHECK, prepare};
    pub use crate::transport::{Limits, Piece, begun, encode, now, plain, send, stream};
}

/// A suite with no Rust in it, whose folder may hold `http` cases.
///
/// ```
/// static NOTES: plumbline::Suite = plumbline_http::folder("notes", "../notes-suite");
/// ```
pub const fn folder(name: &'static str, path: &'static str) -> Suite {
    Suite::folder(name, path)
        .checks(&[steps::CHECK])
        .prepare(|suite, _| steps::prepare(suite), &[])
}
