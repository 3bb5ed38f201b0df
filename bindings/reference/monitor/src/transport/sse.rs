//! Server-sent events.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use hyper::body::{Body, Bytes, Frame};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, error::SendError};

use super::Service;
use crate::fields::plain;
use crate::message::{Request, Sequel};

const HEARTBEAT: Duration = Duration::from_secs(5);

/// The body of a stream.
pub(crate) struct Events(mpsc::Receiver<String>);

impl Body for Events {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0
            .poll_recv(context)
            .map(|text| text.map(|text| Ok(Frame::data(text.into()))))
    }
}

pub(super) fn open(
    owner: Rc<impl Borrow<Service> + 'static>,
    request: Request,
    start: u64,
) -> Events {
    // With room for one batch, a slow client slows only its own stream.
    let (client, events) = mpsc::channel(1);
    tokio::task::spawn_local(feed(
        owner,
        Request {
            resume_at: Some(start),
            ..request
        },
        client,
    ));
    Events(events)
}

/// Every batch passes the handler's guards anew, so the stream ends once its token or subscription does.
async fn feed(
    owner: Rc<impl Borrow<Service>>,
    mut request: Request,
    client: mpsc::Sender<String>,
) -> Result<(), SendError<String>> {
    let service: &Service = (*owner).borrow();
    client.send("retry: 3000\n\n".into()).await?;
    let mut last_sent = Instant::now();
    while !client.is_closed() {
        let batch = service.step(&request);
        if batch.refusal.is_some() {
            return client
                .send(format!("event: error\ndata: {}\n\n", batch.body))
                .await;
        }
        let Sequel::Events { resume_at, within } = batch.sequel else {
            break;
        };
        request.resume_at = Some(resume_at);
        let mut events = observation_events(&batch.body);
        let until_heartbeat = HEARTBEAT.saturating_sub(last_sent.elapsed());
        if events.is_empty() && until_heartbeat.is_zero() {
            let position = json!({ "head": batch.body["head"], "cursor": resume_at });
            events = format!("event: heartbeat\ndata: {position}\n\n");
        }
        if events.is_empty() {
            service.wait_for_news(within.min(until_heartbeat)).await;
        } else {
            client.send(events).await?;
            last_sent = Instant::now();
        }
    }
    Ok(())
}

fn observation_events(page: &Value) -> String {
    let observations = page["observations"].as_array().into_iter().flatten();
    observations
        .map(|event| {
            format!(
                "id: {}\nevent: observation\ndata: {event}\n\n",
                plain(&event["id"])
            )
        })
        .collect()
}
