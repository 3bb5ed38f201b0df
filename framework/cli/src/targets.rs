//! From the flags that name an implementation to what the engine runs against.

use plumbline::Error;
use plumbline::suite::LoadedSuite;
use plumbline::tooling::Target;

use crate::arguments::{REFERENCE, WayIn};
use crate::catalog::Catalog;

impl WayIn {
    /// The implementations that the flags name; never none.
    pub fn targets(&self, catalog: &Catalog, suite: &LoadedSuite) -> Result<Vec<Target>, Error> {
        let WayIn {
            binding,
            adapter,
            command,
            base,
            start,
            ready,
            seam,
            capability,
            reject_exit,
        } = self;
        if let Some(line) = command {
            return Ok(vec![Target::command(
                line.clone(),
                seam.map(Into::into),
                capability.clone(),
                *reject_exit,
            )]);
        }
        match (base, start) {
            _ if seam.is_some() || reject_exit.is_some() => {}
            (Some(url), _) => return Ok(vec![Target::base(url, suite, capability)?]),
            (_, Some(line)) => {
                return Ok(vec![Target::start(
                    line.clone(),
                    capability.clone(),
                    ready.clone(),
                )]);
            }
            _ => {}
        }
        if seam.is_some() || !capability.is_empty() || reject_exit.is_some() {
            return Err(Error::new(
                "--seam, --capability and --reject-exit describe a --command",
                "a binding or an adapter says for itself what it serves; remove them",
            ));
        }
        let bundled = |name: &str| {
            catalog
                .binding(&suite.definition().name, name)
                .cloned()
                .map(Target::Binding)
        };
        match adapter {
            Some(line) => Ok(vec![Target::adapter(line.clone())]),
            None if binding.is_empty() => {
                let aimed = |chosen: bool| {
                    suite
                        .aim()
                        .filter(|aim| aim.chosen_by.is_some() == chosen)
                        .cloned()
                        .map(Target::Standing)
                };
                let own = aimed(true).or_else(|| Target::declared_reference(suite));
                let reference = || {
                    bundled(REFERENCE)
                        .ok()
                        .filter(|target| target.is_for(suite))
                };
                Ok(vec![
                    own.or_else(reference)
                        .or_else(|| aimed(false))
                        .ok_or_else(|| none_named(catalog, suite))?,
                ])
            }
            None => binding.iter().map(|name| bundled(name)).collect(),
        }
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

fn none_named(catalog: &Catalog, suite: &LoadedSuite) -> Error {
    let name = &suite.definition().name;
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
