//! Finds lists of records that lie beside those that a mapping reads.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::exact::Json;

/// A file, and where a list starts in it.
type Place = (String, usize);

#[derive(Default)]
pub(super) struct Siblings {
    read: RefCell<BTreeSet<Place>>,
    seen: RefCell<BTreeMap<Place, String>>,
}

impl Siblings {
    /// Notes that `list`, a member of `owner`, is read.
    pub fn note(&self, path: &str, owner: &Json, list: &Json) {
        let first = |list| Json::items(list)?.first();
        let Some(record) = first(list) else {
            return;
        };
        let is_alike = |other: &Json| {
            let shared = other
                .members()
                .filter(|(name, _)| record.child(&name.plain()).is_some());
            shared.count() > 1
        };
        let place = |list: &Json| (path.to_owned(), list.span().start);
        self.read.borrow_mut().insert(place(list));
        for (name, other) in owner.members() {
            if other.span() != list.span() && first(other).is_some_and(is_alike) {
                self.seen
                    .borrow_mut()
                    .insert(place(other), name.plain().into_owned());
            }
        }
    }

    /// One for each name of a list that no import has read.
    pub fn findings(&self) -> Vec<String> {
        let mut unread = BTreeMap::new();
        for (place, name) in self.seen.borrow().iter() {
            if !self.read.borrow().contains(place) {
                let fault = "holds records like those beside it, and no import reads it: add one";
                unread
                    .entry(name.clone())
                    .or_insert(format!("`{name}` in {} {fault}", place.0));
            }
        }
        unread.into_values().collect()
    }
}
