//! The crate toml, as a decoder.

use plumbline::{Answer, Codecer, reject};
use serde_json::json;
use toml::{Table, Value};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let table: Table = std::str::from_utf8(input)
            .map_err(reject)?
            .parse()
            .map_err(reject)?;
        Ok(tagged(Value::Table(table)).to_string().into())
    }
}

fn tagged(value: Value) -> serde_json::Value {
    let (kind, text) = match value {
        Value::Table(table) => {
            return table
                .into_iter()
                .map(|(key, value)| (key, tagged(value)))
                .collect();
        }
        Value::Array(items) => return items.into_iter().map(tagged).collect(),
        Value::String(text) => ("string", text),
        Value::Integer(number) => ("integer", number.to_string()),
        Value::Float(number) => ("float", format!("{number:e}")),
        Value::Boolean(truth) => ("bool", truth.to_string()),
        Value::Datetime(mut moment) => {
            // Tagged JSON always has the seconds.
            moment
                .time
                .iter_mut()
                .for_each(|time| _ = time.second.get_or_insert(0));
            let local = if moment.time.is_none() {
                "date-local"
            } else {
                moment.date.map_or("time-local", |_| "datetime-local")
            };
            (
                moment.offset.map_or(local, |_| "datetime"),
                moment.to_string(),
            )
        }
    };
    json!({ "type": kind, "value": text })
}

plumbline::bind!(
    plumbline_toml::SUITE,
    "toml",
    codec = Library,
    version = "1.2.3",
    profile = "1.1",
    call = "input.parse::<toml::Table>()"
);
