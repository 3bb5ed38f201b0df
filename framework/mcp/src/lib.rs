//! A client for the Model Context Protocol, revision 2025-11-25, over Streamable HTTP or stdio.

mod connection;
mod message;
mod session;

pub use connection::Connection;
#[doc(hidden)]
pub use connection::aim_at_stdio;
pub use message::{REVISION, Reply, Tool};

/// What the framework's other crates need. It is no part of the public API, and may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use crate::message::{call, is_answered, notification};
    pub use crate::session::{Peer, Session, handshake};
}
