//! The inclusive limits on a document (CF-V0-023).

use serde_json::Value;

use crate::failure::{EXHAUSTED, Result, ensure};

pub(crate) struct Limits {
    pub hunk_items: usize,
    pub intent_change_items: usize,
    pub intent_test_items: usize,
    pub total_items: usize,
    pub related_ids_per_item: usize,
    pub reasons_per_item: usize,
    /// Counts the final LF.
    pub output_bytes: usize,
}

pub(crate) const LIMITS: Limits = Limits {
    hunk_items: 2_048,
    intent_change_items: 256,
    intent_test_items: 256,
    total_items: 2_560,
    related_ids_per_item: 64,
    reasons_per_item: 32,
    output_bytes: 4_194_304,
};

impl Limits {
    pub(crate) fn check_size(&self, document: &[u8]) -> Result<()> {
        ensure(document.len() <= self.output_bytes, EXHAUSTED)
    }

    /// Counts in plain JSON, so that an excess is reported whatever else is wrong.
    pub(crate) fn check_counts(&self, document: &Value) -> Result<()> {
        let items = elements(&document["items"]);
        let of_kind = |kind: &str| items.iter().filter(|item| item["kind"] == kind).count();
        let longest = |key: &str| {
            items
                .iter()
                .map(|item| elements(&item[key]).len())
                .max()
                .unwrap_or(0)
        };
        let within = items.len() <= self.total_items
            && of_kind("HUNK_BASIS") <= self.hunk_items
            && of_kind("INTENT_CHANGE") <= self.intent_change_items
            && of_kind("INTENT_TEST") <= self.intent_test_items
            && longest("relatedIds") <= self.related_ids_per_item
            && longest("reasons") <= self.reasons_per_item;
        ensure(within, EXHAUSTED)
    }
}

fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
