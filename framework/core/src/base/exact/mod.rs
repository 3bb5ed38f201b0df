//! JSON as it was written. `serde_json` keeps digits and order only under features that would
//! change the implementation under test too, so it checks the syntax here and no more.

mod compare;
mod edit;
mod parse;
mod spell;
#[cfg(test)]
mod tests;
mod typed;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, json, line_at};
pub(crate) use compare::{first_difference, first_stranger};
pub use edit::pointer_of;
pub(crate) use edit::pointer_segment;
pub(crate) use spell::Spelling;
pub(crate) use typed::{Reader, present};

/// Any JSON value, in which each number keeps its digits and each object its order.
///
/// ```
/// let json: plumbline::Json = r#"{"b": 1.0, "a": [18446744073709551617]}"#.parse()?;
/// assert_eq!(json.as_str(), r#"{"b":1.0,"a":[18446744073709551617]}"#);
/// assert_eq!(json.pointer("/a/0").unwrap().as_str(), "18446744073709551617");
/// # Ok::<(), plumbline::Error>(())
/// ```
#[derive(Clone)]
pub struct Json {
    /// The text that it was read from, which its parts share.
    source: Arc<str>,
    start: u32,
    end: u32,
    /// An array's items, or an object's names and values in turn.
    inner: Box<[Json]>,
}

impl Json {
    /// A value as `serde_json` writes it.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        let help = "give its maps string keys";
        let read = serde_json::to_string(value).and_then(|text| Self::read(&text));
        read.map_err(|cause| Error::new(format!("the value is not JSON: {cause}"), help))
    }

    /// Its text. Only one that [`read`](Self::read) made has space between its tokens.
    pub fn as_str(&self) -> &str {
        &self.source[self.span()]
    }

    /// Where it stands in the text that it was read from.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn line(&self) -> usize {
        line_at(self.source.as_bytes(), self.span().start)
    }

    /// Reads it as a Rust type, which may round its numbers.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.as_str())
    }

    /// The same, but a field of the type `Json` stays exact, and an error says what to do.
    pub fn typed<T: DeserializeOwned>(&self) -> Result<T, Error> {
        json::typed(self)
    }

    /// Its items, if it is an array.
    pub fn items(&self) -> Option<&[Self]> {
        self.as_str().starts_with('[').then_some(&self.inner)
    }

    /// Its items if it is an array, and otherwise itself alone.
    pub(crate) fn items_or_self(&self) -> &[Self] {
        self.items().unwrap_or(std::slice::from_ref(self))
    }

    /// Whether it is an object.
    pub fn is_object(&self) -> bool {
        self.as_str().starts_with('{')
    }

    /// Whether it is a string.
    pub fn is_string(&self) -> bool {
        self.as_str().starts_with('"')
    }

    /// Each name with its value, repeats included. Only an object has any.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (&Self, &Self)> {
        let members = if self.is_object() { &*self.inner } else { &[] };
        members.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    /// Each item or member, with the segment of a pointer that leads to it, not escaped.
    pub fn children(&self) -> Vec<(Cow<'_, str>, &Self)> {
        let mut children = Vec::new();
        for (at, item) in self.items().unwrap_or_default().iter().enumerate() {
            children.push((at.to_string().into(), item));
        }
        for (name, value) in self.members() {
            children.push((name.plain(), value));
        }
        children
    }

    /// An item by its index, or the last member of this name.
    pub fn child(&self, segment: &str) -> Option<&Self> {
        if let Some(items) = self.items() {
            let index: usize = segment.parse().ok()?;
            return items.get(index).filter(|_| index.to_string() == segment);
        }
        let is_named = |name: &Self| name.string().as_deref() == Some(segment.as_bytes());
        let (_, value) = self.members().rfind(|(name, _)| is_named(name))?;
        Some(value)
    }

    /// The value at a JSON Pointer.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        let mut segments = pointer.split('/');
        segments.next().filter(|first| first.is_empty())?;
        segments.try_fold(self, |json, segment| {
            json.child(&segment.replace("~1", "/").replace("~0", "~"))
        })
    }

    /// A string without its quotes, and anything else as JSON.
    pub fn plain(&self) -> Cow<'_, str> {
        match self.string() {
            Some(Cow::Borrowed(bytes)) => String::from_utf8_lossy(bytes),
            Some(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
            None => self.to_string().into(),
        }
    }

    /// Whether the two are one value. Members may be in any order; numbers are compared exactly.
    pub fn is_same(&self, other: &Self) -> bool {
        first_difference(Some(self), Some(other)).is_none()
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |fault| Error::new(format!("not JSON: {fault}"), "give one JSON value");
        Self::read(text).map(|json| json.compact()).map_err(invalid)
    }
}

/// With no space between tokens.
impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(Spelling::AsWritten))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Json({self})")
    }
}

/// Whether the two are written alike. [`Json::is_same`] compares values.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Json {}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Json {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}
