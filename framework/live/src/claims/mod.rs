//! Claims: does a service do what its documents say?
//!
//! A catalogue ties each documented statement to a named check. It runs on the same engine as any
//! suite, one claim at a time, with a ceiling on requests, and it never writes to the service.

mod catalogue;
mod checks;
mod inquiry;
mod quantity;
mod recording;
mod select;
mod setup;
mod state;

use std::path::Path;

pub use catalogue::{Claim, Risk, Source};
pub use checks::Page;
pub use inquiry::Inquiry;
use plumbline::report::{Report, Run};
use plumbline::suite::{Check, LoadedSuite, Options, Stop};
use plumbline::tooling::{Planned, Settings, Shared, Target};
use plumbline::{Error, Suite};
pub use quantity::Quantity;
pub use setup::{OPTIONS, Setup};

/// A check of one claim. On a pass, it says what it observed.
pub type ClaimCheck = fn(&mut Inquiry<'_, '_>) -> Result<String, Stop>;

pub(crate) const CHECK: (&str, Check) = ("claim", inquiry::check);

/// Makes a suite one of claims. Its `prepare` step must then apply a [`Setup`].
pub const fn suite(suite: Suite) -> Suite {
    suite.checks(&[CHECK]).finish(finish)
}

/// Loads a catalogue file. `options` are those of [`OPTIONS`], by name.
pub fn load(file: &Path, options: &Options) -> Result<LoadedSuite, Error> {
    plumbline::tooling::assemble(file, &crate::folder("", ""), options)
}

/// Runs a loaded catalogue against its endpoints, as `plumbline run` does.
pub fn run(catalogue: &LoadedSuite, profile: Option<&str>) -> Result<Report, Error> {
    let aim = catalogue
        .aim()
        .ok_or_else(|| Error::new("the suite names no endpoint to run against", "give it one as an option"))?;
    let settings = Settings { profile: profile.map(str::to_owned), ..Settings::default() };
    let run = Planned::new(catalogue, &Target::Standing(aim.clone()), settings)?.execute(&|_| {})?;
    Ok(Report::new(vec![run], Vec::new()))
}

/// The claims of a loaded catalogue.
#[doc(hidden)]
pub fn claims_of(catalogue: &LoadedSuite) -> &[Claim] {
    catalogue.attachment::<setup::Plan>().map_or(&[], |plan| &plan.catalogue.claims)
}

/// Whether a run of this suite asks a service, as against replaying a recording or having no catalogue.
#[doc(hidden)]
pub fn asks_a_service(suite: &LoadedSuite) -> bool {
    suite.attachment::<setup::Plan>().is_some_and(|plan| plan.replay.is_none())
}

pub(crate) fn finish(suite: &LoadedSuite, shared: &Shared, run: &mut Run) -> Result<(), Error> {
    let Some(plan) = suite.attachment::<setup::Plan>() else { return Ok(()) };
    if let Some(recording) = &plan.replay {
        recording.restore(run);
        return Ok(());
    }
    run.facts = shared.get::<state::Common>().lock().facts(plan, &run.profile.id);
    plan.record.iter().try_for_each(|folder| recording::write(folder, plan, run))
}

/// The JSON Schema of each file format, by name.
#[cfg(feature = "schema")]
#[doc(hidden)]
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("catalogue", schemars::schema_for!(catalogue::Catalogue)),
        ("recording", schemars::schema_for!(recording::Index)),
    ]
}
