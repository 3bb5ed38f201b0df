//! The optional stream of events.

use plumbline::suite::Subject;
use plumbline_http::events;
use serde_json::{Value, json};

use super::cursors::feed;
use crate::api::{Api, Checked, READING, number, publication};
use crate::objects;
use crate::stream::opening;

pub(super) fn stream(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    api.need_stream()?;
    let monitor = api.monitor(json!({}))?;
    let (reader, published) = (
        api.reader(&monitor, &[READING])?,
        api.readings(&monitor, 3)?,
    );
    let observations = |heard: &str| {
        events(heard)
            .into_iter()
            .filter(|event| event.name == "observation")
            .collect::<Vec<_>>()
    };
    let resume = reader
        .request("GET", "stream")
        .header("accept", "text/event-stream")
        .header("last-event-id", published[0].to_string());
    let (has_begun, has_all) = (
        |heard: &str| !observations(heard).is_empty(),
        |heard: &str| observations(heard).len() >= 3,
    );
    let response = api.client.listen(
        resume,
        (&has_begun, publication(&monitor, json!({}))),
        &has_all,
    )?;
    response
        .demand_status(&[200])
        .map_err(|stop| stop.during("stream"))?;

    let mut numbers = Vec::new();
    for event in observations(&response.text) {
        let observation: Value = serde_json::from_str(&event.data).unwrap_or_default();
        objects::check(api.client.subject().suite(), "observation", &observation)?;
        demand!(
            event.id.as_deref() == observation["id"].as_str(),
            "an event's id is not its observation's"
        );
        numbers.push(number(&observation));
    }
    demand!(
        numbers.starts_with(&published[1..]),
        "the stream does not resume just after Last-Event-ID"
    );
    demand!(
        numbers.len() > 2,
        "the stream did not carry what was published while it was open"
    );
    demand!(
        api.pull(&reader, "")?.numbers().starts_with(&published),
        "the stream moved the committed cursor"
    );
    Ok(())
}

pub(super) fn stream_start(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    api.need_stream()?;
    let (_, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[1])?.is(200)?;
    let at = |number: u64| opening(&reader, &format!("cursor={number}"));
    for (start, stream, first) in [
        ("the committed cursor", opening(&reader, ""), 1),
        ("an earlier cursor", at(numbers[0]), 0),
        ("a later cursor", at(numbers[2]), 2),
        (
            "Last-Event-ID, whatever the cursor",
            at(numbers[0]).header("last-event-id", numbers[1].to_string()),
            2,
        ),
    ] {
        demand!(
            api.streamed(stream, numbers[2])?
                .iter()
                .map(number)
                .eq(numbers[first..].iter().copied()),
            "the stream does not begin at {start}"
        );
        demand!(
            api.pull(&reader, "")?.cursor == numbers[1],
            "a stream from {start} moved the committed cursor"
        );
    }
    [
        opening(&reader, "cursor=abc"),
        opening(&reader, "").header("last-event-id", "abc"),
    ]
    .into_iter()
    .try_for_each(|stream| api.try_stream(stream)?.refuses("INVALID").map(drop))
}

pub(super) fn stream_end(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    api.need_stream()?;
    for (action, code) in [("renew", "UNAUTHORIZED"), ("retire", "NOT_FOUND")] {
        let (monitor, reader, numbers) = feed(api)?;
        // A server may look at the token again only when it has something to send.
        let _nudge = api.soon(publication(&monitor, json!({})));
        let heard = api.events(
            opening(&reader, &format!("cursor={}", numbers[2])),
            Some(reader.request("POST", action).json(&json!({}))),
            u64::MAX,
        )?;
        let error = heard
            .iter()
            .find(|event| event.name == "error")
            .and_then(|event| serde_json::from_str::<Value>(&event.data).ok())
            .unwrap_or_default();
        demand!(
            error["code"] == code,
            "an open stream did not end with the error {code} after a {action}"
        );
        demand!(
            action != "retire" || error["retired"] == true,
            "the error that ends a retired subscription's stream does not say `retired`"
        );
        objects::check(api.client.subject().suite(), "error", &error)?;
    }
    Ok(())
}
