//! Reads the JSON files that people write. Errors name the file, the line and the nearest key.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use super::exact::{Json, Reader};
#[cfg(feature = "yaml")]
use super::yaml::read as read_yaml;
use super::{Error, Result, escape, line_at, slips};

#[cfg(not(feature = "yaml"))]
fn read_yaml(_: &str) -> std::result::Result<Json, (usize, Error)> {
    let help = "add features = [\"yaml\"] to the plumbline dependency";
    Err((1, Error::new("the file is in YAML", help)))
}

/// A file's text, and the name that errors give it.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    name: &'a str,
    text: &'a str,
    is_yaml: bool,
}

impl<'a> Document<'a> {
    /// Takes UTF-8, with or without a byte order mark.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
            return Err(Error::new("the file is UTF-16", "save it as UTF-8").at(name));
        }
        let text = std::str::from_utf8(bytes).map_err(|fault| {
            let line = line_at(bytes, fault.valid_up_to());
            let help = "save it as UTF-8; write other bytes in hex";
            Error::new("the file is not UTF-8", help).at(format!("{name}:{line}"))
        })?;
        Ok(Self {
            name,
            text: text.strip_prefix('\u{FEFF}').unwrap_or(text),
            is_yaml: false,
        })
    }

    /// Has [`value`](Self::value) read it as YAML 1.2.
    #[must_use]
    pub fn in_yaml(mut self) -> Self {
        self.is_yaml = true;
        self
    }

    /// The whole file, each part of which is on the line that it has there.
    pub fn value(self) -> Result<Json> {
        if !self.is_yaml {
            return Json::read(self.text).map_err(|fault| self.explain(0, &fault));
        }
        read_yaml(self.text).map_err(|(line, fault)| self.slip_or(line, fault))
    }

    /// Reads the file's [`value`](Self::value), or a part of it, as a Rust type.
    /// A field of the type [`Json`] is exact.
    pub fn typed<T: DeserializeOwned>(self, json: &Json) -> Result<T> {
        self.typed_from(0, json)
    }

    /// For a value that was read from the text at `start`.
    pub(crate) fn typed_from<T: DeserializeOwned>(self, start: usize, json: &Json) -> Result<T> {
        let is_yaml = self.is_yaml;
        T::deserialize(Reader { json, is_yaml }).map_err(|misfit| {
            let line = self.line(start) + misfit.line.unwrap_or(1) - 1;
            reword(&misfit.message, true).at(self.on_line(line))
        })
    }

    /// How an error names the line of a part of the file's [`value`](Self::value).
    pub fn place_of_value(self, json: &Json) -> String {
        self.on_line(json.line())
    }

    /// Parses a file of one of Plumbline's formats, without holding its [`value`](Self::value).
    pub fn parse<T: DeserializeOwned>(self, format: &str) -> Result<T> {
        self.check_format(format)?;
        self.parse_bare()
    }

    /// The format is checked before the rest is read, since a later one may have other keys.
    pub(crate) fn check_format(self, format: &str) -> Result<()> {
        #[derive(serde::Deserialize)]
        #[serde(expecting = "an object")]
        struct Header {
            format: Option<String>,
        }
        let Some(found) = self.parse_bare::<Header>()?.format else {
            let help = format!("add \"format\": \"{format}\"");
            return Err(Error::new("missing key `format`", help).at(self.place(0)));
        };
        if found == format {
            return Ok(());
        }
        let message = format!("unknown format `{}`", escape::shorten(&found, 80));
        let help =
            format!("this Plumbline reads `{format}`; correct the value, or upgrade Plumbline");
        Err(Error::new(message, help).at(self.place_of(0, &found)))
    }

    /// The text, less any byte order mark.
    pub fn text(self) -> &'a str {
        self.text
    }

    /// Parses a whole file that names no format.
    pub fn parse_bare<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_str(self.text).map_err(|fault| self.explain(0, &fault))
    }

    /// Hands on each item of a top-level array, with the offset of the text that it was read from.
    pub(crate) fn array(self, take: &mut dyn FnMut(usize, Json) -> Result<()>) -> Result<()> {
        let help = "the file must be one JSON array of cases; for a case a line, name it .jsonl";
        let broken = |at, what: &str| self.slip_or(self.line(at), Error::new(what, help));
        let mut at = self.skip_blank(0);
        if !self.text[at..].starts_with('[') {
            return Err(broken(at, "expected `[`"));
        }
        at = self.skip_blank(at + 1);
        let first = at;
        while !(at == first && self.text[at..].starts_with(']')) {
            if self.text[at..].starts_with(']') {
                let help = "remove the comma before `]`";
                return Err(Error::new("trailing comma", help).at(self.place(at)));
            }
            let parser = serde_json::Deserializer::from_str(&self.text[at..]);
            let mut stream = parser.into_iter::<de::IgnoredAny>();
            let Some(item) = stream.next() else {
                return Err(broken(at, "the array is never closed"));
            };
            let end = at + stream.byte_offset();
            let item = item.and_then(|_| Json::read(&self.text[at..end]));
            take(at, item.map_err(|fault| self.explain(at, &fault))?)?;
            at = self.skip_blank(end);
            match self.text.as_bytes().get(at) {
                Some(b',') => at = self.skip_blank(at + 1),
                Some(b']') => break,
                _ => return Err(broken(at, "expected `,` or `]`")),
            }
        }
        match self.skip_blank(at + 1) {
            end if end == self.text.len() => Ok(()),
            extra => Err(broken(extra, "text after the array")),
        }
    }

    /// The same for the one value on each line that is not blank.
    pub(crate) fn lines(self, take: &mut dyn FnMut(usize, Json) -> Result<()>) -> Result<()> {
        let mut at = 0;
        for line in self.text.split_inclusive('\n') {
            if line.trim_ascii_start().starts_with('[') {
                let help = "write one case a line, or end the file's name with .json";
                return Err(Error::new("a .jsonl file holds no array", help).at(self.place(at)));
            } else if !line.trim_ascii().is_empty() {
                let item = Json::read(line.trim_ascii_end());
                take(at, item.map_err(|fault| self.explain(at, &fault))?)?;
            }
            at += line.len();
        }
        Ok(())
    }

    /// `file:line` of the first string `token` at or after `from`, or else of `from`.
    pub(crate) fn place_of(self, from: usize, token: &str) -> String {
        self.place(from + self.text[from..].find(&format!("\"{token}\"")).unwrap_or(0))
    }

    /// `file:line` of the last string `token`, which is where a duplicate stands.
    pub(crate) fn place_of_last(self, token: &str) -> String {
        self.place(self.text.rfind(&format!("\"{token}\"")).unwrap_or(0))
    }

    pub(crate) fn place(self, offset: usize) -> String {
        self.on_line(self.line(offset))
    }

    fn on_line(self, line: usize) -> String {
        format!("{}:{line}", self.name)
    }

    fn line(self, offset: usize) -> usize {
        line_at(self.text.as_bytes(), offset)
    }

    fn skip_blank(self, from: usize) -> usize {
        let rest = self.text[from..].trim_start_matches([' ', '\t', '\r', '\n']);
        self.text.len() - rest.len()
    }

    fn explain(self, start: usize, fault: &serde_json::Error) -> Error {
        let line = self.line(start) + fault.line().saturating_sub(1);
        let error = reword(&fault.to_string(), fault.is_data());
        if fault.is_data() {
            return error.at(self.on_line(line));
        }
        self.slip_or(line, error)
    }

    /// The slip that explains a syntax error, or else the error itself.
    fn slip_or(self, line: usize, error: Error) -> Error {
        self.slip(line)
            .unwrap_or_else(|| error.at(self.on_line(line)))
    }

    /// For a file that does not parse at this line: what saving or pasting it did, if that shows.
    pub fn slip(self, line: usize) -> Option<Error> {
        slips::find(self.text, line).map(|(line, error)| error.at(self.on_line(line)))
    }
}

