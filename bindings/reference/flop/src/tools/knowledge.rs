//! Tools over the knowledge base. Only these declare output schemas, and no prose fits those, so here a missing
//! record is a failure.

use serde_json::{Value, json};

use super::inputs::Kind::{Integer, Text};
use super::inputs::{Arguments, optional, required};
use super::{Tool, tool};
use crate::data::documents::{self, CONCEPTS, Document, REQUIREMENTS};
use crate::service::Answer;

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_knowledge_manifest",
        "Lists every concept.",
        &[],
        manifest,
    )
    .with_output(manifest_schema),
    tool(
        "flop_knowledge_search",
        "Finds the concepts that contain some text.",
        &[required("query", Text), optional("limit", Integer(1, 20))],
        search,
    )
    .with_output(search_schema),
    tool(
        "flop_knowledge_get",
        "Gives one concept as Markdown.",
        &[required("id_or_path", Text)],
        get,
    )
    .with_output(get_schema),
    tool(
        "flop_explain_requirement",
        "Gives one numbered requirement.",
        &[required("id", Text)],
        requirement,
    )
    .with_output(requirement_schema),
];

fn manifest(_: &Arguments) -> Answer {
    Answer::Structured(json!({"concepts": CONCEPTS.iter().map(concept).collect::<Value>()}))
}

fn manifest_schema() -> Value {
    closed(json!({"concepts": list_of(concept_schema())}))
}

fn search(arguments: &Arguments) -> Answer {
    let query = arguments.text("query");
    let results: Value = CONCEPTS
        .iter()
        .filter_map(|document| search_result(document, &query.to_lowercase()))
        .take(arguments.count_or("limit", 8))
        .collect();
    Answer::Structured(json!({"query": query, "results": results}))
}

fn search_result(document: &Document, lowercase_query: &str) -> Option<Value> {
    let content = (document.content)();
    let snippet = content
        .lines()
        .find(|line| line.to_lowercase().contains(lowercase_query))?;
    let mut result = concept(document);
    result["score"] = json!(1);
    result["snippet"] = json!(snippet);
    Some(result)
}

fn search_schema() -> Value {
    let result = closed(json!({
        "id": text(), "path": text(), "title": text(), "type": text(), "score": {"type": "number"}, "snippet": text(),
    }));
    closed(json!({"query": text(), "results": list_of(result)}))
}

fn get(arguments: &Arguments) -> Answer {
    match documents::find(CONCEPTS, arguments.text("id_or_path")) {
        Some(found) => Answer::Structured(
            json!({"concept": concept(found), "content": (found.content)(), "warnings": []}),
        ),
        None => {
            Answer::Failure("The stand-in has no such concept. See flop_knowledge_manifest.".into())
        }
    }
}

fn get_schema() -> Value {
    closed(json!({"concept": concept_schema(), "content": text(), "warnings": list_of(text())}))
}

fn requirement(arguments: &Arguments) -> Answer {
    match REQUIREMENTS
        .iter()
        .find(|(id, _)| *id == arguments.text("id"))
    {
        Some((id, text)) => Answer::Structured(json!({"id": id, "text": text})),
        None => Answer::Failure("The stand-in has no such requirement. Try R9.5.".into()),
    }
}

fn requirement_schema() -> Value {
    closed(json!({"id": text(), "text": text()}))
}

fn concept(document: &Document) -> Value {
    json!({"id": document.id, "path": document.path, "title": document.title, "type": document.kind})
}

fn concept_schema() -> Value {
    closed(json!({"id": text(), "path": text(), "title": text(), "type": text()}))
}

/// The schema of an object that has all of these members and no others.
fn closed(properties: Value) -> Value {
    let required: Vec<&String> = properties
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list_of(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn text() -> Value {
    json!({"type": "string"})
}
