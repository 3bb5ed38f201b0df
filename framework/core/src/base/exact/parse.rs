//! Cuts valid JSON text into its values.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserializer as _, IgnoredAny};

use super::Json;
use crate::base::limits::JSON_DEPTH;

impl Json {
    /// Reads one JSON value and keeps its text as it is, for [`span`](Self::span) to point into.
    pub fn read(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str::<IgnoredAny>(text)?;
        u32::try_from(text.len()).map_err(de::Error::custom)?;
        Self::cut(text).ok_or_else(|| {
            de::Error::custom(format!("nesting is past the limit of {JSON_DEPTH} levels"))
        })
    }

    /// The same for bytes, which must be UTF-8.
    pub fn read_bytes(bytes: &[u8]) -> serde_json::Result<Self> {
        Self::read(std::str::from_utf8(bytes).map_err(de::Error::custom)?)
    }

    /// The same value, with no space between its tokens and no hold on the rest of its text.
    #[must_use]
    pub fn compact(&self) -> Self {
        Self::read_again(&self.to_string())
    }

    /// For text that has been read before.
    pub(crate) fn read_again(text: &str) -> Self {
        Self::cut(text).expect("its depth was checked when it was first read")
    }

    fn cut(text: &str) -> Option<Self> {
        Cursor {
            source: text.into(),
            at: 0,
            pending: Vec::with_capacity(16),
        }
        .value(JSON_DEPTH)
    }

    /// What a string holds. A lone surrogate has the three bytes that UTF-8 would give it.
    pub(crate) fn string(&self) -> Option<Cow<'_, [u8]>> {
        let inside = self.as_str().strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(inside.as_bytes().into());
        }
        let mut parser = serde_json::Deserializer::from_str(self.as_str());
        parser.deserialize_bytes(Unescaped).ok().map(Cow::Owned)
    }
}

struct Cursor {
    source: Arc<str>,
    at: usize,
    /// The parts of each array and object that is still open.
    pending: Vec<Json>,
}

impl Cursor {
    /// Moves to the next token, and gives its first byte.
    fn peek(&mut self) -> u8 {
        let bytes = self.source.as_bytes();
        while matches!(bytes[self.at], b',' | b':' | ..=b' ') {
            self.at += 1;
        }
        bytes[self.at]
    }

    /// `None` if it nests deeper than `depth`.
    fn value(&mut self, depth: usize) -> Option<Json> {
        let first = self.peek();
        let start = self.at;
        let outer = self.pending.len();
        self.at += 1;
        match first {
            b'[' | b'{' => {
                let depth = depth.checked_sub(1)?;
                while !matches!(self.peek(), b']' | b'}') {
                    let part = self.value(depth)?;
                    self.pending.push(part);
                }
                self.at += 1;
            }
            b'"' => loop {
                let bytes = self.source.as_bytes();
                self.at += memchr::memchr2(b'"', b'\\', &bytes[self.at..])? + 1;
                if bytes[self.at - 1] == b'"' {
                    break;
                }
                self.at += 1;
            },
            _ => {
                let is_inside = |byte: &u8| !matches!(byte, b',' | b']' | b'}' | ..=b' ');
                self.at += self.source[self.at..].bytes().take_while(is_inside).count();
            }
        }
        Some(Json {
            source: Arc::clone(&self.source),
            start: start as u32,
            end: self.at as u32,
            inner: self.pending.drain(outer..).collect(),
        })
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
