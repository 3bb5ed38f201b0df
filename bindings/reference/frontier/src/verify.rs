//! The verifier of a candidate document. It needs no repository.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::codec::parse_canonical;
use crate::document::{Document, Inputs, Item, POLICY, PROFILE, Scope};
use crate::failure::{NONCANONICAL, Result, ensure};
use crate::grammar::{SIDECAR, decimal, is_digest, is_hex, is_path};
use crate::id;
use crate::limits::LIMITS;

pub(crate) fn verify(candidate: &[u8]) -> Result<Document> {
    LIMITS.check_size(candidate)?;
    let value = unframe(candidate)?;
    LIMITS.check_counts(&value)?;
    check_content(&value)
}

/// A complete document is canonical bytes and one LF (CF-V0-019).
pub(crate) fn unframe(candidate: &[u8]) -> Result<Value> {
    let encoded = candidate.strip_suffix(b"\n").ok_or(NONCANONICAL)?;
    parse_canonical(encoded).map_err(|_| NONCANONICAL)
}

pub(crate) fn check_content(value: &Value) -> Result<Document> {
    let document = read_shape(value)?;
    let valid = document.profile == PROFILE
        && inputs_are_valid(&document.inputs)
        && scope_is_valid(&document.scope)
        && items_are_valid(&document.items)
        && is_sealed(&document);
    valid.then_some(document).ok_or(NONCANONICAL)
}

pub(crate) fn read_shape(value: &Value) -> Result<Document> {
    let document = Document::deserialize(value).map_err(|_| NONCANONICAL)?;
    // Serde skips unknown keys and takes an array for a struct; neither survives the way back.
    ensure(json!(document) == *value, NONCANONICAL)?;
    Ok(document)
}

fn inputs_are_valid(inputs: &Inputs) -> bool {
    inputs.policy == POLICY
        && is_digest(&inputs.cem_sha256)
        && is_digest(&inputs.lrf_sha256)
        && is_digest(&inputs.ocm_sha256)
        && id::TCQ.is_well_formed(&inputs.tcq_id)
}

fn scope_is_valid(scope: &Scope) -> bool {
    let width = match scope.object_format.as_str() {
        "sha1" => 40,
        "sha256" => 64,
        _ => return false,
    };
    let span = decimal(&scope.intent_span.start).zip(decimal(&scope.intent_span.end));
    span.is_some_and(|(start, end)| start < end)
        && is_hex(&scope.base_revision, width)
        && is_hex(&scope.target_revision, width)
        && is_hex(&scope.intent_blob_oid, width)
        && is_digest(&scope.intent_span_sha256)
        && is_digest(&scope.patch_sha256)
        && is_path(&scope.intent_path)
        && scope.excluded_path == SIDECAR
}

/// Order within a kind follows the patch and the requirements, which a document does not hold.
fn items_are_valid(items: &[Item]) -> bool {
    let mut seen = BTreeSet::new();
    items.is_sorted_by_key(|item| item.kind)
        && items
            .iter()
            .all(|item| is_normal(item) && seen.insert((item.kind, &item.subject_id)))
}

fn is_normal(item: &Item) -> bool {
    Item::new(
        item.kind,
        &item.subject_id,
        item.reasons.clone(),
        item.related_ids.clone(),
    )
    .is_some_and(|normal| {
        *item
            == Item {
                id: item.id.clone(),
                ..normal
            }
    })
}

/// The state rule (CF-V0-004) and all three kinds of id.
fn is_sealed(document: &Document) -> bool {
    let mut sealed = document.clone();
    sealed.seal();
    sealed == *document
}
