//! What each `|filter` of a mapping makes of a value.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use serde::de::IgnoredAny;

use super::scope::{Field, Scope, lacks_paired_file};
use super::unicode;
use super::usage::Part;
use crate::base::exact::Json;
use crate::base::json::{self, Document};
use crate::base::{Error, Result};

pub(super) const FILTERS: [&str; 18] = [
    "hex",
    "base64",
    "file",
    "json",
    "jsons",
    "text",
    "slug",
    "trim",
    "before",
    "after",
    "or",
    "else",
    "filled",
    "replace",
    "split",
    "join",
    "codepoints",
    "unescape",
];
/// In a list or an object, these change each string.
const OF_EACH_STRING: [&str; 7] = [
    "hex",
    "base64",
    "trim",
    "replace",
    "split",
    "codepoints",
    "unescape",
];

pub(super) struct Filter<'a> {
    pub name: &'a str,
    pub argument: &'a str,
}

impl<'a> Filter<'a> {
    pub fn of(written: &'a str) -> Self {
        let parts = written.trim_start().split_once(' ');
        let (name, argument) = parts.unwrap_or((written.trim(), ""));
        Self { name, argument }
    }

    /// Whether it gives a value where there is none.
    pub fn is_default(&self) -> bool {
        matches!(self.name, "or" | "else")
    }

    pub fn apply(&self, value: Option<Field>, scope: &Scope<'_>) -> Result<Option<Field>> {
        let value = match (value, self.name) {
            (None, "or") => Field::Bytes(self.argument.into()),
            (None, "else") => return scope.get(self.argument.trim()),
            (None, _) => return Ok(None),
            (Some(value), "or" | "else") => value,
            (Some(value), "filled") if is_unfilled(&value) => return Ok(None),
            (Some(value), "filled") => value,
            (Some(value), "text") => Field::Bytes(value.into_json().into()),
            (Some(value), "join") => self.joined(value)?,
            (Some(Field::Json(text)), name)
                if OF_EACH_STRING.contains(&name) && text.starts_with(['[', '{']) =>
            {
                Field::Json(self.in_each_string(&Json::read_again(&text), scope)?)
            }
            (Some(value), _) => self.of_one(value, scope)?,
        };
        Ok(Some(value))
    }

    fn invalid(&self, why: impl std::fmt::Display) -> Error {
        let message = format!("the value is not {}: {why}", self.name);
        Error::new(message, "check the record, and the mapping")
    }

    fn in_each_string(&self, json: &Json, scope: &Scope<'_>) -> Result<String> {
        let mut parts = Vec::new();
        if json.is_string() {
            return Ok(self
                .of_one(Field::Json(json.to_string()), scope)?
                .into_json());
        } else if let Some(items) = json.items() {
            for item in items {
                parts.push(self.in_each_string(item, scope)?);
            }
            return Ok(format!("[{}]", parts.join(",")));
        } else if !json.is_object() {
            return Ok(json.to_string());
        }
        for (name, value) in json.members() {
            let name = match self.name {
                "unescape" => self.in_each_string(name, scope)?,
                _ => name.to_string(),
            };
            parts.push(format!("{name}:{}", self.in_each_string(value, scope)?));
        }
        Ok(format!("{{{}}}", parts.join(",")))
    }

    fn joined(&self, value: Field) -> Result<Field> {
        let list = Json::read_again(&value.into_json());
        let items = list.items().ok_or_else(|| self.invalid("it is no list"))?;
        let bytes = |item: &Json| Field::Json(item.to_string()).into_bytes();
        let items: Vec<_> = items.iter().map(bytes).collect();
        Ok(Field::Bytes(items.join(self.argument.as_bytes())))
    }

