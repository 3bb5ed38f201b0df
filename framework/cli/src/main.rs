//! The `plumbline` command.

#[macro_use]
mod output;

mod arguments;
mod bundle;
mod catalog;
mod commands;

mod expectation;
mod history;
mod live_spec;
mod project;
mod render;
mod rerun;
mod sources;
mod targets;

use std::process::ExitCode;

use plumbline::driver::serve_if_worker;
use plumbline::io::{conceal_among, tell};
use plumbline::report::{BAD, paint};

/// Invalid input. The other exit codes come from a verdict.
const INVALID: u8 = 2;

fn main() -> ExitCode {
    if let Some(served) = serve_if_worker() {
        return served;
    }
    let words: Vec<_> = std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    conceal_among(&words);
    commands::dispatch().unwrap_or_else(|error| {
        tell(&format!("{} {error:#}", paint(BAD.bold(), "error:")));
        ExitCode::from(INVALID)
    })
}
