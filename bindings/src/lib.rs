//! The bindings that the `plumbline` command bundles. Each is one file in a folder named after its suite.

#[cfg(feature = "libraries")]
mod adapters;
#[cfg(feature = "libraries")]
mod hosts;
#[cfg_attr(not(feature = "references"), allow(dead_code))]
mod program;

use std::path::Path;

use plumbline::driver::BaselineSource;
use plumbline::{Binding, Suite};
pub use program::reference_program;

include!(concat!(env!("OUT_DIR"), "/found.rs"));

/// Whether a suite has a reference here. The others import a corpus, which must be fetched.
pub fn has_reference(suite: &Suite) -> bool {
    WITH_REFERENCE.contains(&suite.name())
}

/// A bundled binding's baseline: the file in the checkout, or the compiled-in copy once that is gone.
pub fn baseline(binding: &Binding) -> BaselineSource {
    if Path::new(env!("CARGO_MANIFEST_DIR")).is_dir() {
        return BaselineSource::Default(binding.baseline_path());
    }
    let embedded = BASELINES
        .iter()
        .find(|(suite, name, _)| (*suite, *name) == (binding.suite().name(), binding.name()));
    embedded.map_or(BaselineSource::None, |(suite, name, text)| {
        BaselineSource::Embedded(format!("<baselines/{suite}/{name}.json>"), text)
    })
}
