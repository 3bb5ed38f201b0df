//! Cancellation. No verdict rests on how long anything took: progress shows that a call is under way,
//! and a later call of the same tool shows that it would have ended.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Line, Sent};
use serde_json::{Value, json};

use super::messages;
use crate::calling::{self, Named};
use crate::probe::{MOMENT, Probe, Verdict, broken, demand, skip_unless};
use crate::watching::cancellation;

/// On a busy machine, a reply may cross its cancellation.
const TRIES: usize = 5;
/// Or it may have been on its way, so one late message shows nothing.
const LATE_MESSAGES: usize = 2;

enum Ending {
    Silence,
    /// The call had ended before the server could know.
    Crossed,
    Late(&'static str, Value),
}

pub(crate) fn cancel(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        !probe.line.is_http() || probe.line.session().is_some(),
        "the server keeps no sessions",
    )?;
    calling::needs_a_name(probe)?;
    let mut made = calling::made(probe)?.into_iter();
    let slow = made.find(|made| {
        made.has_progress()
            && made.is_complete()
            && made.named.task_support(probe) != Some("required")
    });
    let slow = slow
        .ok_or_else(|| Stop::skip("no read-only tool named with --allow-tool reports progress"))?;
    let rule = if probe.revision().is_stateless() {
        "MCP-CANCEL-SILENCE"
    } else {
        "MCP-CANCEL"
    };
    let mut late = 0;
    for _ in 0..TRIES {
        match cancel_once(probe, &slow.named)? {
            Ending::Silence => break,
            Ending::Crossed => {}
            Ending::Late(what, message) if late + 1 == LATE_MESSAGES => {
                return Err(broken(
                    rule,
                    format!("a call that was cancelled still {what}"),
                    &message,
                    "",
                ));
            }
            Ending::Late(..) => late += 1,
        }
    }
    Ok(())
}

fn progress_of<'l>(line: &'l Line, request: &Value, since: usize) -> Option<&'l Value> {
    let token = &request["params"]["_meta"]["progressToken"];
    let mut notices = line.notices[since..].iter().map(|(_, notice)| notice);
    notices.find(|notice| notice["params"]["progressToken"] == *token)
}

fn cancel_once(probe: &mut Probe<'_, '_>, slow: &Named) -> Result<Ending, Stop> {
    let request = calling::request(probe, &slow.params);
    let sent: Sent = probe.line.say(&request);
    let has_begun =
        |line: &Line| progress_of(line, &request, 0).is_some() || line.has_reply_to(&sent);
    probe.line.listen(probe.subject.timeout(), has_begun)?;
    probe.line.notify(&cancellation(&request["id"]))?;
    probe.catch_up()?;
    probe
        .line
        .listen(MOMENT / 2, |line| line.has_reply_to(&sent))?;
    let has_crossed = probe.line.has_reply_to(&sent);
    let since = probe.line.notices.len();
    if !has_crossed {
        calling::make(probe, slow, None)?;
        probe.line.listen(MOMENT, |line| line.has_reply_to(&sent))?;
    }
    // A POST whose request is cancelled may end in any way.
    probe
        .line
        .watcher
        .breaches
        .retain(|breach| breach.rule != "MCP-HTTP-CONTENT-TYPE");
    let reply = probe.line.take_reply(&request["id"]);
    let progress =
        progress_of(probe.line, &request, since).filter(|_| probe.revision().is_stateless());
    Ok(match (reply, progress) {
        (Some(reply), _) if has_crossed && !reply.is_refusal() => Ending::Crossed,
        (Some(reply), _) => Ending::Late("got a reply", reply.0),
        (None, Some(progress)) => Ending::Late("reported progress", progress.clone()),
        (None, None) => Ending::Silence,
    })
}

pub(crate) fn cancel_ignored(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        !(probe.line.is_http() && probe.revision().is_stateless()),
        "over HTTP, this revision cancels by closing the stream",
    )?;
    let (finished, coming) = (probe.plain_request(), probe.plain_request());
    probe.ask_as(&finished)?;
    let malformed = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": {} });
    for (message, is_sound) in [
        (cancellation(&finished["id"]), true),
        (cancellation(&coming["id"]), true),
        (malformed, false),
    ] {
        let status = messages::notify(probe, &message, "MCP-CANCEL-IGNORED")?.unwrap_or(202);
        demand(
            status < if is_sound { 400 } else { 500 },
            "MCP-CANCEL-IGNORED",
            format!("a stray cancellation got the status {status}"),
        )?;
    }
    let sent = probe.line.say(&coming);
    probe.line.listen(probe.subject.timeout(), |line| {
        line.has_reply_to(&sent) || line.is_http() && line.is_over(&sent)
    })?;
    let reply = if probe.line.is_http() && probe.line.is_over(&sent) {
        probe.line.answer_to(&sent)?.reply
    } else {
        probe.line.take_reply(&coming["id"])
    };
    let what = "a request was not served, once its id had been cancelled before it was sent";
    demand(
        reply.is_some_and(|reply| reply.error().is_none() || probe.line.watcher.agreed.is_none()),
        "MCP-CANCEL-IGNORED",
        what,
    )
}
