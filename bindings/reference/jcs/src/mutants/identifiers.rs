//! Wrong content ids and thumbprints.

use sha2::{Digest, Sha256};

use super::{Mutant, Outcome, Replacement};
use crate::digest::{sha256_base64url, sha256_hex};
use crate::jwk::Key;
use crate::value::Member;
use crate::{canonicalize, content_id, thumbprint, writer};

const CONSTRUCTION: &str = "JWK-3";
const REQUIRED: &str = "JWK-3.2";
const ESCAPES: &str = "JWK-3.3";

pub(super) const MUTANTS: &[Mutant] = &[
    content_hasher("id-hashes-raw-input", |input| {
        canonicalize(input).map(|_| sha256_hex(input))
    }),
    content_hasher("id-in-upper-case", |input| {
        Ok(content_id(input)?.to_uppercase())
    }),
    content_hasher("id-drops-leading-zeros", |input| {
        Ok(content_id(input)?.trim_start_matches('0').to_owned())
    }),
    content_hasher("id-leaves-bytes-unpadded", |input| {
        Ok(Sha256::digest(canonicalize(input)?)
            .iter()
            .map(|byte| format!("{byte:x}"))
            .collect())
    }),
    content_hasher("id-hashes-first-64-kib", |input| {
        let mut canonical = canonicalize(input)?;
        canonical.truncate(64 * 1024);
        Ok(sha256_hex(&canonical))
    }),
    thumbprinter("thumbprint-padded", CONSTRUCTION, |input| {
        Ok(thumbprint(input)? + "=")
    }),
    thumbprinter("thumbprint-in-standard-base64", CONSTRUCTION, |input| {
        Ok(thumbprint(input)?.replace('-', "+").replace('_', "/"))
    }),
    thumbprinter("thumbprint-keeps-member-order", CONSTRUCTION, |input| {
        let spell = |member: &Member| {
            format!(
                "\"{}\":{}",
                member.name.content,
                writer::write(&member.value)
            )
        };
        let members: Vec<String> = required_part(input)?.members.iter().map(spell).collect();
        Ok(hash_object(&members))
    }),
    thumbprinter("thumbprint-keeps-private-members", REQUIRED, |input| {
        keeping_also(input, &["d", "p", "q", "dp", "dq", "qi"])
    }),
    thumbprinter("thumbprint-keeps-kid", REQUIRED, |input| {
        keeping_also(input, &["kid"])
    }),
    thumbprinter("thumbprint-keeps-alg", REQUIRED, |input| {
        keeping_also(input, &["alg"])
    }),
    thumbprinter(
        "thumbprint-keeps-members-of-other-types",
        REQUIRED,
        |input| keeping_also(input, &["crv", "e", "k", "n", "x", "y"]),
    ),
    thumbprinter("thumbprint-omits-y", REQUIRED, |input| {
        let mut key = required_part(input)?;
        key.retain(|name| name != "y");
        Ok(hash(&key.write()))
    }),
    thumbprinter("thumbprint-skips-missing-members", REQUIRED, |input| {
        let mut key = Key::read(input)?;
        let mut present = key.required_names()?.to_vec();
        present.retain(|name| {
            key.members
                .iter()
                .any(|member| member.name.content == *name)
        });
        key.check_members(&present)?;
        key.retain(|name| present.contains(&name));
        Ok(hash(&key.write()))
    }),
    thumbprinter("thumbprint-hashes-needed-escapes", ESCAPES, |input| {
        let mut key = Key::read(input)?;
        let required = key.required_names()?;
        required
            .iter()
            .try_for_each(|name| key.string(name).map(drop))?;
        key.retain(|name| required.contains(&name));
        Ok(hash(&key.write()))
    }),
    thumbprinter("thumbprint-copies-input-escapes", ESCAPES, |input| {
        let key = required_part(input)?;
        let mut members = Vec::new();
        for name in key.required_names()? {
            // A checked value holds no quote, so the next one closes it.
            let source = String::from_utf8_lossy(&input[key.string(name)?.offset + 1..]);
            let spelling = source.split('"').next().unwrap_or_default();
            members.push(format!("\"{name}\":\"{spelling}\""));
        }
        Ok(hash_object(&members))
    }),
];

type Hasher = fn(&[u8]) -> Outcome<String>;

const fn content_hasher(name: &'static str, run: Hasher) -> Mutant {
    Mutant {
        name,
        breaks: "ID-content",
        replaces: Replacement::ContentId(run),
    }
}

const fn thumbprinter(name: &'static str, breaks: &'static str, run: Hasher) -> Mutant {
    Mutant {
        name,
        breaks,
        replaces: Replacement::Thumbprint(run),
    }
}

/// The key's required members, checked and in source order.
fn required_part(input: &[u8]) -> Outcome<Key> {
    trimmed(input, &[])
}

fn keeping_also(input: &[u8], extra: &[&str]) -> Outcome<String> {
    Ok(hash(&trimmed(input, extra)?.write()))
}

fn trimmed(input: &[u8], extra: &[&str]) -> Outcome<Key> {
    let mut key = Key::read(input)?;
    let required = key.required_names()?;
    key.check_members(required)?;
    key.retain(|name| required.contains(&name) || extra.contains(&name));
    Ok(key)
}

fn hash_object(members: &[String]) -> String {
    hash(&format!("{{{}}}", members.join(",")))
}

fn hash(text: &str) -> String {
    sha256_base64url(text.as_bytes())
}
