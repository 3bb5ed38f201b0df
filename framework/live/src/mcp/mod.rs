//! A client for the Model Context Protocol, revision 2025-11-25, over Streamable HTTP or stdio.

mod connection;
mod message;

pub use connection::Connection;
#[doc(hidden)]
pub use connection::aim_at_stdio;
pub use message::{REVISION, Reply, Tool};
pub(crate) use message::{Session, call, is_answered, notification, reply_in};
