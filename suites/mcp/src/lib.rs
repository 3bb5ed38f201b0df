//! Plumbline's suite for Model Context Protocol servers, of the revisions from 2025-03-26 to 2026-07-28.
//!
//! A [`Service`](plumbline::Service) is asked for the option `transport`. For `http` its base is the
//! endpoint's URL; for `stdio` it is `stdio:` and a command line. With `guarded`, it may demand a token.

mod arguments;
mod calling;
mod checks;
mod client;
mod config;
mod header;
mod narrowing;
mod options;
mod outing;
mod pool;
mod probe;
mod reading;
mod run;
mod survey;
mod watching;

use plumbline::Suite;

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = Suite::embedded("mcp", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"))
    .checks(&checks::CHECKS)
    .prepare(options::prepare, &options::OPTIONS)
    .finish(pool::finish);
