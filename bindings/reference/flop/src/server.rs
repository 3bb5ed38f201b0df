//! The running stand-in.

use std::io;

use plumbline_loopback::Listener;

use crate::routes;
use crate::service::{Service, StandIn};

const BODY_BYTES: usize = 64 * 1024;

/// A running stand-in. Dropping it closes every connection.
#[derive(Debug)]
pub struct Server {
    base: String,
    _listener: Listener,
}

impl Server {
    /// Serves the faultless stand-in on 127.0.0.1. Port 0 means any free port.
    pub fn start(port: u16) -> io::Result<Server> {
        Self::serve(port, StandIn)
    }

    /// `http://127.0.0.1:PORT`, to which `/v1/models` or `/mcp` is appended.
    pub fn base(&self) -> &str {
        &self.base
    }

    pub(crate) fn serve(port: u16, service: impl Service + 'static) -> io::Result<Server> {
        let listener = Listener::start(port, BODY_BYTES, move |request| {
            routes::respond(&service, request)
        })?;
        Ok(Server {
            base: format!("http://{}", listener.address()),
            _listener: listener,
        })
    }
}
