//! Faults in paging, progress, cancellation, logging and list changes.

use super::edit::{excuse, last_page, recode, remove, replace};
use super::{Mutant, mutant};
use crate::lock;
use crate::protocol::{Call, Core, Flag};
use crate::rpc::{Error, INTERNAL_ERROR};
use crate::wrap::Wrap::{Around, Before, Reply, Sent};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::Mutex;

pub const ALL: &[Mutant] = &[
    mutant(
        "bad-cursor-starts-over",
        "MCP-CURSORS",
        Around(bad_cursor_starts_over),
    ),
    mutant(
        "bad-cursor-wrong-code",
        "MCP-CURSORS",
        Reply(bad_cursor_wrong_code),
    ),
    mutant("last-page-loops", "MCP-PAGING", Around(last_page_loops)),
    mutant(
        "endless-empty-pages",
        "MCP-PAGING",
        Reply(endless_empty_pages),
    ),
    mutant(
        "progress-stands-still",
        "MCP-PROGRESS",
        Sent(|_, message| replace(message, "/params/progress", 1)),
    ),
    mutant(
        "progress-wrong-token",
        "MCP-PROGRESS",
        Sent(|_, message| replace(message, "/params/progressToken", "job-0")),
    ),
    mutant(
        "cancellation-ignored",
        "MCP-CANCEL",
        Before(cancellation_ignored),
    ),
    mutant(
        "stray-cancellation-sticks",
        "MCP-CANCEL-IGNORED",
        Around(stray_cancellation_sticks),
    ),
    mutant(
        "cancelled-call-answered",
        "MCP-CANCEL-SILENCE",
        Around(cancelled_call_answered),
    ),
    mutant(
        "progress-after-cancellation",
        "MCP-CANCEL-SILENCE",
        Around(progress_after_cancellation),
    ),
    mutant("any-log-level", "MCP-LOG-LEVEL", Reply(any_log_level)),
    mutant(
        "list-changes-silently",
        "MCP-LIST-CHANGED",
        Sent(list_changes_silently),
    ),
];

/// The cursors of `tasks/list` have a clause of their own.
fn lists_features(call: &Call) -> bool {
    call.method.ends_with("/list") && call.method != "tasks/list"
}

fn bad_cursor_wrong_code(call: &Call, reply: &mut Value) {
    if lists_features(call) {
        recode(reply, "`cursor`", INTERNAL_ERROR);
    }
}

fn bad_cursor_starts_over(core: &Core, mut call: Call) -> Option<Value> {
    let reply = core.answer(&call)?;
    if !lists_features(&call) || reply.get("error").is_none() {
        return Some(reply);
    }
    remove(&mut call.params, "/cursor");
    core.answer(&call)
}

/// The page that loops is empty, so that no tool is listed twice.
fn last_page_loops(core: &Core, call: Call) -> Option<Value> {
    let looping = call.method == "tools/list" && call.params["cursor"] == "end";
    let mut reply = if looping {
        call.success(json!({"tools": []}))
    } else {
        core.answer(&call)?
    };
    if last_page(&mut reply).is_some() {
        reply["result"]["nextCursor"] = "end".into();
    }
    Some(reply)
}

/// Neither a name nor a cursor ever repeats, so only a limit on pages catches it.
fn endless_empty_pages(call: &Call, reply: &mut Value) {
    let extra_page = call.params["cursor"]
        .as_str()
        .and_then(|text| text.strip_prefix("more-")?.parse::<u64>().ok());
    if last_page(reply).is_some() {
        reply["result"]["nextCursor"] = "more-0".into();
    } else if let Some(page) = extra_page.filter(|_| call.method == "tools/list") {
        *reply = call
            .success(json!({"tools": [], "nextCursor": format!("more-{}", page.wrapping_add(1))}));
    }
}

fn cancellation_ignored(call: &mut Call) {
    if !call.is_modern() {
        call.cancelled = Flag::default();
    }
}

/// A cancellation that matches nothing falls on the client's next request.
fn stray_cancellation_sticks(core: &Core, call: Call) -> Option<Value> {
    static STUCK: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if call.method == "notifications/cancelled" && call.peer.lasts() {
        if !call
            .peer
            .state()
            .running
            .iter()
            .any(|running| running.id == call.params["requestId"])
        {
            lock(&STUCK).insert(call.peer.id.clone());
        }
    } else if !call.id.is_null() && lock(&STUCK).remove(&call.peer.id) {
        return Some(cancelled(&call));
    }
    core.answer(&call)
}

fn cancelled_call_answered(core: &Core, call: Call) -> Option<Value> {
    core.answer(&call)
        .or_else(|| (call.is_modern() && call.method == "tools/call").then(|| cancelled(&call)))
}

fn progress_after_cancellation(core: &Core, mut call: Call) -> Option<Value> {
    let cancelled = call.cancelled.clone();
    if call.is_modern() && call.peer.lasts() && call.method == "tools/call" {
        call.cancelled = Flag::default();
    }
    core.answer(&call).filter(|_| !cancelled.is_raised())
}

fn cancelled(call: &Call) -> Value {
    Error::new(INTERNAL_ERROR, "the request was cancelled").reply(&call.id)
}

fn any_log_level(call: &Call, reply: &mut Value) {
    if !call.is_modern() {
        excuse(call, reply, "log level", json!({}));
    }
}

fn list_changes_silently(_: &Call, message: &mut Value) {
    if message["method"] == "notifications/tools/list_changed" {
        *message = Value::Null;
    }
}
