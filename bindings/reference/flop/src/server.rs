//! The listener and its threads: one that accepts, and one for each connection.

use std::io::{self, BufReader, Read};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::http::{self, NoRequest};
use crate::routes;
use crate::service::{Service, StandIn};

/// How much of a refused request is discarded, and how long a pause in it is tolerated, before hanging up.
const DISCARD_LIMIT: u64 = 16 * 1024 * 1024;
const DISCARD_PATIENCE: Duration = Duration::from_secs(1);

/// A running stand-in. Dropping it closes every connection and joins its threads.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    base: String,
    stopping: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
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
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let stopping = Arc::new(AtomicBool::new(false));
        let acceptor = thread::Builder::new().spawn({
            let stopping = Arc::clone(&stopping);
            move || accept_until(&stopping, &listener, &service)
        })?;
        Ok(Server { address, base: format!("http://{address}"), stopping, acceptor: Some(acceptor) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        // Only a connection wakes `accept`. If none can be made, joining would hang.
        if let (Ok(_wake_up), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

fn accept_until(stopping: &AtomicBool, listener: &TcpListener, service: &dyn Service) {
    thread::scope(|scope| {
        // Weak, so that a socket closes as soon as its own thread is done with it.
        let mut open: Vec<Weak<TcpStream>> = Vec::new();
        for stream in listener.incoming().take_while(|_| !stopping.load(Ordering::SeqCst)).flatten() {
            let stream = Arc::new(stream);
            open.retain(|stream| stream.strong_count() > 0);
            open.push(Arc::downgrade(&stream));
            // Failing to spawn drops this one connection and leaves the others alone.
            let _ = thread::Builder::new().spawn_scoped(scope, move || converse(&stream, service));
        }
        for stream in open.iter().filter_map(Weak::upgrade) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    });
}

fn converse(stream: &TcpStream, service: &dyn Service) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        match http::read_request(&mut reader, stream) {
            Ok(request) => {
                let (response, with_body) = (routes::respond(service, &request), request.method != "HEAD");
                if !request.keep_alive {
                    return response.with_header("Connection", "close").send(stream, with_body);
                }
                response.send(stream, with_body)?;
            }
            Err(NoRequest::PeerLeft) => return Ok(()),
            Err(NoRequest::Refused(response)) => {
                response.with_header("Connection", "close").send(stream, true)?;
                return discard_input(stream);
            }
        }
    }
}

/// Closing with unread input resets the connection, and the client could lose the refusal that it was just sent.
fn discard_input(stream: &TcpStream) -> io::Result<()> {
    stream.shutdown(Shutdown::Write)?;
    stream.set_read_timeout(Some(DISCARD_PATIENCE))?;
    io::copy(&mut stream.take(DISCARD_LIMIT), &mut io::sink()).map(drop)
}
