//! Alone in its process, so that it can count threads and descriptors.

#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use plumbline_monitor_reference::{Options, Server};

fn threads_and_descriptors() -> [usize; 2] {
    ["/proc/self/task", "/proc/self/fd"].map(|folder| std::fs::read_dir(folder).unwrap().count())
}

#[test]
fn a_dropped_server_leaves_nothing_behind() {
    let before = threads_and_descriptors();
    for _ in 0..100 {
        let server = Server::start(Options {
            port: 0,
            ..Options::default()
        })
        .unwrap();
        let mut client = TcpStream::connect(server.base().trim_start_matches("http://")).unwrap();
        client
            .write_all(b"GET /mp/v0/discover HTTP/1.1\r\nHost: localhost\r\n\r\n")
            .unwrap();
        client.read_exact(&mut [0; 12]).unwrap();
        // While the client still holds its connection open.
        drop(server);
    }
    // The kernel may list a thread for a moment after it has been joined.
    let deadline = Instant::now() + Duration::from_secs(2);
    while threads_and_descriptors() != before && Instant::now() < deadline {
        std::thread::yield_now();
    }
    assert_eq!(threads_and_descriptors(), before);
}
