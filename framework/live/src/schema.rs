//! JSON Schemas, of whichever dialect each declares. No reference is ever fetched.

use serde_json::Value;

/// A compiled JSON Schema.
#[derive(Debug)]
pub struct Schema(jsonschema::Validator);

impl Schema {
    /// Compiles a schema, in which `format` is only a note. The error says why it is not valid.
    pub fn new(schema: &Value) -> Result<Self, String> {
        let built = jsonschema::options().should_validate_formats(false).build(schema);
        built.map(Self).map_err(|fault| fault.to_string())
    }

    /// Says where a value first breaks the schema, and how. The value itself is left out, so that a baseline can pin this.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.0.validate(value).map_err(|fault| format!("at `{}`, {}", fault.instance_path(), fault.masked()))
    }
}
