//! The Streamable HTTP transport.

mod endpoint;
pub mod response;
mod sessions;

pub use endpoint::{Endpoint, PATH, SESSION_HEADER, VERSION_HEADER};
pub use plumbline_loopback::{Listener, Request, Response};
pub use response::JSON;
