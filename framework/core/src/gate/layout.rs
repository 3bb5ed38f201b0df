//! Writes a baseline so that a fix changes only the lines of the cases that it fixes.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use crate::base::json::compact;
use crate::model::baseline::{Baseline, Entry, FORMAT, Recorded, Section, Term};
use crate::model::fingerprint::listed_id;

/// More skips for one reason than this share a line.
const MOST_NAMED: usize = 20;
/// About this many cases share a line of `seen`.
const CASES_A_LINE: u8 = 16;

pub(super) fn text(baseline: &Baseline, suite: &str) -> String {
    let mut members = vec![
        member("format", &compact(&FORMAT)),
        member("suite", &compact(&suite)),
        member("suite_version", &compact(&baseline.suite_version)),
    ];
    members.extend(lists(&baseline.common));
    let mut labels = Vec::new();
    for (label, section) in &baseline.labels {
        let mut own = lists(section);
        let passes = section
            .entries()
            .filter(|entry| entry.recorded == Recorded::Pass);
        own.push(member("seen", &seen(passes.chain(shared_skips(section)))));
        labels.push(member(label, &block('{', &own, ",\n", '}')));
    }
    if !labels.is_empty() {
        members.push(member("labels", &block('{', &labels, ",\n", '}')));
    }
    // It lists the failures too, so that fixing one leaves it as it is.
    members.push(member("seen", &seen(baseline.common.entries())));
    block('{', &members, ",\n", '}') + "\n"
}

fn member(key: &str, value: &str) -> String {
    format!("{}: {value}", compact(&key))
}

fn block(open: char, parts: &[String], between: &str, close: char) -> String {
    let mut text = format!("{open}\n");
    for line in parts.join(between).lines() {
        text.extend(["  ", line, "\n"]);
    }
    text.push(close);
    text
}

/// Each comma has a line of its own. On an entry's line, it would change when the next entry goes.
fn list(lines: &[String]) -> String {
    block('[', lines, "\n,\n", ']')
}

fn sorted(section: &Section, recorded: Recorded) -> impl Iterator<Item = &Entry> {
    let mut by_id = BTreeMap::new();
    for entry in section.entries().filter(|entry| entry.recorded == recorded) {
        by_id.insert(&entry.id, entry);
    }
    by_id.into_values()
}

fn skips_by_reason(section: &Section) -> BTreeMap<&str, Vec<&Entry>> {
    let mut by_reason: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in sorted(section, Recorded::Skip) {
        by_reason.entry(&entry.reason).or_default().push(entry);
    }
    by_reason
}

fn shared_skips(section: &Section) -> impl Iterator<Item = &Entry> {
    let groups = skips_by_reason(section).into_values();
    groups.filter(|skips| skips.len() > MOST_NAMED).flatten()
}

/// A list stays when it is empty, so that removing its last entry touches no other.
fn lists(section: &Section) -> Vec<String> {
    let mut members = vec![member("profiles", &compact(&section.profiles))];
    for (key, recorded) in [
        ("failures", Recorded::Fail),
        ("unverifiable", Recorded::Unverifiable),
        ("flaky", Recorded::Flaky),
    ] {
        let lines: Vec<_> = sorted(section, recorded).map(compact).collect();
        members.push(member(key, &list(&lines)));
    }
    let mut named = Vec::new();
    let mut shared = Vec::new();
    for (reason, skips) in skips_by_reason(section) {
        if skips.len() > MOST_NAMED {
            let ids: Vec<_> = skips.iter().map(|entry| listed_id(&entry.id)).collect();
            shared.push(format!(
                "{{\"reason\":{},\"ids\":{}}}",
                compact(&reason),
                compact(&ids)
            ));
        } else {
            named.extend(skips.iter().map(compact));
        }
    }
    members.push(member("skips", &list(&named)));
    if !shared.is_empty() {
        members.push(member("skipped", &list(&shared)));
    }
    if !section.absent.is_empty() {
        members.push(member("absent", &absent(&section.absent)));
    }
    let mut terms = Vec::new();
    for (case, own) in &section.contracts {
        for (term, is) in own.clone() {
            terms.push(compact(&Term {
                case: case.clone(),
                term,
                is,
            }));
        }
    }
    if !terms.is_empty() {
        members.push(member("contract", &list(&terms)));
    }
    members
}

fn seen<'e>(entries: impl Iterator<Item = &'e Entry>) -> String {
    let mut by_id = BTreeMap::new();
    for entry in entries {
        if let Some(fingerprint) = &entry.fingerprint {
            by_id.insert(listed_id(&entry.id), fingerprint);
        }
    }
    let spelled = |(id, fingerprint)| (id, format!("{}:{}", compact(id), compact(fingerprint)));
    block('{', &in_lines(by_id.iter().map(spelled)), ",\n", '}')
}

fn absent(ids: &BTreeSet<String>) -> String {
    let lines = in_lines(ids.iter().map(|id| (id, compact(id))));
    block('[', &lines, ",\n", ']')
}

/// An id's own hash says whether it begins a line, so that adding a case changes one line.
fn in_lines<'i>(items: impl Iterator<Item = (&'i String, String)>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (id, item) in items {
        match lines.last_mut() {
            Some(line) if Sha256::digest(id)[0] % CASES_A_LINE != 0 => line.extend([",", &item]),
            _ => lines.push(item),
        }
    }
    lines
}
