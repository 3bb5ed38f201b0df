//! Runs each bundled binding that needs no corpus against its suite and its baseline.

use std::process::ExitCode;

fn main() -> ExitCode {
    // A reference that speaks over stdio is started from this program, as from `plumbline reference`.
    let words: Vec<_> = std::env::args().skip(1).collect();
    if let [command, suite, args @ ..] = words.as_slice()
        && let Some(program) = plumbline_bindings::reference_program(suite)
            .filter(|_| command == "reference" && !args.is_empty())
    {
        return ExitCode::from(program(args).unwrap_or(2));
    }
    plumbline::driver::harness(env!("CARGO_PKG_NAME"), |binding| {
        // The audits run the variants.
        plumbline_bindings::has_reference(binding.suite()) && !binding.is_variant()
    })
}
