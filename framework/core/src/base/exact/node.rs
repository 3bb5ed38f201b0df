//! A tree over JSON text, each node of which is a slice of that text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer as _, IgnoredAny};
use serde::{Serialize, Serializer};

use crate::base::limits;

/// A JSON value, as it is written.
#[derive(Debug, Clone)]
pub struct Node<'a> {
    text: &'a str,
    /// An array's items, or an object's names and values in turn.
    inner: Vec<Node<'a>>,
}

/// How to write a value with no space between its tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Token for token.
    AsWritten,
    /// With members in order of name.
    Sorted,
    /// Alike for two values exactly when they are the same. It is not JSON.
    ByValue,
}

impl<'a> Node<'a> {
    /// Refuses what is not one JSON value, or nests past the limit.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<IgnoredAny>(text)?;
        let too_deep = || {
            de::Error::custom(format!(
                "nesting is past the limit of {} levels",
                limits::JSON_DEPTH
            ))
        };
        Self::read(&mut { text }, limits::JSON_DEPTH).ok_or_else(too_deep)
    }

    /// The same for bytes, which must be UTF-8.
    pub fn parse_bytes(bytes: &'a [u8]) -> serde_json::Result<Self> {
        Self::parse(std::str::from_utf8(bytes).map_err(de::Error::custom)?)
    }

    pub(super) fn of_valid(mut text: &'a str) -> Self {
        Self::read(&mut text, limits::JSON_DEPTH).expect("a Json is made only from a Node")
    }

    /// Takes one value off the front of valid text.
    fn read(rest: &mut &'a str, depth: usize) -> Option<Self> {
        let skip = |rest: &mut &'a str| {
            *rest = &rest[rest
                .bytes()
                .take_while(|byte| matches!(byte, b',' | b':' | ..=b' '))
                .count()..];
        };
        skip(rest);
        let (whole, mut inner) = (*rest, Vec::new());
        let length = match whole.as_bytes()[0] {
            b'[' | b'{' => {
                let depth = depth.checked_sub(1)?;
                *rest = &rest[1..];
                skip(rest);
                while !matches!(rest.as_bytes()[0], b']' | b'}') {
                    inner.push(Self::read(rest, depth)?);
                    skip(rest);
                }
                whole.len() - rest.len() + 1
            }
            b'"' => {
                let mut at = 1;
                loop {
                    at += memchr::memchr2(b'"', b'\\', &whole.as_bytes()[at..])?;
                    match whole.as_bytes()[at] {
                        b'"' => break at + 1,
                        _ => at += 2,
                    }
                }
            }
            _ => whole
                .bytes()
                .take_while(|byte| !matches!(byte, b',' | b']' | b'}' | ..=b' '))
                .count(),
        };
        *rest = &whole[length..];
        Some(Self {
            text: &whole[..length],
            inner,
        })
    }

    /// Its part of the text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Where it begins in the text that it was parsed from.
    pub fn offset_in(&self, whole: &str) -> usize {
        self.text.as_ptr().addr() - whole.as_ptr().addr()
    }

    /// Its items, if it is an array.
    pub fn items(&self) -> Option<&[Self]> {
        self.text.starts_with('[').then_some(&self.inner)
    }

    /// Whether it is an object.
    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    /// Each name with its value, repeats included. Only an object has any.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (&Self, &Self)> {
        self.inner
            .chunks_exact(2)
            .take(if self.is_object() { usize::MAX } else { 0 })
            .map(|pair| (&pair[0], &pair[1]))
    }

    /// Each item or member, with the segment of a pointer that leads to it, not escaped.
    pub fn children(&self) -> Vec<(Cow<'a, str>, &Self)> {
        let items = self
            .items()
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(|(at, item)| (at.to_string().into(), item));
        items
            .chain(self.members().map(|(name, value)| (name.plain(), value)))
            .collect()
    }

    /// An item by its index, or the last member of this name.
    pub fn child(&self, segment: &str) -> Option<&Self> {
        match self.items() {
            Some(items) => items.get(
                segment
                    .parse()
                    .ok()
                    .filter(|at: &usize| at.to_string() == segment)?,
            ),
            None => {
                let is_named = |name: &Self| {
                    name.string()
                        .is_some_and(|name| *name == *segment.as_bytes())
                };
                self.members()
                    .rfind(|(name, _)| is_named(name))
                    .map(|(_, value)| value)
            }
        }
    }

    /// The value at a JSON Pointer.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        let mut segments = pointer.split('/');
        segments.next().filter(|first| first.is_empty())?;
        segments.try_fold(self, |node, segment| {
            node.child(&segment.replace("~1", "/").replace("~0", "~"))
        })
    }

    /// What a string holds. A lone surrogate has the three bytes that UTF-8 would give it.
    pub fn string(&self) -> Option<Cow<'a, [u8]>> {
        let inside = self.text.strip_prefix('"')?.strip_suffix('"')?;
        match inside.contains('\\') {
            false => Some(inside.as_bytes().into()),
            true => serde_json::Deserializer::from_str(self.text)
                .deserialize_bytes(Unescaped)
                .ok()
                .map(Into::into),
        }
    }

    /// A string without its quotes, and anything else as JSON.
    pub fn plain(&self) -> Cow<'a, str> {
        match self.string() {
            Some(Cow::Borrowed(bytes)) => String::from_utf8_lossy(bytes),
            Some(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
            None => self.spelled(Spelling::AsWritten).into(),
        }
    }

    /// Its text, in one of the three spellings.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let mut text = String::with_capacity(self.text.len());
        self.write(spelling, &mut text);
        text
    }

    fn write(&self, spelling: Spelling, out: &mut String) {
        let (open, close) = match self.text.as_bytes()[0] {
            b'[' => ('[', ']'),
            b'{' => ('{', '}'),
            _ if spelling == Spelling::ByValue => {
                return out.push_str(&super::compare::by_value(self));
            }
            _ => return out.push_str(self.text),
        };
        let mut parts: Vec<_> = self
            .inner
            .chunks(1 + usize::from(self.is_object()))
            .collect();
        if self.is_object() && spelling != Spelling::AsWritten {
            parts.sort_by_cached_key(|member| member[0].string());
        }
        out.push(open);
        for (at, part) in parts.into_iter().enumerate() {
            for (within, node) in part.iter().enumerate() {
                out.push_str(if within > 0 { ":" } else { &","[..at.min(1)] });
                node.write(spelling, out);
            }
        }
        out.push(close);
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match (self.text, self.items()) {
            (_, Some(items)) => to.collect_seq(items),
            _ if self.is_object() => {
                to.collect_map(self.members().map(|(name, value)| (name.plain(), value)))
            }
            ("null", _) => to.serialize_unit(),
            ("true" | "false", _) => to.serialize_bool(self.text == "true"),
            (number, _) => match (number.parse(), number.parse::<f64>()) {
                (Ok(whole), _) => to.serialize_i64(whole),
                (_, Ok(real)) if real.is_finite() => to.serialize_f64(real),
                _ => to.serialize_str(&self.plain()),
            },
        }
    }
}

struct Unescaped;

impl de::Visitor<'_> for Unescaped {
    type Value = Vec<u8>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}
