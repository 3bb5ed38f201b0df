//! A client for the Model Context Protocol, over Streamable HTTP or stdio.

mod connection;
mod line;
mod message;
mod mirror;
mod revision;
mod session;
mod watch;

pub use connection::Connection;
#[doc(hidden)]
pub use connection::aim_at_stdio;
pub use message::{REVISION, Reply, Tool};

/// What the framework's other crates need. It is no part of the public API, and may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use crate::line::{Answer, Line, Place, Sent};
    pub use crate::message::{MOST_PAGES, call, greeting, is_answered, notification, pages};
    pub use crate::mirror::{decoded, encoded, mirrored_properties};
    pub use crate::revision::{Revision, meta};
    pub use crate::session::{Peer, Session, handshake};
    pub use crate::watch::{Breach, Carrier, Seen, Side, Watcher};
}
