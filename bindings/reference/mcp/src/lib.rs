//! A reference server for the Model Context Protocol, revision 2025-11-25, over Streamable HTTP and stdio.
//!
//! A conformance suite should pass [`Server`] and fail each of the [`mutants`].
//!
//! | Page | Tool | Required arguments | Read-only | Of note |
//! |---|---|---|---|---|
//! | 1 | `add` | numbers `a` and `b` | yes | has an output schema |
//! | 1 | `echo` | string `message` | yes | |
//! | 2 | `append_note` | string `note` | no | `status` reports how many succeeded |
//! | 2 | `status` | none | yes | has an output schema |
//! | 3 | `format_point` | `point`, two numbers | yes | its schema is valid only as draft-07 |
//!
//! ```
//! let server = plumbline_mcp_reference::Server::start(0)?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! assert!(server.calls().is_empty());
//! # Ok::<(), std::io::Error>(())
//! ```

mod cli;
mod http;
pub mod mutants;
mod protocol;
mod rpc;
mod schema;
mod server;
mod stdio;
mod tools;

pub use cli::main;
pub use server::Server;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards a change of several steps, so a poisoned one still holds sound data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
