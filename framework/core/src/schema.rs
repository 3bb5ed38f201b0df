//! JSON Schemas for the file formats and the adapter protocol, derived from the types that read them.

use schemars::{JsonSchema, Schema, schema_for};
use serde_json::{Map, Value};

use crate::link::wire::{Hello, ReplyFrame, RequestFrame};

/// Each schema, by name.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    fn titled<T: JsonSchema>(name: &'static str, title: &str) -> (&'static str, Schema) {
        let mut schema = schema_for!(T);
        schema.insert("title".to_owned(), title.into());
        (name, schema)
    }
    let mut report = titled::<crate::report::Report>("report", "Plumbline report");
    // A report may gain keys anywhere, though `suite.json` may not.
    let shared = report
        .1
        .get_mut("$defs")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut);
    shared
        .filter_map(Value::as_object_mut)
        .for_each(|definition| _ = definition.remove("additionalProperties"));
    vec![
        titled::<crate::suite::Definition>("suite", "Plumbline suite.json"),
        titled::<Vec<crate::suite::Case>>("cases", "Plumbline cases/*.json"),
        titled::<crate::suite::Case>("case", "A line of Plumbline cases/*.jsonl"),
        titled::<crate::load::manifest::Manifest>("manifest", "A Plumbline suite's manifest.json"),
        titled::<crate::model::baseline::BaselineFile>("baseline", "Plumbline baseline"),
        report,
        titled::<RequestFrame<'_>>("adapter-request", "Plumbline adapter protocol 1: a request"),
        titled::<Hello>(
            "adapter-hello",
            "Plumbline adapter protocol 1: the reply to hello",
        ),
        titled::<ReplyFrame<'_>>(
            "adapter-reply",
            "Plumbline adapter protocol 1: any other reply",
        ),
    ]
}
