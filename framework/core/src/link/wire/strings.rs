//! The strings of a frame that need not be Unicode.

use std::borrow::Cow;
use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Bytes in standard, padded base64.
#[derive(Debug)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(with = "String")
)]
pub(super) struct Base64<'a>(pub Cow<'a, [u8]>);

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64<'_> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(RawString(|text| match BASE64.decode(text) {
            Ok(bytes) => Ok(Base64(bytes.into())),
            Err(fault) => Err(format!("not standard base64 ({fault})")),
        }))
    }
}

/// Any text. Hosts quote bad input in their errors, lone surrogates and all, which is no fault of
/// the frame.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Message(pub String);

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(RawString(|text| {
            Ok(Message(String::from_utf8_lossy(text).into_owned()))
        }))
    }
}

/// Converts the bytes of a JSON string that need not be valid Unicode.
struct RawString<T>(fn(&[u8]) -> Result<T, String>);

impl<T> de::Visitor<'_> for RawString<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, text: &[u8]) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }
}
