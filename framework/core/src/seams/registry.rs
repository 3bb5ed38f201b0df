//! The bindings that `inventory` gathers at link time.

use super::Binding;
use crate::base::names::check_name;
use crate::base::{Error, Result};

/// What `bind!` and `bind_all!` submit. Only they make one.
pub struct Registration {
    /// Builds the bindings.
    pub bindings: fn() -> Vec<Binding>,
    /// The root of the package that registers them.
    pub package: &'static str,
    /// That package's name.
    pub package_name: &'static str,
    /// Its version.
    pub version: &'static str,
    /// `file:line` of the macro call.
    pub place: &'static str,
}

inventory::collect!(Registration);

/// Every binding linked into this program, mutants included, in order of suite and name.
pub fn registered() -> Result<Vec<Binding>> {
    let mut found = Vec::new();
    for registration in inventory::iter::<Registration> {
        for mut binding in (registration.bindings)() {
            check_name("binding", &binding.name).map_err(|fault| fault.at(registration.place))?;
            let in_rust = binding.codec.is_some()
                || binding.identifier.is_some()
                || binding.runner.is_some()
                || binding.service.is_some()
                || binding.caller.is_some();
            if in_rust == binding.adapter.is_some() {
                let message = format!(
                    "binding `{}` serves {}",
                    binding.name,
                    if in_rust {
                        "seams both in Rust and by an adapter"
                    } else {
                        "no seam"
                    }
                );
                return Err(Error::new(
                    message,
                    "give it `codec`, `identifier`, `runner`, `service` or `caller`; or else only `adapter`",
                )
                .at(registration.place));
            }
            // A test that was built elsewhere, as nextest's archives are, is told where its package lies now.
            let is_running =
                std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == registration.package_name);
            let moved = std::env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_running);
            binding.package = moved.unwrap_or_else(|| registration.package.into()).into();
            binding
                .version
                .get_or_insert_with(|| registration.version.to_owned());
            found.push((binding, registration.place));
        }
    }
    // The linker's order differs from one build profile to the next.
    found.sort_by(|(a, here), (b, there)| {
        (a.suite.name(), &a.name, here).cmp(&(b.suite.name(), &b.name, there))
    });
    for pair in found.windows(2) {
        let [(first, here), (second, there)] = pair else {
            continue;
        };
        if (first.suite.name(), &first.name) == (second.suite.name(), &second.name) {
            let message = format!(
                "two bindings of suite `{}` are named `{}`; the other is at {here}",
                first.suite.name(),
                first.name
            );
            return Err(Error::new(
                message,
                "rename one, or serve all the seams from one `bind!`",
            )
            .at(there));
        }
    }
    Ok(found.into_iter().map(|(binding, _)| binding).collect())
}
