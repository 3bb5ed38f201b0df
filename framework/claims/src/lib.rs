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
mod file;
mod inquiry;
mod plan;
mod quantity;
mod recording;
mod select;
mod setup;
mod state;

use std::path::Path;

use plumbline::driver::{Planned, Settings};
use plumbline::report::{Report, Run};
use plumbline::suite::{LoadedSuite, Options, Shared, Target, locked};
use plumbline::{Error, Suite};

pub use catalogue::{Claim, Risk, Source};
use checks::Attached;
pub use checks::Page;
pub use inquiry::{ClaimCheck, Inquiry};
use plan::Plan;
pub use quantity::{Quantity, Units};
pub use setup::{OPTIONS, Setup};

/// Makes a suite one of claims. Its `prepare` step must then apply a [`Setup`].
pub const fn suite(suite: Suite) -> Suite {
    suite.checks(&[checks::CHECK]).finish(finish)
}

/// A suite with no Rust in it, whose folder may hold `http` cases or a catalogue.
///
/// ```
/// static NOTES: plumbline::Suite = plumbline_claims::folder("notes", "../notes-suite");
/// ```
pub const fn folder(name: &'static str, path: &'static str) -> Suite {
    suite(Suite::folder(name, path)).prepare(prepare, &OPTIONS)
}

fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<Option<Target>, Error> {
    if suite.definition().catalogue().is_some() {
        return Setup::new(&[]).apply(suite, options);
    }
    if let Some(name) = options.keys().next() {
        let message = format!("--{name} is for a catalogue, and this suite has none");
        return Err(Error::new(message, "leave it out"));
    }
    Ok(None)
}

/// Loads a catalogue file. `options` are those of [`OPTIONS`], by name.
pub fn load(file: &Path, options: &Options) -> Result<LoadedSuite, Error> {
    folder("", "").load_catalogue(file, options)
}

/// Runs a loaded catalogue against its endpoints, as `plumbline run` does.
pub fn run(catalogue: &LoadedSuite, profile: Option<&str>) -> Result<Report, Error> {
    let Some(target) = catalogue.target() else {
        let message = "the suite names no endpoint to run against";
        return Err(Error::new(message, "give it one as an option"));
    };
    let settings = Settings {
        profile: profile.map(str::to_owned),
        ..Settings::default()
    };
    let gated = Planned::new(catalogue, target, settings)?.run(&|_| {})?;
    Ok(Report::new(vec![gated.run], Vec::new()))
}

/// The claims of a loaded catalogue.
pub fn claims_of(catalogue: &LoadedSuite) -> &[Claim] {
    plan_of(catalogue).map_or(&[], |plan| &plan.catalogue.claims)
}

/// Whether a run of this suite asks a service, as against replaying a recording or having no
/// catalogue.
pub fn asks_a_service(suite: &LoadedSuite) -> bool {
    plan_of(suite).is_some_and(|plan| plan.replay.is_none())
}

fn plan_of(suite: &LoadedSuite) -> Option<&Plan> {
    suite.attachment().map(|Attached { plan, .. }| plan)
}

fn finish(suite: &LoadedSuite, shared: &Shared, run: &mut Run) -> Result<(), Error> {
    let Some(plan) = plan_of(suite) else {
        return Ok(());
    };
    if let Some(recording) = &plan.replay {
        recording.restore(run);
        return Ok(());
    }
    run.facts = locked(&shared.get::<state::Common>()).facts(plan, &run.profile.id);
    match &plan.record {
        Some(folder) => recording::write(folder, &plan.catalogue.name, &plan.urls, run),
        None => Ok(()),
    }
}

/// The JSON Schema of each file format, by name.
#[cfg(feature = "schema")]
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("catalogue", schemars::schema_for!(catalogue::Catalogue)),
        ("recording", schemars::schema_for!(recording::Index)),
    ]
}
