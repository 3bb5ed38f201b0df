//! A running server: one thread, with one event loop on it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use plumbline_loopback::{Listener, Responder};

use crate::Options;
use crate::handler::{Handler, handle};
use crate::hub::Hub;
use crate::model::time::Time;
use crate::model::{Store, token};
use crate::state_file::StateFile;
use crate::transport::Service;

/// A server on a thread of its own. Dropping it closes the port and every connection, and ends the thread.
#[derive(Debug)]
pub struct Server {
    base: String,
    admin_token: Option<String>,
    listener: Listener,
}

impl Server {
    /// Starts a server. It accepts connections by the time this returns.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound, or the state file cannot be read, understood or written.
    pub fn start(options: Options) -> io::Result<Server> {
        Prepared::new(options)?.serve(handle)
    }

    /// The URL to reach it at, such as `http://127.0.0.1:8130`, without `/mp/v0`.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// The token for the admin routes, if they are on.
    pub fn admin_token(&self) -> Option<&str> {
        self.admin_token.as_deref()
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Blocks for as long as the server runs.
    pub(crate) fn wait(self) {
        self.listener.wait();
    }
}

/// A server that has its port and its state, but does not answer yet.
pub(crate) struct Prepared {
    pub hub: Hub,
    state_file: Option<StateFile>,
    listener: TcpListener,
}

impl Prepared {
    pub fn new(mut options: Options) -> io::Result<Prepared> {
        let listener =
            TcpListener::bind((options.host.as_str(), options.port)).map_err(|error| {
                let Options { host, port, .. } = &options;
                io::Error::new(
                    error.kind(),
                    format!(
                        "cannot listen on {host}:{port}: {error}; try another --host or --port"
                    ),
                )
            })?;
        let (state_file, store) = match &options.state {
            Some(path) => StateFile::open(path).map(|(file, store)| (Some(file), store))?,
            None => (None, Store::default()),
        };
        if !options.allow_admin {
            options.admin_token = None;
        } else if options.admin_token.is_none() {
            options.admin_token =
                Some(token::secret().map_err(|failure| io::Error::other(failure.message))?);
        }
        Ok(Prepared {
            hub: Hub {
                options,
                store,
                now: Time::now(),
            },
            state_file,
            listener,
        })
    }

    pub fn serve(self, handler: Handler) -> io::Result<Server> {
        self.serve_behind(handler, |service| service)
    }

    /// Serves with a `front` that has the last word on each HTTP response.
    pub fn serve_behind<R: Responder + Send>(
        self,
        handler: Handler,
        front: fn(Service) -> R,
    ) -> io::Result<Server> {
        let Prepared {
            hub,
            state_file,
            listener,
        } = self;
        let admin_token = hub.options.admin_token.clone();
        let listener = Listener::on(listener, front(Service::new(hub, state_file, handler)))?;
        Ok(Server {
            base: format!("http://{}", reachable(listener.address())),
            admin_token,
            listener,
        })
    }
}

/// A wildcard is no address to connect to, and the `Host` guard would refuse it.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => address,
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, address.port()).into(),
    }
}
