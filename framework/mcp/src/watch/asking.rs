//! What a server asks of its client: elicitation, sampling and roots.

use std::collections::BTreeSet;

use serde_json::Value;

use super::basics::{ANNOTATED, META, ROLE, SOUND_META};
use super::features::{BLOCK, MEDIA, TOOL};
use super::methods::Method;
use super::scalars::*;
use super::shape::Shape::{self, All, Chosen, List, Map, Object, Tagged, Under, Word};
use super::shape::{may, need};
use super::tasks::AS_TASK;
use super::{Message, Side, Watcher};
use crate::revision::Revision::{June25, March25, November25};

const ROOT: Shape = Object(&[
    need("uri", URI),
    may("name", TEXT),
    may("_meta", SOUND_META).since(June25),
]);
pub(super) const ROOTS: Shape = Object(&[need("roots", List(&ROOT))]);

const TOOL_USE: Shape = All(&[
    Object(&[need("id", TEXT), need("name", TEXT), need("input", OBJECT)]),
    META,
]);
const TOOL_RESULT: Shape = All(&[
    Object(&[
        need("toolUseId", TEXT),
        need("content", List(&BLOCK)),
        may("isError", FLAG),
        may("structuredContent", OBJECT).until(November25),
    ]),
    META,
]);
const PART: Shape = Tagged(&[
    (
        "text",
        March25,
        All(&[Object(&[need("text", TEXT)]), ANNOTATED]),
    ),
    ("image", March25, All(&[MEDIA, ANNOTATED])),
    ("audio", March25, All(&[MEDIA, ANNOTATED])),
    ("tool_use", November25, TOOL_USE),
    ("tool_result", November25, TOOL_RESULT),
]);
const PARTS: Shape = Chosen(|content, revision| {
    if content.is_array() && revision >= November25 {
        List(&PART)
    } else {
        PART
    }
});
const SAID: Shape = Object(&[
    need("role", ROLE),
    need("content", PARTS),
    may("_meta", SOUND_META).since(November25),
]);
const PREFERENCES: Shape = Object(&[
    may("hints", List(&Object(&[may("name", TEXT)]))),
    may("costPriority", FRACTION),
    may("speedPriority", FRACTION),
    may("intelligencePriority", FRACTION),
]);
const PROMPTING: Shape = Object(&[
    need("messages", List(&SAID)),
    need("maxTokens", INTEGER),
    may("systemPrompt", TEXT),
    may(
        "includeContext",
        Word(&["none", "thisServer", "allServers"]),
    ),
    may("temperature", NUMBER),
    may("stopSequences", List(&TEXT)),
    may("metadata", OBJECT),
    may("modelPreferences", PREFERENCES),
    may("tools", List(&TOOL)).since(November25),
    may(
        "toolChoice",
        Object(&[may("mode", Word(&["auto", "required", "none"]))]),
    )
    .since(November25),
]);
pub(super) const SAMPLE: Shape = Under("MCP-SAMPLING", &All(&[PROMPTING, AS_TASK]));
pub(super) const SAMPLED: Shape = All(&[
    SAID,
    Object(&[need("model", TEXT), may("stopReason", TEXT)]),
]);

const STRING_FIELD: Shape = Object(&[
    may("format", Word(&["date", "date-time", "email", "uri"])),
    may("minLength", INTEGER),
    may("maxLength", INTEGER),
    may("default", TEXT).since(November25),
]);
const NUMBER_FIELD: Shape = Object(&[
    may("minimum", NUMBER),
    may("maximum", NUMBER),
    may("default", NUMBER).since(November25),
]);
const TITLED: Shape = List(&Object(&[need("const", TEXT), need("title", TEXT)]));
const CHOICES: Shape = Chosen(|items, _| match items.get("anyOf") {
    Some(_) => const { Object(&[need("anyOf", TITLED)]) },
    None => const { Object(&[need("type", Word(&["string"])), need("enum", List(&TEXT))]) },
});
const LIST_FIELD: Shape = Object(&[
    need("items", CHOICES),
    may("minItems", INTEGER),
    may("maxItems", INTEGER),
    may("default", List(&TEXT)),
]);
const FIELD: Shape = All(&[
    Tagged(&[
        ("string", March25, STRING_FIELD),
        ("number", March25, NUMBER_FIELD),
        ("integer", March25, NUMBER_FIELD),
        ("boolean", March25, Object(&[may("default", FLAG)])),
        ("array", November25, LIST_FIELD),
    ]),
    Object(&[may("title", TEXT), may("description", TEXT)]),
]);
const FIELDS: Shape = Object(&[
    need("type", Word(&["object"])),
    need("properties", Map(&FIELD)),
    may("required", List(&TEXT)),
    may("$schema", TEXT).since(November25),
]);
const FORM: Shape = Object(&[
    may("mode", Word(&["form", "url"])).since(November25),
    need("message", TEXT),
    need("requestedSchema", FIELDS),
]);
const VISIT: Shape = Object(&[
    need("mode", Word(&["url"])),
    need("message", TEXT),
    need("url", URI),
    need("elicitationId", TEXT).until(November25),
]);
const QUESTION: Shape = Chosen(|params, revision| {
    if params["mode"] == "url" && revision >= November25 {
        VISIT
    } else {
        FORM
    }
});
pub(super) const ELICIT: Shape = Under("MCP-ELICITATION", &All(&[QUESTION, AS_TASK]));
pub(super) const ELICITED: Shape = Object(&[
    need("action", Word(&["accept", "decline", "cancel"])),
    may("content", Map(&ENTRY)),
]);
const ENTRY: Shape = Chosen(|value, revision| match value {
    Value::Array(_) if revision >= November25 => List(&TEXT),
    Value::Number(_) => NUMBER,
    Value::Bool(_) => FLAG,
    _ => TEXT,
});
/// The answer to one of the three, which its members tell.
pub(super) const ANSWER: Shape =
    Chosen(
        |answer, _| match (answer.get("action"), answer.get("roots")) {
            (Some(_), _) => ELICITED,
            (_, Some(_)) => ROOTS,
            _ => SAMPLED,
        },
    );
