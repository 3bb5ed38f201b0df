//! The listener, and the one thread that serves all of its connections.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::rc::Rc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::{LocalSet, spawn_local};

use crate::{Request, Response};

const ACCEPT_RETRY: Duration = Duration::from_millis(10);
const LINGER: Duration = Duration::from_secs(5);
const HEAD_BYTES: usize = 16 * 1024;

/// Answers requests on the server's one thread.
pub trait Responder: 'static {
    /// Whole, or a stream.
    type Body: Body<Error: Into<Box<dyn std::error::Error + Send + Sync>>>;

    /// Chooses what is not hyper's default.
    fn configure(_http: &mut http1::Builder) {}

    /// `local` is the address that the client reached, if that can be told.
    fn respond(
        self: Rc<Self>,
        request: hyper::Request<Incoming>,
        local: Option<SocketAddr>,
    ) -> impl Future<Output = hyper::http::Result<hyper::Response<Self::Body>>>;
}

struct Whole<F> {
    most_bytes: usize,
    handle: F,
}

impl<F: Fn(&Request) -> Response + 'static> Responder for Whole<F> {
    type Body = http_body_util::Full<hyper::body::Bytes>;

    fn configure(http: &mut http1::Builder) {
        http.title_case_headers(true)
            .auto_date_header(false)
            .max_buf_size(HEAD_BYTES);
    }

    async fn respond(
        self: Rc<Self>,
        request: hyper::Request<Incoming>,
        _: Option<SocketAddr>,
    ) -> hyper::http::Result<hyper::Response<Self::Body>> {
        let read = Request::read(request, self.most_bytes).await;
        read.map_or_else(|refusal| refusal, |request| (self.handle)(&request))
            .finish()
    }
}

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
        Self::on(
            std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?,
            Whole { most_bytes, handle },
        )
    }

    /// Serves a socket that is already bound, for a server that waits or streams.
    pub fn on(socket: std::net::TcpListener, responder: impl Responder + Send) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let socket = runtime.block_on(async { TcpListener::from_std(socket) })?;
        let (address, (stop, stopped)) = (socket.local_addr()?, oneshot::channel());
        let thread = thread::Builder::new().spawn(move || {
            let tasks = LocalSet::new();
            tasks.spawn_local(accept(socket, Rc::new(responder)));
            let _ = tasks.block_on(&runtime, stopped);
        })?;
        Ok(Self {
            address,
            running: Some((stop, thread)),
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Blocks for as long as the server runs.
    pub fn wait(mut self) {
        if let Some((_stop, thread)) = self.running.take() {
            // A panic there has already been printed.
            let _ = thread.join();
        }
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

async fn accept(socket: TcpListener, responder: Rc<impl Responder>) {
    loop {
        match socket.accept().await {
            Ok((stream, _)) => drop(spawn_local(serve(stream, Rc::clone(&responder)))),
            // Most likely out of descriptors, which passes.
            Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
        }
    }
}

/// An error on a connection concerns only its client, who can no longer be told.
async fn serve<R: Responder>(mut stream: TcpStream, responder: Rc<R>) {
    let (_, local) = (stream.set_nodelay(true), stream.local_addr().ok());
    let exchange = service_fn(|request| Rc::clone(&responder).respond(request, local));
    let mut http = http1::Builder::new();
    R::configure(&mut http);
    let _ = http
        .serve_connection(TokioIo::new(&mut stream), exchange)
        .await;
    // Closing on unread input resets the connection, which could destroy a 413 before its client has read it.
    let _ =
        tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
