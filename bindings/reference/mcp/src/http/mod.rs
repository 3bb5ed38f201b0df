//! The Streamable HTTP transport.
//!
//! It is built on `std` because `tiny_http` 0.12 leaves some of a burst of keep-alive connections unserved, and
//! aborts the process on a huge `Content-Length`.

mod endpoint;
mod listener;
mod request;
mod response;
mod sessions;

pub use endpoint::{Endpoint, PATH, SESSION_HEADER, VERSION_HEADER};
pub use listener::Listener;
pub use request::Request;
pub use response::{JSON, Response};
