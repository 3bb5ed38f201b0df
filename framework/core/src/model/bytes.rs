//! The ways in which a case spells bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Files;

/// What each symbolic name stands for in one run of a case.
pub type Symbols = BTreeMap<String, String>;

/// Bytes in a case: text, hex, a file of the suite, a symbol, a repetition, or several of these
/// joined.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bytes {
    /// `"text"`, as UTF-8.
    Text(String),
    /// `{"hex": "ff00"}`.
    Hex(Vec<u8>),
    /// `{"file": "inputs/big.json"}`, from the suite's folder.
    File(String),
    /// `{"symbol": "base"}`, known only when the case runs.
    Symbol(String),
    /// `{"repeat": "[", "times": 100}`.
    Repeat(Box<Bytes>, usize),
    /// `["a", {"hex": "ff"}]`, joined in order.
    Parts(Vec<Bytes>),
}

impl Bytes {
    /// The bytes themselves, or the name of the first symbol that `symbols` lacks.
    pub(crate) fn resolve<'a>(
        &'a self,
        files: &'a Files,
        symbols: &'a Symbols,
    ) -> Result<Cow<'a, [u8]>, &'a str> {
        Ok(match self {
            Self::Text(text) => text.as_bytes().into(),
            Self::Hex(bytes) => bytes.into(),
            Self::File(path) => files.get(path).ok_or(path.as_str())?.into(),
            Self::Symbol(name) => symbols.get(name).ok_or(name.as_str())?.as_bytes().into(),
            Self::Repeat(unit, times) => unit.resolve(files, symbols)?.repeat(*times).into(),
            Self::Parts(parts) => {
                let resolved = parts.iter().map(|part| part.resolve(files, symbols));
                resolved.collect::<Result<Vec<_>, _>>()?.concat().into()
            }
        })
    }

    /// The most bytes that resolving builds, counting a symbol as the longest object id.
    pub(crate) fn size(&self, files: &Files) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Hex(bytes) => bytes.len(),
            Self::File(path) => files.get(path).map_or(0, <[u8]>::len),
            Self::Symbol(_) => 64,
            Self::Repeat(unit, times) => unit.size(files).saturating_mul((*times).max(1)),
            Self::Parts(parts) => parts
                .iter()
                .fold(0, |sum, part| sum.saturating_add(part.size(files))),
        }
    }

    /// Each part that holds no other.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Repeat(unit, _) => unit.leaves(),
            Self::Parts(parts) => parts.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }
}

/// Hex digits, which spaces may separate.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Hex(pub Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(digits: String) -> Result<Self, String> {
        hex::decode(digits.replace(' ', ""))
            .map(Self)
            .map_err(|fault| format!("invalid hex: {fault}"))
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&hex::encode(&self.0))
    }
}

/// One of `hex`, `file`, `symbol`, or `repeat` with `times`.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct BytesObject {
    #[serde(skip_serializing_if = "Option::is_none")]
    hex: Option<Hex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<Box<Bytes>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    times: Option<usize>,
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut object = BytesObject::default();
        match self {
            Self::Text(text) => return text.serialize(to),
            Self::Parts(parts) => return parts.serialize(to),
            Self::Hex(bytes) => object.hex = Some(Hex(bytes.clone())),
            Self::File(path) => object.file = Some(path.clone()),
            Self::Symbol(name) => object.symbol = Some(name.clone()),
            Self::Repeat(unit, times) => {
                object.repeat = Some(unit.clone());
                object.times = Some(*times);
            }
        }
        object.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(BytesVisitor)
    }
}

struct BytesVisitor;

impl<'de> de::Visitor<'de> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            "bytes: a string, an array of parts, \
             or an object with `hex`, `file`, `symbol` or `repeat`",
        )
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Bytes, E> {
        Ok(Bytes::Text(text.to_owned()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> Result<Bytes, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(parts)).map(Bytes::Parts)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, members: A) -> Result<Bytes, A::Error> {
        let keys = BytesObject::deserialize(MapAccessDeserializer::new(members))?;
        match (keys.hex, keys.file, keys.symbol, keys.repeat, keys.times) {
            (Some(Hex(bytes)), None, None, None, None) => Ok(Bytes::Hex(bytes)),
            (None, Some(path), None, None, None) => Ok(Bytes::File(path)),
            (None, None, Some(name), None, None) => Ok(Bytes::Symbol(name)),
            (None, None, None, Some(unit), Some(times)) => Ok(Bytes::Repeat(unit, times)),
            _ => Err(de::Error::custom(
                "bytes take just one of `hex`, `file`, `symbol`, or `repeat` with `times`",
            )),
        }
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Bytes {
    fn schema_name() -> Cow<'static, str> {
        "Bytes".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let forms = [
            generator.subschema_for::<String>(),
            generator.subschema_for::<Vec<Self>>(),
            generator.subschema_for::<BytesObject>(),
        ];
        let description = "UTF-8 text, parts joined in order, or another spelling.";
        schemars::json_schema!({ "description": description, "oneOf": forms })
    }
}
