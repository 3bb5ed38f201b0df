//! The opening of a conversation, and its end.

use std::time::{Duration, Instant};

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Line, Revision};
use serde_json::{Value, json};

use crate::probe::{MOMENT, ONE_SESSION, Probe, Verdict, broken, demand, skip_unless};
use crate::survey::{PAST, greet};

/// How long a server gets to end once its stdin has closed.
const FAREWELL: Duration = Duration::from_secs(3);

/// The watcher has judged the opening; the server must also be there after it.
pub(crate) fn handshake(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.ask("ping", json!({})).map(drop)
}

/// Does something in a conversation that has not begun, and keeps what the watcher saw there.
pub(crate) fn afresh<T>(
    probe: &mut Probe<'_, '_>,
    work: impl FnOnce(&mut Line) -> Result<T, Stop>,
) -> Result<T, Stop> {
    skip_unless(
        !(probe.survey.is_solitary && probe.line.is_http()),
        ONE_SESSION,
    )?;
    let mut line = Line::open(probe.place, probe.revision(), probe.subject.timeout())?;
    let outcome = work(&mut line);
    probe.dismiss(line);
    outcome
}

/// The reply to a revision that does not exist; null for a refusal by status.
fn offer(probe: &mut Probe<'_, '_>) -> Result<Value, Stop> {
    if let Some(offer) = &probe.survey.offer {
        return Ok(offer.clone());
    } else if probe.survey.is_solitary && !probe.line.is_http() {
        probe.line.hang_up();
        probe.is_spent = true;
        skip_unless(
            probe.line.has_ended(Instant::now() + FAREWELL),
            "the server neither ends, nor starts twice",
        )?;
    }
    probe.remember("offer", |probe| {
        afresh(probe, |line| {
            Ok(greet(line, PAST)?.map(|reply| reply.0).into())
        })
    })
}

pub(crate) fn negotiation(probe: &mut Probe<'_, '_>) -> Verdict {
    let reply = offer(probe)?;
    let (offered, spoken) = (
        reply["result"]["protocolVersion"].as_str(),
        &probe.survey.spoken,
    );
    let unechoed = spoken
        .iter()
        .find(|spoken| spoken.asked != spoken.revision && spoken.version == spoken.revision.name());
    let what = match offered.map(|offered| (offered, Revision::governing(offered))) {
        None if reply.get("result").is_none() => None,
        None | Some((_, None)) => {
            Some("the server neither refused a revision that does not exist nor offered another")
        }
        Some((offered, _)) if probe.survey.is_whole && Revision::named(offered).is_some() => {
            (!spoken.iter().any(|spoken| spoken.version == offered))
                .then_some("the server offered a revision that it does not agree to")
        }
        _ => None,
    };
    what.map_or(Ok(()), |what| {
        Err(broken(
            "MCP-NEGOTIATION",
            what,
            &reply,
            "/result/protocolVersion",
        ))
    })?;
    unechoed.map_or(Ok(()), |spoken| {
        demand(
            false,
            "MCP-NEGOTIATION",
            format!(
                "the server offers {}, but does not agree when asked for it",
                spoken.version
            ),
        )
    })
}

pub(crate) fn negotiation_newest(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(probe.survey.is_whole, "only one revision is tested")?;
    let (reply, newest) = (offer(probe)?, &probe.spoken.version);
    match reply["result"]["protocolVersion"].as_str() {
        None => Err(Stop::skip(
            "the server refuses an unknown revision, and offers none",
        )),
        Some(offered) if offered >= newest.as_str() => Ok(()),
        Some(offered) => {
            let what = format!("the server offered {offered}, though it speaks {newest}");
            Err(broken(
                "MCP-NEGOTIATION-NEWEST",
                what,
                &reply,
                "/result/protocolVersion",
            ))
        }
    }
}

/// Over stdio, each opening has already left the server time to speak too soon.
pub(crate) fn quiet_start(probe: &mut Probe<'_, '_>) -> Verdict {
    if !probe.line.is_http() {
        return Ok(());
    }
    let asked = probe.spoken.asked;
    afresh(probe, |line| {
        greet(line, asked.name())?;
        line.dispatch(line.http("GET"));
        line.listen(MOMENT, |_| false).map(drop)
    })
}

pub(crate) fn ping(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut bare = probe.plain_request();
    bare.as_object_mut().map(|request| request.remove("params"));
    for request in [probe.plain_request(), bare] {
        let reply = probe.ask_as(&request)?;
        probe.demand(
            reply.error().is_none(),
            "MCP-PING",
            "`ping` got an error",
            "/error",
        )?;
        let is_empty = reply
            .result()
            .as_object()
            .is_some_and(|result| result.keys().all(|name| name == "_meta"));
        probe.demand(
            is_empty,
            "MCP-PING",
            "the result of `ping` is not empty",
            "/result",
        )?;
    }
    Ok(())
}

fn ends_within(probe: &mut Probe<'_, '_>, patience: Duration) -> bool {
    probe.is_spent = true;
    probe.line.hang_up();
    probe
        .line
        .has_ended(Instant::now() + probe.subject.timeout().min(patience))
}

/// The watcher reads each line, and this adds those of the server's last moments.
pub(crate) fn clean(probe: &mut Probe<'_, '_>) -> Verdict {
    super::messages::tour(probe)?;
    ends_within(probe, FAREWELL / 3);
    Ok(())
}

pub(crate) fn exit(probe: &mut Probe<'_, '_>) -> Verdict {
    let patience = probe.subject.timeout();
    demand(
        ends_within(probe, patience),
        "MCP-STDIO-EXIT",
        "the server was still running well after its stdin closed",
    )
}
