//! The bindings: REST, server-sent events and JSON-RPC, all over HTTP/1.1.

mod connection;
mod rpc;
mod service;
mod sse;
mod wire;

pub(crate) use connection::accept;
pub(crate) use service::Service;
