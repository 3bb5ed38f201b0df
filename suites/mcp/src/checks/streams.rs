//! Streams of events. The line judges each event as it comes, so most checks here only bring streams about.

use std::collections::HashMap;

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Answer, Sent};
use serde_json::{Value, json};

use super::calls;
use crate::probe::{MOMENT, PATIENCE, Probe, Verdict, broken, demand, demand_status, skip_unless};

const NO_STREAM: &str = "the server answered nothing with a stream";

/// Sends a GET, and gives its response; `None` while even the head is held back for the first event.
pub(crate) fn open(probe: &mut Probe<'_, '_>) -> Result<Option<Answer>, Stop> {
    let sent = probe.line.dispatch(probe.line.http("GET"));
    let has_head = probe
        .line
        .listen(PATIENCE / 2, |line| line.has_head(&sent))?;
    has_head.then(|| probe.line.answer_to(&sent)).transpose()
}

/// Sends requests of several kinds, and gives those that were answered with a stream.
fn streamed(probe: &mut Probe<'_, '_>) -> Result<Vec<(Sent, Answer)>, Stop> {
    let mut requests: Vec<Value> = calls::quick(probe)?
        .iter()
        .map(|params| calls::request(probe, params))
        .collect();
    requests.extend([probe.plain_request(), probe.plain_request()]);
    requests.extend(
        probe
            .declares("tools")
            .then(|| probe.line.request("tools/list", json!({}))),
    );
    let mut streams = Vec::new();
    for request in requests {
        let sent = probe.line.say(&request);
        let answer = probe.line.answer_to(&sent)?;
        probe.line.reply_in(answer.clone(), &sent)?;
        streams.extend(answer.is_stream.then_some((sent, answer)));
    }
    Ok(streams)
}

pub(crate) fn any(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(!streamed(probe)?.is_empty(), NO_STREAM)
}

pub(crate) fn get(probe: &mut Probe<'_, '_>) -> Verdict {
    if let Some(answer) = open(probe)? {
        demand_status(&answer, &[200, 405], "MCP-HTTP-GET", "GET")?;
        demand(
            answer.is_stream || answer.response.status == 405,
            "MCP-HTTP-GET",
            "GET got 200, but not as text/event-stream",
        )?;
    }
    streamed(probe)?;
    probe.line.listen(MOMENT / 2, |_| false).map(drop)
}

fn with_ids(probe: &mut Probe<'_, '_>) -> Result<Vec<(Sent, Answer)>, Stop> {
    let mut streams = streamed(probe)?;
    streams.retain(|(_, answer)| !answer.event_ids.is_empty());
    skip_unless(!streams.is_empty(), "the server gave no event an id").map(|()| streams)
}

pub(crate) fn event_ids(probe: &mut Probe<'_, '_>) -> Verdict {
    open(probe)?;
    with_ids(probe).map(drop)
}

/// Resumes the first stream, after later ones have had events of their own.
pub(crate) fn replay(probe: &mut Probe<'_, '_>) -> Verdict {
    let (first, answer) = with_ids(probe)?.swap_remove(0);
    let resumed = probe.line.resume(&first, &answer.event_ids[0]);
    probe
        .line
        .listen(MOMENT * 2, |line| line.is_over(&resumed))
        .map(drop)
}

pub(crate) fn one_stream(probe: &mut Probe<'_, '_>) -> Verdict {
    let named = calls::named(probe)?;
    skip_unless(
        open(probe)?.is_none_or(|answer| answer.is_stream),
        "the server offers no stream on GET",
    )?;
    open(probe)?;
    let mut any = false;
    for (_, params) in named {
        let earlier = probe.line.notices.len();
        calls::call(probe, &params)?;
        probe.line.listen(MOMENT / 4, |_| false)?;
        let mut streams = HashMap::new();
        for (stream, notice) in &probe.line.notices[earlier..] {
            if streams
                .insert(notice.to_string(), stream)
                .is_some_and(|other| other != stream)
            {
                return Err(broken(
                    "MCP-HTTP-ONE-STREAM",
                    "one notification came on two streams",
                    notice,
                    "/method",
                ));
            }
            any = true;
        }
    }
    skip_unless(any, "no tool named with --allow-tool sent a notification")
}

pub(crate) fn ending(probe: &mut Probe<'_, '_>) -> Verdict {
    let streams = streamed(probe)?;
    skip_unless(!streams.is_empty(), NO_STREAM)?;
    let have_ended = probe.line.listen(PATIENCE, |line| {
        streams.iter().all(|(sent, _)| line.is_over(sent))
    })?;
    demand(
        have_ended,
        "MCP-HTTP-STREAM-ENDS",
        "a stream stayed open after its reply",
    )
}
