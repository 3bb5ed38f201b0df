//! Reads the JSON files that people write, with errors that name the file, the line and the nearest key.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use super::{Error, Result, escape};

/// A file's text, and the name that errors give it.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Document<'a> {
    /// Takes UTF-8, with or without a byte order mark.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
            return Err(Error::new("the file is UTF-16", "save it as UTF-8").at(name));
        }
        let text = std::str::from_utf8(bytes).map_err(|fault| {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..fault.valid_up_to()]).count();
            Error::new(
                "the file is not UTF-8",
                "save it as UTF-8; write other bytes in hex",
            )
            .at(format!("{name}:{line}"))
        })?;
        Ok(Self {
            name,
            text: text.strip_prefix('\u{FEFF}').unwrap_or(text),
        })
    }

    /// Parses a whole file. Its `format` is checked first, since a later format may have other keys.
    pub fn parse<T: DeserializeOwned>(self, format: &str) -> Result<T> {
        #[derive(serde::Deserialize)]
        #[serde(expecting = "an object")]
        struct Header {
            format: Option<String>,
        }
        let header: Header =
            serde_json::from_str(self.text).map_err(|fault| self.explain(0, &fault))?;
        match header.format {
            Some(found) if found == format => {
                serde_json::from_str(self.text).map_err(|fault| self.explain(0, &fault))
            }
            Some(found) => {
                let help = format!(
                    "this Plumbline reads `{format}`; correct the value, or upgrade Plumbline"
                );
                Err(Error::new(
                    format!("unknown format `{}`", escape::shorten(&found, 80)),
                    help,
                )
                .at(self.place_of(0, &found)))
            }
            None => Err(Error::new(
                "missing key `format`",
                format!("add \"format\": \"{format}\""),
            )
            .at(self.place(0))),
        }
    }

    /// The text, less any byte order mark.
    pub fn text(self) -> &'a str {
        self.text
    }

    /// Parses a whole file that names no format.
    pub fn parse_bare<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_str(self.text).map_err(|fault| self.explain(0, &fault))
    }

    /// Parses a top-level array, handing on each item with its offset.
    pub(crate) fn array<T: DeserializeOwned>(
        self,
        mut take: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        let broken = |at, what: &str| {
            let help =
                "the file must be one JSON array of cases; for a case a line, name it .jsonl";
            self.slip(self.line(at))
                .unwrap_or_else(|| Error::new(what, help).at(self.place(at)))
        };
        let mut at = self.skip_blank(0);
        if !self.text[at..].starts_with('[') {
            return Err(broken(at, "expected `[`"));
        }
        at = self.skip_blank(at + 1);
        let first = at;
        while !(at == first && self.text[at..].starts_with(']')) {
            if self.text[at..].starts_with(']') {
                return Err(
                    Error::new("trailing comma", "remove the comma before `]`").at(self.place(at))
                );
            }
            let mut stream = serde_json::Deserializer::from_str(&self.text[at..]).into_iter();
            let item = stream
                .next()
                .ok_or_else(|| broken(at, "the array is never closed"))?;
            take(at, item.map_err(|fault| self.explain(at, &fault))?)?;
            at = self.skip_blank(at + stream.byte_offset());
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

    /// Parses one value from each line that is not blank, handing on each with its offset.
    pub(crate) fn lines<T: DeserializeOwned>(
        self,
        mut take: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        let mut at = 0;
        for line in self.text.split_inclusive('\n') {
            if line.trim_ascii_start().starts_with('[') {
                let help = "write one case a line, or end the file's name with .json";
                return Err(Error::new("a .jsonl file holds no array", help).at(self.place(at)));
            } else if !line.trim_ascii().is_empty() {
                take(
                    at,
                    serde_json::from_str(line.trim_ascii_end())
                        .map_err(|fault| self.explain(at, &fault))?,
                )?;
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

    /// The same file, with these values ready to be read as [`Json`](super::exact::Json).
    pub(crate) fn protected(self, pointers: &[String], as_lines: bool) -> String {
        let protect = |text| super::exact::protect(text, pointers);
        if as_lines {
            self.text.split_inclusive('\n').map(protect).collect()
        } else {
            protect(self.text)
        }
    }

    pub(crate) fn place(self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line(offset))
    }

    fn line(self, offset: usize) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count()
    }

    fn skip_blank(self, from: usize) -> usize {
        self.text.len()
            - self.text[from..]
                .trim_start_matches([' ', '\t', '\r', '\n'])
                .len()
    }

    pub(crate) fn explain(self, start: usize, fault: &serde_json::Error) -> Error {
        let full = fault.to_string();
        let message = full
            .rsplit_once(" at line ")
            .map_or(full.as_str(), |(message, _)| message);
        let line = self.line(start) + fault.line().saturating_sub(1);
        let slip = if fault.is_data() {
            None
        } else {
            self.slip(line)
        };
        slip.unwrap_or_else(|| reword(message, fault.is_data()).at(format!("{}:{line}", self.name)))
    }

    /// For a file that does not parse at this line: what saving or pasting it did, if that shows.
    pub fn slip(self, line: usize) -> Option<Error> {
        super::slips::find(self.text, line)
            .map(|(line, error)| error.at(format!("{}:{line}", self.name)))
    }
}

/// Turns one of serde's messages into ours.
pub fn reword(message: &str, well_formed: bool) -> Error {
    for (prefix, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((name, known)) = message
            .strip_prefix(prefix)
            .and_then(|rest| rest.rsplit_once("`, expected "))
        {
            return Error::unknown(what, name, known.split('`').skip(1).step_by(2));
        }
    }
    if message == "recursion limit exceeded" {
        return Error::new(
            "nesting is past the limit of 128 levels",
            "write deep JSON as a string, or put it in a file",
        );
    }
    let help = match message {
        _ if message.starts_with("missing field") => "add the key",
        _ if message.starts_with("duplicate") => "keep one of the two",
        _ if well_formed => "correct the value; `plumbline schema` prints the form of each file",
        _ => "correct the JSON; it allows no comments, trailing commas or single quotes",
    };
    Error::new(
        escape::shorten(&message.replacen(" field `", " key `", 1), 300),
        help,
    )
}

/// Deserializes a map, refusing a repeated key where serde would keep the last.
pub(crate) fn unique_map<
    'de,
    D: Deserializer<'de>,
    V: Deserialize<'de>,
    Map: From<BTreeMap<String, V>>,
>(
    from: D,
) -> std::result::Result<Map, D::Error> {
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
    from.deserialize_map(Visitor(PhantomData)).map(Map::from)
}

/// One string, or a list of them.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

pub(crate) fn one_or_more<'de, D: Deserializer<'de>, List: From<Vec<String>>>(
    from: D,
) -> std::result::Result<List, D::Error> {
    Ok(List::from(match OneOrMore::deserialize(from)? {
        OneOrMore::One(one) => vec![one],
        OneOrMore::More(more) => more,
    }))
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
