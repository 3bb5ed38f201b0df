//! Each method: who may send it, in which revisions, and the shapes of its parameters and its
//! result.

use super::Side::{self, Client, Server};
use super::scalars::*;
use super::shape::Shape::{self, All, Any, List, Map, Object, Simple, Tagged, Under, Word};
use super::shape::{may, need};
use crate::revision::Revision::{self, July26, June25, March25, November25};
use crate::revision::meta;

pub(super) struct Method {
    pub name: &'static str,
    /// `None` for either side.
    pub sender: Option<Side>,
    pub since: Revision,
    pub until: Revision,
    /// The capability that it belongs to, as a pointer. A request needs its receiver's, and a
    /// notification its sender's.
    pub capability: &'static str,
    pub params: Shape,
    pub result: Shape,
}

impl Method {
    pub fn named(name: &str) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.name == name)
    }

    const fn since(self, since: Revision) -> Self {
        Self { since, ..self }
    }

    const fn stateful(mut self) -> Self {
        self.until = November25;
        self
    }

    const fn by(mut self, sender: Side) -> Self {
        self.sender = Some(sender);
        self
    }

    const fn by_either_side(mut self) -> Self {
        self.sender = None;
        self
    }
}

/// A request, which by default only the client sends.
const fn request(
    name: &'static str,
    capability: &'static str,
    params: Shape,
    result: Shape,
) -> Method {
    Method {
        name,
        sender: Some(Client),
        since: March25,
        until: July26,
        capability,
        params,
        result,
    }
}

/// A notification, which by default only the server sends.
const fn notice(name: &'static str, capability: &'static str, params: Shape) -> Method {
    request(name, capability, params, Any).by(Server)
}

const META: Shape = Object(&[may("_meta", OBJECT)]);
pub(super) const ANY_PARAMS: Shape = Object(&[may("_meta", Object(&[may("progressToken", ID)]))]);
pub(super) const ANY_RESULT: Shape = Object(&[
    need("resultType", Word(&["complete", "input_required"]))
        .since(July26)
        .under("MCP-RESULT-TYPE"),
    may("_meta", RESULT_META),
]);
const RESULT_META: Shape = Object(&[may(meta::SERVER, IMPLEMENTATION).since(July26)]);
pub(super) const STATELESS_PARAMS: Shape =
    Object(&[need("_meta", STATELESS_META).under("MCP-CLIENT-META")]);
const STATELESS_META: Shape = Object(&[
    need(meta::VERSION, TEXT),
    need(meta::CAPABILITIES, CLIENT_CAPABILITIES),
    may(meta::CLIENT, IMPLEMENTATION),
    may(meta::LOG_LEVEL, LEVEL),
]);
pub(super) const INPUT_REQUIRED: Shape = Object(&[
    may("inputRequests", Map(&INPUT_REQUEST)).under("MCP-INPUT-REQUIRED"),
    may("requestState", TEXT).under("MCP-INPUT-REQUIRED"),
]);
const INPUT_REQUEST: Shape = Object(&[need("method", TEXT), may("params", OBJECT)]);
pub(super) const ERROR: Shape = Under("MCP-ENVELOPE", &CODE_AND_MESSAGE);
const CODE_AND_MESSAGE: Shape = Object(&[need("code", INTEGER), need("message", TEXT)]);
pub(super) const LACKS_CAPABILITY: Shape =
    Object(&[need("data", Object(&[need("requiredCapabilities", OBJECT)])).under("MCP-META")]);
pub(super) const UNSUPPORTED_VERSION: Shape =
    Object(&[need("data", VERSIONS).under("MCP-UNSUPPORTED-VERSION")]);
const VERSIONS: Shape = Object(&[need("supported", List(&TEXT)), need("requested", TEXT)]);

