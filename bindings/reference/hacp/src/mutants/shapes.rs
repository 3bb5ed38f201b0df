//! Mutants of HA-004, which get one aspect of the record shapes wrong.

use serde_json::Value;

use super::Mutant;
use crate::kind::Kind;
use crate::records::{is_well_shaped, shape_of};
use crate::shape::{MAX_ID, MAX_SET_ITEM, Members, Shape};

pub fn all() -> Vec<Mutant> {
    vec![
        lenient("ignores-unknown-kind", |record| Kind::of(record).is_none()),
        lenient("leaves-records-open", |record| {
            passes_after(record, drop_unknown_members)
        }),
        lenient("leaves-nested-objects-open", |record| {
            passes_after(record, drop_nested_unknown_members)
        }),
        Mutant::replacing("HA-004", "counts-utf16-units", |chain| {
            chain
                .records()
                .any(|record| fails_by_length(record, |text| text.encode_utf16().count()))
        }),
        Mutant::replacing("HA-004", "counts-bytes", |chain| {
            chain
                .records()
                .any(|record| fails_by_length(record, str::len))
        }),
    ]
}

/// Accepts the misshapen records that `excuses` picks.
fn lenient(mistake: &str, excuses: fn(&Value) -> bool) -> Mutant {
    Mutant::new(format!("ha-004-{mistake}"), "HA-004", move |trial| {
        let accepts = |record| is_well_shaped(record) || excuses(record);
        trial.verdict_with(|rule| {
            (rule.id == "HA-004" && trial.breaks(rule.id))
                .then(|| !trial.chain.records().all(accepts))
        })
    })
}

fn passes_after(record: &Value, repair: fn(Shape, &mut Value)) -> bool {
    Kind::of(record).map(shape_of).is_some_and(|shape| {
        let mut repaired = record.clone();
        repair(shape, &mut repaired);
        shape.admits(&repaired)
    })
}

fn drop_unknown_members(shape: Shape, value: &mut Value) {
    let is_known = |name: &str| match shape {
        Shape::Digest(_) => matches!(
            name,
            "algorithm" | "canonicalization" | "digestDomain" | "value"
        ),
        _ => members(shape).iter().any(|(known, _)| *known == name),
    };
    if let Some(object) = value.as_object_mut() {
        object.retain(|name, _| is_known(name));
    }
}

fn drop_nested_unknown_members(shape: Shape, value: &mut Value) {
    for &(name, shape) in members(shape) {
        if let Some(member) = value.get_mut(name) {
            drop_unknown_members(shape, member);
            drop_nested_unknown_members(shape, member);
        }
    }
}

fn fails_by_length(record: &Value, length: fn(&str) -> usize) -> bool {
    Kind::of(record)
        .map(shape_of)
        .is_none_or(|shape| !shape.admits(record) || is_too_long(shape, record, length))
}

fn is_too_long(shape: Shape, value: &Value, length: fn(&str) -> usize) -> bool {
    // No measure exceeds the size in bytes, so short strings need no counting.
    let exceeds = |value: &Value, max| {
        value
            .as_str()
            .is_some_and(|text| text.len() > max && length(text) > max)
    };
    match shape {
        Shape::Id => exceeds(value, MAX_ID),
        Shape::Text(max) => exceeds(value, max),
        Shape::Set => value
            .as_array()
            .into_iter()
            .flatten()
            .any(|item| exceeds(item, MAX_SET_ITEM)),
        _ => members(shape)
            .iter()
            .any(|&(name, shape)| is_too_long(shape, &value[name], length)),
    }
}

fn members(shape: Shape) -> Members {
    match shape {
        Shape::Object(members) => members,
        // Both forms of a request have the same member names.
        Shape::Either(forms) => members(forms[0]),
        _ => &[],
    }
}
