//! Plumbline's suite for HACP v0.3-candidate, by Joe Feser.
//!
//! An [`Identifier`](plumbline::Identifier) computes record digests. A [`Runner`](plumbline::Runner)
//! reads a chain as JSON on stdin, and prints `{"diagnostics": [...]}`.

mod chain;
mod corpus;
mod digest;
mod exchange;
mod external;
mod near_miss;
mod receipt;
mod relink;
mod role;
mod root;
mod self_check;
mod shape;

use plumbline::Suite;
use plumbline::suite::{SuiteCommand, SuiteOption};

const CORPUS: SuiteOption = SuiteOption::new(
    "corpus",
    "DIR",
    "A corpus in upstream's canonical format, in place of the suite's own cases",
);

const EXTERNAL: SuiteCommand = SuiteCommand::new(
    "external",
    "Revalidate the canonical cases, then check an external bundle",
    &[
        SuiteOption::new(
            "root",
            "DIR",
            "The folder that holds external-bundle-manifest.json and records/",
        ),
        SuiteOption::new(
            "receipt",
            "FILE",
            "Write a receipt here if the bundle is valid",
        ),
        CORPUS,
    ],
    receipt::command,
);

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite =
    Suite::embedded("hacp", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"))
        .checks(&[
            ("chain", chain::check),
            ("given-chain", exchange::check_given),
            ("valid-bundle", external::check_bundle),
        ])
        .seals(&[("chain", near_miss::seal)])
        .prepare(corpus::prepare, &[CORPUS])
        .self_check(self_check::check)
        .commands(&[EXTERNAL]);
