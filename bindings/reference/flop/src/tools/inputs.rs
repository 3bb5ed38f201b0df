//! A tool's inputs. Its published schema and its validation come from one declaration, so they cannot disagree.

use serde_json::{Map, Value, json};

/// The largest integer that every JSON reader holds exactly.
pub(super) const MAX_INTEGER: u64 = (1 << 53) - 1;

pub(super) struct Input {
    name: &'static str,
    kind: Kind,
    required: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    Object,
    /// Least and greatest, both allowed.
    Integer(u64, u64),
}

pub(super) const fn required(name: &'static str, kind: Kind) -> Input {
    Input {
        name,
        kind,
        required: true,
    }
}

pub(super) const fn optional(name: &'static str, kind: Kind) -> Input {
    Input {
        name,
        kind,
        required: false,
    }
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Object => json!({"type": "object"}),
            Self::Integer(least, greatest) => {
                json!({"type": "integer", "minimum": least, "maximum": greatest})
            }
        }
    }

    fn admits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Object => value.is_object(),
            Self::Integer(least, greatest) => {
                whole_number(value).is_some_and(|n| (least..=greatest).contains(&n))
            }
        }
    }
}

/// JSON Schema counts `2.0` as an integer.
fn whole_number(value: &Value) -> Option<u64> {
    value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as u64)
}

pub(super) fn schema(inputs: &[Input]) -> Value {
    let properties: Map<_, _> = inputs
        .iter()
        .map(|input| (input.name.to_owned(), input.kind.schema()))
        .collect();
    let required: Vec<_> = inputs
        .iter()
        .filter(|input| input.required)
        .map(|input| input.name)
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub(super) fn validate<'a>(
    inputs: &[Input],
    arguments: &'a Value,
) -> Result<Arguments<'a>, String> {
    let given = arguments.as_object().ok_or("pass them as an object")?;
    for (name, value) in given {
        let input = inputs
            .iter()
            .find(|input| input.name == name)
            .ok_or_else(|| format!("leave out `{name}`"))?;
        if !input.kind.admits(value) {
            return Err(format!("`{name}` must fit {}", input.kind.schema()));
        }
    }
    match inputs
        .iter()
        .find(|input| input.required && !given.contains_key(input.name))
    {
        Some(missing) => Err(format!("add `{}`", missing.name)),
        None => Ok(Arguments(given)),
    }
}

/// Arguments that fit their tool's inputs.
pub(super) struct Arguments<'a>(&'a Map<String, Value>);

impl Arguments<'_> {
    /// For a required input, which validation has already seen.
    pub fn text(&self, name: &str) -> &str {
        self.optional_text(name).unwrap_or_default()
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn integer_or(&self, name: &str, default: u64) -> u64 {
        self.0.get(name).and_then(whole_number).unwrap_or(default)
    }

    pub fn count_or(&self, name: &str, default: u64) -> usize {
        usize::try_from(self.integer_or(name, default)).unwrap_or(usize::MAX)
    }
}
