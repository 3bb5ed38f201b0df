//! What a manifest pins of a corpus, and what a corpus at hand lacks of that.

use std::collections::{BTreeMap, HashMap};

use crate::base::{json, sha256_hex};
use crate::model::fingerprint::listed_id;
use crate::model::import::Lacking;
use crate::model::{Contents, Selector};

/// For each imported case, a hash of its fingerprint, its tags, its level and the profiles that
/// select it.
pub(crate) type CasePins = BTreeMap<String, String>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Pins {
    pub digest: Option<String>,
    pub cases: CasePins,
}

pub(crate) fn of_cases(suite: &Contents) -> CasePins {
    let profiles: Vec<_> = suite.definition.profiles.iter().map(Selector::of).collect();
    let mut pins = CasePins::new();
    for (case, (id, outline)) in suite.cases.iter().zip(suite.cases.outlines()) {
        if case.origin.is_none() {
            continue;
        }
        let mut pinned = suite.fingerprint(&case);
        let levels = case
            .clauses
            .iter()
            .filter_map(|id| Some(suite.definition.clause(id)?.level));
        pinned += &json::compact(&(&case.tags, levels.min()));
        for profile in &profiles {
            pinned.push(if profile.selects(id, outline) {
                '+'
            } else {
                '-'
            });
        }
        pins.insert(listed_id(id), sha256_hex(pinned)[..8].to_owned());
    }
    pins
}

/// A case that has only moved to another id is not lacking.
pub(super) fn lacking(pinned: &CasePins, present: &CasePins) -> Vec<Lacking> {
    let mut spare: HashMap<&String, Vec<&String>> = HashMap::new();
    for (id, pin) in present
        .iter()
        .filter(|(id, pin)| pinned.get(*id) != Some(pin))
    {
        spare.entry(pin).or_default().push(id);
    }
    let mut unmatched = Vec::new();
    for (id, pin) in pinned
        .iter()
        .filter(|(id, pin)| present.get(*id) != Some(pin))
    {
        if spare.get_mut(pin).and_then(Vec::pop).is_none() {
            unmatched.push(id);
        }
    }
    let is_spare = |id: &String| Some(spare.get(present.get(id)?)?.contains(&id));
    let lacking = |id: &String| Lacking {
        id: id.clone(),
        is_changed: is_spare(id) == Some(true),
    };
    unmatched.into_iter().map(lacking).collect()
}
