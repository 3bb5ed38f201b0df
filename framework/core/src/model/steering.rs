//! What preparing a suite decided about its runs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::report::Obstacle;

#[derive(Debug, Clone, Default)]
pub(crate) struct Steering {
    pub aim: Option<Aim>,
    /// By case.
    pub withheld: BTreeMap<String, Skip>,
    /// It shares only its name with a suite that has Rust, and so has none of that suite's bindings.
    pub is_namesake: bool,
}

/// A server that the user named by its URL, or by a program that speaks over stdio.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aim {
    /// What the report calls it.
    pub name: String,
    /// What a check gets when it asks for a server.
    pub base: String,
    /// What to start, if it speaks over stdio.
    pub program: Option<StdioProgram>,
    /// What it can do.
    pub capabilities: Vec<String>,
    /// The suite's option that chose it, beside which no other implementation may be named.
    pub chosen_by: Option<&'static str>,
}

/// A program that a check speaks to over stdio.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StdioProgram {
    /// Its command line.
    pub line: String,
    /// What it gets besides a minimal environment.
    pub variables: BTreeMap<String, String>,
    /// Where it starts, if not in the current directory.
    pub dir: Option<PathBuf>,
}

impl Aim {
    /// What a path can be appended to.
    pub(crate) fn bare_base(&self) -> &str {
        if self.base.starts_with("http") {
            self.base.trim_end_matches('/')
        } else {
            &self.base
        }
    }
}

/// Why a case is not attempted.
#[derive(Debug, Clone)]
pub(crate) struct Skip {
    pub obstacle: Obstacle,
    pub reason: String,
}
