//! Plumbline's suite for Mentu's Monitor Protocol 0.1, over real HTTP.
//!
//! A [`Service`](plumbline::Service) starts a server for each case. With the matching capability it
//! is asked for the options `admin_token`, `registration_token`, `allow_origin` and `state`; the
//! strict checks add `strict`, and those of release 0.2.0 `release`.

#[macro_use]
mod api;
mod answer;
mod checks;
mod echo;
mod fit;
mod objects;
mod rpc;
mod stream;

use plumbline::suite::{LoadedSuite, Options, SuiteOption, Target};
use plumbline::{Error, Suite};

const OPTIONS: [SuiteOption; 4] = [
    SuiteOption::new(
        "admin-token",
        "TOKEN",
        "Lets C17 compact the log, which deletes every monitor's older data",
    )
    .secret(),
    SuiteOption::new(
        "registration-token",
        "TOKEN",
        "For a server that demands one to create a monitor",
    )
    .secret(),
    SuiteOption::new(
        "subjects",
        "A,B",
        "Claim only these subjects, one check at a time, and release them",
    )
    .list(),
    SuiteOption::switch(
        "self",
        "Run against the reference, on a free loopback port (the default)",
    ),
];

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite =
    Suite::embedded("monitor", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"))
        .checks(checks::ALL)
        .prepare(prepare, &OPTIONS);

/// Leases are keyed by subject across all monitors, so checks that share one must take turns.
fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<Option<Target>, Error> {
    let Some(subjects) = options.get("subjects") else {
        return Ok(None);
    };
    if subjects.split(',').any(|subject| subject.trim().is_empty()) {
        return Err(Error::new("a subject is empty", "give them as a,b,c").at("--subjects"));
    }
    let mut cases = suite.cases().to_vec();
    for case in cases
        .iter_mut()
        .filter(|case| case.declared()["leases"] == true)
    {
        case.set_alone();
    }
    suite.set_cases(cases)?;
    Ok(None)
}
