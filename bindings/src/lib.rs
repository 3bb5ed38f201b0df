//! The bindings that the `plumbline` command bundles. Each is one file in a folder named after its suite.

mod adapters;
mod hosts;
mod program;

use std::path::Path;

use plumbline::Binding;
use plumbline::tooling::BaselineSource;
pub use program::reference_program;

include!(concat!(env!("OUT_DIR"), "/found.rs"));

/// A bundled binding's baseline: the file in the checkout, or the compiled-in copy once that is gone.
pub fn baseline(binding: &Binding) -> BaselineSource {
    if Path::new(env!("CARGO_MANIFEST_DIR")).is_dir() {
        return BaselineSource::Default(binding.baseline_path());
    }
    let embedded =
        BASELINES.iter().find(|(suite, name, _)| (*suite, *name) == (binding.suite().name(), binding.name()));
    embedded.map_or(BaselineSource::None, |(suite, name, text)| {
        BaselineSource::Embedded(format!("<baselines/{suite}/{name}.json>"), text)
    })
}
