//! Just enough of an HTTP server for a script that decides each byte of a response, and when to hang up.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use plumbline::text::text_of;
use serde_json::Value;

const MOST_BYTES: u64 = 1 << 20;
const MOST_HEADERS: usize = 100;
/// A client that needs more is in a loop.
const MOST_CONNECTIONS: usize = 200;

/// A request.
#[derive(Debug, Clone)]
pub(crate) struct Heard {
    pub verb: String,
    /// With its query.
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    /// The body as JSON, or null.
    pub message: Value,
    pub at: Instant,
}

impl Heard {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The JSON-RPC method; empty if it has none.
    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or_default()
    }

    /// From the query, or from a form in the body.
    pub fn field(&self, name: &str) -> Option<String> {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        let mut fields =
            form_urlencoded::parse(query.as_bytes()).chain(form_urlencoded::parse(&self.body));
        fields
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.into_owned())
    }

    fn read(stream: &TcpStream) -> io::Result<Self> {
        let (mut input, mut head) = (BufReader::new(stream.take(MOST_BYTES)), Vec::new());
        while !head.ends_with(b"\r\n\r\n") && input.read_until(b'\n', &mut head)? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request
            .parse(&head)
            .ok()
            .filter(httparse::Status::is_complete)
            .ok_or(io::ErrorKind::InvalidData)?;
        let headers: BTreeMap<_, _> = request
            .headers
            .iter()
            .map(|header| (header.name.to_ascii_lowercase(), text_of(header.value)))
            .collect();
        let mut body = Vec::new();
        if let Some(length) = headers
            .get("content-length")
            .and_then(|length| length.parse().ok())
        {
            input.by_ref().take(length).read_to_end(&mut body)?;
        }
        while headers.contains_key("transfer-encoding") {
            let mut size = Vec::new();
            input.read_until(b'\n', &mut size)?;
            let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&size)
            else {
                break;
            };
            input.by_ref().take(size).read_to_end(&mut body)?;
            input.skip_until(b'\n')?;
            if size == 0 {
                break;
            }
        }
        let (verb, target) = (
            request.method.unwrap_or_default().to_owned(),
            request.path.unwrap_or_default().to_owned(),
        );
        let message = serde_json::from_str(&String::from_utf8_lossy(&body)).unwrap_or_default();
        Ok(Self {
            verb,
            target,
            headers,
            body,
            message,
            at: Instant::now(),
        })
    }
}

pub(crate) fn bind() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
}

/// Serves one request a connection, each on a thread, for as long as `work` takes.
pub(crate) fn serve_during<T>(
    socket: &TcpListener,
    handle: impl Fn(Heard, &TcpStream) + Sync,
    work: impl FnOnce() -> T,
) -> io::Result<T> {
    let (address, is_over, open, handle) = (
        socket.local_addr()?,
        AtomicBool::new(false),
        Mutex::new(Vec::new()),
        &handle,
    );
    std::thread::scope(|scope| {
        let accepting = scope.spawn(|| {
            for stream in socket
                .incoming()
                .flatten()
                .take_while(|_| !is_over.load(SeqCst))
                .take(MOST_CONNECTIONS)
            {
                open.lock()
                    .iter_mut()
                    .for_each(|open| open.extend(stream.try_clone()));
                scope.spawn(move || {
                    let _ = stream.set_nodelay(true);
                    Heard::read(&stream)
                        .into_iter()
                        .for_each(|heard| handle(heard, &stream));
                    stream.shutdown(Shutdown::Write)
                });
            }
        });
        let outcome = work();
        is_over.store(true, SeqCst);
        // This wakes the thread that accepts, and the shutdowns wake those that read.
        let _waker = TcpStream::connect(address);
        let _ = accepting.join();
        open.lock()
            .iter()
            .flat_map(|open| open.iter())
            .for_each(|stream: &TcpStream| drop(stream.shutdown(Shutdown::Read)));
        Ok(outcome)
    })
}