pub(super) const ELICITATION_ID: Shape =
    Object(&[need("elicitationId", TEXT).under("MCP-ELICITATION")]);
pub(super) const NEEDS_A_VISIT: Shape =
    Object(&[need("data", Object(&[need("elicitations", List(&VISIT))])).under("MCP-ELICITATION")]);

impl Watcher {
    /// Judges the parameters of a server's request, which these steps lead to in the message.
    pub(super) fn asked(&mut self, message: Message<'_>, name: &str, steps: &[&str]) {
        let of_server = |method: &&Method| method.sender == Some(Side::Server);
        let Some(method) = Method::named(name).filter(of_server) else {
            return;
        };
        self.fit_at(message, steps, method.params, &format!("`{name}`"));
        let params = steps.iter().fold(message.value, |value, step| &value[step]);
        let declared = self.capabilities(Side::Client);
        let (rule, fault) = match name {
            _ if self.revision < November25 => return,
            "elicitation/create" => (
                "MCP-ELICITATION",
                undeclared_mode(params, &declared["elicitation"]),
            ),
            "sampling/createMessage" => {
                ("MCP-SAMPLING", misused_tools(params, &declared["sampling"]))
            }
            _ => return,
        };
        if let Some(fault) = fault {
            self.breach(
                message,
                rule,
                format!("`{name}` {fault}"),
                &format!("/{}", steps.join("/")),
            );
        }
    }

    /// Judges any roots in the answer at this place.
    pub(super) fn roots(&mut self, message: Message<'_>, place: &str) {
        let place = format!("{place}/roots");
        let roots = message.value.pointer(&place).and_then(Value::as_array);
        let is_file = |root: &Value| {
            root["uri"]
                .as_str()
                .is_some_and(|uri| uri.starts_with("file://"))
        };
        if !roots.into_iter().flatten().all(is_file) {
            self.breach(
                message,
                "MCP-CLIENT-ROOT-URI",
                "a root is no `file://` URI",
                &place,
            );
        }
    }
}

/// A client that names no mode has forms.
fn undeclared_mode(params: &Value, modes: &Value) -> Option<&'static str> {
    let is_declared = match params["mode"].as_str() {
        Some("url") => modes.get("url").is_some(),
        _ => modes.get("form").is_some() || modes.get("url").is_none(),
    };
    (modes.is_object() && !is_declared).then_some("is in a mode that the client did not declare")
}

fn misused_tools(params: &Value, declared: &Value) -> Option<&'static str> {
    let has_tools = params.get("tools").or(params.get("toolChoice")).is_some();
    if has_tools && declared.is_object() && declared.get("tools").is_none() {
        return Some("has tools, and the client did not declare `sampling.tools`");
    }
    let mut owed = BTreeSet::new();
    for message in params["messages"].as_array().into_iter().flatten() {
        let content = &message["content"];
        let parts = content
            .as_array()
            .map_or(std::slice::from_ref(content), Vec::as_slice);
        let ids = |kind: &str, member: &str| -> BTreeSet<_> {
            let of_kind = parts.iter().filter(|part| part["type"] == kind);
            of_kind.map(|part| part[member].to_string()).collect()
        };
        let results = ids("tool_result", "toolUseId");
        if results != owed || !results.is_empty() && results.len() < parts.len() {
            return Some(
                "has a use of tools that is not followed by its results, and by those alone",
            );
        }
        owed = ids("tool_use", "id");
    }
    (!owed.is_empty()).then_some("ends in a use of tools that has no result")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn each_use_of_a_tool_is_followed_by_its_result_alone() {
        let used = json!({ "type": "tool_use", "id": "a" });
        let result = json!({ "type": "tool_result", "toolUseId": "a" });
        let text = json!({ "type": "text" });
        for (contents, is_sound) in [
            (json!([text, [text, used], result, text]), true),
            (json!([used, text]), false),
            (json!([used, [result, text]]), false),
            (json!([result]), false),
            (json!([used]), false),
        ] {
            let contents = contents.as_array().unwrap().iter();
            let messages: Vec<_> = contents
                .map(|content| json!({ "content": content }))
                .collect();
            let fault = super::misused_tools(&json!({ "messages": messages }), &json!({}));
            assert_eq!(fault.is_none(), is_sound, "{messages:?}");
        }
    }
}
