//! The shapes that have nothing inside them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fluent_uri::Uri;
use serde_json::Value;

use super::shape::Shape::{self, Simple};

pub(super) const TEXT: Shape = Simple("a string", Value::is_string);
pub(super) const FLAG: Shape = Simple("true or false", Value::is_boolean);
pub(super) const NUMBER: Shape = Simple("a number", Value::is_number);
pub(super) const OBJECT: Shape = Simple("an object", Value::is_object);
pub(super) const INTEGER: Shape = Simple("an integer", is_integer);
pub(super) const COUNT: Shape = Simple("an integer of 0 or more", |value| {
    is_integer(value) && value.as_f64() >= Some(0.0)
});
pub(super) const FRACTION: Shape = Simple("a number from 0 to 1", |value| {
    matches!(value.as_f64(), Some(0.0..=1.0))
});
pub(super) const ID: Shape = Simple("a string or an integer", is_id);
pub(super) const BASE64: Shape = Simple(
    "base64",
    |value| matches!(value, Value::String(text) if STANDARD.decode(text).is_ok()),
);
pub(super) const URI: Shape = Simple(
    "a URI of RFC 3986",
    |value| matches!(value, Value::String(text) if Uri::parse(text.as_str()).is_ok()),
);
pub(super) const TEMPLATE: Shape = Simple("a URI template of RFC 6570", |value| {
    value.as_str().is_some_and(is_template)
});

/// As JSON Schema has it, so that `1.0` is one.
pub(super) fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

pub(super) fn is_id(value: &Value) -> bool {
    value.is_string() || is_integer(value)
}

fn is_template(text: &str) -> bool {
    let mut pieces = text.split('{');
    pieces.next().is_some_and(is_literal)
        && pieces.all(|piece| {
            let halves = piece.split_once('}');
            halves.is_some_and(|(inside, after)| is_expression(inside) && is_literal(after))
        })
}

fn is_literal(text: &str) -> bool {
    !text.contains(|character| character <= ' ' || "\"<>\\^`{|}".contains(character))
}

fn is_expression(text: &str) -> bool {
    let variables = text.strip_prefix(['+', '#', '.', '/', ';', '?', '&']);
    variables.unwrap_or(text).split(',').all(is_variable)
}

fn is_variable(text: &str) -> bool {
    let name = match text.split_once(':') {
        Some((name, length)) if length.parse::<u16>().is_ok() => name,
        _ => text.strip_suffix('*').unwrap_or(text),
    };
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.%".contains(&byte);
    !name.is_empty() && name.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_template_has_whole_expressions_and_no_spaces() {
        for text in ["a://b", "a://{b}/{+c}{?d,e*}", "{a:3}é"] {
            assert!(super::is_template(text), "{text}");
        }
        for text in [
            "a://{b", "a://b}", "a://{}", "a b", "{a-b}", "{{a}}", "{a:}",
        ] {
            assert!(!super::is_template(text), "{text}");
        }
    }
}
