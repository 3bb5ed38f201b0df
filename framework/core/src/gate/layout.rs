//! Writes a baseline for a reviewer: a line for each failure, and one for all that passed.

use std::collections::BTreeMap;

use crate::base::gathered;
use crate::base::json::compact;
use crate::model::baseline::{Baseline, Entry, FORMAT, Packed, is_hashed};
use crate::model::report::Status;

/// A longer list of passes, or of skips for one reason, is packed.
const MOST_NAMED: usize = 20;

pub(super) fn text(baseline: &Baseline, suite: &str) -> String {
    let with = |wanted| {
        let entries = baseline.entries.values();
        entries.filter_map(move |(status, entry)| (*status == wanted).then_some(entry))
    };
    let is_long =
        |list: &[&Entry]| list.len() > MOST_NAMED || list.iter().any(|entry| is_hashed(&entry.id));
    let mut by_reason: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in with(Status::Skip) {
        by_reason.entry(&entry.reason).or_default().push(entry);
    }
    let mut named_skips = Vec::new();
    let mut packed_skips = Vec::new();
    for (reason, skips) in &by_reason {
        if is_long(skips) {
            packed_skips.push(compact(&Packed::of(reason, skips)));
        } else {
            named_skips.extend(skips.iter().map(compact));
        }
    }

    let mut members = Vec::new();
    let mut add = |key: &str, value: String| members.push(format!("  \"{key}\": {value}"));
    add("format", compact(&FORMAT));
    add("suite", compact(&suite));
    add("suite_version", compact(&baseline.suite_version));
    let lines_of = |status| with(status).map(compact).collect();
    for (key, lines) in [
        ("failures", lines_of(Status::Fail)),
        ("unverifiable", lines_of(Status::Unverifiable)),
        ("skips", named_skips),
        ("skipped", packed_skips),
    ] {
        if !lines.is_empty() {
            add(key, format!("[\n    {}\n  ]", lines.join(",\n    ")));
        } else if matches!(key, "failures" | "skips") {
            add(key, "[]".to_owned());
        }
    }
    let passes: Vec<_> = with(Status::Pass).collect();
    if is_long(&passes) {
        add("passed", compact(&Packed::of("", &passes)));
    } else {
        let pins = passes.iter().map(|entry| (&entry.id, &entry.fingerprint));
        add("passes", compact(&gathered::<_, BTreeMap<_, _>>(pins)));
    }
    format!("{{\n{}\n}}\n", members.join(",\n"))
}
