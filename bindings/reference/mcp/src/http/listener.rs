//! Accepts loopback connections and serves each on a thread of its own.

use super::{Request, Response};
use std::io::{self, BufRead, BufReader, Read};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const ACCEPT_RETRY: Duration = Duration::from_millis(10);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_DRAIN_BYTES: u64 = 64 << 20;

type Handler = dyn Fn(&Request) -> Response + Send + Sync;

/// Dropping it closes the port and every connection, and joins their threads.
#[derive(Debug)]
pub struct Listener {
    pub address: SocketAddr,
    stopping: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn start(port: u16, handle: impl Fn(&Request) -> Response + Send + Sync + 'static) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = socket.local_addr()?;
        let stopping = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&stopping);
        let acceptor = thread::Builder::new().spawn(move || accept(&socket, &handle, &flag))?;
        Ok(Self { address, stopping, acceptor: Some(acceptor) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        // Only a connection wakes a blocked `accept`; joining without one could hang.
        if TcpStream::connect(self.address).is_ok()
            && let Some(acceptor) = self.acceptor.take()
        {
            let _ = acceptor.join();
        }
    }
}

fn accept(socket: &TcpListener, handle: &Handler, stopping: &AtomicBool) {
    thread::scope(|scope| {
        // Weak, so that a connection closes as soon as its thread is done with it.
        let mut open: Vec<Weak<TcpStream>> = Vec::new();
        while !stopping.load(Ordering::SeqCst) {
            let Ok((stream, _)) = socket.accept() else {
                thread::sleep(ACCEPT_RETRY);
                continue;
            };
            let stream = Arc::new(stream);
            open.retain(|stream| stream.strong_count() > 0);
            open.push(Arc::downgrade(&stream));
            // A failure, to spawn or to serve, costs only this connection.
            let _ = thread::Builder::new().spawn_scoped(scope, move || serve(&stream, handle));
        }
        for stream in open.iter().filter_map(Weak::upgrade) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    });
}

fn serve(mut stream: &TcpStream, handle: &Handler) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(stream);
    while !input.fill_buf()?.is_empty() {
        match Request::read(&mut input, &mut stream) {
            Ok(request) if request.keep_alive => handle(&request).write(&mut stream)?,
            Ok(request) => return close_with(handle(&request), stream),
            Err(refusal) => return close_with(refusal, stream),
        }
    }
    Ok(())
}

fn close_with(response: Response, mut stream: &TcpStream) -> io::Result<()> {
    response.with_header("Connection", "close").write(&mut stream)?;
    stream.shutdown(Shutdown::Write)?;
    // Closing over unread input resets the connection, and the client might lose the response.
    stream.set_read_timeout(Some(DRAIN_TIMEOUT))?;
    io::copy(&mut stream.take(MAX_DRAIN_BYTES), &mut io::sink()).map(drop)
}
