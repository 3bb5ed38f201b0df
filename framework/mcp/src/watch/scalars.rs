//! The shapes that have nothing inside them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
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
    value
        .as_f64()
        .is_some_and(|number| (0.0..=1.0).contains(&number))
});
pub(super) const ID: Shape = Simple("a string or an integer", is_id);
pub(super) const BASE64: Shape = Simple("base64", |value| {
    value
        .as_str()
        .is_some_and(|text| STANDARD.decode(text).is_ok())
});
pub(super) const URI: Shape = Simple("a URI of RFC 3986", |value| {
    value
        .as_str()
        .is_some_and(|text| fluent_uri::Uri::parse(text).is_ok())
});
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
    let is_literal = |text: &str| {
        !text.contains(|character| character <= ' ' || "\"<>\\^`{|}".contains(character))
    };
    let is_variable = |text: &str| {
        let with_length = text
            .split_once(':')
            .filter(|(_, length)| length.parse::<u16>().is_ok());
        let name = with_length
            .map(|(name, _)| name)
            .or(text.strip_suffix('*'))
            .unwrap_or(text);
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.%".contains(&byte))
    };
    let is_expression = |text: &str| {
        text.strip_prefix(['+', '#', '.', '/', ';', '?', '&'])
            .unwrap_or(text)
            .split(',')
            .all(is_variable)
    };
    let mut pieces = text.split('{');
    pieces.next().is_some_and(is_literal)
        && pieces.all(|piece| {
            piece
                .split_once('}')
                .is_some_and(|(inside, after)| is_expression(inside) && is_literal(after))
        })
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