const LEVEL: Shape = Word(&[
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
]);
const ROLE: Shape = Word(&["user", "assistant"]);
const ICON: Shape = Object(&[
    need("src", URI),
    may("mimeType", TEXT),
    may("sizes", List(&TEXT)),
    may("theme", Word(&["dark", "light"])),
]);
const NAMED: Shape = Object(&[need("name", TEXT), may("title", TEXT).since(June25)]);
const DESCRIBED: Shape = All(&[
    NAMED,
    Object(&[
        may("description", TEXT),
        may("icons", List(&ICON)).since(November25),
        may("_meta", OBJECT).since(June25),
    ]),
]);
const ANNOTATIONS: Shape = Object(&[
    may("audience", List(&ROLE)),
    may("priority", FRACTION),
    may("lastModified", TEXT).since(June25),
]);
const ANNOTATED: Shape = Object(&[
    may("annotations", ANNOTATIONS),
    may("_meta", OBJECT).since(June25),
]);
const IMPLEMENTATION: Shape = All(&[
    NAMED,
    Object(&[
        need("version", TEXT),
        may("description", TEXT).since(November25),
        may("icons", List(&ICON)).since(November25),
        may("websiteUrl", URI).since(November25),
    ]),
]);
const ANNOUNCING: Shape = Object(&[may("listChanged", FLAG)]);
const SUBSCRIBABLE: Shape = All(&[ANNOUNCING, Object(&[may("subscribe", FLAG)])]);
const OPEN_CAPABILITIES: Shape = Object(&[
    may("experimental", Map(&OBJECT)),
    may("extensions", Map(&OBJECT)).since(July26),
]);
const SERVER_CAPABILITIES: Shape = All(&[
    OPEN_CAPABILITIES,
    Object(&[
        may("tools", ANNOUNCING),
        may("prompts", ANNOUNCING),
        may("resources", SUBSCRIBABLE),
        may("logging", OBJECT),
        may("completions", OBJECT),
    ]),
]);
const CLIENT_CAPABILITIES: Shape = All(&[
    OPEN_CAPABILITIES,
    Object(&[
        may("roots", ANNOUNCING),
        may("sampling", OBJECT),
        may("elicitation", OBJECT).since(June25),
    ]),
]);

const CACHED: Shape = Object(&[
    need("ttlMs", COUNT).since(July26).under("MCP-CACHE"),
    need("cacheScope", Word(&["public", "private"]))
        .since(July26)
        .under("MCP-CACHE"),
]);
const PAGE: Shape = All(&[Object(&[may("nextCursor", TEXT)]), CACHED]);
const CURSOR: Shape = Object(&[may("cursor", TEXT)]);
const AT_URI: Shape = Object(&[need("uri", URI).under("MCP-RESOURCE-URI")]);

