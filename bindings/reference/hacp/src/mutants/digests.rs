//! Mutants that compute or compare digests wrongly.

use std::cmp::Ordering;

use serde_json::{Value, json};

use super::{Mutant, Trial};
use crate::chain::{Chain, E};
use crate::condition::Condition::DigestsDiffer;
use crate::digest::{self, Subject};
use crate::kind::{Kind, START_EVIDENCE_DOMAIN};
use crate::rules::Rule;
use crate::{Error, Output, request};

/// Opens a string that stands in for a number's spelling. It is a noncharacter, so text lacks it.
const SPELLING: char = '\u{fdd0}';

/// Rewrites JSON text before it is parsed.
type Respell = fn(&[u8]) -> Vec<u8>;

/// The steps of a digest, one of them wrong.
#[derive(Clone, Copy)]
pub struct Mistake {
    respell: Option<Respell>,
    envelope: fn(&str, &Value) -> Value,
    serialise: fn(&Value) -> String,
}

const FAITHFUL: Mistake = Mistake {
    respell: None,
    envelope: digest::envelope,
    serialise: digest::canonical,
};

pub fn all() -> Vec<Mutant> {
    let serialising = |serialise| Mistake {
        serialise,
        ..FAITHFUL
    };
    let enveloping = |envelope| Mistake {
        envelope,
        ..FAITHFUL
    };
    let as_written = Mistake {
        respell: Some(quote_numbers),
        ..serialising(with_numbers_as_written)
    };
    vec![
        serialising(in_code_point_order).mutant("digest-keys-in-code-point-order"),
        serialising(with_exact_integers).mutant("digest-large-integers-exact"),
        as_written.mutant("digest-numbers-as-written"),
        enveloping(under_stored_domain).mutant("digest-under-stored-domain"),
        enveloping(without_nested_digests).mutant("digest-drops-nested-digests"),
        Mutant::new(
            "digest-references-recomputed",
            "HA-DIGEST",
            with_recomputed_targets,
        ),
        Mutant::new("digest-references-by-value-only", "HA-DIGEST", |trial| {
            trial.verdict_with(|rule| {
                (trial.breaks(rule.id) && compares_digests(rule))
                    .then(|| fails_by_value(rule, &trial.chain))
            })
        }),
        Mutant::new("ha-005-compares-value-only", "HA-005", |trial| {
            let has_wrong_value = |record: &Value| {
                Kind::of(record)
                    .zip(record.get("digest"))
                    .is_some_and(|(kind, stored)| {
                        stored["value"] != digest::recompute(kind.domain(), record)["value"]
                    })
            };
            trial.verdict_with(|rule| {
                (rule.id == "HA-005" && trial.breaks(rule.id))
                    .then(|| trial.chain.records().any(has_wrong_value))
            })
        }),
    ]
}

impl Mistake {
    pub fn digest(self, kind: &str, input: &[u8]) -> Result<String, Error> {
        let mut subject = Subject::parse(kind, input)?;
        if let Some(respell) = self.respell {
            subject = Subject::parse(kind, &respell(input))?;
        }
        Ok(match subject {
            Subject::Sealable { domain, object } => self.hash(&(self.envelope)(domain, &object)),
            Subject::Envelope(envelope) => self.hash(&envelope),
        })
    }

    fn mutant(self, name: &str) -> Mutant {
        let mutant = Mutant::new(name, "HA-DIGEST", move |trial| match self.respell {
            Some(respell) => match request::parse(&respell(&trial.stdin)) {
                Ok(chain) => self.verdict(trial, &chain),
                Err(error) => Output::refusal(&error),
            },
            None => self.verdict(trial, &trial.chain),
        });
        Mutant {
            digest_mistake: Some(self),
            ..mutant
        }
    }

    /// Replaces the two rules that recompute a digest.
    fn verdict(self, trial: &Trial, chain: &Chain) -> Output {
        trial.verdict_with(|rule| match rule.id {
            "HA-005" => Some(chain.records().any(|record| {
                Kind::of(record).and_then(|kind| self.accepts(kind.domain(), record)) == Some(false)
            })),
            "HA-053" => Some(self.accepts(START_EVIDENCE_DOMAIN, chain.part(E)?) != Some(true)),
            _ => None,
        })
    }

