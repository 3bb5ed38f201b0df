//! The `plumbline` command.

#[macro_use]
mod output;

mod arguments;
mod bundle;
mod catalog;
mod commands;
mod destinations;
mod expectation;
mod history;
mod live_spec;
mod render;
mod sources;
mod targets;

use std::process::ExitCode;

use plumbline::tooling::{BAD, paint, secrets, tell};

/// Invalid input. The other exit codes come from a verdict.
const INVALID: u8 = 2;

fn main() -> ExitCode {
    if let Some(served) = plumbline::tooling::serve_if_worker() {
        return served;
    }
    let words: Vec<_> = std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    secrets::conceal_among(&words);
    commands::dispatch()
        .and_then(|code| Ok(output::finish().map(|()| code)?))
        .unwrap_or_else(|error| {
            tell(&format!("{} {error:#}", paint(BAD.bold(), "error:")));
            ExitCode::from(INVALID)
        })
}
