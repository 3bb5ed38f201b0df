//! The revisions, and the choices that the specification leaves to a server.

/// A date, so revisions sort as their text does.
pub type Revision = &'static str;

/// The only one with batches.
pub const BATCHING: Revision = "2025-03-26";
/// The first with structured results and the version header.
pub const STRUCTURED: Revision = "2025-06-18";
/// The first whose streams open with an empty event.
pub const POLLING: Revision = "2025-11-25";
/// The first without `initialize`.
pub const MODERN: Revision = "2026-07-28";

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Newest first.
    pub revisions: &'static [Revision],
    pub page_size: usize,
    /// Tools that only lengthen the list.
    pub spare_tools: usize,
    /// Declares every feature, but has nothing to list.
    pub empty: bool,
    /// Without them, a legacy request over HTTP stands alone and gets plain JSON.
    pub sessions: bool,
}

impl Options {
    pub const USUAL: Self = Self {
        revisions: &[MODERN, POLLING, STRUCTURED, BATCHING],
        page_size: 3,
        spare_tools: 0,
        empty: false,
        sessions: true,
    };

    pub const fn speaking(revisions: &'static [Revision]) -> Self {
        Self {
            revisions,
            ..Self::USUAL
        }
    }

    pub fn speaks(&self, revision: &str) -> bool {
        self.revisions.contains(&revision)
    }

    /// The legacy revision to offer a client that wants this one. `None` if the server speaks none.
    pub fn legacy(&self, wanted: &str) -> Option<Revision> {
        let mut legacy = self
            .revisions
            .iter()
            .copied()
            .filter(|&revision| revision != MODERN);
        legacy
            .clone()
            .find(|&revision| revision == wanted)
            .or_else(|| legacy.next())
    }

    pub fn is_modern_only(&self) -> bool {
        self.revisions == [MODERN]
    }
}