    /// `None` if the object has no digest.
    fn accepts(self, domain: &str, object: &Value) -> Option<bool> {
        let stored = object.get("digest")?;
        let envelope = (self.envelope)(domain, object);
        let expected = digest::stored_form(envelope["domain"].as_str()?, &self.hash(&envelope));
        Some(digest::equal(stored, &expected))
    }

    fn hash(self, envelope: &Value) -> String {
        digest::sha256_hex(&(self.serialise)(envelope))
    }
}

fn under_stored_domain(domain: &str, object: &Value) -> Value {
    digest::envelope(
        object["digest"]["digestDomain"].as_str().unwrap_or(domain),
        object,
    )
}

fn without_nested_digests(domain: &str, object: &Value) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(members) => {
                members.remove("digest");
                members.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut envelope = digest::envelope(domain, object);
    strip(&mut envelope);
    envelope
}

fn in_code_point_order(value: &Value) -> String {
    serialise(value, |left, right| left.cmp(right), digest::canonical)
}

fn with_exact_integers(value: &Value) -> String {
    serialise(value, utf16_order, |scalar| {
        if scalar.is_i64() || scalar.is_u64() {
            scalar.to_string()
        } else {
            digest::canonical(scalar)
        }
    })
}

fn with_numbers_as_written(value: &Value) -> String {
    serialise(value, utf16_order, |scalar| {
        match scalar.as_str().and_then(|text| text.strip_prefix(SPELLING)) {
            Some(spelling) => spelling.to_owned(),
            None => digest::canonical(scalar),
        }
    })
}

fn utf16_order(left: &str, right: &str) -> Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

/// RFC 8785, with the order of keys and the form of scalars left open.
fn serialise(
    value: &Value,
    order: fn(&str, &str) -> Ordering,
    scalar: fn(&Value) -> String,
) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items
                .iter()
                .map(|item| serialise(item, order, scalar))
                .collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(left, _), (right, _)| order(left, right));
            let write =
                |(name, member)| format!("{}:{}", json!(name), serialise(member, order, scalar));
            format!(
                "{{{}}}",
                members.into_iter().map(write).collect::<Vec<_>>().join(",")
            )
        }
        _ => scalar(value),
    }
}

/// Turns each number in valid JSON into a marked string, since parsing would lose its spelling.
fn quote_numbers(json: &[u8]) -> Vec<u8> {
    let mut quoted = Vec::with_capacity(json.len());
    let mut rest = json;
    while let Some(first) = rest.first() {
        let is_number = matches!(first, b'-' | b'0'..=b'9');
        let width = match first {
            b'"' => string_width(rest),
            _ if is_number => rest
                .iter()
                .take_while(|byte| b"+-.eE0123456789".contains(byte))
                .count(),
            _ => 1,
        };
        let (token, tail) = rest.split_at(width);
        if is_number {
            quoted.extend_from_slice(format!("\"{SPELLING}{}\"", token.escape_ascii()).as_bytes());
        } else {
            quoted.extend_from_slice(token);
        }
        rest = tail;
    }
    quoted
}

/// The size of the string that `json` starts with, quotes included.
fn string_width(json: &[u8]) -> usize {
    let mut end = 1;
    while json[end] != b'"' {
        end += if json[end] == b'\\' { 2 } else { 1 };
    }
    end + 1
}

/// Compares references with what their targets' digests ought to be, not with the stored ones.
fn with_recomputed_targets(trial: &Trial) -> Output {
    if !trial.breaks("HA-005")
        && trial
            .chain
            .records()
            .all(|record| record.get("digest").is_some())
    {
        return trial.verdict_with(|_| None);
    }
    let mut resealed = trial.chain.clone();
    for entry in &mut resealed.entries {
        if let Some(kind) = Kind::of(&entry.record) {
            entry.record["digest"] = digest::recompute(kind.domain(), &entry.record);
        }
    }
    trial.verdict_with(|rule| compares_digests(rule).then(|| rule.is_broken_by(&resealed)))
}

fn compares_digests(rule: &Rule) -> bool {
    rule.fails_when
        .iter()
        .any(|condition| matches!(condition, DigestsDiffer(..)))
}

fn fails_by_value(rule: &Rule, chain: &Chain) -> bool {
    let value = |member| chain.get(member)?.get("value");
    rule.fails_when.iter().any(|&condition| match condition {
        DigestsDiffer(left, right) => value(left).is_none() || value(left) != value(right),
        _ => condition.holds(chain),
    })
}
