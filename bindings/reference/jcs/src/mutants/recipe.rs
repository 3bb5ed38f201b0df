//! The reference's parts put together again, so that a mutant can swap one of them.

use super::Outcome;
use crate::ijson::{self, Rule};
use crate::number::Number;
use crate::value::{Member, Value};
use crate::{reader, writer};

pub(super) struct Recipe {
    pub(super) rules: [Rule; 3],
    /// Changes each value just before it is written.
    pub(super) edit: fn(&mut Value),
    pub(super) sort: fn(&mut [Member], Place),
    pub(super) name: fn(&str) -> String,
    pub(super) string: fn(&str) -> String,
    /// `None` leaves the number to the reference.
    pub(super) respell_number: fn(&Number) -> Option<String>,
    /// Respells each literal, separator and empty container.
    pub(super) token: fn(&str) -> &str,
}

/// What encloses a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) depth: usize,
    /// How many arrays lie between the value and the nearest enclosing object or the root.
    pub(super) arrays: usize,
}

pub(super) const CORRECT: Recipe = Recipe {
    rules: ijson::RULES,
    edit: |_| {},
    sort: |members, _| sort(members),
    name: writer::quote,
    string: writer::quote,
    respell_number: |_| None,
    token: |token| token,
};

pub(super) fn sort(members: &mut [Member]) {
    members.sort_by(|a, b| writer::compare_names(&a.name.content, &b.name.content));
}

/// Canonicalizes with `edit` applied to every value.
pub(super) fn editing(input: &[u8], edit: fn(&mut Value)) -> Outcome {
    Recipe { edit, ..CORRECT }.run(input)
}

/// Canonicalizes with `quote` writing names and string values alike.
pub(super) fn quoting(input: &[u8], quote: fn(&str) -> String) -> Outcome {
    Recipe {
        name: quote,
        string: quote,
        ..CORRECT
    }
    .run(input)
}

/// Canonicalizes with `name` writing names.
pub(super) fn quoting_names(input: &[u8], name: fn(&str) -> String) -> Outcome {
    Recipe { name, ..CORRECT }.run(input)
}

impl Recipe {
    pub(super) fn run(&self, input: &[u8]) -> Outcome {
        let value = reader::read(input)?;
        ijson::check(&value, &self.rules)?;
        Ok(self.write(value, Place::default()).into_bytes())
    }

    fn write(&self, mut value: Value, place: Place) -> String {
        (self.edit)(&mut value);
        let depth = place.depth + 1;
        let mut parts = Vec::new();
        let (open, close) = match value {
            Value::Null | Value::Bool(_) => return (self.token)(&writer::write(&value)).to_owned(),
            Value::Number(ref number) => {
                return (self.respell_number)(number).unwrap_or_else(|| writer::write(&value));
            }
            Value::String(text) => return (self.string)(&text.content),
            Value::Array(items) => {
                let arrays = place.arrays + 1;
                for item in items {
                    parts.push(self.write(item, Place { depth, arrays }));
                }
                ("[", "]")
            }
            Value::Object(mut members) => {
                (self.sort)(&mut members, place);
                for Member { name, value } in members {
                    let value = self.write(value, Place { depth, arrays: 0 });
                    parts.push((self.name)(&name.content) + (self.token)(":") + &value);
                }
                ("{", "}")
            }
        };
        let whole = [open, &parts.join((self.token)(",")), close].concat();
        if parts.is_empty() {
            (self.token)(&whole).to_owned()
        } else {
            whole
        }
    }
}
