//! An HTTP server on 127.0.0.1 that answers with a plain function. It knows no protocol above HTTP.

mod listener;
mod message;

pub use listener::{Listener, Responder};
pub use message::{Request, Response};
