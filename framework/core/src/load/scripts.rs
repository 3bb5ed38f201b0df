//! Finds the Rust that goes with a folder.

use super::Draft;
use crate::base::Result;
use crate::base::exact::Json;
use crate::model::{DEFINITION, Definition, Options};
use crate::seams::script::{LoadedSuite, Origin, Suite};

/// The Rust for folders: that of the suite whose name and spec a folder shares, or else the
/// fallback's.
#[derive(Debug, Clone, Copy)]
pub struct Scripts<'a> {
    named: &'a [&'a Suite],
    fallback: &'a Suite,
}

impl<'a> Scripts<'a> {
    /// The suites that have Rust of their own, and one whose Rust serves any other.
    pub const fn new(named: &'a [&'a Suite], fallback: &'a Suite) -> Self {
        Self { named, fallback }
    }

    /// Whether a folder gets the Rust of one of the named suites.
    pub fn has_rust_for(self, definition: &Definition) -> bool {
        let mut namesakes = self
            .named
            .iter()
            .filter(|suite| suite.name() == definition.name);
        namesakes.any(|suite| is_copy_of(suite, definition))
    }

    /// Gives a folder its Rust, which then prepares it.
    pub fn prepare(self, draft: Draft, options: &Options) -> Result<LoadedSuite> {
        let name = &draft.definition().name;
        let namesake = self.named.iter().find(|suite| suite.name() == name);
        let Some(original) = namesake.filter(|suite| is_copy_of(suite, draft.definition())) else {
            let mut suite = draft.prepared(self.fallback.script, options)?;
            suite.is_namesake = namesake.is_some();
            return Ok(suite);
        };
        let version = draft.definition().version.clone();
        let other_version = written(original, "/version").filter(|bundled| *bundled != version);
        let prepared = draft.prepared(original.script, options);
        prepared.map_err(|fault| match other_version {
            Some(bundled) if fault.is_of_a_case() => fault.with_help(format!(
                "this is a copy of version {version} of the bundled suite `{name}`, and this \
                 Plumbline has the Rust of version {bundled}. Run the bundled one as `{name}`, or \
                 move your changes to a new copy of vectors/{name}",
                name = original.name()
            )),
            _ => fault,
        })
    }
}

fn is_copy_of(suite: &Suite, definition: &Definition) -> bool {
    let shares =
        |pointer: &str, ours: &Option<String>| ours.is_some() && written(suite, pointer) == *ours;
    matches!(suite.origin, Origin::Folder(_))
        || shares("/spec/title", &definition.spec.title)
        || shares("/spec/source", &definition.spec.source)
}

/// A value in the `suite.json` of an embedded suite.
fn written(suite: &Suite, pointer: &str) -> Option<String> {
    let Origin::Embedded(folder) = suite.origin else {
        return None;
    };
    let definition = Json::read_bytes(folder.get_file(DEFINITION)?.contents()).ok()?;
    Some(definition.pointer(pointer)?.plain().into_owned())
}
