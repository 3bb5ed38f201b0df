//! A reference server for the Model Context Protocol, over Streamable HTTP and stdio. It speaks the *legacy*
//! revisions 2025-03-26, 2025-06-18 and 2025-11-25, and the *modern* 2026-07-28.
//!
//! A conformance suite should pass [`Server`] and each of the [`variants`], and fail each of the [`mutants`].
//!
//! | Tool | Required arguments | Read-only | Of note |
//! |---|---|---|---|
//! | `add` | numbers `a` and `b` | yes | has an output schema |
//! | `echo` | string `message` | yes | |
//! | `append_note` | string `note` | no | updates the resource `reference://notes` |
//! | `status` | none | yes | has an output schema |
//! | `slow` | none | yes | takes 400 ms, reports progress, logs, and can be cancelled; may be a task |
//! | `fail` | none | yes | fails while running |
//! | `toggle` | none | no | adds or removes the tool `extra`: for the session, or without one for the server |
//! | `ask` | none | yes | pings the client, or answers `input_required`; asks for roots if they are declared |
//! | `confirm` | none | yes | asks by form elicitation, if that is declared |
//! | `summarize` | none | yes | asks by sampling, if that is declared |
//! | `workspace` | none | yes | asks for roots, if they are declared |
//! | `report` | none | yes | takes 150 ms; must be a task where there are tasks |
//! | `locate` | none | yes | modern clients repeat `region` as `Mcp-Param-Region` |
//! | `format_point` | `point`, two numbers | yes | its schema is valid only as draft-07 |
//!
//! It also has resources, a resource template, prompts and completions. A page of a list holds three items.
//! Every tool logs its call at `info`. Tasks exist only in a session of 2025-11-25, and are kept for at most an hour.
//!
//! ```
//! let server = plumbline_mcp_reference::Server::start(0)?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! assert!(server.calls().is_empty());
//! # Ok::<(), std::io::Error>(())
//! ```

mod cli;
mod clock;
mod features;
mod http;
pub mod mutants;
mod options;
mod protocol;
mod rpc;
mod server;
mod stdio;
pub mod variants;
mod wrap;

pub use cli::main;
pub use http::guard::TOKEN;
pub use server::Server;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards a change of several steps, so a poisoned one still holds sound data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random() -> u64 {
    getrandom::u64().expect("the system has a source of randomness")
}
