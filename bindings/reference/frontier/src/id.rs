//! Digests, and the content ids of the frontier and of its inputs.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::codec::{Rejection, parse_canonical};
use crate::grammar::is_digest;
use crate::json::Dialect;

/// One kind of id: a prefix, then the digest of a domain, a NUL and an encoded value.
pub(crate) struct Scheme {
    pub prefix: &'static str,
    pub domain: Option<&'static str>,
    dialect: Dialect,
}

pub(crate) const UNIVERSE: Scheme =
    frontier("frontier-universe:sha256:", "corvint-frontier-universe/0");
pub(crate) const ITEM: Scheme = frontier("frontier-item:sha256:", "corvint-frontier-item/0");
pub(crate) const FRONTIER: Scheme = frontier("frontier:sha256:", "corvint-frontier/0");

pub(crate) const HUNK: Scheme = upstream("hunk:sha256:", None);
pub(crate) const EVIDENCE: Scheme = upstream("evidence:sha256:", None);
pub(crate) const CLAIM: Scheme = upstream("claim:sha256:", None);
pub(crate) const EXECUTION_KEY: Scheme = upstream("", Some("corvint-test-execution-key/0"));
pub(crate) const UNIT: Scheme = upstream("test-unit:sha256:", Some("corvint-test-unit/0"));
pub(crate) const ROW: Scheme = upstream("test-row:sha256:", Some("corvint-junit-row/0"));
pub(crate) const TCQ: Scheme = upstream("tcq:sha256:", Some("corvint-tcq/0"));
pub(crate) const COMMAND: Scheme = upstream(
    "test-command:sha256:",
    Some("corvint-test-command/0.1-experimental"),
);
pub(crate) const OBSERVATION: Scheme = upstream(
    "test-observation:sha256:",
    Some("corvint-test-observation/0.1-experimental"),
);

const fn frontier(prefix: &'static str, domain: &'static str) -> Scheme {
    Scheme {
        prefix,
        domain: Some(domain),
        dialect: Dialect::Frontier,
    }
}

const fn upstream(prefix: &'static str, domain: Option<&'static str>) -> Scheme {
    Scheme {
        prefix,
        domain,
        dialect: Dialect::Upstream,
    }
}

impl Scheme {
    pub(crate) fn named(kind: &str) -> Result<Self, Rejection> {
        match kind {
            "universe" => Ok(UNIVERSE),
            "item" => Ok(ITEM),
            "frontier" => Ok(FRONTIER),
            _ => Err(Rejection::UnknownKind),
        }
    }

    pub(crate) fn of_encoded(&self, preimage: &[u8]) -> String {
        let mut hasher = Sha256::new();
        if let Some(domain) = self.domain {
            hasher.update(domain);
            hasher.update([0]);
        }
        hasher.update(preimage);
        format!("{}{:x}", self.prefix, hasher.finalize())
    }

    pub(crate) fn of(&self, preimage: &Value) -> String {
        self.of_encoded(&self.dialect.encode(preimage))
    }

    /// The id of a record, which covers every member but `id`.
    pub(crate) fn of_record(&self, mut record: Value) -> String {
        if let Some(members) = record.as_object_mut() {
            members.remove("id");
        }
        self.of(&record)
    }

    pub(crate) fn seals(&self, record: &Value) -> bool {
        record["id"] == self.of_record(record.clone())
    }

    pub(crate) fn is_well_formed(&self, id: &str) -> bool {
        id.strip_prefix(self.prefix).is_some_and(is_digest)
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Computes the `universe` (CF-V0-006), `item` (CF-V0-007) or `frontier` (CF-V0-019) id of an
/// encoded preimage. The bytes must be canonical, with no final LF; their shape is not checked.
pub fn identify(kind: &str, preimage: &[u8]) -> Result<String, Rejection> {
    let scheme = Scheme::named(kind)?;
    parse_canonical(preimage)?;
    Ok(scheme.of_encoded(preimage))
}