/// Reads a Rust type out of JSON that stands in no file.
pub(crate) fn typed<T: DeserializeOwned>(json: &Json) -> Result<T> {
    T::deserialize(Reader::new(json)).map_err(|misfit| reword(&misfit.message, true))
}

/// Turns one of serde's messages into ours.
fn reword(message: &str, well_formed: bool) -> Error {
    let is_number = |text: &str| text.parse::<usize>().is_ok();
    let message = match message.rsplit_once(" at line ") {
        Some((message, place)) if place.split(" column ").all(is_number) => message,
        _ => message,
    };
    for (prefix, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some(rest) = message.strip_prefix(prefix)
            && let Some((name, known)) = rest.rsplit_once("`, expected ")
        {
            return Error::unknown(what, name, known.split('`').skip(1).step_by(2));
        }
    }
    let help = if message.starts_with("missing field") {
        "add the key"
    } else if message.starts_with("nesting") || message.starts_with("recursion") {
        "write deep JSON as a string, or put it in a file"
    } else if message.starts_with("duplicate") {
        "keep one of the two"
    } else if well_formed {
        "correct the value; `plumbline schema` prints the form of each file"
    } else {
        "correct the JSON; it allows no comments, trailing commas or single quotes"
    };
    let message = message.replacen(" field `", " key `", 1);
    Error::new(escape::shorten(&message, 300), help)
}

/// Deserializes a map, refusing a repeated key where serde would keep the last.
pub(crate) fn unique_map<'de, D: Deserializer<'de>, V: Deserialize<'de>>(
    from: D,
) -> std::result::Result<BTreeMap<String, V>, D::Error> {
    struct Visitor<V>(PhantomData<V>);
    impl<'de, V: Deserialize<'de>> de::Visitor<'de> for Visitor<V> {
        type Value = BTreeMap<String, V>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: de::MapAccess<'de>>(
            self,
            mut access: A,
        ) -> std::result::Result<Self::Value, A::Error> {
            let mut map = BTreeMap::new();
            while let Some(key) = access.next_key::<String>()? {
                if map.contains_key(&key) {
                    return Err(de::Error::custom(format!("duplicate key `{key}`")));
                }
                map.insert(key, access.next_value()?);
            }
            Ok(map)
        }
    }
    from.deserialize_map(Visitor(PhantomData))
}

/// One string, or a list of them.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only the schema of `one_or_more`")]
pub(crate) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

pub(crate) fn one_or_more<'de, D: Deserializer<'de>>(
    from: D,
) -> std::result::Result<Vec<String>, D::Error> {
    let json = Json::deserialize(from)?;
    let items = json.items_or_self();
    if !items.iter().all(Json::is_string) {
        return Err(de::Error::custom("expected a string, or a list of strings"));
    }
    let read = |item: &Json| item.parse().map_err(de::Error::custom);
    items.iter().map(read).collect()
}

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Indented JSON with a final newline.
pub fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every map key in Plumbline's types is a string")
        + "\n"
}

pub(crate) fn compact(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every map key in Plumbline's types is a string")
}
