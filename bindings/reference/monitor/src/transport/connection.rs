//! The life of a connection.

use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use http_body_util::Either;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;

use super::wire::{self, Response};
use super::{Service, rpc, sse};
use crate::message::{Reply, Sequel};

const ACCEPT_RETRY: Duration = Duration::from_millis(10);
const LINGER: Duration = Duration::from_secs(5);

pub(crate) async fn accept(listener: TcpListener, service: Rc<Service>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(spawn_local(serve(stream, Rc::clone(&service)))),
            // Most likely out of descriptors, which passes.
            Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
        }
    }
}

/// An error on a connection concerns only its client, who can no longer be told.
async fn serve(mut stream: TcpStream, service: Rc<Service>) {
    let _ = stream.set_nodelay(true);
    // If in doubt, the `Host` guard applies.
    let on_loopback = stream.local_addr().map_or(true, |address| address.ip().to_canonical().is_loopback());
    let exchange = service_fn(|request| exchange(Rc::clone(&service), request, on_loopback));
    let _ = http1::Builder::new().serve_connection(TokioIo::new(&mut stream), exchange).await;
    // Closing on unread input resets the connection, which could destroy a 413 before its client has read it.
    let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

async fn exchange(
    service: Rc<Service>,
    request: hyper::Request<Incoming>,
    on_loopback: bool,
) -> Result<Response, Infallible> {
    let request = wire::read(request, on_loopback, service.max_body()).await;
    let reply = service.answer(&request).await;
    Ok(match reply.sequel {
        Sequel::Done | Sequel::AskAgain { .. } => wire::json_response(reply),
        Sequel::Calls => wire::json_response(Reply { body: rpc::answer(&service, request).await, ..reply }),
        Sequel::Events { .. } => {
            let mut headers = reply.headers.clone();
            headers.push(("content-type", "text/event-stream; charset=utf-8".into()));
            wire::response(200, &headers, Either::Right(sse::open(service, request, reply)))
        }
    })
}
