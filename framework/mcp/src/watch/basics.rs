//! The shapes that every message has a part of, and those of the opening.

use serde_json::Value;

use super::scalars::*;
use super::shape::Shape::{self, All, List, Map, Object, Simple, Under, Word};
use super::shape::{may, need};
use super::tasks::{CLIENT_TASKS, SERVER_TASKS};
use crate::revision::Revision::{July26, June25, November25};
use crate::revision::meta;

const KEYS: Shape = Simple("one whose keys are all well formed", has_sound_keys);
pub(super) const SOUND_META: Shape = All(&[OBJECT, Under("MCP-META-KEYS", &KEYS)]);
pub(super) const META: Shape =
    Object(&[may("_meta", OBJECT), may("_meta", SOUND_META).since(June25)]);
pub(super) const ANY_PARAMS: Shape = All(&[
    META,
    Object(&[may(
        "_meta",
        Object(&[
            may("progressToken", ID),
            may(meta::SUBSCRIPTION, ID).since(July26),
            may(meta::TASK, Object(&[need("taskId", TEXT)]))
                .since(November25)
                .until(November25),
        ]),
    )]),
]);
pub(super) const ANY_RESULT: Shape = Object(&[
    need("resultType", Word(&["complete", "input_required"]))
        .since(July26)
        .under("MCP-RESULT-TYPE"),
    may("_meta", RESULT_META),
    may("_meta", SOUND_META).since(June25),
]);
pub(super) const RESULT_META: Shape = Object(&[
    may(meta::SERVER, IMPLEMENTATION).since(July26),
    may(meta::SUBSCRIPTION, ID).since(July26),
]);
pub(super) const STATELESS_PARAMS: Shape =
    Object(&[need("_meta", STATELESS_META).under("MCP-CLIENT-META")]);
pub(super) const STATELESS_META: Shape = Object(&[
    need(meta::VERSION, TEXT),
    need(meta::CAPABILITIES, CLIENT_CAPABILITIES),
    may(meta::CLIENT, IMPLEMENTATION),
    may(meta::LOG_LEVEL, LEVEL),
]);
pub(super) const INPUT_REQUIRED: Shape = Object(&[
    may("inputRequests", Map(&INPUT_REQUEST)).under("MCP-INPUT-REQUIRED"),
    may("requestState", TEXT).under("MCP-INPUT-REQUIRED"),
]);
pub(super) const INPUT_REQUEST: Shape = Object(&[need("method", TEXT), may("params", OBJECT)]);
pub(super) const ERROR: Shape = Under("MCP-ENVELOPE", &CODE_AND_MESSAGE);
pub(super) const CODE_AND_MESSAGE: Shape = Object(&[need("code", INTEGER), need("message", TEXT)]);
pub(super) const LACKS_CAPABILITY: Shape =
    Object(&[need("data", Object(&[need("requiredCapabilities", OBJECT)])).under("MCP-META")]);
pub(super) const UNSUPPORTED_VERSION: Shape =
    Object(&[need("data", VERSIONS).under("MCP-UNSUPPORTED-VERSION")]);
pub(super) const VERSIONS: Shape =
    Object(&[need("supported", List(&TEXT)), need("requested", TEXT)]);

pub(super) const LEVEL: Shape = Word(&[
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
]);
pub(super) const ROLE: Shape = Word(&["user", "assistant"]);
pub(super) const ICON: Shape = Object(&[
    need("src", URI),
    may("mimeType", TEXT),
    may("sizes", List(&TEXT)),
    may("theme", Word(&["dark", "light"])),
]);
pub(super) const NAMED: Shape = Object(&[need("name", TEXT), may("title", TEXT).since(June25)]);
pub(super) const DESCRIBED: Shape = All(&[
    NAMED,
    Object(&[
        may("description", TEXT),
        may("icons", List(&ICON)).since(November25),
        may("_meta", SOUND_META).since(June25),
    ]),
]);
pub(super) const ANNOTATIONS: Shape = Object(&[
    may("audience", List(&ROLE)),
    may("priority", FRACTION),
    may("lastModified", TEXT).since(June25),
]);
pub(super) const ANNOTATED: Shape = Object(&[
    may("annotations", ANNOTATIONS),
    may("_meta", SOUND_META).since(June25),
]);
pub(super) const IMPLEMENTATION: Shape = All(&[
    NAMED,
    Object(&[
        need("version", TEXT),
        may("description", TEXT).since(November25),
        may("icons", List(&ICON)).since(November25),
        may("websiteUrl", URI).since(November25),
    ]),
]);
pub(super) const ANNOUNCING: Shape = Object(&[may("listChanged", FLAG)]);
pub(super) const SUBSCRIBABLE: Shape = All(&[ANNOUNCING, Object(&[may("subscribe", FLAG)])]);
pub(super) const OPEN_CAPABILITIES: Shape = Object(&[
    may("experimental", Map(&OBJECT)),
    may("extensions", Map(&OBJECT)).since(July26),
]);
pub(super) const SERVER_CAPABILITIES: Shape = All(&[
    OPEN_CAPABILITIES,
    Object(&[
        may("tools", ANNOUNCING),
        may("prompts", ANNOUNCING),
        may("resources", SUBSCRIBABLE),
        may("logging", OBJECT),
        may("completions", OBJECT),
        may("tasks", SERVER_TASKS)
            .since(November25)
            .until(November25),
    ]),
]);
pub(super) const CLIENT_CAPABILITIES: Shape = All(&[
    OPEN_CAPABILITIES,
    Object(&[
        may("roots", OBJECT),
        may("roots", ANNOUNCING).until(November25),
        may("sampling", OBJECT),
        may(
            "sampling",
            Object(&[may("context", OBJECT), may("tools", OBJECT)]),
        )
        .since(November25),
        may("elicitation", OBJECT).since(June25),
        may(
            "elicitation",
            Object(&[may("form", OBJECT), may("url", OBJECT)]),
        )
        .since(November25),
        may("tasks", CLIENT_TASKS)
            .since(November25)
            .until(November25),
    ]),
]);

pub(super) const GREETING: Shape = Object(&[
    need("protocolVersion", TEXT),
    need("capabilities", CLIENT_CAPABILITIES),
    need("clientInfo", IMPLEMENTATION),
]);
pub(super) const WELCOME: Shape = Object(&[
    need("protocolVersion", TEXT).under("MCP-HANDSHAKE"),
    need("capabilities", SERVER_CAPABILITIES).under("MCP-HANDSHAKE"),
    need("serverInfo", IMPLEMENTATION).under("MCP-HANDSHAKE"),
    may("instructions", TEXT),
]);
pub(super) const DISCOVERY: Shape = Object(&[
    need("supportedVersions", List(&TEXT)).under("MCP-DISCOVER"),
    need("capabilities", SERVER_CAPABILITIES).under("MCP-DISCOVER"),
    may("instructions", TEXT),
]);

fn has_sound_keys(meta: &Value) -> bool {
    let is_word = |text: &str, inner: &str| {
        let is_plain = |mark: char| mark.is_ascii_alphanumeric();
        text.starts_with(is_plain)
            && text.ends_with(is_plain)
            && text
                .chars()
                .all(|mark| is_plain(mark) || inner.contains(mark))
    };
    let is_label = |label: &str| is_word(label, "-") && label.starts_with(char::is_alphabetic);
    let is_name = |name: &str| name.is_empty() || is_word(name, "-_.");
    let mut keys = meta.as_object().into_iter().flat_map(|meta| meta.keys());
    keys.all(|key| match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_label) && is_name(name),
        None => is_name(key),
    })
}
