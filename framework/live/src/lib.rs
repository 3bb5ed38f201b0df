//! What Plumbline needs to test a running service: an HTTP client that keeps evidence, an MCP
//! client, the `http` cases of folder suites, and catalogues of claims.
//!
//! ```no_run
//! # fn main() -> Result<(), plumbline::Error> {
//! let catalogue = plumbline_live::claims::load("catalogue.yaml".as_ref(), &Default::default())?;
//! let report = plumbline_live::claims::run(&catalogue, None)?;
//! println!("{}", report.to_markdown());
//! # Ok(()) }
//! ```

pub mod claims;
mod client;
mod courier;
pub mod mcp;
mod schema;
mod sse;
mod steps;
mod transport;

pub use client::{Client, Heard, Response, unique};
#[doc(hidden)]
pub use courier::Courier;
use plumbline::Suite;
pub use schema::Schema;
pub use sse::{Event, events};
pub use transport::Request;
#[doc(hidden)]
pub use transport::{Limits, now, send};

/// A suite with no Rust in it, whose folder may hold `http` cases or a catalogue.
///
/// ```
/// static NOTES: plumbline::Suite = plumbline_live::folder("notes", "../notes-suite");
/// ```
pub const fn folder(name: &'static str, path: &'static str) -> Suite {
    Suite::folder(name, path)
        .checks(&[("http", steps::check), claims::CHECK])
        .prepare(prepare, &claims::OPTIONS)
        .finish(claims::finish)
}

fn prepare(
    suite: &mut plumbline::suite::LoadedSuite,
    options: &plumbline::suite::Options,
) -> Result<(), plumbline::Error> {
    steps::prepare(suite)?;
    match options.keys().next() {
        _ if suite.definition().catalogue.is_some() => claims::Setup::new(&[]).apply(suite, options),
        Some(name) => {
            Err(plumbline::Error::new(format!("--{name} is for a catalogue, and this suite has none"), "leave it out"))
        }
        None => Ok(()),
    }
}
