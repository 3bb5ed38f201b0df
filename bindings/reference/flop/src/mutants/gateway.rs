//! Faults in the gateway's model list. Each is in the last entry, where a check that stops early would miss it.

use serde_json::{Value, json};

use super::Mutant;
use crate::edit::{Edit, items, remove};

pub(super) fn mutants() -> Vec<Mutant> {
    let contract = |fault, edit| Mutant::new("gateway-contract", fault, edit);
    let expiry = |fault, edit| Mutant::new("price-source-expiry", fault, edit);
    vec![
        contract(
            "envelope-not-a-list",
            Edit::model_list(|list| list["object"] = json!("catalogue")),
        ),
        contract(
            "created-as-text",
            last_model(|model| model["created"] = json!("yesterday")),
        ),
        contract(
            "owner-missing",
            last_model(|model| remove(model, "owned_by")),
        ),
        expiry(
            "one-ms-long",
            last_price("2026-01-01T00:00:00.000Z", "2026-01-01T00:02:00.001Z"),
        ),
        expiry(
            "one-ms-short",
            last_price("2026-01-01T00:00:00.001Z", "2026-01-01T00:02:00.000Z"),
        ),
        expiry(
            "one-day-long",
            last_price("2026-01-01T00:00:00.000Z", "2026-01-02T00:02:00.000Z"),
        ),
        expiry(
            "backwards",
            last_price("2026-01-01T00:02:00.000Z", "2026-01-01T00:00:00.000Z"),
        ),
        expiry(
            "unparsable-time",
            last_price("2026-01-01T00:00:00.000Z", "in two minutes"),
        ),
    ]
}

fn last_model(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Edit {
    Edit::model_list(move |list| items(&mut list["data"]).rev().take(1).for_each(&change))
}

fn last_price(effective_at: &'static str, expires_at: &'static str) -> Edit {
    last_model(move |model| {
        if let Some(source) = items(&mut model["x-flop"]["price_sources"]).next_back() {
            source["effective_at"] = json!(effective_at);
            source["expires_at"] = json!(expires_at);
        }
    })
}
