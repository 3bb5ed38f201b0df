//! A reference server for the Monitor Protocol 0.1 over HTTP.
//!
//! By default it behaves like release 0.1.3 of [the protocol's own server][upstream]; [`Options::release`] selects
//! 0.2.0. With [`Options::strict`] it follows the specification where the release plainly does not.
//! [`mutants`] holds servers that are wrong on purpose, and [`variants`] servers that differ from
//! this one and still conform.
//!
//! ```
//! use plumbline_monitor_reference::{Options, Server};
//!
//! let server = Server::start(Options { port: 0, allow_admin: true, ..Options::default() })?;
//! assert!(server.base().starts_with("http://127.0.0.1:"));
//! assert!(server.admin_token().is_some());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [upstream]: https://github.com/mentu-ai/monitor-protocol

mod cli;
mod failure;
mod fields;
mod guards;
mod handler;
mod hub;
mod journal;
mod message;
mod methods;
mod model;
pub mod mutants;
mod options;
mod release;
mod routes;
mod server;
mod state_file;
mod transport;
pub mod variants;

pub use cli::main;
pub use options::Options;
pub use release::Release;
pub use server::Server;
