//! What a binding is told of its run.

use std::cell::RefCell;
use std::path::PathBuf;

thread_local! {
    static CURRENT: RefCell<Context> = RefCell::default();
}

/// What the hello of the adapter protocol says, for a Rust binding.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    /// The profile in force, if the suite has any.
    pub profile: Option<String>,
    /// The suite's folder, unless a crate embeds it.
    pub dir: Option<PathBuf>,
    /// The root of the corpus that the suite imports.
    pub corpus: Option<PathBuf>,
}

impl Context {
    /// The context of the run that this thread serves. It is set before any seam is built.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub(crate) fn enter(self) {
        CURRENT.set(self);
    }
}
