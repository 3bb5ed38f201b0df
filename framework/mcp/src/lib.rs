//! The Model Context Protocol for Plumbline's suites: a conversation with a server, over Streamable
//! HTTP or stdio, and a watcher that holds each message to the rules of its revision.

mod client;
mod line;
mod message;
mod mirror;
mod revision;
mod session;
mod watch;

pub use client::Client;
pub use line::{Answer, Line, Place, Sent};
pub use message::{
    MOST_PAGES, REVISION, Reply, Tool, call, greeting, is_answered, is_discovery, notification,
    pages, plain,
};
pub use mirror::{decoded, encoded, mirrored_properties};
pub use revision::{Revision, meta};
pub use session::{Peer, Session, handshake};
pub use watch::{Breach, Carrier, Seen, Side, Watcher};
