//! Reads a Rust type out of a [`Json`]. A field of the type `Json` keeps its digits and its order.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde_json::{Number, Value};

use super::Json;

/// The name under which a [`Json`] asks a [`Reader`] for its text.
const EXACT: &str = "$plumbline::Json";

/// Why a value is not of the type that was asked for.
#[derive(Debug)]
pub(crate) struct Misfit {
    pub message: String,
    /// That of the innermost value at fault.
    pub line: Option<usize>,
}

impl Misfit {
    fn at(mut self, json: &Json) -> Self {
        self.line.get_or_insert_with(|| json.line());
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        Self {
            message: message.replace("type: unit value", "type: null"),
            line: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub json: &'a Json,
    /// YAML leaves quotes out, so there the field decides whether `1.0` is text and whether `1_000`
    /// is a number.
    pub is_yaml: bool,
}

impl<'a> Reader<'a> {
    pub fn new(json: &'a Json) -> Self {
        Self {
            json,
            is_yaml: false,
        }
    }

    fn parts(self) -> Parts<'a> {
        Parts {
            rest: self.json.inner.iter(),
            last: self,
        }
    }

    fn read<'de, Seed: DeserializeSeed<'de>>(self, seed: Seed) -> Result<Seed::Value, Misfit> {
        seed.deserialize(self)
            .map_err(|misfit| misfit.at(self.json))
    }

    fn text(self) -> Result<Cow<'a, str>, Misfit> {
        let quoted = self.json.as_str();
        if quoted.bytes().any(|byte| byte == b'\\') {
            return self.json.parse().map(Cow::Owned).map_err(Misfit::custom);
        }
        Ok(quoted[1..quoted.len() - 1].into())
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let mut parts = self.parts();
        let visited = match self.json.as_str().as_bytes()[0] {
            b'[' => visitor.visit_seq(&mut parts),
            b'{' => visitor.visit_map(&mut parts),
            b'"' => visitor.visit_str(&self.text()?),
            b'n' => visitor.visit_unit(),
            first @ (b't' | b'f') => visitor.visit_bool(first == b't'),
            _ => {
                let number: Number = self.json.parse().map_err(Misfit::custom)?;
                number.deserialize_any(visitor).map_err(Misfit::custom)
            }
        };
        visited.map_err(|misfit| {
            // A repeated key is refused between its name and its value, so the name is at fault.
            let is_after_name = self.json.is_object() && parts.rest.len() % 2 == 1;
            let culprit = if is_after_name { parts.last } else { self };
            misfit.at(culprit.json)
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.json.as_str() == "null" {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let text = self.json.as_str();
        if self.is_yaml && !text.starts_with(['"', '[', '{', 'n']) {
            return visitor.visit_str(text);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.is_yaml
            && let Ok(number) = self.json.plain().replace('_', "").parse()
        {
            return visitor.visit_u32(number);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        if name == EXACT {
            visitor.visit_str(&self.json.to_string())
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        if self.json.is_string() {
            visitor.visit_enum(StrDeserializer::new(&self.text()?))
        } else if self.json.members().count() == 1 {
            visitor.visit_enum(MapAccessDeserializer::new(&mut self.parts()))
        } else {
            Err(Misfit::custom("expected a name, or an object with one key"))
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u64 u128 f32 f64 char str bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// An array's items, or an object's names and values in turn.
struct Parts<'a> {
    rest: std::slice::Iter<'a, Json>,
    last: Reader<'a>,
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = Misfit;

    fn next_element_seed<Seed: DeserializeSeed<'de>>(
        &mut self,
        seed: Seed,
    ) -> Result<Option<Seed::Value>, Misfit> {
        let Some(json) = self.rest.next() else {
            return Ok(None);
        };
        self.last.json = json;
        self.last.read(seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = Misfit;

    fn next_key_seed<Seed: DeserializeSeed<'de>>(
        &mut self,
        seed: Seed,
    ) -> Result<Option<Seed::Value>, Misfit> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<Seed: DeserializeSeed<'de>>(
        &mut self,
        seed: Seed,
    ) -> Result<Seed::Value, Misfit> {
        self.last.json = self.rest.next().expect("each name has a value");
        self.last.read(seed)
    }
}

/// It is exact in a suite's files, and elsewhere only as exact as [`serde_json::Value`] is.
impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct(EXACT, JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any JSON value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Json, E> {
        Json::read(text).map_err(E::custom)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Json, D::Error> {
        self.visit_str(&Value::deserialize(from)?.to_string())
    }
}

/// For a key whose `null` is a value, and not the key's absence.
pub(crate) fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(from).map(Some)
}
