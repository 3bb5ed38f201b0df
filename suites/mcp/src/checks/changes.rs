//! Announcing that a list has changed, and the subscriptions that carry this in the stateless revision.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Line, meta};
use serde_json::{Value, json};

use super::calls;
use crate::probe::{
    List, MOMENT, PATIENCE, PROMPTS, Probe, RESOURCES, TOOLS, Verdict, demand, items, skip_unless,
};

fn announced(probe: &Probe<'_, '_>) -> Vec<List> {
    [TOOLS, RESOURCES, PROMPTS]
        .into_iter()
        .filter(|list| probe.declares(&format!("{}/listChanged", list.capability)))
        .collect()
}

/// Subscribes to the changes of these lists, and gives the request once it is acknowledged.
fn subscribe(probe: &mut Probe<'_, '_>, lists: &[List]) -> Result<Value, Stop> {
    let kinds: Value = lists
        .iter()
        .map(|list| (format!("{}ListChanged", list.capability), true))
        .collect();
    let (request, earlier) = (
        probe
            .line
            .request("subscriptions/listen", json!({ "notifications": kinds })),
        probe.line.notices.len(),
    );
    let sent = probe.line.say(&request);
    let is_acknowledged = |line: &Line| {
        let mut notices = line.notices[earlier..].iter().map(|(_, notice)| notice);
        notices.any(|notice| {
            notice["method"] == "notifications/subscriptions/acknowledged"
                && notice["params"]["_meta"][meta::SUBSCRIPTION] == request["id"]
        })
    };
    let breaches = probe.line.watcher.breaches.len();
    let is_settled = |line: &Line| {
        line.has_reply_to(&sent)
            || line.is_http() && line.is_over(&sent)
            || line.watcher.breaches[breaches..]
                .iter()
                .any(|breach| breach.rule == "MCP-SUBSCRIPTION")
    };
    probe
        .line
        .listen(PATIENCE, |line| is_acknowledged(line) || is_settled(line))?;
    if probe
        .line
        .take_reply(&request["id"])
        .is_some_and(|reply| reply.error().is_some())
    {
        skip_unless(
            !announced(probe).is_empty(),
            "the server has no subscriptions",
        )?;
        probe.demand(
            false,
            "MCP-LIST-CHANGED",
            "the server declares `listChanged`, but refuses `subscriptions/listen`",
            "/error",
        )?;
    }
    demand(
        is_acknowledged(probe.line),
        "MCP-SUBSCRIPTION",
        "a subscription was not acknowledged",
    )
    .map(|()| request)
}

/// Over HTTP its stream is just left.
fn unsubscribe(probe: &mut Probe<'_, '_>, request: &Value) -> Verdict {
    if probe.line.is_http() {
        Ok(())
    } else {
        calls::cancel_request(probe, request)
    }
}

/// Two subscriptions that ask for different kinds, while the named tools run. The watcher judges what they carry.
pub(crate) fn subscription(probe: &mut Probe<'_, '_>) -> Verdict {
    let quick = calls::quick(probe)?;
    let requests = [
        subscribe(probe, &[TOOLS])?,
        subscribe(probe, &[PROMPTS, RESOURCES])?,
    ];
    quick
        .iter()
        .try_for_each(|params| calls::call(probe, params).map(drop))?;
    probe.line.listen(MOMENT, |_| false)?;
    requests
        .iter()
        .try_for_each(|request| unsubscribe(probe, request))
}

fn contents(probe: &mut Probe<'_, '_>, lists: &[List]) -> Result<Vec<Vec<String>>, Stop> {
    let one = |list: &List| {
        let pages = probe.fresh_pages(*list)?;
        let mut names: Vec<_> = pages
            .iter()
            .flat_map(|page| items(&page[list.member]))
            .map(|item| item["name"].to_string())
            .collect();
        names.sort();
        Ok(names)
    };
    lists.iter().map(one).collect()
}

pub(crate) fn list_changed(probe: &mut Probe<'_, '_>) -> Verdict {
    let lists = announced(probe);
    skip_unless(!lists.is_empty(), "the server declares no `listChanged`")?;
    calls::named(probe)?;
    let (quick, mut subscription, mut changed) = (calls::quick(probe)?, None, Vec::new());
    if probe.revision().is_stateless() {
        subscription = Some(subscribe(probe, &lists)?);
    } else if probe.line.is_http() {
        super::streams::open(probe)?;
    }
    let (mut before, earlier) = (contents(probe, &lists)?, probe.line.notices.len());
    for params in &quick {
        calls::call(probe, params)?;
        let after = contents(probe, &lists)?;
        changed.extend(
            (0..lists.len())
                .filter(|at| before[*at] != after[*at])
                .map(|at| lists[at].capability),
        );
        before = after;
    }
    let is_announced = |line: &Line, list: &str| {
        line.notices[earlier..]
            .iter()
            .any(|(_, notice)| notice["method"] == format!("notifications/{list}/list_changed"))
    };
    probe.line.listen(PATIENCE, |line| {
        changed.iter().all(|list| is_announced(line, list))
    })?;
    subscription.map_or(Ok(()), |request| unsubscribe(probe, &request))?;
    skip_unless(
        !changed.is_empty(),
        "no tool named with --allow-tool changes a list",
    )?;
    changed.iter().try_for_each(|list| {
        demand(
            is_announced(probe.line, list),
            "MCP-LIST-CHANGED",
            format!("the list of {list} changed, and nothing announced it"),
        )
    })
}
