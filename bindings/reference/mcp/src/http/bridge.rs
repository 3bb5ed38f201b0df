//! Joins the listener's event loop to an endpoint that may block.

use super::{Request, Response};
use crate::protocol::Flag;
use crate::rpc::MAX_MESSAGE_BYTES;
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::server::conn::http1;
use plumbline_loopback::Responder;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll};
use tokio::sync::oneshot;

/// Gives each request a thread.
pub struct Bridge(pub Arc<dyn Fn(Request) -> Response + Send + Sync>);

impl Responder for Bridge {
    type Body = Payload;

    fn configure(http: &mut http1::Builder) {
        http.title_case_headers(true).auto_date_header(false);
    }

    async fn respond(
        self: Rc<Self>,
        request: hyper::Request<Incoming>,
        local: Option<SocketAddr>,
    ) -> hyper::http::Result<hyper::Response<Payload>> {
        let mut payload = Payload {
            response: Response::empty(403).with("Connection", "close"),
            over: Flag::default(),
        };
        // Whatever the socket is bound to, nothing is read from another machine.
        if let Some(local) = local.filter(|local| local.ip().is_loopback()) {
            payload.response = self.answer(request, local, payload.over.clone()).await;
        }
        let mut head = hyper::Response::builder().status(payload.response.status);
        for (name, value) in &payload.response.headers {
            head = head.header(*name, value);
        }
        head.body(payload)
    }
}

impl Bridge {
    async fn answer(
        &self,
        request: hyper::Request<Incoming>,
        local: SocketAddr,
        over: Flag,
    ) -> Response {
        let (head, body) = request.into_parts();
        if body.size_hint().lower() > MAX_MESSAGE_BYTES as u64 {
            return Response::empty(413);
        }
        let Ok(body) = Limited::new(body, MAX_MESSAGE_BYTES).collect().await else {
            return Response::empty(413);
        };
        let text = String::from_utf8_lossy;
        let request = Request {
            method: head.method.to_string(),
            path: head.uri.path().to_owned(),
            headers: head
                .headers
                .iter()
                .map(|(name, value)| (name.to_string(), text(value.as_bytes()).into()))
                .collect(),
            body: body.to_bytes().into(),
            base: format!("http://{local}"),
            over,
        };
        let (handle, (done, response)) = (Arc::clone(&self.0), oneshot::channel());
        std::thread::spawn(move || drop(done.send(handle(request))));
        response.await.unwrap_or_else(|_| Response::empty(500))
    }
}

/// The body of a response. It is dropped as soon as the client hangs up.
pub struct Payload {
    response: Response,
    over: Flag,
}

impl Drop for Payload {
    fn drop(&mut self) {
        self.over.raise();
    }
}

impl Body for Payload {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let Response {
            body,
            events,
            frame,
            ..
        } = &mut self.get_mut().response;
        let bytes = match events {
            _ if !body.is_empty() => Some(std::mem::take(body)),
            Some(events) => std::task::ready!(events.poll_recv(context)).map(frame),
            None => None,
        };
        Poll::Ready(bytes.map(|bytes| Ok(Frame::data(bytes.into()))))
    }

    fn size_hint(&self) -> SizeHint {
        let Response { body, events, .. } = &self.response;
        if events.is_some() {
            SizeHint::default()
        } else {
            SizeHint::with_exact(body.len() as u64)
        }
    }
}
