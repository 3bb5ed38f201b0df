//! Tasks, which only 2025-11-25 has. Only read-only tools are made into tasks here.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Reply, meta, pages};
use serde_json::{Value, json};

use crate::calling::{self, Named};
use crate::probe::{Probe, Verdict, demand, items, skip_unless};

const TASKS: &str = "MCP-TASKS";
const ERRORS: &str = "MCP-TASK-ERRORS";
const NO_SUCH_TASK: &str = "plumbline-no-such-task";

fn may_be_tasks(probe: &mut Probe<'_, '_>) -> Result<Vec<Named>, Stop> {
    let mut named = calling::read_only(probe)?;
    named.retain(|named| named.task_support(probe).is_some());
    Ok(named)
}

fn create(probe: &mut Probe<'_, '_>, named: &Named) -> Result<Value, Stop> {
    let request = calling::request(probe, &named.as_task());
    let task = probe.ask_as(&request)?.result()["task"].clone();
    let name = named.tool.name();
    probe.demand(
        task.is_object(),
        TASKS,
        format!("`{name}` may be a task, but made none"),
        "/result",
    )?;
    probe.demand(
        task["status"] == "working",
        TASKS,
        "a task did not begin as `working`",
        "/result/task/status",
    )?;
    Ok(task["taskId"].clone())
}

fn ask(probe: &mut Probe<'_, '_>, method: &str, id: &Value) -> Result<Reply, Stop> {
    probe.ask(method, json!({ "taskId": id }))
}

fn has_ended(task: &Value) -> bool {
    ["completed", "failed", "cancelled"]
        .iter()
        .any(|status| task["status"] == *status)
}

/// A server that has no tasks serves the call as if none had been asked for.
fn ignored(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut made = calling::made(probe)?.into_iter();
    let made = made.find(|made| made.is_complete() && !made.has_progress());
    let made = made.ok_or_else(|| {
        Stop::skip("the server has no tasks, and no read-only tool is named with --allow-tool")
    })?;
    let reply = probe.ask("tools/call", made.named.as_task())?;
    let what = "the server declares no tasks, but did not ignore a call's `task`";
    probe.demand(
        !reply.is_refusal() && reply.result().get("task").is_none(),
        TASKS,
        what,
        "",
    )
}

pub(crate) fn life(probe: &mut Probe<'_, '_>) -> Verdict {
    if !probe.declares("tasks/requests/tools/call") {
        return ignored(probe);
    }
    let named = may_be_tasks(probe)?;
    skip_unless(
        !named.is_empty(),
        "no read-only tool named with --allow-tool may be a task",
    )?;
    for named in &named {
        let ids = [create(probe, named)?, create(probe, named)?];
        probe.demand(
            ids[0] != ids[1],
            TASKS,
            "two tasks have one id",
            "/result/task/taskId",
        )?;
        are_listed(probe, &ids)?;
        ids.iter().try_for_each(|id| gives_result(probe, id))?;
        stays_cancelled(probe, named)?;
    }
    Ok(())
}

fn are_listed(probe: &mut Probe<'_, '_>, ids: &[Value]) -> Verdict {
    if !probe.declares("tasks/list") {
        return Ok(());
    }
    // Whether the list is served at all is another case's business.
    let first = probe.ask("tasks/list", json!({}))?;
    if first.error().is_some() {
        return Ok(());
    }
    let mut first = Some(first);
    let pages = pages("tasks", |params| match first.take() {
        Some(page) => Ok(page),
        None => probe.ask("tasks/list", params),
    })?;
    let listed: Vec<_> = pages
        .iter()
        .flat_map(|page| items(&page["tasks"]))
        .map(|task| &task["taskId"])
        .collect();
    demand(
        ids.iter().all(|id| listed.contains(&id)),
        TASKS,
        "`tasks/list` lacks a task that was just made",
    )
}

fn gives_result(probe: &mut Probe<'_, '_>, id: &Value) -> Verdict {
    let got = ask(probe, "tasks/get", id)?;
    probe.demand(
        got.result()["taskId"] == *id,
        TASKS,
        "`tasks/get` did not give the task that was just made",
        "",
    )?;
    let reply = ask(probe, "tasks/result", id)?;
    let is_related =
        reply.error().is_some() || reply.result()["_meta"][meta::TASK]["taskId"] == *id;
    probe.demand(
        is_related,
        TASKS,
        "the result of a task does not name that task in `_meta`",
        "/result/_meta",
    )?;
    let later = ask(probe, "tasks/get", id)?;
    let is_over = later.error().is_some() || has_ended(later.result());
    probe.demand(
        is_over,
        TASKS,
        "`tasks/result` answered before the task had ended",
        "/result/status",
    )
}

fn stays_cancelled(probe: &mut Probe<'_, '_>, named: &Named) -> Verdict {
    if !probe.declares("tasks/cancel") {
        return Ok(());
    }
    let id = create(probe, named)?;
    let reply = ask(probe, "tasks/cancel", &id)?;
    if reply.error().is_some() {
        let now = ask(probe, "tasks/get", &id)?;
        let is_over = now.error().is_some() || has_ended(now.result());
        let what = "the cancellation of a task was refused, though the task had not ended";
        return probe.demand(is_over, TASKS, what, "/result/status");
    }
    let what = "`tasks/cancel` gave another task";
    probe.demand(
        reply.result()["taskId"] == id,
        TASKS,
        what,
        "/result/taskId",
    )?;
    // It may have ended first.
    if ["completed", "failed"]
        .iter()
        .any(|status| reply.result()["status"] == *status)
    {
        return Ok(());
    }
    probe.demand(
        reply.result()["status"] == "cancelled",
        TASKS,
        "a task was not `cancelled` when its cancellation was answered",
        "/result/status",
    )?;
    // When a later task has ended, this one's work would have too.
    let twin = create(probe, named)?;
    ask(probe, "tasks/result", &twin)?;
    let later = ask(probe, "tasks/get", &id)?;
    let has_stayed = later.error().is_some() || later.result()["status"] == "cancelled";
    probe.demand(
        has_stayed,
        TASKS,
        "a task that was cancelled took another status",
        "/result/status",
    )
}

pub(crate) fn errors(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("tasks")?;
    let mut asked = Vec::new();
    let may_cancel = probe.declares("tasks/cancel");
    for method in ["tasks/get", "tasks/result"]
        .into_iter()
        .chain(may_cancel.then_some("tasks/cancel"))
    {
        asked.push((
            method,
            json!({ "taskId": NO_SUCH_TASK }),
            -32602,
            "of a task that does not exist",
        ));
    }
    if probe.declares("tasks/list") && probe.ask("tasks/list", json!({}))?.error().is_none() {
        asked.push((
            "tasks/list",
            json!({ "cursor": "plumbline: no such cursor" }),
            -32602,
            "with a cursor that was never given",
        ));
    }
    for named in may_be_tasks(probe)? {
        if named.task_support(probe) == Some("required") {
            asked.push((
                "tools/call",
                named.params.clone(),
                -32601,
                "of a tool that must be a task, with no `task`",
            ));
        }
        if let Some(id) = create(probe, &named).ok().filter(|_| may_cancel) {
            ask(probe, "tasks/result", &id)?;
            asked.push((
                "tasks/cancel",
                json!({ "taskId": id }),
                -32602,
                "of a task that has ended",
            ));
        }
    }
    let mut verdicts = Vec::new();
    for (method, params, code, about) in asked {
        let reply = probe.ask(method, params)?;
        verdicts.push(probe.demand_code(&reply, code, ERRORS, &format!("`{method}` {about}")));
    }
    Stop::all(verdicts)
}
