//! Patterns for ids.

use wildmatch::WildMatch;

/// Patterns in which `*` is any text, slashes included, and `?` is any one character.
#[derive(Debug)]
pub struct Globs {
    patterns: Vec<WildMatch>,
    ids: Vec<String>,
}

impl Globs {
    /// Compiles the patterns.
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Self {
        let compile = |pattern: S| WildMatch::new(pattern.as_ref());
        Self {
            patterns: patterns.into_iter().map(compile).collect(),
            ids: Vec::new(),
        }
    }

    /// The same, but a pattern that is itself an id means that one alone.
    pub(crate) fn among(patterns: &[String], is_id: impl Fn(&str) -> bool) -> Self {
        let (ids, patterns): (Vec<_>, Vec<_>) =
            patterns.iter().cloned().partition(|pattern| is_id(pattern));
        Self {
            ids,
            ..Self::new(patterns)
        }
    }

    /// Whether any of them matches the whole id.
    pub fn matches(&self, id: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(id))
            || self.ids.iter().any(|known| known == id)
    }

    /// The same, but no pattern at all selects every id.
    pub fn selects(&self, id: &str) -> bool {
        self.patterns.is_empty() && self.ids.is_empty() || self.matches(id)
    }
}