const OBJECT_SCHEMA: Shape = Object(&[
    need("type", Word(&["object"])),
    may("properties", Map(&OBJECT)).until(November25),
    may("required", List(&TEXT)),
]);
const HINTS: Shape = Object(&[
    may("title", TEXT),
    may("readOnlyHint", FLAG),
    may("destructiveHint", FLAG),
    may("idempotentHint", FLAG),
    may("openWorldHint", FLAG),
]);
const TOOL: Shape = All(&[
    DESCRIBED,
    Object(&[
        need("inputSchema", OBJECT_SCHEMA).under("MCP-SCHEMAS"),
        may("outputSchema", OBJECT_SCHEMA)
            .since(June25)
            .until(November25)
            .under("MCP-SCHEMAS"),
        may("outputSchema", OBJECT)
            .since(July26)
            .under("MCP-SCHEMAS"),
        may("annotations", HINTS),
    ]),
]);
const RESOURCE: Shape = All(&[
    DESCRIBED,
    AT_URI,
    ANNOTATED,
    Object(&[may("mimeType", TEXT), may("size", INTEGER)]),
]);
const RESOURCE_TEMPLATE: Shape = All(&[
    DESCRIBED,
    ANNOTATED,
    Object(&[
        need("uriTemplate", TEMPLATE).under("MCP-RESOURCE-URI"),
        may("mimeType", TEXT),
    ]),
]);
const CONTENTS: Shape = All(&[
    AT_URI,
    Object(&[
        may("mimeType", TEXT),
        may("text", TEXT),
        may("blob", BASE64).under("MCP-RESOURCE-BLOB"),
    ]),
    Simple("one with `text` or `blob`", |contents| {
        contents.get("text").or(contents.get("blob")).is_some()
    }),
]);
const MEDIA: Shape = Object(&[need("data", BASE64), need("mimeType", TEXT)]);
const BLOCK: Shape = All(&[
    Tagged(&[
        ("text", March25, Object(&[need("text", TEXT)])),
        ("image", March25, MEDIA),
        ("audio", March25, MEDIA),
        ("resource", March25, Object(&[need("resource", CONTENTS)])),
        ("resource_link", June25, RESOURCE),
    ]),
    ANNOTATED,
]);
const ARGUMENT: Shape = All(&[
    NAMED,
    Object(&[may("description", TEXT), may("required", FLAG)]),
]);
const PROMPT: Shape = All(&[DESCRIBED, Object(&[may("arguments", List(&ARGUMENT))])]);
const PROMPT_MESSAGE: Shape = Object(&[
    need("role", ROLE).under("MCP-PROMPT-MESSAGE"),
    need("content", BLOCK).under("MCP-PROMPT-MESSAGE"),
]);
const FEW: Shape = Simple("one of at most 100", |values| values.get(100).is_none());
const COMPLETION: Shape = Object(&[
    need("values", List(&TEXT)),
    need("values", FEW).under("MCP-COMPLETION"),
    may("total", INTEGER),
    may("hasMore", FLAG),
]);
const KINDS: Shape = Object(&[
    may("toolsListChanged", FLAG),
    may("promptsListChanged", FLAG),
    may("resourcesListChanged", FLAG),
    may("resourceSubscriptions", List(&TEXT)),
]);
const FILTER: Shape = Object(&[need("notifications", KINDS)]);
const GREETING: Shape = Object(&[
    need("protocolVersion", TEXT),
    need("capabilities", CLIENT_CAPABILITIES),
    need("clientInfo", IMPLEMENTATION),
]);
const WELCOME: Shape = Object(&[
    need("protocolVersion", TEXT).under("MCP-HANDSHAKE"),
    need("capabilities", SERVER_CAPABILITIES).under("MCP-HANDSHAKE"),
    need("serverInfo", IMPLEMENTATION).under("MCP-HANDSHAKE"),
    may("instructions", TEXT),
]);
const DISCOVERY: Shape = Object(&[
    need("supportedVersions", List(&TEXT)).under("MCP-DISCOVER"),
    need("capabilities", SERVER_CAPABILITIES).under("MCP-DISCOVER"),
    may("instructions", TEXT),
]);
const TOOL_CALL: Shape = Object(&[need("name", TEXT), may("arguments", OBJECT)]);
const TOOL_RESULT: Shape = Object(&[
    need("content", List(&BLOCK)),
    may("isError", FLAG),
    may("structuredContent", OBJECT)
        .since(June25)
        .until(November25)
        .under("MCP-OUTPUT"),
]);
const PROMPT_CALL: Shape = Object(&[need("name", TEXT), may("arguments", Map(&TEXT))]);
const PROMPT_RESULT: Shape = Object(&[
    need("messages", List(&PROMPT_MESSAGE)),
    may("description", TEXT),
]);
const PARTIAL: Shape = Object(&[need("name", TEXT), need("value", TEXT)]);
const COMPLETE: Shape = Object(&[need("ref", OBJECT), need("argument", PARTIAL)]);
const COMPLETED: Shape = Object(&[need("completion", COMPLETION)]);
const READ: Shape = All(&[Object(&[need("contents", List(&CONTENTS))]), CACHED]);
const SET_LEVEL: Shape = Object(&[need("level", LEVEL)]);
const ROOT: Shape = Object(&[need("uri", URI), may("name", TEXT)]);
const ROOTS: Shape = Object(&[need("roots", List(&ROOT))]);
const SAMPLE: Shape = Object(&[need("messages", List(&OBJECT)), need("maxTokens", INTEGER)]);
const SAMPLED: Shape = Object(&[
    need("role", ROLE),
    need("content", Any),
    need("model", TEXT),
]);
const ELICIT: Shape = Object(&[need("message", TEXT)]);
const ELICITED: Shape = Object(&[need("action", Word(&["accept", "decline", "cancel"]))]);
const PROGRESS: Shape = Object(&[
    need("progressToken", ID),
    need("progress", NUMBER),
    may("total", NUMBER),
    may("message", TEXT),
]);
const CANCELLATION: Shape = Object(&[need("requestId", ID), may("reason", TEXT)]);
const LOG: Shape = Object(&[need("level", LEVEL), need("data", Any), may("logger", TEXT)]);
const TOOLS: Shape = All(&[Object(&[need("tools", List(&TOOL))]), PAGE]);
const RESOURCES: Shape = All(&[Object(&[need("resources", List(&RESOURCE))]), PAGE]);
const TEMPLATES: Shape = All(&[
    Object(&[need("resourceTemplates", List(&RESOURCE_TEMPLATE))]),
    PAGE,
]);
const PROMPTS: Shape = All(&[Object(&[need("prompts", List(&PROMPT))]), PAGE]);

