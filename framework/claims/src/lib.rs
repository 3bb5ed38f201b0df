//! Claims: does a service do what its documents say?
//!
//! A catalogue ties each documented statement to a named check. It runs on the same engine as any
//! suite, one claim at a time, with a ceiling on requests, and it never writes to the service.
//!
//! ```no_run
//! # fn main() -> Result<(), plumbline::Error> {
//! let catalogue = plumbline_claims::load("catalogue.yaml".as_ref(), &Default::default())?;
//! let report = plumbline_claims::run(&catalogue, None)?;
//! println!("{}", report.to_markdown());
//! # Ok(()) }
//! ```

mod catalogue;
mod checks;
mod claim;
mod file;
mod inquiry;
mod quantity;
mod read;
mod recording;
mod released;
mod select;
mod setup;
mod state;

use std::path::Path;

pub use checks::Page;
pub use claim::{Claim, Risk, Source};
pub use inquiry::Inquiry;
use plumbline::report::{Report, Run};
use plumbline::suite::{Check, LoadedSuite, Options, Stop};
use plumbline::tooling::{Planned, Settings, Shared, Target};
use plumbline::{Error, Suite};
pub use quantity::{Quantity, Units};
pub use setup::{OPTIONS, Setup};

/// A check of one claim. On a pass, it says what it observed.
pub type ClaimCheck = fn(&mut Inquiry<'_, '_>) -> Result<String, Stop>;

const CHECK: (&str, Check) = ("claim", inquiry::check);

/// Makes a suite one of claims. Its `prepare` step must then apply a [`Setup`].
pub const fn suite(suite: Suite) -> Suite {
    suite.checks(&[CHECK]).finish(finish)
}

/// A suite with no Rust in it, whose folder may hold `http` cases or a catalogue.
///
/// ```
/// static NOTES: plumbline::Suite = plumbline_claims::folder("notes", "../notes-suite");
/// ```
pub const fn folder(name: &'static str, path: &'static str) -> Suite {
    Suite::folder(name, path)
        .checks(&[plumbline_http::tooling::CHECK, CHECK])
        .prepare(prepare, &OPTIONS)
        .finish(finish)
}

fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<(), Error> {
    plumbline_http::tooling::prepare(suite)?;
    match options.keys().next() {
        _ if suite.definition().catalogue.is_some() => Setup::new(&[]).apply(suite, options),
        Some(name) => Err(Error::new(
            format!("--{name} is for a catalogue, and this suite has none"),
            "leave it out",
        )),
        None => Ok(()),
    }
}

/// Loads a catalogue file. `options` are those of [`OPTIONS`], by name.
pub fn load(file: &Path, options: &Options) -> Result<LoadedSuite, Error> {
    plumbline::tooling::assemble(file, &folder("", ""), options)
}

/// Runs a loaded catalogue against its endpoints, as `plumbline run` does.
pub fn run(catalogue: &LoadedSuite, profile: Option<&str>) -> Result<Report, Error> {
    let aim = catalogue.aim().ok_or_else(|| {
        Error::new(
            "the suite names no endpoint to run against",
            "give it one as an option",
        )
    })?;
    let settings = Settings {
        profile: profile.map(str::to_owned),
        ..Settings::default()
    };
    let run = plumbline::tooling::run(
        Planned::new(catalogue, &Target::Standing(aim.clone()), settings)?,
        &|_| {},
    )?;
    Ok(Report::new(vec![run], Vec::new()))
}

/// The claims of a loaded catalogue.
#[doc(hidden)]
pub fn claims_of(catalogue: &LoadedSuite) -> &[Claim] {
    catalogue
        .attachment::<setup::Plan>()
        .map_or(&[], |plan| &plan.catalogue.claims)
}

/// Whether a run of this suite asks a service, as against replaying a recording or having no catalogue.
#[doc(hidden)]
pub fn asks_a_service(suite: &LoadedSuite) -> bool {
    suite
        .attachment::<setup::Plan>()
        .is_some_and(|plan| plan.replay.is_none())
}

fn finish(suite: &LoadedSuite, shared: &Shared, run: &mut Run) -> Result<(), Error> {
    let Some(plan) = suite.attachment::<setup::Plan>() else {
        return Ok(());
    };
    if let Some(recording) = &plan.replay {
        recording.restore(run);
        return Ok(());
    }
    run.facts = shared
        .get::<state::Common>()
        .lock()
        .facts(plan, &run.profile.id);
    plan.record
        .iter()
        .try_for_each(|folder| recording::write(folder, plan, run))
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
