//! From the flags that name an implementation to what the engine runs against.

use plumbline::Error;
use plumbline::suite::{LoadedSuite, Target};
use plumbline_http::Url;

use crate::arguments::{REFERENCE, WayIn};
use crate::catalog::{Catalog, NAME_AN_IMPLEMENTATION};

impl WayIn {
    /// The implementations that the flags name; never none.
    pub fn targets(&self, catalog: &Catalog, suite: &LoadedSuite) -> Result<Vec<Target>, Error> {
        let capabilities = self.capability.clone();
        if let Some(line) = &self.command {
            let seam = self.seam.map(Into::into);
            let rejects = self.rejects.clone();
            let command =
                Target::command(line.clone(), seam, capabilities, self.reject_exit, rejects);
            return Ok(vec![command]);
        }
        let is_server = self.base.is_some() || self.start.is_some();
        if self.seam.is_some()
            || self.reject_exit.is_some()
            || !self.rejects.is_empty()
            || !(is_server || capabilities.is_empty())
        {
            return Err(Error::new(
                "--seam, --capability and --reject-exit describe a --command",
                "a binding or an adapter says for itself what it serves; remove them",
            ));
        }
        let definition = suite.definition();
        let target = if let Some(url) = &self.base {
            let base = Url::base(url).map_err(|fault| fault.at("--base"))?;
            let capabilities = definition.assumed_capabilities().chain(capabilities);
            Target::running(
                base.authority.to_owned(),
                url.clone(),
                capabilities.collect(),
            )
        } else if let Some(line) = &self.start {
            Target::start(line.clone(), capabilities, self.ready.clone())
        } else if let Some(line) = &self.adapter {
            Target::adapter(line.clone())
        } else if self.binding.is_empty() {
            unnamed(catalog, suite).ok_or_else(|| none_named(catalog, suite))?
        } else {
            let bundled =
                |name: &String| Ok(catalog.binding(definition.name(), name)?.clone().into());
            return self.binding.iter().map(bundled).collect();
        };
        Ok(vec![target])
    }

    /// For a command that tests one implementation only.
    pub fn target(&self, catalog: &Catalog, suite: &LoadedSuite) -> Result<Target, Error> {
        let Ok([target]) = <[Target; 1]>::try_from(self.targets(catalog, suite)?) else {
            let message = "this command takes one implementation";
            return Err(Error::new(message, "name a single --binding"));
        };
        Ok(target)
    }
}

/// What a suite runs against when no flag says: what its own options chose, its
/// reference, or its own service.
fn unnamed(catalog: &Catalog, suite: &LoadedSuite) -> Option<Target> {
    let chosen = suite.target().filter(|target| target.is_chosen()).cloned();
    let bundled = catalog
        .binding(suite.definition().name(), REFERENCE)
        .ok()
        .filter(|binding| suite.is_bound_by(binding));
    chosen
        .or_else(|| Target::declared_reference(suite))
        .or_else(|| bundled.cloned().map(Target::from))
        .or_else(|| suite.target().cloned())
}

fn none_named(catalog: &Catalog, suite: &LoadedSuite) -> Error {
    let name = suite.definition().name();
    let message = format!("there is no binding `{REFERENCE}` for the suite `{name}`");
    let mut help = NAME_AN_IMPLEMENTATION.to_owned();
    if catalog.bindings(name).next().is_some() {
        help += "; or a bundled one with --binding NAME or --all-bindings";
    }
    Error::new(message, help)
}
