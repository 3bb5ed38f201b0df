//! Finds a clause by its id without a scan.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::Clause;

/// Where each clause of a list was at the first look-up.
/// A report's list is public and may have changed since, so each hit is checked.
#[derive(Debug, Clone, Default)]
pub(crate) struct ClauseIndex(OnceLock<HashMap<String, usize>>);

impl ClauseIndex {
    pub fn position(&self, clauses: &[Clause], id: &str) -> Option<usize> {
        let places = self.0.get_or_init(|| {
            // In reverse, so that the first of two clauses with one id wins.
            let numbered = clauses.iter().enumerate().rev();
            numbered
                .map(|(at, clause)| (clause.id.clone(), at))
                .collect()
        });
        match places.get(id) {
            Some(&at) if clauses.get(at).is_some_and(|clause| clause.id == id) => Some(at),
            _ => clauses.iter().position(|clause| clause.id == id),
        }
    }

    pub fn push(&mut self, clauses: &mut Vec<Clause>, clause: Clause) {
        if let Some(places) = self.0.get_mut() {
            places.insert(clause.id.clone(), clauses.len());
        }
        clauses.push(clause);
    }
}

/// An index is only a cache, so it never makes two of the values that hold one unequal.
impl PartialEq for ClauseIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ClauseIndex {}
