//! The canonical form (RFC 8785 section 3.2).

use std::cmp::Ordering;

use crate::number;
use crate::value::{Member, Value};

/// Writes a value that has passed the I-JSON rules.
pub(crate) fn write(value: &Value) -> String {
    let mut out = String::new();
    append(value, &mut out);
    out
}

fn append(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(true) => out.push_str("true"),
        Value::Bool(false) => out.push_str("false"),
        Value::Number(number) => out.push_str(&number::print(number.to_double())),
        Value::String(text) => out.push_str(&quote(&text.content)),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                append(item, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut sorted: Vec<&Member> = members.iter().collect();
            sorted.sort_by(|a, b| compare_names(&a.name.content, &b.name.content));
            out.push('{');
            for (index, member) in sorted.into_iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                out.push_str(&quote(&member.name.content));
                out.push(':');
                append(&member.value, out);
            }
            out.push('}');
        }
    }
}

/// Section 3.2.3. Unlike `str`'s own order, this puts U+10000 before U+E000.
pub(crate) fn compare_names(a: &str, b: &str) -> Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}

pub(crate) fn quote(content: &str) -> String {
    let mut out = String::from('"');
    for character in content.chars() {
        match escape(character) {
            Some(escaped) => out.push_str(&escaped),
            None => out.push(character),
        }
    }
    out.push('"');
    out
}

/// Section 3.2.2.2. `None` means that the character stands for itself.
pub(crate) fn escape(character: char) -> Option<String> {
    let short = match character {
        '"' | '\\' => character,
        '\u{8}' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\u{c}' => 'f',
        '\r' => 'r',
        '\0'..='\u{1f}' => return Some(format!("\\u{:04x}", u32::from(character))),
        _ => return None,
    };
    Some(format!("\\{short}"))
}
