//! A baseline that has Git's conflict markers in it.

use std::collections::HashMap;

use crate::model::baseline::{Baseline, Entry, Recorded, Section};
use crate::model::fingerprint::listed_id;

const BETWEEN_REASONS: &str = "; ";

/// The line of the first marker, and the file as each side has it.
pub(super) fn sides(text: &str) -> Option<(usize, [String; 2])> {
    let first = text.lines().position(|line| line.starts_with("<<<<<<<"))?;
    let mut sides = [Vec::new(), Vec::new()];
    let mut belongs = [true, true];
    for line in text.lines() {
        match line.get(..7) {
            Some("<<<<<<<") => belongs = [true, false],
            Some("|||||||") => belongs = [false, false],
            Some("=======") => belongs = [false, true],
            Some(">>>>>>>") => belongs = [true, true],
            _ => {
                for (side, belongs) in sides.iter_mut().zip(belongs) {
                    side.push(if belongs { line } else { "" });
                }
                continue;
            }
        }
        // An empty line in its place keeps the numbers of the others.
        for side in &mut sides {
            side.push("");
        }
    }
    Some((first + 1, sides.map(|lines| with_right_commas(&lines))))
}

/// Git may have taken a comma, which stands on a line of its own, from one side and an entry from
/// the other.
fn with_right_commas(lines: &[&str]) -> String {
    let mut text = String::new();
    let mut follows_entry = false;
    for line in lines.iter().map(|line| line.trim()) {
        if line != "," && !line.is_empty() {
            if follows_entry && line.starts_with('{') {
                text.push(',');
            }
            follows_entry = line.starts_with('{') && line.ends_with('}');
            text += line;
        }
        text.push('\n');
    }
    text
}

/// All that either side has. The run that is blessed then decides which failures remain.
pub(super) fn join(mut ours: Baseline, theirs: Baseline) -> Baseline {
    add(&mut ours.common, theirs.common);
    for (label, section) in theirs.labels {
        add(ours.labels.entry(label).or_default(), section);
    }
    ours
}

fn add(ours: &mut Section, theirs: Section) {
    ours.profiles.extend(theirs.profiles);
    ours.absent.extend(theirs.absent);
    for (case, terms) in theirs.contracts {
        ours.contracts.entry(case).or_default().extend(terms);
    }
    let mut places = HashMap::new();
    let mut joined: Vec<Entry> = Vec::new();
    for entry in ours.orphans.drain(..).chain(theirs.orphans) {
        let at = *places.entry(listed_id(&entry.id)).or_insert(joined.len());
        match joined.get_mut(at) {
            None => joined.push(entry),
            Some(kept) if kept.recorded == Recorded::Pass => *kept = disputed(entry),
            Some(kept) if entry.recorded == Recorded::Pass => *kept = disputed(kept.clone()),
            Some(kept) if entry.reason.contains(&kept.reason) => kept.reason = entry.reason,
            Some(kept) if kept.reason.contains(&entry.reason) => {}
            Some(kept) => kept.reason.extend([BETWEEN_REASONS, &entry.reason]),
        }
    }
    ours.orphans = joined;
}

/// The other side lists the case as a pass, so a leave to be flaky may have been withdrawn.
fn disputed(mut entry: Entry) -> Entry {
    if entry.recorded == Recorded::Flaky {
        entry.recorded = Recorded::Fail;
    }
    entry
}
