//! Gives each entry of a baseline to its case.

use std::collections::HashMap;

use super::packed::hashed;
use crate::model::baseline::{Baseline, Entry, Section};
use crate::model::fingerprint::listed_id;
use crate::model::{Contents, Profile, Selector};

/// How an entry is matched to its case, from the surest way to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Both,
    /// An imported case may have moved, when another was inserted before it.
    Fingerprint,
    Id,
}

/// The ways in which entries may name a case.
struct Known {
    ids: Vec<String>,
    fingerprints: Vec<String>,
    is_imported: bool,
}

pub(super) fn bind(baseline: &mut Baseline, suite: &Contents, profile: &Profile) {
    let entries = || baseline.sections().flat_map(|section| &section.orphans);
    let has_hashed_ids = entries().any(|entry| entry.id.starts_with('\0'));
    let has_version_1 = entries().any(Entry::is_of_version_1);
    let mut cases = Vec::with_capacity(suite.cases.len());
    for case in suite.cases.iter() {
        let mut known = Known {
            ids: vec![listed_id(&case.id)],
            fingerprints: vec![suite.fingerprint(&case)],
            is_imported: case.origin.is_some(),
        };
        if has_hashed_ids {
            known.ids.push(hashed(&case.id));
        }
        if has_version_1 {
            known
                .fingerprints
                .push(suite.fingerprint_of_spelling(&case));
        }
        cases.push(known);
    }
    let label = baseline.label.as_ref();
    let labelled = label.and_then(|label| baseline.labels.get_mut(label));
    for section in labelled.into_iter().chain([&mut baseline.common]) {
        section.by_case = vec![None; cases.len()];
        for likeness in [Likeness::Both, Likeness::Fingerprint, Likeness::Id] {
            match_by(likeness, section, &cases, suite);
        }
        release_unselected(section, suite, profile);
    }
}

fn match_by(likeness: Likeness, section: &mut Section, cases: &[Known], suite: &Contents) {
    if section.orphans.is_empty() {
        return;
    }
    fn key<'k>(likeness: Likeness, id: &'k str, fingerprint: &'k str) -> (&'k str, &'k str) {
        match likeness {
            Likeness::Both => (id, fingerprint),
            Likeness::Fingerprint => ("", fingerprint),
            Likeness::Id => (id, ""),
        }
    }
    let ids: Vec<_> = section
        .orphans
        .iter()
        .map(|entry| listed_id(&entry.id))
        .collect();
    let fingerprint = |entry: &Entry| entry.fingerprint.clone().unwrap_or_default();
    let fingerprints: Vec<_> = section.orphans.iter().map(fingerprint).collect();
    let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
    for at in (0..ids.len()).rev() {
        let alike = waiting.entry(key(likeness, &ids[at], &fingerprints[at]));
        alike.or_default().push(at);
    }
    let mut left: Vec<_> = section.orphans.drain(..).map(Some).collect();
    for (index, case) in cases.iter().enumerate() {
        let may_match = likeness != Likeness::Fingerprint || case.is_imported;
        if section.by_case[index].is_some() || !may_match {
            continue;
        }
        let mut keys = case.ids.iter().flat_map(|id| {
            let with_id = move |fingerprint| key(likeness, id, fingerprint);
            case.fingerprints.iter().map(String::as_str).map(with_id)
        });
        let found = keys.find_map(|key| waiting.get_mut(&key)?.pop());
        if let Some(mut entry) = found.and_then(|at| left[at].take()) {
            entry.id = suite.cases.id(index).to_string();
            entry.is_changed = likeness == Likeness::Id && entry.fingerprint.is_some();
            section.by_case[index] = Some(entry);
        }
    }
    section.orphans = left.into_iter().flatten().collect();
}

/// A case that has left each profile under which it may have run is as good as gone.
fn release_unselected(section: &mut Section, suite: &Contents, current: &Profile) {
    if !section.profiles.contains(&current.id) {
        return;
    }
    let blessed = section.profiles.iter();
    let profiles: Vec<_> = blessed
        .filter_map(|id| suite.definition.profile(Some(id)).ok())
        .collect();
    let selectors: Vec<_> = profiles.iter().map(Selector::of).collect();
    for (slot, (id, case)) in section.by_case.iter_mut().zip(suite.cases.outlines()) {
        let is_unselected = !selectors.iter().any(|selector| selector.selects(id, case));
        // Version 1 does not say under which profile an entry was blessed.
        let left = slot.take_if(|entry| is_unselected && !entry.is_of_version_1());
        section.orphans.extend(left);
    }
}
