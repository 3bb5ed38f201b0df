//! Finds the lines of a skip list that name a case.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter::once;

use crate::base::Globs;
use crate::model::{Cases, Excuse};

/// Other runners' lists may give less of an id than Plumbline does, or the file's whole path.
pub(super) struct Excuses<'a> {
    lines: &'a [Excuse],
    is_used: Vec<bool>,
    /// The lines that name a whole id, which is all of the line or the end of its path.
    by_id: HashMap<&'a str, Vec<usize>>,
    /// The other lines, by what comes before their first wildcard.
    by_start: HashMap<&'a str, Vec<(usize, Globs)>>,
    lengths_of_starts: BTreeSet<usize>,
}

/// A path, and each end of it that follows a slash.
fn ends(path: &str) -> impl Iterator<Item = &str> {
    once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

/// A file's ending is a word, and the `.5` of `float/1.5` is not.
fn stem(path: &str) -> &str {
    let is_ending = |ending: &str| ending.starts_with(char::is_alphabetic) && !ending.contains('/');
    match path.rsplit_once('.') {
        Some((stem, ending)) if is_ending(ending) => stem,
        _ => path,
    }
}

impl<'a> Excuses<'a> {
    pub fn new(lines: &'a [Excuse], cases: &Cases) -> Self {
        let mut excuses = Self {
            lines,
            is_used: vec![false; lines.len()],
            by_id: HashMap::new(),
            by_start: HashMap::new(),
            lengths_of_starts: BTreeSet::new(),
        };
        if lines.is_empty() {
            return excuses;
        }
        let ids: HashSet<&str> = cases.ids().collect();
        for (at, line) in lines.iter().enumerate() {
            let pattern = line.pattern.as_str();
            let mut meanings = once(pattern).chain(ends(stem(pattern)));
            if let Some(id) = meanings.find(|meaning| ids.contains(meaning)) {
                excuses.by_id.entry(id).or_default().push(at);
                continue;
            }
            let start = pattern.split(['*', '?']).next().unwrap_or_default();
            let alike = excuses.by_start.entry(start).or_default();
            alike.push((at, Globs::new([pattern])));
            excuses.lengths_of_starts.insert(start.len());
        }
        excuses
    }

    /// The reason of the line that has the case's id, or else of the first that matches it.
    pub fn reason_for(&mut self, id: &str) -> Option<&'a String> {
        let mut found = self.by_id.get(id).cloned().unwrap_or_default();
        let own = found.first().copied();
        for end in ends(id) {
            for length in self.lengths_of_starts.range(..=end.len()) {
                let alike = end
                    .get(..*length)
                    .and_then(|start| self.by_start.get(start));
                let matching = alike
                    .into_iter()
                    .flatten()
                    .filter(|(_, glob)| glob.matches(end));
                found.extend(matching.map(|(at, _)| at));
            }
        }
        for at in &found {
            self.is_used[*at] = true;
        }
        Some(&self.lines[own.or(found.into_iter().min())?].reason)
    }

    /// A note of the lines that have named no case, if there are any.
    pub fn needless(&self) -> Option<String> {
        let unused = self
            .lines
            .iter()
            .zip(&self.is_used)
            .filter(|(_, is_used)| !**is_used);
        let lines: Vec<_> = unused.map(|(line, _)| line.pattern.as_str()).collect();
        let lines = (!lines.is_empty()).then(|| lines.join(", "))?;
        Some(format!(
            "these lines of the skip list name no case that fails: {lines}"
        ))
    }
}
