//! The tools: how each is described, and what it does.

use crate::schema;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Tools {
    tools: Vec<Tool>,
    notes: AtomicU64,
}

struct Tool {
    descriptor: Value,
    /// Sees only arguments that fit the input schema.
    run: fn(&Tools, &Value) -> Result<Value, String>,
}

impl Tools {
    pub fn new() -> Self {
        Self { tools: vec![add(), echo(), append_note(), status(), format_point()], notes: AtomicU64::new(0) }
    }

    pub fn descriptors(&self) -> Vec<&Value> {
        self.tools.iter().map(|tool| &tool.descriptor).collect()
    }

    /// The result of a call, or `None` if there is no such tool.
    pub fn call(&self, name: &str, arguments: &Value) -> Option<Value> {
        let tool = self.tools.iter().find(|tool| tool.descriptor["name"] == name)?;
        let outcome = schema::check(&tool.descriptor["inputSchema"], arguments, "arguments")
            .and_then(|()| (tool.run)(self, arguments));
        Some(outcome.unwrap_or_else(|why| json!({"content": [{"type": "text", "text": why}], "isError": true})))
    }
}

pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub fn structured_result(content: Value) -> Value {
    let mut result = text_result(&content.to_string());
    result["structuredContent"] = content;
    result
}

fn add() -> Tool {
    Tool {
        descriptor: json!({
            "name": "add",
            "description": "Adds two numbers.",
            "inputSchema": {
                "type": "object",
                "properties": {"a": {"type": "number"}, "b": {"type": "number"}},
                "required": ["a", "b"],
            },
            "outputSchema": {"type": "object", "properties": {"sum": {"type": "number"}}, "required": ["sum"]},
            "annotations": {"readOnlyHint": true},
        }),
        run: |_, arguments| {
            let sum = sum(&arguments["a"], &arguments["b"]).ok_or("the sum is too large to represent")?;
            Ok(structured_result(json!({"sum": sum})))
        },
    }
}

/// Integers stay integers, so that 2 + 3 reads 5 rather than 5.0.
fn sum(a: &Value, b: &Value) -> Option<Value> {
    let exact = a.as_i64().zip(b.as_i64()).and_then(|(a, b)| a.checked_add(b));
    exact.map(Value::from).or_else(|| serde_json::Number::from_f64(a.as_f64()? + b.as_f64()?).map(Value::Number))
}

fn echo() -> Tool {
    Tool {
        descriptor: json!({
            "name": "echo",
            "description": "Returns the message unchanged.",
            "inputSchema": {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]},
            "annotations": {"readOnlyHint": true},
        }),
        run: |_, arguments| Ok(text_result(arguments["message"].as_str().unwrap_or_default())),
    }
}

fn append_note() -> Tool {
    Tool {
        descriptor: json!({
            "name": "append_note",
            "description": "Takes a note, which raises the count that `status` reports.",
            "inputSchema": {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]},
            "annotations": {"readOnlyHint": false, "destructiveHint": false},
        }),
        run: |tools, _| {
            let number = tools.notes.fetch_add(1, Ordering::Relaxed) + 1;
            Ok(text_result(&format!("took note {number}")))
        },
    }
}

fn status() -> Tool {
    Tool {
        descriptor: json!({
            "name": "status",
            "description": "Reports the server's state and how many notes it has taken.",
            "inputSchema": {"type": "object", "properties": {}},
            "outputSchema": {
                "type": "object",
                "properties": {"state": {"type": "string"}, "notes": {"type": "integer", "minimum": 0}},
                "required": ["state", "notes"],
            },
            "annotations": {"readOnlyHint": true},
        }),
        run: |tools, _| Ok(structured_result(json!({"state": "ready", "notes": tools.notes.load(Ordering::Relaxed)}))),
    }
}

fn format_point() -> Tool {
    // A list under `items` is invalid in 2020-12, so a client that ignores `$schema` trips here.
    let pair =
        json!({"type": "array", "items": [{"type": "number"}, {"type": "number"}], "minItems": 2, "maxItems": 2});
    Tool {
        descriptor: json!({
            "name": "format_point",
            "description": "Writes a pair of coordinates as text.",
            "inputSchema": {
                "$schema": "http://json-schema.org/draft-07/schema#",
                "type": "object",
                "properties": {"point": pair},
                "required": ["point"],
            },
            "annotations": {"readOnlyHint": true},
        }),
        run: |_, arguments| Ok(text_result(&format!("({}, {})", arguments["point"][0], arguments["point"][1]))),
    }
}
