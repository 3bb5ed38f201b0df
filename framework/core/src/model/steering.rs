//! What preparing a suite decided about its runs.

use std::collections::BTreeMap;

use super::report::Obstacle;

#[derive(Debug, Clone, Default)]
pub(crate) struct Steering {
    pub aim: Option<Aim>,
    /// By case.
    pub withheld: BTreeMap<String, Skip>,
    /// It shares only its name with a suite that has Rust, and so has none of that suite's bindings.
    pub is_namesake: bool,
}

/// A server that is already running.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aim {
    /// What the report calls it.
    pub name: String,
    /// What a check gets when it asks for a server.
    pub base: String,
    /// What it can do.
    pub capabilities: Vec<String>,
    /// The suite's option that chose it, beside which no other implementation may be named.
    pub chosen_by: Option<&'static str>,
}

impl Aim {
    /// What a path can be appended to.
    pub(crate) fn bare_base(&self) -> &str {
        if self.base.starts_with("http") { self.base.trim_end_matches('/') } else { &self.base }
    }
}

/// Why a case is not attempted.
#[derive(Debug, Clone)]
pub(crate) struct Skip {
    pub obstacle: Obstacle,
    pub reason: String,
}
