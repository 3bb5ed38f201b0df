//! Verifiers that miss one rule about a document's keys and values.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, set_reasons};
use crate::document::{Document, Item};
use crate::grammar::is_oid;
use crate::id;
use crate::output::Output;
use crate::vocabulary::Reason;

fn overlooking_in_items(call: Call, repair: fn(&mut Item)) -> Output {
    call.overlooking(|document| document.items.iter_mut().for_each(repair))
}

/// For faults that an [`Item`] cannot hold.
fn overlooking_in_json_items(call: Call, repair: fn(&mut Value)) -> Output {
    call.overlooking_in_json(|value| {
        value
            .get_mut("items")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(repair);
    })
}

/// Only the top object is closed.
pub(super) fn nested_unknown_keys_accepted(call: Call) -> Output {
    call.overlooking_in_json(|value| {
        if let Ok(known) = Document::deserialize(&*value) {
            value["inputs"] = json!(known.inputs);
            value["scope"] = json!(known.scope);
            value["items"] = json!(known.items);
        }
    })
}

/// Reads an absent list as an empty one.
pub(super) fn missing_related_ids_accepted(call: Call) -> Output {
    overlooking_in_json_items(call, |item| {
        if let Some(members) = item.as_object_mut() {
            members.entry("relatedIds").or_insert_with(|| json!([]));
        }
    })
}

pub(super) fn repeated_reason_accepted(call: Call) -> Output {
    overlooking_in_items(call, |item| item.reasons.dedup())
}

/// The reason that is listed first must still fit the rest of the item.
pub(super) fn reason_order_unchecked(call: Call) -> Output {
    overlooking_in_items(call, |item| {
        let mut first_only = item.clone();
        set_reasons(
            &mut first_only,
            item.reasons.iter().copied().take(1).collect(),
        );
        let mut normal = item.clone();
        set_reasons(&mut normal, item.reasons.clone());
        let first_fits = *item
            == Item {
                id: item.id.clone(),
                reasons: item.reasons.clone(),
                ..first_only
            };
        if first_fits && normal.reasons.len() == item.reasons.len() {
            *item = normal;
        }
    })
}

/// Looks up only the first reason, which it needs for the action.
pub(super) fn later_unknown_reason_accepted(call: Call) -> Output {
    overlooking_in_json_items(call, |item| {
        if let Some(reasons) = item.get_mut("reasons").and_then(Value::as_array_mut) {
            retain_after_first(reasons, |reason| {
                !reason.is_string() || Reason::deserialize(reason).is_ok()
            });
        }
    })
}

/// Holds only the first reason against the kind.
pub(super) fn later_foreign_reason_accepted(call: Call) -> Output {
    overlooking_in_items(call, |item| {
        retain_after_first(&mut item.reasons, |reason| {
            reason.authority(item.kind).is_some()
        })
    })
}

fn retain_after_first<T>(list: &mut Vec<T>, keep: impl Fn(&T) -> bool) {
    let mut is_first = true;
    list.retain(|element| std::mem::take(&mut is_first) || keep(element));
}

pub(super) fn tcq_id_unchecked(call: Call) -> Output {
    call.overlooking(|document| document.inputs.tcq_id = id::TCQ.of(&Value::Null))
}

/// Takes the format from the OIDs when it does not know the name.
pub(super) fn unknown_object_format_accepted(call: Call) -> Output {
    call.overlooking(|Document { scope, .. }| {
        if !matches!(scope.object_format.as_str(), "sha1" | "sha256") {
            scope.object_format = if scope.base_revision.len() == 40 {
                "sha1"
            } else {
                "sha256"
            }
            .to_owned();
        }
    })
}

/// Takes an OID of either width under either format.
pub(super) fn oid_width_unchecked(call: Call) -> Output {
    call.overlooking(|Document { scope, .. }| {
        let width = if scope.object_format == "sha1" {
            40
        } else {
            64
        };
        for oid in [
            &mut scope.base_revision,
            &mut scope.target_revision,
            &mut scope.intent_blob_oid,
        ] {
            if is_oid(oid) {
                *oid = "0".repeat(width);
            }
        }
    })
}

pub(super) fn intent_path_unchecked(call: Call) -> Output {
    call.overlooking(|document| document.scope.intent_path = "intent.md".to_owned())
}
