//! HTTP and JSON Schemas for Plumbline, which the crate `plumbline` leaves out so that it links no
//! TLS.
//!
//! Linking this crate gives every suite in the program `http` cases and the `schema` key of
//! `expect`. A suite's own checks talk to a server through [`Client`].

mod body;
mod client;
mod courier;
mod early_reply;
mod headers;
mod route;
mod schema;
mod sse;
mod support;
mod transport;
mod url;

use plumbline::Suite;
pub use plumbline::suite::{HttpRequest as Request, Response};

pub use client::Client;
pub use courier::{Courier, wait_before_retry};
pub use schema::Schema;
pub use sse::{Event, EventReader, RawEvent, events};
pub use url::Url;

/// A suite with no Rust in it, whose folder may hold `http` cases and JSON Schemas.
///
/// ```
/// static NOTES: plumbline::Suite = plumbline_http::folder("notes", "../notes-suite");
/// ```
pub const fn folder(name: &'static str, path: &'static str) -> Suite {
    Suite::folder(name, path)
}
