//! From the flags that name an implementation to what the engine runs against.

use plumbline::Error;
use plumbline::suite::{LoadedSuite, Target};
use plumbline_http::Url;

use crate::arguments::{REFERENCE, WayIn};
use crate::catalog::Catalog;

impl WayIn {
    /// The implementations that the flags name; never none.
    pub fn targets(&self, catalog: &Catalog, suite: &LoadedSuite) -> Result<Vec<Target>, Error> {
        let capabilities = self.capability.clone();
        if let Some(line) = &self.command {
            return Ok(vec![Target::command(
                line.clone(),
                self.seam.map(Into::into),
                capabilities,
                self.reject_exit,
            )]);
        }
        let is_server = self.base.is_some() || self.start.is_some();
        if self.seam.is_some()
            || self.reject_exit.is_some()
            || !(is_server || capabilities.is_empty())
        {
            return Err(Error::new(
                "--seam, --capability and --reject-exit describe a --command",
                "a binding or an adapter says for itself what it serves; remove them",
            ));
        }
        let definition = suite.definition();
        let target = if let Some(url) = &self.base {
            let name = Url::base(url)
                .map_err(|fault| fault.at("--base"))?
                .authority
                .to_owned();
            Target::running(
                name,
                url.clone(),
                definition
                    .assumed_capabilities()
                    .chain(capabilities)
                    .collect(),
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
        let targets = <[Target; 1]>::try_from(self.targets(catalog, suite)?);
        targets.map(|[target]| target).map_err(|_| {
            Error::new(
                "this command takes one implementation",
                "name a single --binding",
            )
        })
    }
}

/// What a suite runs against when no flag says: what its own options chose, its reference, or its own service.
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
    let bundled = catalog
        .bindings(name)
        .next()
        .map(|_| "; or a bundled one with --binding NAME or --all-bindings");
    let help =
        "name the implementation with --adapter CMD, --command CMD, --base URL or --start CMD";
    Error::new(
        format!("there is no binding `{REFERENCE}` for the suite `{name}`"),
        format!("{help}{}", bundled.unwrap_or_default()),
    )
}
