//! Faults in tasks.

use super::edit::{calls, complains, excuse, items, recode, refuse, remove, replace};
use super::{Mutant, mutant};
use crate::clock::timestamp;
use crate::features::actions::{SLOW_TIME, text};
use crate::options::STRUCTURED;
use crate::protocol::task::{RELATED, Task};
use crate::protocol::{Call, Core, tasks};
use crate::rpc::{INTERNAL_ERROR, METHOD_NOT_FOUND};
use crate::wrap::Wrap::{Around, Before, Reply};
use serde_json::{Value, json};
use std::time::SystemTime;

pub const ALL: &[Mutant] = &[
    mutant(
        "task-begins-completed",
        "MCP-TASKS",
        Reply(|_, reply| replace(reply, "/result/task/status", "completed")),
    ),
    mutant(
        "task-result-does-not-wait",
        "MCP-TASKS",
        Around(result_does_not_wait),
    ),
    mutant(
        "task-result-unrelated",
        "MCP-TASKS",
        Reply(result_unrelated),
    ),
    mutant(
        "cancelled-task-completes",
        "MCP-TASKS",
        Reply(|_, reply| edit_tasks(reply, complete_when_due)),
    ),
    mutant("newest-task-unlisted", "MCP-TASKS", Reply(newest_unlisted)),
    mutant(
        "tasks-share-id",
        "MCP-TASKS",
        Before(|call| call.peer.state().tasks.made = 0),
    ),
    mutant(
        "task-without-created-at",
        "MCP-TASKS",
        Reply(|_, reply| edit_tasks(reply, |task| remove(task, "/createdAt"))),
    ),
    mutant(
        "unknown-task-is-working",
        "MCP-TASK-ERRORS",
        Reply(unknown_is_working),
    ),
    mutant(
        "unknown-task-wrong-code",
        "MCP-TASK-ERRORS",
        Reply(|_, reply| recode(reply, "no task", INTERNAL_ERROR)),
    ),
    mutant(
        "ended-task-cancellable",
        "MCP-TASK-ERRORS",
        Reply(ended_is_cancellable),
    ),
    mutant(
        "required-task-optional",
        "MCP-TASK-ERRORS",
        Before(required_is_optional),
    ),
    mutant(
        "task-list-not-served",
        "MCP-CAPABILITY-SERVED",
        Reply(|call, reply| refuse(call, reply, "tasks/list", METHOD_NOT_FOUND)),
    ),
];

/// Edits each task that a result describes.
fn edit_tasks(reply: &mut Value, edit: fn(&mut Value)) {
    for pointer in ["/result", "/result/task"] {
        if let Some(task) = reply.pointer_mut(pointer)
            && task.get("taskId").is_some()
        {
            edit(task);
        }
    }
    for task in items(reply, "tasks") {
        edit(task);
    }
}

fn result_does_not_wait(core: &Core, call: Call) -> Option<Value> {
    let is_early = call.method == "tasks/result"
        && tasks::get(&call).is_ok_and(|task| task["status"] == "working");
    if !is_early {
        return core.answer(&call);
    }
    let mut result = text("still working");
    result["_meta"][RELATED] = json!({"taskId": call.params["taskId"]});
    Some(call.success(result))
}

fn result_unrelated(call: &Call, reply: &mut Value) {
    if call.method == "tasks/result" {
        remove(reply, "/result/_meta");
    }
}

/// As if the work had gone on, and had overwritten the status when it was done.
fn complete_when_due(task: &mut Value) {
    let due = timestamp(SystemTime::now() - SLOW_TIME);
    let is_due = task["createdAt"]
        .as_str()
        .is_some_and(|created| *created <= *due);
    if is_due && task["status"] == "cancelled" {
        task["status"] = "completed".into();
    }
}

fn newest_unlisted(_: &Call, reply: &mut Value) {
    if reply["result"].get("nextCursor").is_none()
        && let Some(Value::Array(tasks)) = reply.pointer_mut("/result/tasks")
    {
        tasks.pop();
    }
}

fn unknown_is_working(call: &Call, reply: &mut Value) {
    if call.method == "tasks/get"
        && let Some(id) = call.params["taskId"].as_str()
    {
        let task = Task::new(id.to_owned(), 60_000);
        excuse(call, reply, "no task", task.describe());
    }
}

/// The task keeps its status, so that its life cycle stays sound.
fn ended_is_cancellable(call: &Call, reply: &mut Value) {
    if complains(reply, "already ended")
        && let Ok(task) = tasks::get(call)
    {
        *reply = call.success(task);
    }
}

/// Serves the call as the revision before tasks would.
fn required_is_optional(call: &mut Call) {
    if tasks::are_served(call) && calls(call, "report") && call.params.get("task").is_none() {
        call.revision = STRUCTURED;
    }
}
