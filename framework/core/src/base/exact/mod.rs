//! JSON as it was written. `serde_json` keeps digits and order only under features that would change
//! the implementation under test too, so it checks the syntax here and no more.

mod compare;
mod edit;
mod node;
mod protect;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

pub use compare::{first_difference, first_stranger};
pub(crate) use edit::{EVERY_ITEM, pointer_of};
pub use node::{Node, Spelling};
pub(crate) use protect::protect;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::Error;

/// Any JSON value, in which each number keeps its digits and each object its order.
///
/// ```
/// let json: plumbline::Json = r#"{"b": 1.0, "a": [18446744073709551617]}"#.parse()?;
/// assert_eq!(json.as_str(), r#"{"b":1.0,"a":[18446744073709551617]}"#);
/// assert_eq!(json.get("/a/0").unwrap().as_str(), "18446744073709551617");
/// # Ok::<(), plumbline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Json(Box<str>);

impl Json {
    /// A value as `serde_json` writes it.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        let unwritable = |cause| {
            Error::new(
                format!("the value is not JSON: {cause}"),
                "give its maps string keys",
            )
        };
        serde_json::to_string(value).map_err(unwritable)?.parse()
    }

    /// Its text, with no space between tokens.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads it as a Rust type, which may round its numbers.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }

    /// The value at a JSON Pointer.
    pub fn get(&self, pointer: &str) -> Option<Self> {
        self.node().pointer(pointer).map(Self::from)
    }

    /// For a field that is public as a [`Value`]: gives what the file had, and leaves the nearest value in its place.
    pub(crate) fn unprotect(value: &mut Value) -> serde_json::Result<Option<Self>> {
        let Some(exact) = value[protect::MARK].as_str().map(|text| Self(text.into())) else {
            return Ok(None);
        };
        *value = exact.parse()?;
        Ok(Some(exact))
    }

    pub(crate) fn node(&self) -> Node<'_> {
        Node::of_valid(&self.0)
    }
}

impl From<&Node<'_>> for Json {
    fn from(node: &Node<'_>) -> Self {
        Self(node.spelled(Spelling::AsWritten).into())
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |fault| Error::new(format!("not JSON: {fault}"), "give one JSON value");
        Node::parse(text)
            .map(|node| Self::from(&node))
            .map_err(invalid)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// For display: a number that no Rust number holds is rounded. [`Json::as_str`] is exact.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.node().serialize(to)
    }
}

/// It is exact in a suite's files. From any other source it is as exact as [`Value`] is.
impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(from)?;
        let text = value[protect::MARK]
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        Node::parse(&text)
            .map(|node| Self::from(&node))
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Json {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}
