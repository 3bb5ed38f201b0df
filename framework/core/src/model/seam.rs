//! The seams through which cases reach an implementation.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The trait through which a case reaches an implementation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Seam {
    /// `Codecer`: raw bytes to canonical bytes.
    Codec,
    /// `Identifier`: a kind and a preimage to an id.
    Identifier,
    /// `Runner`: a directory, arguments and input to a program's outcome.
    Runner,
    /// `Service`: a running server, which a scripted check talks to.
    Service,
    /// `Service` too: a running server, to which the case's `requests` are sent.
    Http,
    /// `Caller`: an operation and its parameters to a result.
    Call,
}

impl Seam {
    /// Those that a binding can have.
    pub(crate) const BOUND: [Self; 5] = [
        Self::Codec,
        Self::Identifier,
        Self::Runner,
        Self::Service,
        Self::Call,
    ];

    pub(crate) fn bound(name: &str) -> Option<Self> {
        Self::BOUND
            .into_iter()
            .find(|seam| seam.to_string() == name)
    }

    /// Whether its cases need a server.
    pub fn is_served(self) -> bool {
        matches!(self, Self::Service | Self::Http)
    }

    /// The seam that a binding must have.
    pub fn bound_as(self) -> Self {
        match self {
            Self::Http => Self::Service,
            other => other,
        }
    }
}

impl fmt::Display for Seam {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Codec => "codec",
            Self::Identifier => "identifier",
            Self::Runner => "runner",
            Self::Service => "service",
            Self::Http => "http",
            Self::Call => "call",
        })
    }
}
