//! JSON Schemas for the file formats and the adapter protocol, derived from their Rust types.

use schemars::{JsonSchema, Schema, schema_for};
use serde_json::Value;

use crate::link::wire::{Hello, ReplyFrame, RequestFrame};
use crate::load::baseline::BaselineFile;
use crate::load::manifest::Manifest;
use crate::model::report::Report;
use crate::model::{Case, Definition};

/// Each schema, by name.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    let request = "Plumbline adapter protocol 1: a request";
    let hello = "Plumbline adapter protocol 1: the reply to hello";
    let reply = "Plumbline adapter protocol 1: any other reply";
    vec![
        titled::<Definition>("suite", "Plumbline suite.json"),
        titled::<Vec<Case>>("cases", "Plumbline cases/*.json"),
        titled::<Case>("case", "A line of Plumbline cases/*.jsonl"),
        titled::<Manifest>("manifest", "A Plumbline suite's manifest.json"),
        titled::<BaselineFile>("baseline", "Plumbline baseline"),
        report(),
        titled::<RequestFrame<'_>>("adapter-request", request),
        titled::<Hello>("adapter-hello", hello),
        titled::<ReplyFrame<'_>>("adapter-reply", reply),
    ]
}

fn titled<T: JsonSchema>(name: &'static str, title: &str) -> (&'static str, Schema) {
    let mut schema = schema_for!(T);
    schema.insert("title".to_owned(), title.into());
    (name, schema)
}

/// A report may gain keys anywhere, even in the types that it shares with `suite.json`.
fn report() -> (&'static str, Schema) {
    let (name, mut schema) = titled::<Report>("report", "Plumbline report");
    if let Some(Value::Object(definitions)) = schema.get_mut("$defs") {
        for definition in definitions.values_mut().filter_map(Value::as_object_mut) {
            definition.remove("additionalProperties");
        }
    }
    (name, schema)
}