const SUBSCRIBE: &str = "/resources/subscribe";

static METHODS: [Method; 28] = [
    request("initialize", "", GREETING, WELCOME).stateful(),
    request("server/discover", "", META, All(&[DISCOVERY, CACHED])).since(July26),
    request("ping", "", META, META).by_either_side().stateful(),
    request("tools/list", "/tools", CURSOR, TOOLS),
    request("tools/call", "/tools", TOOL_CALL, TOOL_RESULT),
    request("resources/list", "/resources", CURSOR, RESOURCES),
    request("resources/templates/list", "/resources", CURSOR, TEMPLATES),
    request("resources/read", "/resources", AT_URI, READ),
    request("resources/subscribe", SUBSCRIBE, AT_URI, META).stateful(),
    request("resources/unsubscribe", SUBSCRIBE, AT_URI, META).stateful(),
    request("prompts/list", "/prompts", CURSOR, PROMPTS),
    request("prompts/get", "/prompts", PROMPT_CALL, PROMPT_RESULT),
    request("completion/complete", "/completions", COMPLETE, COMPLETED),
    request("logging/setLevel", "/logging", SET_LEVEL, META).stateful(),
    request("subscriptions/listen", "", FILTER, META).since(July26),
    request("roots/list", "/roots", META, ROOTS)
        .by(Server)
        .stateful(),
    request("sampling/createMessage", "/sampling", SAMPLE, SAMPLED)
        .by(Server)
        .stateful(),
    request("elicitation/create", "/elicitation", ELICIT, ELICITED)
        .by(Server)
        .since(June25)
        .stateful(),
    notice("notifications/initialized", "", META)
        .by(Client)
        .stateful(),
    notice(
        "notifications/roots/list_changed",
        "/roots/listChanged",
        META,
    )
    .by(Client)
    .stateful(),
    notice("notifications/progress", "", PROGRESS).by_either_side(),
    notice("notifications/cancelled", "", CANCELLATION).by_either_side(),
    notice("notifications/message", "/logging", LOG),
    notice("notifications/resources/updated", SUBSCRIBE, AT_URI),
    notice(
        "notifications/tools/list_changed",
        "/tools/listChanged",
        META,
    ),
    notice(
        "notifications/resources/list_changed",
        "/resources/listChanged",
        META,
    ),
    notice(
        "notifications/prompts/list_changed",
        "/prompts/listChanged",
        META,
    ),
    notice("notifications/subscriptions/acknowledged", "", FILTER).since(July26),
];
