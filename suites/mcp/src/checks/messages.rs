//! JSON-RPC itself, and a tour that gives the watcher every kind of message to judge.

use plumbline::report::Status;
use plumbline::suite::Stop;
use plumbline_mcp_protocol as mcp;
use serde_json::{Value, json};

use super::{calls, endpoint, features, tools};
use crate::options;
use crate::probe::{LISTS, PATIENCE, Probe, Verdict, demand, skip_unless};

pub(crate) const NO_SUCH_METHODS: [&str; 2] = ["plumbline/no-such-method", "tools/no-such-method"];

/// The requests go out together, so that each reply must be told from the others by its id.
pub(crate) fn envelope(probe: &mut Probe<'_, '_>) -> Verdict {
    let ids = [
        json!(0),
        json!(-41),
        json!("42000"),
        json!(4_294_967_297u64),
        json!("é \"✓\" 😀"),
        json!("a-name"),
    ];
    let mut sent = Vec::new();
    for id in ids {
        let mut request = if id == "a-name" {
            probe.line.request(NO_SUCH_METHODS[0], json!({}))
        } else {
            probe.plain_request()
        };
        if !probe.line.watcher.has_used(&id) {
            request["id"] = id;
        }
        sent.push(probe.line.say(&request));
    }
    sent.iter()
        .try_for_each(|sent| probe.line.reply_to(sent).map(drop))
}

pub(crate) fn unknown_method(probe: &mut Probe<'_, '_>) -> Verdict {
    NO_SUCH_METHODS.into_iter().try_for_each(|method| {
        let reply = probe.ask(method, json!({}))?;
        probe.demand_code(&reply, -32601, "MCP-UNKNOWN-METHOD", "an unknown method")
    })
}

/// Sends a notification between plain requests, whose replies it must not change. A reply to it would come before theirs.
pub(crate) fn notify(
    probe: &mut Probe<'_, '_>,
    message: &Value,
    rule: &'static str,
) -> Result<Option<u16>, Stop> {
    let is_refused = |probe: &mut Probe<'_, '_>| {
        let request = probe.plain_request();
        probe.ask_as(&request).map(|reply| reply.error().is_some())
    };
    let was_refused = is_refused(probe)?;
    let status = probe
        .line
        .notify(message)?
        .map(|answer| answer.response.status);
    for _ in 0..2 {
        let is_same = is_refused(probe)? == was_refused;
        probe.demand(
            is_same,
            rule,
            format!("a request was refused after {}", message["method"]),
            "/error",
        )?;
    }
    Ok(status)
}

pub(crate) fn notification(probe: &mut Probe<'_, '_>) -> Verdict {
    notify(
        probe,
        &mcp::notification("notifications/plumbline/no-such-notification"),
        "MCP-NOTIFICATION",
    )
    .map(drop)
}

pub(crate) fn batch(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        probe.spoken.version == probe.revision().name(),
        "only 2025-03-26 has batches",
    )?;
    let is_asked_for =
        options::pinned(probe.subject)?.is_some() || probe.subject.profile() == Some("strict");
    skip_unless(
        is_asked_for,
        "batches, which only 2025-03-26 has, are tried under --revision 2025-03-26 or --profile strict",
    )?;
    let requests = [probe.plain_request(), probe.plain_request()];
    let sent = probe.line.say(&json!(requests));
    let has_both = |line: &mcp::Line| {
        requests
            .iter()
            .all(|request| line.has_reply(&request["id"]))
    };
    probe.line.listen(
        if probe.line.is_http() {
            probe.subject.timeout()
        } else {
            PATIENCE
        },
        |line| has_both(line) || line.is_http() && line.is_over(&sent),
    )?;
    let is_answered = has_both(probe.line);
    // What a server says in place of the replies is part of this one fault.
    probe.line.watcher.breaches.retain(|breach| {
        is_answered || !["MCP-REPLY-ID", "MCP-NOTIFICATION"].contains(&breach.rule)
    });
    let has_results = requests.iter().all(|request| {
        probe
            .line
            .take_reply(&request["id"])
            .is_some_and(|reply| reply.error().is_none())
    });
    demand(
        has_results,
        "MCP-BATCH",
        "a batch of two pings did not get its two results",
    )
}

/// What a step demands for itself is its own case's business.
fn passed_over(verdict: Verdict) -> Verdict {
    match verdict {
        Err(stop) if stop.status() != Status::Skip && stop.broken_clause().is_none() => Err(stop),
        _ => Ok(()),
    }
}

/// Every kind of message that needs no call of a tool.
pub(crate) fn light_tour(probe: &mut Probe<'_, '_>) -> Verdict {
    let steps: [fn(&mut Probe<'_, '_>) -> Verdict; 8] = [
        unknown_method,
        notification,
        tools::unknown,
        features::resources,
        features::missing_resource,
        features::prompts,
        features::completion,
        endpoint::refusals,
    ];
    probe.remember("tour", |probe| {
        for list in LISTS {
            passed_over(probe.pages(list).map(drop))?;
        }
        steps
            .into_iter()
            .try_for_each(|step| passed_over(step(probe)))
    })
}

pub(crate) fn tour(probe: &mut Probe<'_, '_>) -> Verdict {
    light_tour(probe)?;
    passed_over(calls::made(probe).map(drop))
}
