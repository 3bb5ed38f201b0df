//! The command line.

use crate::mutants::MUTANTS;
use std::io::{self, Write};

const USAGE: &str = "\
A reference MCP client. It calls the first tool of the server at URL, and prints the result.

Arguments: [--mutant NAME] URL

Options:
  --mutant NAME  Break one clause
  --help         Show this text

Mutants, and the clause each breaks:";

/// Runs the client as a program. `args` leaves out the program's name: `[--mutant NAME] URL`, or `--help`.
///
/// Returns the exit code: 0 after printing the tool's result, 1 after an error, or 2 for bad arguments.
pub fn main(args: &[String]) -> u8 {
    let outcome = match args {
        _ if args.iter().any(|arg| arg == "--help") => Ok(help()),
        [url] if !url.starts_with('-') => crate::run(url),
        [flag, name, url] if flag == "--mutant" && !url.starts_with('-') => {
            let Some(mutant) = MUTANTS.iter().find(|mutant| mutant.name == name) else {
                return misuse(&format!("there is no mutant `{name}`"));
            };
            mutant.run(url)
        }
        _ => return misuse("the arguments are [--mutant NAME] URL"),
    };
    let printed = outcome
        .and_then(|text| writeln!(io::stdout(), "{text}").map_err(|error| error.to_string()));
    printed
        .inspect_err(|why| eprintln!("error: {why}"))
        .map_or(1, |()| 0)
}

fn help() -> String {
    MUTANTS.iter().fold(USAGE.into(), |text, mutant| {
        format!("{text}\n  {:<32}{}", mutant.name, mutant.breaks)
    })
}

fn misuse(why: &str) -> u8 {
    eprintln!("error: {why}; see --help");
    2
}
