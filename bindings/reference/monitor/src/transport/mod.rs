//! The bindings: REST, server-sent events and JSON-RPC, all over HTTP/1.1.

mod exchange;
mod rpc;
mod service;
mod sse;
mod wire;

pub(crate) use exchange::respond;
pub(crate) use service::Service;
