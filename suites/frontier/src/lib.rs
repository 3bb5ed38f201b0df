//! Plumbline's suite for Change Frontier V0 (`frontier/0`), from Russell Lewis's corvint.
//!
//! It uses all three seams, and each may be bound alone. A [`Runner`](plumbline::Runner) is handed a
//! real Git repository and the arguments of the `frontier` command, and has only to invoke its
//! implementation. With the capability `candidate-document`, it also answers the argument `verify`.

mod blueprint;
mod claims;
mod codec;
mod counts;
mod design;
mod document;
mod fixture;
mod judge;
mod lrf;
mod maps;
mod materialize;
mod self_check;
#[cfg(target_os = "linux")]
mod signals;
mod tcq;
mod universe;
mod vectors;
#[cfg(test)]
mod worked_example;

use plumbline::suite::{LoadedSuite, Options, Seam, Target};
use plumbline::{Error, Suite};

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = Suite::embedded(
    "frontier",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
)
.checks(&[
    ("fixture", fixture::check),
    ("candidate-counts", counts::check_candidate),
])
.prepare(derive_needs, &[])
.self_check(|suite| [vectors::check(suite), self_check::check(suite)].concat());

/// A case's needs follow from the universe that it declares, so no file can understate them.
fn derive_needs(suite: &mut LoadedSuite, _: &Options) -> Result<Option<Target>, Error> {
    let mut cases = suite.cases().to_vec();
    for case in cases.iter_mut().filter(|case| case.seam() == Seam::Runner) {
        let invalid = |fault: anyhow::Error| {
            Error::new(
                fault.to_string(),
                "keep to the vocabulary on the suite's page",
            )
            .at(format!("case `{}`", case.id()))
        };
        let universe = universe::Universe::of(case).map_err(invalid)?;
        document::Expected::of(case).map_err(invalid)?;
        case.set_requires(
            universe
                .need()
                .map(|need| need.capability.to_owned())
                .into_iter()
                .collect(),
        );
    }
    suite.set_cases(cases)?;
    Ok(None)
}
