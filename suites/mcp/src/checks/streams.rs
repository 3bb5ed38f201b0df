//! Streams of events. The line judges each event as it comes, so most checks here only bring streams about.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Answer, Sent};
use serde_json::{Value, json};

use crate::calling;
use crate::outing::outing;
use crate::probe::{MOMENT, PATIENCE, Probe, Verdict, broken, demand, demand_status, skip_unless};
use crate::watching::open_stream;

const NO_STREAM: &str = "the server answered nothing with a stream";

/// Sends requests of several kinds, and gives those that were answered with a stream.
fn streamed(probe: &mut Probe<'_, '_>) -> Result<Vec<(Sent, Answer)>, Stop> {
    let mut requests: Vec<Value> = calling::quick(probe)?
        .iter()
        .map(|named| calling::request(probe, &named.params))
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
    let Some(answer) = open_stream(probe)? else {
        return demand(
            false,
            "MCP-HTTP-GET",
            "GET got no status and no headers; send them before the first event",
        );
    };
    demand_status(&answer, &[200, 405], "MCP-HTTP-GET", "GET")?;
    demand(
        answer.is_stream || answer.response.status == 405,
        "MCP-HTTP-GET",
        "GET got 200, but not as text/event-stream",
    )?;
    streamed(probe)?;
    probe.line.listen(MOMENT / 2, |_| false).map(drop)
}

fn with_ids(probe: &mut Probe<'_, '_>) -> Result<Vec<(Sent, Answer)>, Stop> {
    let mut streams = streamed(probe)?;
    streams.retain(|(_, answer)| !answer.event_ids.is_empty());
    skip_unless(!streams.is_empty(), "the server gave no event an id").map(|()| streams)
}

pub(crate) fn event_ids(probe: &mut Probe<'_, '_>) -> Verdict {
    open_stream(probe)?;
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
    let outing = outing(probe)?;
    skip_unless(outing.can_hear, "the server offers no stream on GET")?;
    if let Some(notice) = &outing.doubled {
        return Err(broken(
            "MCP-HTTP-ONE-STREAM",
            "one notification came on two streams",
            notice,
            "/method",
        ));
    }
    skip_unless(
        !outing.notices.is_empty(),
        "no tool named with --allow-tool sent a notification",
    )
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
