//! Finds a clause by its id without a scan.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::Clause;

/// Where each clause of a list was when one was first sought. A report's list is public, and so may have changed since.
#[derive(Debug, Clone, Default)]
pub(crate) struct ClauseIndex(OnceLock<HashMap<String, usize>>);

impl ClauseIndex {
    pub fn position(&self, clauses: &[Clause], id: &str) -> Option<usize> {
        let places = self.0.get_or_init(|| {
            clauses
                .iter()
                .enumerate()
                .rev()
                .map(|(at, clause)| (clause.id.clone(), at))
                .collect()
        });
        let known = places
            .get(id)
            .copied()
            .filter(|at| clauses.get(*at).is_some_and(|clause| clause.id == id));
        known.or_else(|| clauses.iter().position(|clause| clause.id == id))
    }

    pub fn push(&mut self, clauses: &mut Vec<Clause>, clause: Clause) {
        if let Some(places) = self.0.get_mut() {
            places.insert(clause.id.clone(), clauses.len());
        }
        clauses.push(clause);
    }
}

/// It is no part of the value that holds it.
impl PartialEq for ClauseIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ClauseIndex {}
