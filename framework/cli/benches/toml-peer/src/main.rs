//! The crate toml under toml-test-harness, as the benchmark's peer.

use toml::{Table, Value};
use toml_test_harness::{DecodedScalar, DecodedValue, Decoder, DecoderHarness, Error};

#[derive(Clone, Copy)]
struct Library;

impl Decoder for Library {
    fn name(&self) -> &str {
        "toml"
    }

    fn decode(&self, input: &[u8]) -> Result<DecodedValue, Error> {
        let table: Table = std::str::from_utf8(input)
            .map_err(Error::new)?
            .parse()
            .map_err(Error::new)?;
        Ok(decoded(Value::Table(table)))
    }
}

fn decoded(value: Value) -> DecodedValue {
    DecodedValue::Scalar(match value {
        Value::Table(table) => {
            return DecodedValue::Table(
                table
                    .into_iter()
                    .map(|(key, value)| (key, decoded(value)))
                    .collect(),
            );
        }
        Value::Array(items) => {
            return DecodedValue::Array(items.into_iter().map(decoded).collect());
        }
        Value::String(text) => text.into(),
        Value::Integer(number) => number.into(),
        Value::Float(number) => number.into(),
        Value::Boolean(truth) => truth.into(),
        Value::Datetime(mut moment) => {
            moment
                .time
                .iter_mut()
                .for_each(|time| _ = time.second.get_or_insert(0));
            match (moment.date, moment.time, moment.offset) {
                (_, _, Some(_)) => DecodedScalar::Datetime(moment.to_string()),
                (None, ..) => DecodedScalar::TimeLocal(moment.to_string()),
                (_, None, _) => DecodedScalar::DateLocal(moment.to_string()),
                _ => DecodedScalar::DatetimeLocal(moment.to_string()),
            }
        }
    })
}

fn main() {
    let mut harness = DecoderHarness::new(Library);
    harness.version("1.1.0");
    harness.test();
}
