//! The listener, and the one thread that serves all of its connections.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::rc::Rc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::{LocalSet, spawn_local};

use crate::{Request, Response};

const ACCEPT_RETRY: Duration = Duration::from_millis(10);
const LINGER: Duration = Duration::from_secs(1);
const HEAD_BYTES: usize = 16 * 1024;

type Handler = Rc<dyn Fn(&Request) -> Response>;

/// A running server. Dropping it closes the port and every connection.
#[derive(Debug)]
pub struct Listener {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Listener {
    /// Port 0 takes any free port. A body past `most_bytes` gets 413.
    pub fn start(
        port: u16,
        most_bytes: usize,
        handle: impl Fn(&Request) -> Response + Send + 'static,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let socket = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)))?;
        let (address, (stop, stopped)) = (socket.local_addr()?, oneshot::channel());
        let thread = thread::Builder::new().spawn(move || {
            let tasks = LocalSet::new();
            tasks.spawn_local(accept(socket, most_bytes, Rc::new(handle)));
            let _ = tasks.block_on(&runtime, stopped);
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(socket: TcpListener, most_bytes: usize, handle: Handler) {
    loop {
        match socket.accept().await {
            Ok((stream, _)) => drop(spawn_local(serve(stream, most_bytes, Rc::clone(&handle)))),
            // Most likely out of descriptors, which passes.
            Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
        }
    }
}

/// An error on a connection concerns only its client, who can no longer be told.
async fn serve(mut stream: TcpStream, most_bytes: usize, handle: Handler) {
    let _ = stream.set_nodelay(true);
    let exchange = service_fn(|request| async {
        Request::read(request, most_bytes).await.map_or_else(|refusal| refusal, |request| handle(&request)).finish()
    });
    let mut http = http1::Builder::new();
    http.title_case_headers(true).auto_date_header(false).max_buf_size(HEAD_BYTES);
    let _ = http.serve_connection(TokioIo::new(&mut stream), exchange).await;
    // Closing on unread input resets the connection, which could destroy a 413 before its client has read it.
    let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
