//! The suite's own RFC 8785 writer and record digests.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(crate) const START_EVIDENCE: &str = "successor-start-evidence";

/// The kinds that have a domain, in the order in which manifests list them.
pub(crate) const KINDS: [&str; 8] = [
    "task-packet",
    "human-decision",
    "consumption-receipt",
    "continuation-context",
    "agent-report",
    "review-finding",
    "stop-response",
    START_EVIDENCE,
];

pub(crate) fn domain(kind: &str) -> String {
    format!("io.hacp.{kind}.v0.3-candidate")
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(crate) fn canonical(value: &Value) -> String {
    match value {
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(canonical).collect::<Vec<_>>().join(",")
        ),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            let members = members
                .iter()
                .map(|(name, value)| format!("{}:{}", json!(name), canonical(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        Value::Number(number) => ryu_js::Buffer::new()
            .format(number.as_f64().unwrap_or(f64::NAN))
            .to_owned(),
        // serde_json escapes strings just as RFC 8785 does.
        other => other.to_string(),
    }
}

/// The text that is hashed.
pub(crate) fn preimage(kind: &str, record: &Value) -> String {
    let mut record = record.clone();
    if let Some(members) = record.as_object_mut() {
        members.remove("digest");
    }
    canonical(&json!({ "domain": domain(kind), "record": record }))
}

pub(crate) fn seal(kind: &str, record: &mut Value) {
    let digest = json!({
        "algorithm": "sha256", "canonicalization": "json-rfc8785-jcs",
        "digestDomain": domain(kind), "value": sha256(preimage(kind, record)),
    });
    if let Some(members) = record.as_object_mut() {
        members.insert("digest".to_owned(), digest);
    }
}
