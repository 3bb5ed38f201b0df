//! The shapes of tasks, which only 2025-11-25 has.

use super::scalars::*;
use super::shape::Shape::{self, List, Object, Simple, Under, Word};
use super::shape::{may, need};
use crate::revision::Revision::November25;

const STATUS: Shape = Word(&[
    "working",
    "input_required",
    "completed",
    "failed",
    "cancelled",
]);
const TIME: Shape = Simple("a time of ISO 8601", |value| {
    let date = value.as_str().and_then(|text| text.get(..4));
    date.is_some_and(|year| year.bytes().all(|digit| digit.is_ascii_digit()))
});
const LIFETIME: Shape = Simple("an integer or null", |value| {
    value.is_null() || is_integer(value)
});
const DESCRIPTION: Shape = Object(&[
    need("taskId", TEXT),
    need("status", STATUS),
    may("statusMessage", TEXT),
    need("createdAt", TIME),
    need("lastUpdatedAt", TIME),
    need("ttl", LIFETIME),
    may("pollInterval", INTEGER),
]);
pub(super) const TASK: Shape = Under("MCP-TASKS", &DESCRIPTION);
pub(super) const CREATED: Shape = Object(&[need("task", TASK)]);
pub(super) const TASKS: Shape = Object(&[need("tasks", List(&TASK)), may("nextCursor", TEXT)]);
pub(super) const OF_TASK: Shape = Object(&[need("taskId", TEXT)]);
pub(super) const AS_TASK: Shape = Object(&[may("task", Object(&[may("ttl", INTEGER)]))
    .since(November25)
    .until(November25)]);
pub(super) const EXECUTION: Shape = Object(&[may(
    "taskSupport",
    Word(&["forbidden", "optional", "required"]),
)]);

const OF_SERVER: Shape = Object(&[may("tools", Object(&[may("call", OBJECT)]))]);
const OF_CLIENT: Shape = Object(&[
    may("elicitation", Object(&[may("create", OBJECT)])),
    may("sampling", Object(&[may("createMessage", OBJECT)])),
]);
pub(super) const SERVER_TASKS: Shape = Object(&[
    may("list", OBJECT),
    may("cancel", OBJECT),
    may("requests", OF_SERVER),
]);
pub(super) const CLIENT_TASKS: Shape = Object(&[
    may("list", OBJECT),
    may("cancel", OBJECT),
    may("requests", OF_CLIENT),
]);
