//! Verifiers that miss one fault, and limits that are misplaced.

use serde_json::{Value, json};

use super::call::Call;
use crate::document::{Item, POLICY};
use crate::failure::{NONCANONICAL, ensure};
use crate::id;
use crate::limits::{LIMITS, Limits};
use crate::output::Output;
use crate::verify::{check_content, read_shape, unframe};

fn state_due(document: &Value) -> Value {
    json!(if document["items"] == json!([]) {
        "EMPTY"
    } else {
        "OPEN"
    })
}

pub(super) fn state_rule_unchecked(call: Call) -> Output {
    call.overlooking_in_json(|document| {
        if matches!(document["frontierState"].as_str(), Some("EMPTY" | "OPEN")) {
            document["frontierState"] = state_due(document);
        }
    })
}

pub(super) fn ready_state_accepted(call: Call) -> Output {
    call.overlooking_in_json(|document| {
        if document["frontierState"] == "READY" {
            document["frontierState"] = state_due(document);
        }
    })
}

pub(super) fn policy_unchecked(call: Call) -> Output {
    call.overlooking(|document| document.inputs.policy = POLICY.to_owned())
}

pub(super) fn universe_id_unchecked(call: Call) -> Output {
    call.verifying(&LIMITS, |value| {
        let mut document = read_shape(&value)?;
        document.seal_under(document.universe_id.clone());
        ensure(json!(document) == value, NONCANONICAL)?;
        document.seal();
        Ok(check_content(&json!(document))?.frontier_state)
    })
}

pub(super) fn item_ids_unchecked(call: Call) -> Output {
    call.overlooking_in_json(|value| {
        if let Ok(mut document) = read_shape(value) {
            for item in &mut document.items {
                item.id = id::ITEM.of(&item.preimage(&document.universe_id));
            }
            *value = json!(document);
        }
    })
}

pub(super) fn frontier_id_unchecked(call: Call) -> Output {
    call.verifying(&LIMITS, |value| {
        let mut document = read_shape(&value)?;
        document.id = id::FRONTIER.of_record(value);
        Ok(check_content(&json!(document))?.frontier_state)
    })
}

pub(super) fn unknown_keys_accepted(call: Call) -> Output {
    call.overlooking_in_json(|value| {
        if let Ok(known) = serde_json::from_value::<crate::document::Document>(value.clone()) {
            *value = json!(known);
        }
    })
}

pub(super) fn next_action_unchecked(call: Call) -> Output {
    let repair = |item: &mut Item| {
        if let Some(first) = item.reasons.first() {
            item.next_action = first.action();
        }
    };
    call.overlooking(|document| document.items.iter_mut().for_each(repair))
}

pub(super) fn span_overflow_accepted(call: Call) -> Output {
    call.overlooking(|document| {
        let span = &mut document.scope.intent_span;
        let wide = |text: &str| {
            text.parse::<u128>()
                .ok()
                .filter(|number| number.to_string() == text)
        };
        if wide(&span.start)
            .zip(wide(&span.end))
            .is_some_and(|(start, end)| start < end)
        {
            (span.start, span.end) = ("0".to_owned(), "1".to_owned());
        }
    })
}

pub(super) fn kind_order_unchecked(call: Call) -> Output {
    call.overlooking(|document| document.items.sort_by_key(|item| item.kind))
}

/// Applies other limits to `verify` and, where they are lower, to JSON results.
pub(super) fn limited(call: Call, edit: impl FnOnce(&mut Limits)) -> Output {
    let mut limits = LIMITS;
    edit(&mut limits);
    let output = call.verifying(&limits, |value| Ok(check_content(&value)?.frontier_state));
    match unframe(&output.stdout).map(|document| limits.check_counts(&document)) {
        Ok(Err(code)) => Output::failure(code),
        _ => output,
    }
}

pub(super) fn only_total_limit_checked(call: Call) -> Output {
    limited(call, |limits| {
        limits.hunk_items = usize::MAX;
        limits.intent_change_items = usize::MAX;
        limits.intent_test_items = usize::MAX;
    })
}
