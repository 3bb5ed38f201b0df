//! A stand-in for the FLOP network's two public endpoints: the gateway (`GET /v1/models`) and the hosted MCP server
//! (`POST /mcp`).
//!
//! Its data is invented, and every checkable claim holds on it. Each of the [`mutants`] makes one claim false, and
//! each of the [`empties`] leaves one check with nothing to judge.
//!
//! ```
//! let server = plumbline_flop_reference::Server::start(0)?;
//! assert!(server.base().starts_with("http://127.0.0.1:"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod cli;
mod data;
mod edit;
pub mod empties;
mod gateway;
pub mod mutants;
mod routes;
mod rpc;
mod server;
mod service;
mod tools;

pub use cli::main;
pub use server::Server;
