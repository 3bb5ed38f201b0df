//! One request, and the reply or the stream that answers it.

use std::borrow::Borrow;
use std::net::SocketAddr;
use std::rc::Rc;

use http_body_util::Either;
use hyper::body::Incoming;
use plumbline_loopback::Responder;

use super::wire::{self, Content, Response};
use super::{Service, rpc, sse};
use crate::message::{Reply, Sequel};

impl Responder for Service {
    type Body = Content;

    async fn respond(
        self: Rc<Self>,
        request: hyper::Request<Incoming>,
        local: Option<SocketAddr>,
    ) -> hyper::http::Result<Response> {
        Ok(respond(self, request, local).await)
    }
}

/// `owner` is the service itself, or a responder in front of it. A stream keeps it alive.
pub(crate) async fn respond(
    owner: Rc<impl Borrow<Service> + 'static>,
    request: hyper::Request<Incoming>,
    local: Option<SocketAddr>,
) -> Response {
    let service: &Service = (*owner).borrow();
    // If in doubt, the `Host` guard applies.
    let on_loopback = local.is_none_or(|address| address.ip().to_canonical().is_loopback());
    let request = wire::read(request, on_loopback, service.max_body()).await;
    let reply = service.answer(&request).await;
    match reply.sequel {
        Sequel::Done | Sequel::AskAgain { .. } => wire::json_response(reply),
        Sequel::Calls => {
            let body = rpc::answer(service, request, &reply.body).await;
            wire::json_response(Reply { body, ..reply })
        }
        Sequel::Events { resume_at, .. } => {
            let mut headers = reply.headers;
            headers.push(("content-type", "text/event-stream; charset=utf-8".into()));
            wire::response(
                200,
                &headers,
                Either::Right(sse::open(owner, request, resume_at)),
            )
        }
    }
}
