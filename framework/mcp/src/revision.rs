//! The revisions of the protocol.

/// A revision, named by its month and year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Revision {
    /// The first with Streamable HTTP, and the only one with batches.
    March25,
    /// Adds structured results, and the version header.
    June25,
    /// The last that opens with `initialize`.
    November25,
    /// Stateless.
    July26,
}

impl Revision {
    /// Newest first.
    pub const ALL: [Self; 4] = [Self::July26, Self::November25, Self::June25, Self::March25];

    /// As the wire spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::March25 => "2025-03-26",
            Self::June25 => "2025-06-18",
            Self::November25 => "2025-11-25",
            Self::July26 => "2026-07-28",
        }
    }

    /// The one of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    /// The one whose rules hold for a version that `initialize` gave. Older ones share those of the
    /// oldest here.
    pub fn governing(version: &str) -> Option<Self> {
        match version {
            "2024-10-07" | "2024-11-05" => Some(Self::March25),
            _ => Self::named(version).filter(|revision| !revision.is_stateless()),
        }
    }

    /// Whether each request stands alone, with no `initialize` before it.
    pub fn is_stateless(self) -> bool {
        self >= Self::July26
    }
}

/// The keys of `_meta` that the protocol defines.
#[allow(missing_docs, reason = "each is its own text")]
pub mod meta {
    pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER: &str = "io.modelcontextprotocol/serverInfo";
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub const TASK: &str = "io.modelcontextprotocol/related-task";
    pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
}
