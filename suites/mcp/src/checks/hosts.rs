//! Tools that the spec allows, but that a host or a model's API is reported to refuse.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::Tool;
use serde_json::Value;

use crate::calling;
use crate::probe::{Probe, Verdict, broken, demand, items};

const RULE: &str = "MCP-HOSTS";
const MOST_TOOLS: usize = 128;
const LONGEST_NAME: usize = 64;

/// A shape, who refuses it, and the fix.
type Refusal = (&'static str, &'static str, &'static str);

const BOTH_APIS: &str = "the APIs of Anthropic and OpenAI";
const GEMINI: &str = "Gemini's API";
const INSPECTOR: &str = "MCP Inspector's lint";

pub(crate) fn hosts(probe: &mut Probe<'_, '_>) -> Verdict {
    let tools = calling::listed(probe)?;
    let too_many = format!(
        "the server has more than {MOST_TOOLS} tools, which VS Code and OpenAI's API refuse: split it, or list fewer"
    );
    let mut verdicts = vec![demand(tools.len() <= MOST_TOOLS, RULE, too_many)];
    for tool in &tools {
        for (pointer, (shape, who, fix)) in refusals(tool) {
            let what = format!(
                "`{}` has {shape} at `{pointer}`, which is refused by {who}: {fix}",
                tool.name()
            );
            verdicts.push(Err(broken(RULE, what, &tool.0, &pointer)));
        }
    }
    Stop::all(verdicts)
}

fn is_made_of(name: &str, marks: &[u8]) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

fn refusals(tool: &Tool) -> Vec<(String, Refusal)> {
    let schema = &tool.0["inputSchema"];
    let is_combined = ["anyOf", "oneOf", "allOf"]
        .iter()
        .any(|key| schema.get(key).is_some());
    let own = [
        (
            !is_made_of(tool.name(), b"_-"),
            "/name",
            (
                "a name with more than letters, digits, `_` and `-`",
                "Claude Desktop and the APIs of Anthropic and OpenAI",
                "rename it",
            ),
        ),
        (
            tool.name().len() > LONGEST_NAME,
            "/name",
            (
                "a name of over 64 characters",
                "Claude Desktop and Cursor",
                "shorten it",
            ),
        ),
        (
            is_combined,
            "/inputSchema",
            (
                "`anyOf`, `oneOf` or `allOf` as its root",
                BOTH_APIS,
                "move it under a property",
            ),
        ),
        (
            schema.get("properties").is_none(),
            "/inputSchema",
            (
                "a root with no `properties`",
                "OpenAI's API",
                "add an empty one",
            ),
        ),
    ];
    let own = own.into_iter().filter(|(is_so, ..)| *is_so);
    let mut found: Vec<_> = own
        .map(|(_, pointer, refusal)| (pointer.to_owned(), refusal))
        .collect();
    for name in schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys())
    {
        if !is_made_of(name, b"_.-") || !(1..=LONGEST_NAME).contains(&name.len()) {
            let refusal = (
                "an argument whose name is not 1 to 64 letters, digits, `_`, `.` and `-`",
                "Anthropic's API",
                "rename it",
            );
            found.push((format!("/inputSchema/properties{}", segment(name)), refusal));
        }
    }
    let mut parts = Vec::new();
    gather(schema, String::new(), &mut parts);
    for (pointer, part) in &parts {
        let refusals = of_part(part, is_in_cycle(pointer, &parts));
        found.extend(refusals.map(|refusal| (format!("/inputSchema{pointer}"), refusal)));
    }
    found
}

