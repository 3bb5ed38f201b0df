//! The command line.

use crate::mutants::MUTANTS;
use crate::variants::VARIANTS;
use crate::wrap::Build;
use std::io::{self, Write};
use std::sync::Arc;

const USAGE: &str = "\
A reference MCP server.

Options:
  --stdio         Serve stdin and stdout until stdin closes
  --port N        Serve HTTP on 127.0.0.1 until killed (the default; 0 takes any free port)
  --guarded       Over HTTP, demand a bearer token
  --mutant NAME   Break one clause
  --variant NAME  Conform in an unusual way
  --help          Show this text
";

enum Command {
    Help,
    Stdio(Build),
    Http {
        build: Build,
        port: u16,
        guarded: bool,
    },
}

/// Runs the server as a program. `args` leaves out the program's name; `--help` lists the options.
///
/// Returns the exit code: 0, 1 after an I/O error, or 2 for bad arguments. Serving HTTP prints
/// `listening http://127.0.0.1:PORT/mcp` and does not return.
pub fn main(args: &[String]) -> u8 {
    let outcome = match parse(args) {
        Ok(Command::Help) => print_help(),
        // A client that has stopped reading will close stdin too, which ends the server.
        Ok(Command::Stdio(build)) => build.serve_stdio(
            &mut io::stdin().lock(),
            Arc::new(|line| drop(io::stdout().write_all(&line))),
        ),
        Ok(Command::Http {
            build,
            port,
            guarded,
        }) => serve_http(build, port, guarded),
        Err(why) => {
            eprintln!("error: {why}; see --help");
            return 2;
        }
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(1, |()| 0)
}

fn parse(args: &[String]) -> Result<Command, String> {
    let (mut stdio, mut guarded, mut port, mut build) = (false, false, None, None);
    let mut args = args.iter();
    while let Some(flag) = args.next() {
        let mut value = || args.next().ok_or_else(|| format!("{flag} needs a value"));
        match flag.as_str() {
            "--help" => return Ok(Command::Help),
            "--stdio" => stdio = true,
            "--guarded" => guarded = true,
            "--port" => {
                let text = value()?;
                port = Some(
                    text.parse()
                        .map_err(|_| format!("--port takes 0 to 65535, not `{text}`"))?,
                );
            }
            "--mutant" | "--variant" if build.is_some() => {
                return Err("give one mutant or variant".to_owned());
            }
            "--mutant" => {
                let name = value()?;
                let found = MUTANTS.iter().find(|mutant| mutant.name == name);
                build = Some(
                    found
                        .ok_or_else(|| format!("there is no mutant `{name}`"))?
                        .build,
                );
            }
            "--variant" => {
                let name = value()?;
                let found = VARIANTS.iter().find(|variant| variant.name == name);
                build = Some(
                    found
                        .ok_or_else(|| format!("there is no variant `{name}`"))?
                        .build,
                );
            }
            _ => return Err(format!("there is no option `{flag}`")),
        }
    }
    let build = build.unwrap_or(Build::REFERENCE);
    match (stdio, port) {
        (true, Some(_)) => Err("give --stdio or --port, not both".to_owned()),
        (true, None) if guarded => {
            Err("--guarded is for HTTP, so leave it or --stdio out".to_owned())
        }
        (true, None) => Ok(Command::Stdio(build)),
        (false, port) => Ok(Command::Http {
            build,
            port: port.unwrap_or(0),
            guarded,
        }),
    }
}

fn print_help() -> io::Result<()> {
    let mut output = io::stdout();
    writeln!(output, "{USAGE}\nThe token: {}\n\nVariants:", crate::TOKEN)?;
    VARIANTS
        .iter()
        .try_for_each(|variant| writeln!(output, "  {}", variant.name))?;
    writeln!(output, "\nMutants, and the clause each breaks:")?;
    MUTANTS
        .iter()
        .try_for_each(|mutant| writeln!(output, "  {:<34}{}", mutant.name, mutant.breaks))
}

fn serve_http(build: Build, port: u16, guarded: bool) -> io::Result<()> {
    let server = build.start(port, guarded).map_err(|error| {
        io::Error::other(format!(
            "cannot listen on port {port}: {error}; try --port 0"
        ))
    })?;
    writeln!(io::stdout(), "listening {}", server.url())?;
    io::stdout().flush()?;
    loop {
        std::thread::park();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn bad_arguments_exit_with_2() {
        let clashes = [
            "--stdio --port 0",
            "--stdio --guarded",
            "--variant no-tools --mutant stdout-banner",
        ];
        for line in [
            "--nope",
            "--port",
            "--port 65536",
            "--mutant nope",
            "--variant nope",
        ]
        .iter()
        .chain(&clashes)
        {
            assert_eq!(
                super::main(&line.split(' ').map(String::from).collect::<Vec<_>>()),
                2,
                "{line}"
            );
        }
    }
}
