//! The ways in which a client hears of changes: the stream of a GET, and subscriptions.

use std::sync::atomic::Ordering::Relaxed;

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Answer, Line, meta};
use serde_json::{Value, json};

use crate::probe::{List, PROMPTS, Probe, RESOURCES, TOOLS, Verdict, demand, skip_unless};

/// Sends a GET, and gives its response; `None` if not even the head comes.
pub(crate) fn open_stream(probe: &mut Probe<'_, '_>) -> Result<Option<Answer>, Stop> {
    let sent = probe.line.dispatch(probe.line.http("GET"));
    let is_held_back = &probe.pool.holds_back_get;
    if is_held_back.load(Relaxed)
        || !probe
            .line
            .listen(probe.subject.timeout(), |line| line.has_head(&sent))?
    {
        is_held_back.store(true, Relaxed);
        return Ok(None);
    }
    probe.line.answer_to(&sent).map(Some)
}

/// The lists whose changes the server says that it announces.
pub(crate) fn announced(probe: &Probe<'_, '_>) -> Vec<List> {
    let mut lists = vec![TOOLS, RESOURCES, PROMPTS];
    lists.retain(|list| probe.declares(&format!("{}/listChanged", list.capability)));
    lists
}

/// In the stateless revision: two subscriptions that ask for different kinds, so that the watcher
/// can judge what each carries. It gives their requests.
pub(crate) fn subscribe(probe: &mut Probe<'_, '_>, uris: &[String]) -> Result<[Value; 2], Stop> {
    let mut others = json!({ "promptsListChanged": true, "resourcesListChanged": true });
    if !uris.is_empty() {
        others["resourceSubscriptions"] = json!(uris);
    }
    Ok([
        listen(probe, json!({ "toolsListChanged": true }))?,
        listen(probe, others)?,
    ])
}

fn listen(probe: &mut Probe<'_, '_>, kinds: Value) -> Result<Value, Stop> {
    let request = probe
        .line
        .request("subscriptions/listen", json!({ "notifications": kinds }));
    let earlier = probe.line.notices.len();
    let breaches = probe.line.watcher.breaches.len();
    let sent = probe.line.say(&request);
    let is_acknowledged = |line: &Line| {
        line.notices[earlier..].iter().any(|(_, notice)| {
            notice["method"] == "notifications/subscriptions/acknowledged"
                && notice["params"]["_meta"][meta::SUBSCRIPTION] == request["id"]
        })
    };
    let is_settled = |line: &Line| {
        let mut new_breaches = line.watcher.breaches[breaches..].iter();
        line.has_reply_to(&sent)
            || line.is_http() && line.is_over(&sent)
            || new_breaches.any(|breach| breach.rule == "MCP-SUBSCRIPTION")
    };
    probe.line.listen(probe.subject.timeout(), |line| {
        is_acknowledged(line) || is_settled(line)
    })?;
    let reply = probe.line.take_reply(&request["id"]);
    if reply.is_some_and(|reply| reply.error().is_some()) {
        skip_unless(
            !announced(probe).is_empty(),
            "the server has no subscriptions",
        )?;
        let what = "the server declares `listChanged`, but refuses `subscriptions/listen`";
        probe.demand(false, "MCP-LIST-CHANGED", what, "/error")?;
    }
    demand(
        is_acknowledged(probe.line),
        "MCP-SUBSCRIPTION",
        "a subscription was not acknowledged",
    )?;
    Ok(request)
}

/// Over HTTP their streams are just left.
pub(crate) fn unsubscribe(probe: &mut Probe<'_, '_>, requests: &[Value]) -> Verdict {
    if !probe.line.is_http() {
        for request in requests {
            probe.line.notify(&cancellation(&request["id"]))?;
        }
    }
    Ok(())
}

pub(crate) fn cancellation(id: &Value) -> Value {
    let params = json!({ "requestId": id, "reason": "a test" });
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params })
}