fn segment(name: &str) -> String {
    format!("/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// A schema and each inside it, by its pointer.
fn gather<'s>(schema: &'s Value, pointer: String, parts: &mut Vec<(String, &'s Value)>) {
    for (key, value) in schema.as_object().into_iter().flatten() {
        let below = format!("{pointer}{}", segment(key));
        match (key.as_str(), value) {
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(all)) => {
                for (name, part) in all {
                    gather(part, format!("{below}{}", segment(name)), parts);
                }
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(all)) => {
                for (at, part) in all.iter().enumerate() {
                    gather(part, format!("{below}/{at}"), parts);
                }
            }
            ("items" | "contains", _) => gather(value, below, parts),
            ("additionalProperties", Value::Object(own)) if !own.is_empty() => {
                gather(value, below, parts)
            }
            _ => {}
        }
    }
    parts.push((pointer, schema));
}

/// Whether the part at this pointer has a `$ref` that leads back to it.
fn is_in_cycle(start: &str, parts: &[(String, &Value)]) -> bool {
    let target_of = |part: &Value| Some(format!("{}/", part["$ref"].as_str()?.strip_prefix('#')?));
    let own = parts.iter().find(|(pointer, _)| pointer == start);
    let mut targets = Vec::from_iter(own.and_then(|(_, part)| target_of(part)));
    let mut next = 0;
    while let Some(target) = targets.get(next).cloned() {
        next += 1;
        for (pointer, part) in parts
            .iter()
            .filter(|(pointer, _)| format!("{pointer}/").starts_with(&target))
        {
            if pointer == start {
                return true;
            }
            let further = target_of(part).filter(|further| !targets.contains(further));
            targets.extend(further);
        }
    }
    false
}

fn of_part(part: &Value, is_in_cycle: bool) -> impl Iterator<Item = Refusal> {
    let has = |key: &str| part.get(key).is_some();
    let is_wording =
        |key: &String| ["title", "description", "default", "examples"].contains(&key.as_str());
    let is_free = part
        .as_object()
        .is_some_and(|own| own.keys().all(is_wording));
    let is_remote = part["$ref"]
        .as_str()
        .is_some_and(|target| !target.starts_with('#'));
    let is_odd = [
        "const",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
    ]
    .into_iter()
    .any(has);
    let pattern = part["pattern"].as_str().unwrap_or_default();
    [
        (
            part["type"] == "array" && !has("items"),
            (
                "an array with no `items`",
                "VS Code and OpenAI's API",
                "say what its items are",
            ),
        ),
        (
            part.is_boolean(),
            (
                "`true` or `false` as a schema",
                INSPECTOR,
                "give an object with a `type`",
            ),
        ),
        (
            is_free,
            (
                "a schema that constrains nothing",
                INSPECTOR,
                "give it a `type`",
            ),
        ),
        (
            part["type"].is_array(),
            ("a list as `type`", GEMINI, "use `anyOf`"),
        ),
        (
            is_remote,
            (
                "a `$ref` out of the document",
                INSPECTOR,
                "copy its target into `$defs`",
            ),
        ),
        (
            is_in_cycle,
            ("a cycle of `$ref`", GEMINI, "unroll it to a fixed depth"),
        ),
        (
            !items(&part["enum"]).iter().all(Value::is_string),
            (
                "an `enum` that is not all strings",
                GEMINI,
                "use strings, or bounds",
            ),
        ),
        (
            is_odd,
            (
                "`const`, an exclusive bound or `multipleOf`",
                GEMINI,
                "use `enum`, `minimum` or `maximum`",
            ),
        ),
        (
            pattern.contains(r"\p{"),
            (
                "a `pattern` with `\\p`",
                "OpenAI's API",
                "spell out the class",
            ),
        ),
        (
            has_needless_escape(pattern),
            (
                "a `pattern` with a needless escape",
                "validators that use JavaScript's `u` flag",
                "remove the backslash",
            ),
        ),
        (
            has_bracket_in_class(pattern),
            (
                "a `pattern` with a bare `[` in a class",
                "DeepSeek's API",
                "escape it",
            ),
        ),
    ]
    .into_iter()
    .filter_map(|(is_so, refusal)| is_so.then_some(refusal))
}

/// Each character of a pattern, with whether it is escaped and whether it is in a class.
fn characters(pattern: &str) -> Vec<(char, bool, bool)> {
    let mut all = Vec::new();
    let mut is_in_class = false;
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        if character == '\\' {
            all.extend(rest.next().map(|escaped| (escaped, true, is_in_class)));
            continue;
        }
        all.push((character, false, is_in_class));
        is_in_class = character == '[' || is_in_class && character != ']';
    }
    all
}

fn has_needless_escape(pattern: &str) -> bool {
    characters(pattern)
        .into_iter()
        .any(|(character, is_escaped, is_in_class)| {
            let is_special =
                r"^$\.*+?()[]{}|/".contains(character) || is_in_class && character == '-';
            is_escaped && !character.is_ascii_alphanumeric() && !is_special
        })
}

fn has_bracket_in_class(pattern: &str) -> bool {
    characters(pattern).contains(&('[', false, true))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_shape_is_found_at_any_depth_and_its_sound_twin_is_not() {
        let text = json!({ "type": "string" });
        let pattern = |pattern: &str| json!({ "type": "string", "pattern": pattern });
        for (refused, sound) in [
            (
                json!({ "type": "array" }),
                json!({ "type": "array", "items": text }),
            ),
            (
                json!(true),
                json!({ "type": "object", "additionalProperties": true }),
            ),
            (json!({ "title": "x" }), text.clone()),
            (
                json!({ "type": ["string", "null"] }),
                json!({ "anyOf": [text, { "type": "null" }] }),
            ),
            (
                json!({ "$ref": "other.json" }),
                json!({ "$ref": "#/$defs/leaf" }),
            ),
            (
                json!({ "$ref": "#/properties/a" }),
                json!({ "$ref": "#/$defs/leaf" }),
            ),
            (
                json!({ "enum": [1] }),
                json!({ "enum": ["1"], "default": { "const": 1 } }),
            ),
            (
                json!({ "exclusiveMinimum": 0 }),
                json!({ "properties": { "const": text } }),
            ),
            (pattern(r"\p{L}"), pattern(r"\w")),
            (pattern(r"a\:"), pattern(r"[a\-]\.")),
            (pattern(r"[a[]"), pattern(r"[a\[][b]")),
        ] {
            let count = |part: &Value| {
                let properties = json!({ "a": { "type": "array", "items": part } });
                let schema = json!({ "properties": properties, "$defs": { "leaf": text } });
                refusals(&Tool(json!({ "name": "t", "inputSchema": schema }))).len()
            };
            assert_eq!((count(&refused), count(&sound)), (1, 0), "{refused}");
        }
    }

    #[test]
    fn a_name_is_refused_for_its_marks_and_for_its_length() {
        let count = |name: &str, argument: &str| {
            let schema = json!({ "properties": { argument: { "type": "string" } } });
            refusals(&Tool(json!({ "name": name, "inputSchema": schema }))).len()
        };
        let long = "a".repeat(65);
        assert_eq!(
            [
                count("a-b_1", "a.b"),
                count("a.b", "a"),
                count(&long, "a"),
                count("a", "a[]")
            ],
            [0, 1, 1, 1]
        );
    }
}
