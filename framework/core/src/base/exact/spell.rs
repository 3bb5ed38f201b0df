//! Writes a JSON value.

use serde::{Serialize, Serializer};

use super::Json;
use super::compare::by_value;

/// How to write a value with no space between its tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Token for token.
    AsWritten,
    /// With members in order of name.
    Sorted,
    /// Alike for two values exactly when they are the same. It is not JSON.
    ByValue,
    /// The same, but `1.0` is not `1` and `-0` is not `0`, since an implementation may tell them
    /// apart.
    AsSent,
}

impl Json {
    pub(crate) fn spelled(&self, spelling: Spelling) -> String {
        let mut text = String::with_capacity(self.span().len());
        self.write(spelling, &mut text);
        text
    }

    fn write(&self, spelling: Spelling, out: &mut String) {
        let (open, close) = match self.as_str().as_bytes()[0] {
            b'[' => ('[', ']'),
            b'{' => ('{', '}'),
            _ if spelling == Spelling::ByValue => return out.push_str(&by_value(self)),
            b'-' | b'0'..=b'9' if spelling == Spelling::AsSent => {
                let text = self.as_str();
                let sign = if text.starts_with('-') { "-" } else { "+" };
                let point = if text.contains(['.', 'e', 'E']) {
                    "."
                } else {
                    ""
                };
                return out.extend([sign, &by_value(self), point]);
            }
            _ if spelling == Spelling::AsSent => return out.push_str(&by_value(self)),
            _ => return out.push_str(self.as_str()),
        };
        let width = if self.is_object() { 2 } else { 1 };
        let mut parts: Vec<_> = self.inner.chunks(width).collect();
        if self.is_object() && spelling != Spelling::AsWritten {
            parts.sort_by_cached_key(|member| member[0].string());
        }
        out.push(open);
        for (at, part) in parts.into_iter().enumerate() {
            if at > 0 {
                out.push(',');
            }
            part[0].write(spelling, out);
            if let [_name, value] = part {
                out.push(':');
                value.write(spelling, out);
            }
        }
        out.push(close);
    }

    /// One text for all the ways to write it, with members in order of name, unless that would
    /// round a number.
    pub fn usual_spelling(&self) -> String {
        let rounded = self.rounded();
        if rounded.is_same(self) {
            rounded.to_string()
        } else {
            self.to_string()
        }
    }

    /// The same value as `serde_json` would hold it: members in order of name, and numbers rounded.
    pub(crate) fn rounded(&self) -> Self {
        let mut value: serde_json::Value = self.parse().unwrap_or_default();
        value.sort_all_objects();
        Self::read_again(&value.to_string())
    }
}

/// For display: a number that no Rust number holds is rounded. [`Json::as_str`] is exact.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if let Some(items) = self.items() {
            return to.collect_seq(items);
        }
        if self.is_object() {
            return to.collect_map(self.members().map(|(name, value)| (name.plain(), value)));
        }
        match self.as_str() {
            "null" => to.serialize_unit(),
            "true" => to.serialize_bool(true),
            "false" => to.serialize_bool(false),
            text => match (text.parse(), text.parse::<f64>()) {
                (Ok(whole), _) => to.serialize_i64(whole),
                (_, Ok(real)) if real.is_finite() => to.serialize_f64(real),
                _ => to.serialize_str(&self.plain()),
            },
        }
    }
}
