//! The command line.

use crate::mutants::{MUTANTS, Mutant};
use crate::{Server, protocol, stdio};
use std::io::{self, Write};

const USAGE: &str = "\
A reference MCP server.

Options:
  --stdio        Serve stdin and stdout until stdin closes
  --port N       Serve HTTP on 127.0.0.1 until killed (the default; 0 takes any free port)
  --mutant NAME  Break one clause
  --help         Show this text

Mutants, and the clause each breaks:";

enum Command {
    Help,
    Stdio(Option<&'static Mutant>),
    Http(Option<&'static Mutant>, u16),
}

/// Runs the server as a program. `args` leaves out the program's name; `--help` lists the options.
///
/// Returns the exit code: 0, 1 after an I/O error, or 2 for bad arguments. Serving HTTP prints
/// `listening http://127.0.0.1:PORT/mcp` and does not return.
pub fn main(args: &[String]) -> u8 {
    let outcome = match parse(args) {
        Ok(Command::Help) => print_help(),
        Ok(Command::Stdio(mutant)) => serve_stdio(mutant),
        Ok(Command::Http(mutant, port)) => serve_http(mutant, port),
        Err(why) => {
            eprintln!("error: {why}; see --help");
            return 2;
        }
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0)
}

fn parse(args: &[String]) -> Result<Command, String> {
    let (mut stdio, mut port, mut mutant) = (false, None, None);
    let mut args = args.iter();
    while let Some(flag) = args.next() {
        let mut value = || args.next().ok_or_else(|| format!("{flag} needs a value"));
        match flag.as_str() {
            "--help" => return Ok(Command::Help),
            "--stdio" => stdio = true,
            "--port" => {
                let text = value()?;
                port = Some(text.parse().map_err(|_| format!("--port takes 0 to 65535, not `{text}`"))?);
            }
            "--mutant" => {
                let name = value()?;
                let found = MUTANTS.iter().find(|mutant| mutant.name == name);
                mutant = Some(found.ok_or_else(|| format!("there is no mutant `{name}`"))?);
            }
            _ => return Err(format!("there is no option `{flag}`")),
        }
    }
    match (stdio, port) {
        (true, Some(_)) => Err("give --stdio or --port, not both".to_owned()),
        (true, None) => Ok(Command::Stdio(mutant)),
        (false, port) => Ok(Command::Http(mutant, port.unwrap_or(0))),
    }
}

fn print_help() -> io::Result<()> {
    let mut output = io::stdout();
    writeln!(output, "{USAGE}")?;
    MUTANTS.iter().try_for_each(|mutant| writeln!(output, "  {:<32}{}", mutant.name, mutant.breaks))
}

fn serve_stdio(mutant: Option<&Mutant>) -> io::Result<()> {
    let (input, output) = (&mut io::stdin().lock(), &mut io::stdout().lock());
    match mutant {
        Some(mutant) => mutant.serve_stdio(input, output),
        None => stdio::serve(protocol::responder(), input, output),
    }
}

fn serve_http(mutant: Option<&Mutant>, port: u16) -> io::Result<()> {
    let server = mutant
        .map_or_else(|| Server::start(port), |mutant| mutant.start(port))
        .map_err(|error| io::Error::other(format!("cannot listen on port {port}: {error}; try --port 0")))?;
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
        for line in ["--nope", "--port", "--port 65536", "--mutant nope", "--stdio --port 0"] {
            assert_eq!(super::main(&line.split(' ').map(String::from).collect::<Vec<_>>()), 2, "{line}");
        }
    }
}