    fn of_one(&self, value: Field, scope: &Scope<'_>) -> Result<Field> {
        if self.name == "unescape" {
            return unicode::unescaped(&value.into_json())
                .map(Field::Json)
                .map_err(|why| self.invalid(why));
        }
        let argument = self.argument;
        let bytes = value.into_bytes();
        let lossy = || String::from_utf8_lossy(&bytes);
        let text = || std::str::from_utf8(&bytes).map_err(|_| self.invalid("it is not UTF-8"));
        Ok(Field::Bytes(match self.name {
            "hex" => hex_bytes(&lossy()).map_err(|why| self.invalid(why))?,
            "base64" => {
                let is_digit = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'=';
                let dense: Vec<_> = bytes.iter().copied().filter(is_digit).collect();
                let decoded = STANDARD_NO_PAD.decode(&dense);
                let decoded = decoded.or_else(|_| URL_SAFE_NO_PAD.decode(&dense));
                decoded.map_err(|fault| self.invalid(fault))?
            }
            "file" => match scope.near(&lossy())? {
                path if scope.source.reader.has(&path) => scope.source.reader.read(&path)?,
                path => return Err(lacks_paired_file(&path)),
            },
            "json" | "jsons" => {
                let place = scope.source.reader.place(&scope.origin());
                let text = Document::new(&place, &bytes)?.text();
                let read = if self.name == "json" {
                    Json::read(text)
                } else {
                    run_of_texts(text)
                };
                return Ok(Field::Json(
                    read.map_err(|fault| self.invalid(fault))?.to_string(),
                ));
            }
            "slug" => {
                let text = lossy();
                let words = text.split(|mark: char| !mark.is_alphanumeric());
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                words.join("-").to_lowercase().into()
            }
            "trim" if argument.trim().is_empty() => bytes.trim_ascii().into(),
            "trim" => text()?
                .trim_matches(|mark: char| mark.is_ascii_whitespace() || argument.contains(mark))
                .into(),
            "before" | "after" => {
                let Some(at) = memchr::memmem::find(&bytes, argument.as_bytes()) else {
                    return Ok(Field::Bytes(bytes));
                };
                scope.source.usage.note(Part::Mark(argument.to_owned()));
                match self.name {
                    "before" => bytes[..at].into(),
                    _ => bytes[at + argument.len()..].into(),
                }
            }
            "replace" => scope
                .source
                .usage
                .replacements
                .apply(argument.trim(), text()?, scope.source.usage)
                .into(),
            "split" => {
                let pieces: Vec<_> = match (argument, text()?) {
                    (_, "") => Vec::new(),
                    ("", text) => text.split_ascii_whitespace().collect(),
                    (separator, text) => text.split(separator).collect(),
                };
                return Ok(Field::Json(json::compact(&pieces)));
            }
            "codepoints" => {
                return unicode::of_code_points(text()?)
                    .map(Field::Json)
                    .map_err(|why| self.invalid(why));
            }
            name => return Err(Error::unknown("filter", name, FILTERS)),
        }))
    }
}

fn is_unfilled(value: &Field) -> bool {
    match value {
        Field::Json(json) => matches!(json.as_str(), "\"\"" | "null" | "false" | "[]"),
        Field::Bytes(bytes) => bytes.is_empty(),
    }
}

fn run_of_texts(text: &str) -> serde_json::Result<Json> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut texts = Vec::new();
    let mut start = 0;
    while let Some(read) = stream.next() {
        read?;
        texts.push(&text[start..stream.byte_offset()]);
        start = stream.byte_offset();
    }
    Json::read(&format!("[{}]", texts.join(",")))
}

/// Digits, among which white space is free. A mark such as `:` or `0x` may stand only between bytes.
fn hex_bytes(text: &str) -> std::result::Result<Vec<u8>, hex::FromHexError> {
    let text = text
        .replace("0x", ",")
        .replace("0X", ",")
        .replace("\\x", ",");
    let mut bytes = Vec::new();
    for group in text.split([':', ',', '-', '_', '.', '=']) {
        let digits: String = group.split_ascii_whitespace().collect();
        let padding = if digits.len() == 1 && digits != text.trim() {
            "0"
        } else {
            ""
        };
        bytes.extend(hex::decode(format!("{padding}{digits}"))?);
    }
    Ok(bytes)
}
