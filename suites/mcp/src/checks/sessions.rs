//! Sessions over HTTP.

use plumbline::suite::Stop;

use super::endpoint::without;
use super::lifecycle::afresh;
use crate::probe::{Probe, Verdict, demand, demand_status};
use crate::survey::greet;

/// Ids that differ in fewer places than this come from a counter or a clock.
const FEWEST_DIFFERENCES: usize = 6;

fn session(probe: &Probe<'_, '_>) -> Result<String, Stop> {
    probe
        .line
        .session()
        .map(str::to_owned)
        .ok_or_else(|| Stop::skip("the server keeps no sessions"))
}

/// The watcher has judged its bytes.
pub(crate) fn id(probe: &mut Probe<'_, '_>) -> Verdict {
    session(probe).map(drop)
}

pub(crate) fn unique(probe: &mut Probe<'_, '_>) -> Verdict {
    let asked = session(probe).map(|_| probe.spoken.asked)?;
    let mut another = || {
        afresh(probe, |line| {
            greet(line, asked.name()).map(|_| line.session().unwrap_or_default().to_owned())
        })
    };
    let (one, other) = (another()?, another()?);
    // One that is handed to every client has just been ended.
    probe.is_spent = one == other;
    demand(
        one != other,
        "MCP-HTTP-SESSION-UNIQUE",
        "two sessions got the same id",
    )?;
    let differences = one
        .bytes()
        .zip(other.bytes())
        .filter(|(one, other)| one != other)
        .count();
    demand(
        differences >= FEWEST_DIFFERENCES,
        "MCP-HTTP-SESSION-UNIQUE",
        "the id of one session nearly gives away that of the next",
    )
}

pub(crate) fn required(probe: &mut Probe<'_, '_>) -> Verdict {
    session(probe)?;
    match probe.post_plain(|request| without(request, "mcp-session-id"))? {
        answer if answer.response.status == 200 && answer.code().is_none() => {
            Err(Stop::skip("the server does not require its sessions"))
        }
        answer => demand_status(
            &answer,
            &[400],
            "MCP-HTTP-SESSION-REQUIRED",
            "with no session",
        ),
    }
}

pub(crate) fn ending(probe: &mut Probe<'_, '_>) -> Verdict {
    session(probe)?;
    let deleted = probe.line.send(probe.line.http("DELETE"))?;
    demand_status(
        &deleted,
        &[200, 202, 204, 405],
        "MCP-HTTP-SESSION",
        "DELETE",
    )?;
    let due = if deleted.response.status == 405 {
        200
    } else {
        404
    };
    demand_status(
        &probe.post_plain(|request| request)?,
        &[due],
        "MCP-HTTP-SESSION",
        "after DELETE",
    )?;
    demand_status(
        &probe.line.send(probe.line.http("DELETE"))?,
        &[404, 405],
        "MCP-HTTP-SESSION",
        "a second DELETE",
    )
}
