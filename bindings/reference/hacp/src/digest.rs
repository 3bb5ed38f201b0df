//! Digests: SHA-256 over the RFC 8785 form of a record in its domain's envelope.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::kind::{Kind, START_EVIDENCE_DOMAIN};

pub const ALGORITHM: &str = "sha256";
pub const CANONICALIZATION: &str = "json-rfc8785-jcs";

/// Computes a digest value, in lower-case hex, from JSON text.
///
/// | `kind` | `input` | Domain |
/// |---|---|---|
/// | `record` | A record, with or without its own `digest` | Follows `recordKind` |
/// | `start-evidence` | A `startEvidence` object, likewise | That of start evidence |
/// | `envelope` | `{"domain": ..., "record": ...}`, hashed as it is | As given |
///
/// # Errors
///
/// If `kind` is none of these or `input` is not what it calls for, as when `recordKind` is missing
/// or unknown. A lone surrogate or a number too large for a double is an error too.
pub fn digest(kind: &str, input: &[u8]) -> Result<String, Error> {
    Ok(match Subject::parse(kind, input)? {
        Subject::Sealable { domain, object } => hash(&envelope(domain, &object)),
        Subject::Envelope(envelope) => hash(&envelope),
    })
}

/// What a caller asks to have digested.
pub enum Subject {
    Sealable { domain: &'static str, object: Value },
    Envelope(Value),
}

impl Subject {
    pub fn parse(kind: &str, input: &[u8]) -> Result<Self, Error> {
        let object: Value = serde_json::from_slice(input).map_err(Error::unreadable)?;
        if !object.is_object() {
            return Err(Error::new("the input to a digest must be a JSON object"));
        }
        match kind {
            "record" => match Kind::of(&object) {
                Some(kind) => Ok(Self::Sealable {
                    domain: kind.domain(),
                    object,
                }),
                None => Err(Error::new(
                    "`recordKind` is missing or unknown; give one of the seven kinds, \
                     such as `hacp.v0_3_candidate.task_packet`",
                )),
            },
            "start-evidence" => Ok(Self::Sealable {
                domain: START_EVIDENCE_DOMAIN,
                object,
            }),
            "envelope" if object["domain"].is_string() && object.get("record").is_some() => {
                Ok(Self::Envelope(object))
            }
            "envelope" => Err(Error::new(
                "an envelope needs a string `domain` and a `record`",
            )),
            _ => Err(Error::new(format!(
                "unknown digest kind `{kind}`; use `record`, `start-evidence` or `envelope`"
            ))),
        }
    }
}

/// Pairs `domain` with everything in `object` but its own top-level digest.
pub fn envelope(domain: &str, object: &Value) -> Value {
    let mut record = object.clone();
    if let Some(members) = record.as_object_mut() {
        members.remove("digest");
    }
    Value::Object(Map::from_iter([
        ("domain".into(), domain.into()),
        ("record".into(), record),
    ]))
}

pub fn hash(envelope: &Value) -> String {
    sha256_hex(&canonical(envelope))
}

/// The RFC 8785 form, in which every number is a double, even an integer beyond 2^53.
pub fn canonical(value: &Value) -> String {
    serde_json_canonicalizer::to_string(value).expect("parsed JSON has no NaN and no repeated key")
}

pub fn sha256_hex(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// The digest object that stores `value` under `domain`.
pub fn stored_form(domain: &str, value: &str) -> Value {
    serde_json::json!({
        "algorithm": ALGORITHM,
        "canonicalization": CANONICALIZATION,
        "digestDomain": domain,
        "value": value,
    })
}

/// The digest object that `object` ought to carry.
pub fn recompute(domain: &str, object: &Value) -> Value {
    stored_form(domain, &hash(&envelope(domain, object)))
}

/// Only the four members count: a fifth is a fault of shape, not of identity.
pub fn equal(left: &Value, right: &Value) -> bool {
    let members = ["algorithm", "canonicalization", "digestDomain", "value"];
    left.is_object()
        && right.is_object()
        && members.iter().all(|name| left.get(name) == right.get(name))
}
