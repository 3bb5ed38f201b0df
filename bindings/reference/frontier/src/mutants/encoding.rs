//! Wrong codecs and wrong id functions.

use serde_json::{Value, json};

use crate::codec::parse_canonical;
use crate::id::{self, Scheme};
use crate::json::{BOM, Dialect};
use crate::{Rejection, canonicalize, identify};

type Encoded = Result<Vec<u8>, Rejection>;
type Identified = Result<String, Rejection>;

pub(super) fn utf16_key_order(bytes: &[u8]) -> Encoded {
    fn encode(value: &Value) -> Vec<u8> {
        let (open, parts, close): (_, Vec<_>, _) = match value {
            Value::Array(items) => (b"[", items.iter().map(encode).collect(), b"]"),
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members
                    .sort_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
                let member = |(key, value)| [encode(&json!(key)), encode(value)].join(&b':');
                (b"{", members.into_iter().map(member).collect(), b"}")
            }
            scalar => return Dialect::Frontier.encode(scalar),
        };
        [&open[..], &parts.join(&b','), close].concat()
    }
    Ok(encode(&Dialect::Frontier.parse(bytes)?))
}

pub(super) fn last_duplicate_wins(bytes: &[u8]) -> Encoded {
    match (canonicalize(bytes), serde_json::from_slice(bytes)) {
        (Err(Rejection::DuplicateKey), Ok(merged)) => {
            canonicalize(&Dialect::Frontier.encode(&merged))
        }
        (outcome, _) => outcome,
    }
}

pub(super) fn short_escapes(bytes: &[u8]) -> Encoded {
    Ok(Dialect::Upstream.encode(&Dialect::Frontier.parse(bytes)?))
}

pub(super) fn line_separator_escaped(bytes: &[u8]) -> Encoded {
    Ok(String::from_utf8_lossy(&canonicalize(bytes)?)
        .replace('\u{2028}', "\\u2028")
        .into_bytes())
}

pub(super) fn integers_accepted(bytes: &[u8]) -> Encoded {
    canonicalize(bytes).or_else(|_| Ok(Dialect::Frontier.encode(&Dialect::Upstream.parse(bytes)?)))
}

pub(super) fn bom_skipped(bytes: &[u8]) -> Encoded {
    canonicalize(bytes.strip_prefix(BOM).unwrap_or(bytes))
}

pub(super) fn invalid_utf8_replaced(bytes: &[u8]) -> Encoded {
    canonicalize(String::from_utf8_lossy(bytes).as_bytes())
}

pub(super) fn universe_domain_unterminated(kind: &str, preimage: &[u8]) -> Identified {
    if kind != "universe" {
        return identify(kind, preimage);
    }
    parse_canonical(preimage)?;
    let domain = id::UNIVERSE.domain.unwrap_or_default().as_bytes();
    Ok(format!(
        "{}{}",
        id::UNIVERSE.prefix,
        id::digest(&[domain, preimage].concat())
    ))
}

pub(super) fn item_id_in_universe_domain(kind: &str, preimage: &[u8]) -> Identified {
    if kind != "item" {
        return identify(kind, preimage);
    }
    Ok(identify("universe", preimage)?.replace(id::UNIVERSE.prefix, id::ITEM.prefix))
}

pub(super) fn frontier_id_hashes_lf(kind: &str, preimage: &[u8]) -> Identified {
    if kind != "frontier" {
        return identify(kind, preimage);
    }
    parse_canonical(preimage)?;
    Ok(id::FRONTIER.of_encoded(&[preimage, b"\n"].concat()))
}

pub(super) fn noncanonical_preimage_hashed(kind: &str, preimage: &[u8]) -> Identified {
    canonicalize(preimage)?;
    Ok(Scheme::named(kind)?.of_encoded(preimage))
}
