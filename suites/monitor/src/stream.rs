//! Reading the optional stream of events.

use plumbline::suite::Stop;
use plumbline_http::{Event, Request, events};
use serde_json::Value;

use crate::api::{Answer, Api, Handle, number, request};
use crate::objects;

pub(crate) fn opening(subscription: &Handle, query: &str) -> Request {
    subscription
        .request("GET", format!("stream?{query}").trim_end_matches('?'))
        .header("accept", "text/event-stream")
}

impl Api<'_, '_> {
    /// False under JSON-RPC too, which has no stream.
    pub fn has_stream(&mut self) -> Result<bool, Stop> {
        Ok(!self.is_rpc && self.discover()?["capabilities"]["feeds"]["sse"] == true)
    }

    pub fn need_stream(&mut self) -> Result<(), Stop> {
        if self.has_stream()? {
            Ok(())
        } else {
            Err(Stop::skip(
                "the server does not offer the optional event stream",
            ))
        }
    }

    /// For a stream that should not open.
    pub fn try_stream(&mut self, stream: Request) -> Result<Answer, Stop> {
        let mut response = self
            .client
            .send_until(stream, &|heard| !heard.trim_start().starts_with('{'))?;
        if response.status < 400 {
            response.text = "{}".to_owned();
        }
        self.read("stream", response, None)
    }

    /// Reads until an observation numbered `last` or more has come, or an error. `then` is sent after the first observation.
    pub fn events(
        &mut self,
        stream: Request,
        then: Option<Request>,
        last: u64,
    ) -> Result<Vec<Event>, Stop> {
        let is_last = |event: &Event| {
            event.name == "error"
                || serde_json::from_str(&event.data).is_ok_and(|data| number(&data) >= last)
        };
        let has_more = then.is_some();
        let cue = |heard: &str| {
            has_more
                && events(heard)
                    .iter()
                    .any(|event| event.name == "observation")
        };
        let then = then.unwrap_or_else(|| request("GET", "/discover", None));
        let response = self.client.listen(stream, (&cue, then), &|heard| {
            events(heard).iter().any(is_last)
        })?;
        response
            .demand_status(&[200])
            .map_err(|stop| stop.during("stream"))?;
        demand!(
            response
                .header("content-type")
                .starts_with("text/event-stream"),
            "the stream is not marked as one"
        );
        Ok(events(&response.text))
    }

    /// The observations of a stream, up to the one numbered `last`.
    pub fn streamed(&mut self, stream: Request, last: u64) -> Result<Vec<Value>, Stop> {
        let events = self
            .events(stream, None, last)?
            .into_iter()
            .filter(|event| event.name == "observation");
        let read = |event: Event| {
            let observation: Value = serde_json::from_str(&event.data).unwrap_or_default();
            objects::check(self.client.subject().suite(), "observation", &observation)?;
            demand!(
                event.id.as_deref() == observation["id"].as_str(),
                "an event's id is not its observation's"
            );
            self.echoes
                .served("stream", &observation)
                .map(|()| observation)
        };
        events.map(read).collect()
    }
}
