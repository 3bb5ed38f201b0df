use std::time::{Duration, Instant};

use plumbline_flop_reference::Server;
use serde_json::json;

use crate::client::Client;

#[test]
fn idle_connections_do_not_hold_up_others() {
    let server = Server::start(0).unwrap();
    let mut clients: Vec<Client> = (0..32).map(|_| Client::connect(&server)).collect();
    for client in clients.iter_mut().rev() {
        assert_eq!(client.models()["object"], "list");
    }
}

#[test]
fn replies_on_one_connection_do_not_wait_for_delayed_acknowledgements() {
    let server = Server::start(0).unwrap();
    let mut client = Client::connect(&server);
    let mut times = [(); 41].map(|()| {
        let start = Instant::now();
        client.call("trust_root", json!({}));
        start.elapsed()
    });
    times.sort();
    // A stall adds 40 ms to nearly every reply, while a busy machine slows only some.
    assert!(times[10] < Duration::from_millis(35), "{times:?}");
}

#[test]
fn dropping_the_server_closes_open_connections() {
    let server = Server::start(0).unwrap();
    let mut client = Client::connect(&server);
    client.models();
    drop(server);
    assert!(client.is_closed());
}

#[test]
fn bad_requests_are_refused_with_a_fitting_status() {
    let server = Server::start(0).unwrap();
    let long_header = format!(
        "GET /v1/models HTTP/1.1\r\nPadding: {}\r\n\r\n",
        "x".repeat(200_000)
    );
    for (request, status) in [
        ("hello\r\n\r\n", 400),
        ("POST /mcp HTTP/1.1\r\nContent-Length: many\r\n\r\n", 400),
        ("GET / HTTP/1.1\r\n\r\n", 404),
        ("GET /mcp HTTP/1.1\r\n\r\n", 405),
        (&long_header, 431),
    ] {
        assert_eq!(Client::connect(&server).send(request).0, status);
    }
    assert_eq!(Client::connect(&server).post(&" ".repeat(1_000_000)).0, 413);
}
