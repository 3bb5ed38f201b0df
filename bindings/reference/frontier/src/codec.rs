//! The frontier codec (CF-V0-019).

use std::fmt;

use serde_json::Value;

use crate::json::Dialect;

/// Why [`canonicalize`] or [`identify`](crate::identify) refused its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// An object has the same key twice, once escapes are decoded.
    DuplicateKey,
    /// The bytes are not UTF-8.
    InvalidUtf8,
    /// The bytes start with a byte order mark.
    Bom,
    /// An escape names half of a surrogate pair.
    UnpairedSurrogate,
    /// There is a number; the codec spells integers as strings.
    NumberForbidden,
    /// The text is not JSON, or nests more than 512 deep.
    Syntax,
    /// From `identify` only: the preimage parses, but is not its own encoding.
    Noncanonical,
    /// From `identify` only: the kind is not `universe`, `item` or `frontier`.
    UnknownKind,
}

impl Rejection {
    /// The variant's name in kebab case, such as `duplicate-key`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::DuplicateKey => "duplicate-key",
            Self::InvalidUtf8 => "invalid-utf8",
            Self::Bom => "bom",
            Self::UnpairedSurrogate => "unpaired-surrogate",
            Self::NumberForbidden => "number-forbidden",
            Self::Syntax => "syntax",
            Self::Noncanonical => "noncanonical",
            Self::UnknownKind => "unknown-kind",
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.label())
    }
}

impl std::error::Error for Rejection {}

/// Re-encodes JSON in the one spelling that CF-V0-019 allows, with no final LF.
pub fn canonicalize(bytes: &[u8]) -> Result<Vec<u8>, Rejection> {
    Ok(Dialect::Frontier.encode(&Dialect::Frontier.parse(bytes)?))
}

/// Parses bytes that must already be canonical.
pub(crate) fn parse_canonical(bytes: &[u8]) -> Result<Value, Rejection> {
    let value = Dialect::Frontier.parse(bytes)?;
    (Dialect::Frontier.encode(&value) == bytes)
        .then_some(value)
        .ok_or(Rejection::Noncanonical)
}
