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
        baseline
            .entries
            .values()
            .filter(move |(status, _)| *status == wanted)
            .map(|(_, entry)| entry)
    };
    let is_long =
        |list: &[&Entry]| list.len() > MOST_NAMED || list.iter().any(|entry| is_hashed(&entry.id));
    let mut by_reason: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    with(Status::Skip).for_each(|entry| by_reason.entry(&entry.reason).or_default().push(entry));
    let (long, short): (Vec<_>, Vec<_>) = by_reason.iter().partition(|(_, skips)| is_long(skips));

    let lists: [(&str, Vec<String>); 4] = [
        ("failures", with(Status::Fail).map(compact).collect()),
        (
            "unverifiable",
            with(Status::Unverifiable).map(compact).collect(),
        ),
        (
            "skips",
            short
                .into_iter()
                .flat_map(|(_, skips)| skips)
                .map(compact)
                .collect(),
        ),
        (
            "skipped",
            long.into_iter()
                .map(|(reason, skips)| compact(&Packed::of(reason, skips)))
                .collect(),
        ),
    ];
    let mut members = vec![
        ("format", compact(&FORMAT)),
        ("suite", compact(&suite)),
        ("suite_version", compact(&baseline.suite_version)),
    ];
    for (key, lines) in lists {
        match key {
            _ if !lines.is_empty() => {
                members.push((key, format!("[\n    {}\n  ]", lines.join(",\n    "))))
            }
            "failures" | "skips" => members.push((key, "[]".to_owned())),
            _ => {}
        }
    }
    let passes: Vec<_> = with(Status::Pass).collect();
    members.push(match is_long(&passes) {
        true => ("passed", compact(&Packed::of("", &passes))),
        false => {
            let pins: BTreeMap<_, _> =
                gathered(passes.iter().map(|entry| (&entry.id, &entry.fingerprint)));
            ("passes", compact(&pins))
        }
    });
    let members: Vec<_> = members
        .iter()
        .map(|(key, value)| format!("  \"{key}\": {value}"))
        .collect();
    format!("{{\n{}\n}}\n", members.join(",\n"))
}
