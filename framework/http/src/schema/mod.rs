//! JSON Schemas, of whichever dialect each declares. No reference is ever fetched.

mod keywords;
mod unseen;

use jsonschema::{Draft, draft4, draft7, meta};
use plumbline::Error;
use serde_json::Value;

/// A compiled JSON Schema.
#[derive(Debug)]
pub struct Schema(jsonschema::Validator);

impl Schema {
    /// Compiles a schema, in which `format` is only a note. The error says why it is not valid.
    pub fn new(schema: &Value) -> Result<Self, String> {
        let options = jsonschema::options().should_validate_formats(false);
        let built = options.build(schema);
        built.map(Self).map_err(|fault| fault.to_string())
    }

    /// Where a schema first breaks its metaschema, and how. One that names no dialect may fit
    /// 2020-12 or, if `or_older`, an older one. A dialect that is not known has no fault.
    pub fn fault_in(schema: &Value, or_older: bool) -> Option<(String, String)> {
        if Draft::Draft202012.detect(schema) == Draft::Unknown {
            return None;
        }
        let fault = meta::validate(schema).err()?;
        let fits_older = || draft7::meta::is_valid(schema) || draft4::meta::is_valid(schema);
        if or_older && schema.get("$schema").is_none() && fits_older() {
            return None;
        }
        let place = fault.instance_path().to_string();
        Some((place, fault.masked().to_string()))
    }

    /// Where a value first breaks the schema, as a pointer.
    pub fn place_of_fault(&self, value: &Value) -> Option<String> {
        let fault = self.0.validate(value).err()?;
        Some(fault.instance_path().to_string())
    }

    /// For one that a user wrote, in which every keyword is either checked or refused.
    pub fn written(schema: &Value) -> Result<Self, Error> {
        Self::check_keywords(schema)?;
        let built = jsonschema::options()
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false)
            .build(schema);
        built.map(Self).map_err(|fault| refusal(&fault.to_string()))
    }

    /// Says where a value first breaks the schema, and how. The value itself is left out, so that a
    /// baseline can pin this.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.0.validate(value).map_err(|fault| described(&fault))
    }

    /// The same for each place, up to a hundred.
    pub(crate) fn faults(&self, value: &Value) -> Vec<String> {
        const MOST: usize = 100;
        self.0
            .iter_errors(value)
            .take(MOST)
            .map(|fault| described(&fault))
            .collect()
    }
}

fn described(fault: &jsonschema::ValidationError<'_>) -> String {
    format!("at `{}`, {}", fault.instance_path(), fault.masked())
}

/// Why a schema that a user wrote does not compile, and what to do.
fn refusal(fault: &str) -> Error {
    if fault.contains("Unknown format") {
        let format = fault.split(['\'', '"']).nth(1).unwrap_or_default();
        let help = "correct it; to keep it as a note, write `x-format`";
        return Error::new(format!("the format `{format}` cannot be checked"), help);
    }
    let help = "correct it; it may refer only to itself";
    Error::new(format!("invalid JSON Schema: {fault}"), help)
}
