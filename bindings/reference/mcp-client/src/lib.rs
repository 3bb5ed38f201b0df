//! A reference client for the Model Context Protocol, revisions 2025-03-26 to 2026-07-28, over Streamable HTTP.
//!
//! A conformance suite should pass [`run`] and fail each of the [`mutants`].
//!
//! The client declares `roots` in 2026-07-28 (the *modern* revision), and no capability in the *legacy* ones before
//! it. It gives one made-up root, answers a 401 with the OAuth code flow, and gives up on a request after 5 seconds.

mod cli;
mod connection;
mod error;
mod events;
mod lifecycle;
mod mirror;
mod modern;
pub mod mutants;
mod oauth;
#[cfg(test)]
mod tests;
mod tools;
mod transport;
mod url;

pub use cli::main;

/// Connects to `url`, lists the tools, calls the first usable one with its default arguments, and disconnects.
///
/// Returns the text of the tool's result, even if that has `isError`, or why there was no result.
pub fn run(url: &str) -> Result<String, String> {
    run_over(&transport::Http, url)
}

fn run_over(transport: &dyn transport::Transport, url: &str) -> Result<String, String> {
    let transport = oauth::Authorizing::new(transport);
    connection::Connection::new(&transport, url)
        .perform(tools::call_first)
        .map_err(|error| error.to_string())
}
