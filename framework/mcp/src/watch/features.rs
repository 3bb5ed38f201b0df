//! The shapes of tools, resources, prompts and the utilities.

use super::asking::ANSWER;
use super::basics::{ANNOTATED, DESCRIBED, LEVEL, NAMED, ROLE, SOUND_META};
use super::scalars::*;
use super::shape::Shape::{self, All, Any, List, Map, Object, Simple, Tagged, Word};
use super::shape::{may, need};
use super::tasks::{AS_TASK, EXECUTION};
use crate::revision::Revision::{July26, June25, March25, November25};

pub(super) const CACHED: Shape = Object(&[
    need("ttlMs", COUNT).since(July26).under("MCP-CACHE"),
    need("cacheScope", Word(&["public", "private"]))
        .since(July26)
        .under("MCP-CACHE"),
]);
pub(super) const PAGE: Shape = All(&[Object(&[may("nextCursor", TEXT)]), CACHED]);
pub(super) const CURSOR: Shape = Object(&[may("cursor", TEXT)]);
pub(super) const AT_URI: Shape = Object(&[need("uri", URI).under("MCP-RESOURCE-URI")]);

pub(super) const OBJECT_SCHEMA: Shape = Object(&[
    need("type", Word(&["object"])),
    may("properties", Map(&OBJECT)).until(November25),
    may("required", List(&TEXT)),
    may("$schema", TEXT).since(November25),
]);
pub(super) const HINTS: Shape = Object(&[
    may("title", TEXT),
    may("readOnlyHint", FLAG),
    may("destructiveHint", FLAG),
    may("idempotentHint", FLAG),
    may("openWorldHint", FLAG),
]);
pub(super) const TOOL: Shape = All(&[
    DESCRIBED,
    Object(&[
        need("inputSchema", OBJECT_SCHEMA).under("MCP-SCHEMAS"),
        may("outputSchema", OBJECT_SCHEMA)
            .since(June25)
            .until(November25)
            .under("MCP-SCHEMAS"),
        may("outputSchema", Object(&[may("$schema", TEXT)]))
            .since(July26)
            .under("MCP-SCHEMAS"),
        may("annotations", HINTS),
        may("execution", EXECUTION)
            .since(November25)
            .until(November25),
    ]),
]);
pub(super) const RESOURCE: Shape = All(&[
    DESCRIBED,
    AT_URI,
    ANNOTATED,
    Object(&[may("mimeType", TEXT), may("size", INTEGER)]),
]);
pub(super) const RESOURCE_TEMPLATE: Shape = All(&[
    DESCRIBED,
    ANNOTATED,
    Object(&[
        need("uriTemplate", TEMPLATE).under("MCP-RESOURCE-URI"),
        may("mimeType", TEXT),
    ]),
]);
pub(super) const CONTENTS: Shape = All(&[
    AT_URI,
    Object(&[
        may("mimeType", TEXT),
        may("text", TEXT),
        may("_meta", SOUND_META).since(June25),
        may("blob", BASE64).under("MCP-RESOURCE-BLOB"),
    ]),
    Simple("one with `text` or `blob`", |contents| {
        contents.get("text").or(contents.get("blob")).is_some()
    }),
]);
pub(super) const MEDIA: Shape = Object(&[need("data", BASE64), need("mimeType", TEXT)]);
pub(super) const BLOCK: Shape = All(&[
    Tagged(&[
        ("text", March25, Object(&[need("text", TEXT)])),
        ("image", March25, MEDIA),
        ("audio", March25, MEDIA),
        ("resource", March25, Object(&[need("resource", CONTENTS)])),
        ("resource_link", June25, RESOURCE),
    ]),
    ANNOTATED,
]);
pub(super) const ARGUMENT: Shape = All(&[
    NAMED,
    Object(&[may("description", TEXT), may("required", FLAG)]),
]);
pub(super) const PROMPT: Shape = All(&[DESCRIBED, Object(&[may("arguments", List(&ARGUMENT))])]);
pub(super) const PROMPT_MESSAGE: Shape = Object(&[
    need("role", ROLE).under("MCP-PROMPT-MESSAGE"),
    need("content", BLOCK).under("MCP-PROMPT-MESSAGE"),
]);
pub(super) const FEW: Shape = Simple("one of at most 100", |values| values.get(100).is_none());
pub(super) const COMPLETION: Shape = Object(&[
    need("values", List(&TEXT)),
    need("values", FEW).under("MCP-COMPLETION"),
    may("total", INTEGER),
    may("hasMore", FLAG),
]);
pub(super) const KINDS: Shape = Object(&[
    may("toolsListChanged", FLAG),
    may("promptsListChanged", FLAG),
    may("resourcesListChanged", FLAG),
    may("resourceSubscriptions", List(&TEXT)),
]);
pub(super) const FILTER: Shape = Object(&[need("notifications", KINDS)]);
pub(super) const TOOL_CALL: Shape = All(&[
    Object(&[need("name", TEXT), may("arguments", OBJECT)]),
    AS_TASK,
    RETRY,
]);
pub(super) const TOOL_RESULT: Shape = Object(&[
    need("content", List(&BLOCK)),
    may("isError", FLAG),
    may("structuredContent", OBJECT)
        .since(June25)
        .until(November25)
        .under("MCP-OUTPUT"),
]);
pub(super) const PROMPT_CALL: Shape = All(&[
    Object(&[need("name", TEXT), may("arguments", Map(&TEXT))]),
    RETRY,
]);
pub(super) const READING: Shape = All(&[AT_URI, RETRY]);
const RETRY: Shape = Object(&[
    may("inputResponses", Map(&ANSWER)).since(July26),
    may("requestState", TEXT).since(July26),
]);
pub(super) const PROMPT_RESULT: Shape = Object(&[
    need("messages", List(&PROMPT_MESSAGE)),
    may("description", TEXT),
]);
pub(super) const PARTIAL: Shape = Object(&[need("name", TEXT), need("value", TEXT)]);
const REFERENCE: Shape = Tagged(&[
    ("ref/prompt", March25, NAMED),
    ("ref/resource", March25, Object(&[need("uri", TEXT)])),
]);
pub(super) const COMPLETE: Shape = Object(&[
    need("ref", REFERENCE),
    need("argument", PARTIAL),
    may("context", Object(&[may("arguments", Map(&TEXT))])).since(June25),
]);
pub(super) const COMPLETED: Shape = Object(&[need("completion", COMPLETION)]);
pub(super) const READ: Shape = All(&[Object(&[need("contents", List(&CONTENTS))]), CACHED]);
pub(super) const SET_LEVEL: Shape = Object(&[need("level", LEVEL)]);
pub(super) const PROGRESS: Shape = Object(&[
    need("progressToken", ID),
    need("progress", NUMBER),
    may("total", NUMBER),
    may("message", TEXT),
]);
pub(super) const CANCELLATION: Shape = Object(&[need("requestId", ID), may("reason", TEXT)]);
pub(super) const LOG: Shape =
    Object(&[need("level", LEVEL), need("data", Any), may("logger", TEXT)]);
pub(super) const TOOLS: Shape = All(&[Object(&[need("tools", List(&TOOL))]), PAGE]);
pub(super) const RESOURCES: Shape = All(&[Object(&[need("resources", List(&RESOURCE))]), PAGE]);
pub(super) const TEMPLATES: Shape = All(&[
    Object(&[need("resourceTemplates", List(&RESOURCE_TEMPLATE))]),
    PAGE,
]);
pub(super) const PROMPTS: Shape = All(&[Object(&[need("prompts", List(&PROMPT))]), PAGE]);
