//! Patterns for ids.

use wildmatch::WildMatch;

/// Patterns in which `*` is any text, slashes included, and `?` is any one character.
#[derive(Debug)]
pub struct Globs(Vec<WildMatch>);

impl Globs {
    /// Compiles the patterns.
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern.as_ref())).collect())
    }

    /// Whether any of them matches the whole id.
    pub fn matches(&self, id: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(id))
    }

    /// The same, but no pattern at all selects every id.
    pub(crate) fn selects(&self, id: &str) -> bool {
        self.0.is_empty() || self.matches(id)
    }
}
