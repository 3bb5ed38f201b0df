//! The bindings that `inventory` gathers at link time.

use std::env;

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
            check(&binding).map_err(|fault| fault.at(registration.place))?;
            // A test that was built elsewhere, as for a nextest archive, is told its new folder.
            let is_running =
                env::var("CARGO_PKG_NAME").is_ok_and(|name| name == registration.package_name);
            let moved = env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_running);
            binding.package = moved.unwrap_or_else(|| registration.package.into()).into();
            binding.version.get_or_insert(registration.version.into());
            found.push((binding, registration.place));
        }
    }
    // The linker's order differs from one build profile to the next.
    found.sort_by(|(a, here), (b, there)| (names(a), here).cmp(&(names(b), there)));
    for pair in found.windows(2) {
        if let [(first, here), (second, there)] = pair
            && names(first) == names(second)
        {
            let (suite, name) = names(first);
            let message = format!(
                "two bindings of suite `{suite}` are named `{name}`; the other is at {here}"
            );
            let help = "rename one, or serve all the seams from one `bind!`";
            return Err(Error::new(message, help).at(there));
        }
    }
    Ok(found.into_iter().map(|(binding, _)| binding).collect())
}

fn names(binding: &Binding) -> (&str, &str) {
    (binding.suite.name(), &binding.name)
}

/// A binding needs a valid name, and either seams in Rust or an adapter.
fn check(binding: &Binding) -> Result<()> {
    check_name("binding", &binding.name)?;
    let in_rust = binding.codec.is_some()
        || binding.identifier.is_some()
        || binding.runner.is_some()
        || binding.service.is_some()
        || binding.caller.is_some();
    let served = match &binding.adapter {
        Some(_) if in_rust => "seams both in Rust and by an adapter",
        None if !in_rust => "no seam",
        _ => return Ok(()),
    };
    let message = format!("binding `{}` serves {served}", binding.name);
    let help = "give it `codec`, `identifier`, `runner`, `service` or `caller`; \
                or else only `adapter`";
    Err(Error::new(message, help))
}
