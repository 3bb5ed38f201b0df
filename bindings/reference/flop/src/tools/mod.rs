//! The hosted tools, grouped by subject.

mod agent_pack;
mod chain;
mod indexer;
mod inputs;
mod knowledge;
mod market;
mod records;

use serde_json::{Value, json};

use crate::service::Answer;
use inputs::{Arguments, Input};

pub(crate) struct Tool {
    pub name: &'static str,
    about: &'static str,
    inputs: &'static [Input],
    output_schema: Option<fn() -> Value>,
    run: fn(&Arguments) -> Answer,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Tool> {
    [
        chain::TOOLS,
        market::TOOLS,
        records::TOOLS,
        indexer::TOOLS,
        knowledge::TOOLS,
        agent_pack::TOOLS,
    ]
    .into_iter()
    .flatten()
}

const fn tool(
    name: &'static str,
    about: &'static str,
    inputs: &'static [Input],
    run: fn(&Arguments) -> Answer,
) -> Tool {
    Tool {
        name,
        about,
        inputs,
        output_schema: None,
        run,
    }
}

impl Tool {
    const fn with_output(self, schema: fn() -> Value) -> Self {
        Self {
            output_schema: Some(schema),
            ..self
        }
    }

    pub fn listing(&self) -> Value {
        let mut listing = json!({
            "name": self.name,
            "description": format!("{} This is a stand-in with invented data, not the FLOP network.", self.about),
            "inputSchema": in_dialect(inputs::schema(self.inputs)),
            "annotations": {"readOnlyHint": true},
        });
        if let Some(schema) = self.output_schema {
            listing["outputSchema"] = in_dialect(schema());
        }
        listing
    }

    pub fn call(&self, arguments: &Value) -> Answer {
        match inputs::validate(self.inputs, arguments) {
            Ok(arguments) => (self.run)(&arguments),
            Err(problem) => {
                Answer::Failure(format!("Invalid arguments for {}: {problem}.", self.name))
            }
        }
    }
}

fn in_dialect(mut schema: Value) -> Value {
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema
}

/// The hosted server reports a missing record in prose, and not as an error.
fn found(what: &str, record: Option<Value>) -> Answer {
    record.map_or_else(
        || Answer::Prose(format!("The stand-in has no such {what}.")),
        Answer::Json,
    )
}
