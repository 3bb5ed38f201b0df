//! The command line.

use std::io::{self, Write};
use std::thread;

use crate::{Server, empties, mutants};

const USAGE: &str = "\
Serves a stand-in for the FLOP network's gateway (GET /v1/models) and hosted MCP server (POST /mcp)
on 127.0.0.1 until it is killed. Its data is invented.

Options:
  --port N        The port to listen on (default 0: any free port)
  --variant NAME  Serve one of the mutants or empty variants below
  --help          Print this text
";

enum Command {
    Help,
    Serve { port: u16, variant: Option<String> },
}

/// Runs the stand-in as a program. `args` are the flags alone, without the program's name.
///
/// Once it is listening it prints its address and never returns. Otherwise it returns the exit code: 0 after
/// `--help`, 1 if it cannot listen, and 2 for a bad flag.
pub fn main(args: &[String]) -> u8 {
    match parse(args) {
        Ok(Command::Help) => {
            say(&help());
            0
        }
        Ok(Command::Serve { port, variant }) => serve(port, variant.as_deref()),
        Err(problem) => fail(2, &format!("{problem}. Run with --help to see the flags.")),
    }
}

fn parse(args: &[String]) -> Result<Command, String> {
    let (mut port, mut variant) = (None, None);
    let mut args = args.iter();
    while let Some(flag) = args.next() {
        let slot = match flag.as_str() {
            "--help" => return Ok(Command::Help),
            "--port" => &mut port,
            "--variant" => &mut variant,
            _ => return Err(format!("`{flag}` is not a flag")),
        };
        let value = args.next().ok_or_else(|| format!("{flag} needs a value"))?;
        if slot.replace(value.as_str()).is_some() {
            return Err(format!("{flag} is given twice"));
        }
    }
    let port = port.unwrap_or("0");
    let port = port
        .parse()
        .map_err(|_| format!("--port needs a number from 0 to 65535, not `{port}`"))?;
    Ok(Command::Serve {
        port,
        variant: variant.map(String::from),
    })
}

fn serve(port: u16, variant: Option<&str>) -> u8 {
    let started = match variant {
        None => Server::start(port),
        Some(name) => match start_variant(name, port) {
            Some(started) => started,
            None => {
                return fail(
                    2,
                    &format!("there is no variant `{name}`. Run with --help to see their names."),
                );
            }
        },
    };
    match started {
        Ok(server) => {
            say(&format!(
                "listening {} (a stand-in, not the FLOP network)\n",
                server.base()
            ));
            loop {
                thread::park();
            }
        }
        Err(error) => fail(
            1,
            &format!("cannot listen on 127.0.0.1:{port}: {error}. Use --port 0 for any free port."),
        ),
    }
}

fn start_variant(name: &str, port: u16) -> Option<io::Result<Server>> {
    let mutant = mutants::all()
        .iter()
        .find(|mutant| mutant.name == name)
        .map(|mutant| mutant.start(port));
    mutant.or_else(|| {
        empties::all()
            .iter()
            .find(|empty| empty.name == name)
            .map(|empty| empty.start(port))
    })
}

fn help() -> String {
    let mutants: String = mutants::all()
        .iter()
        .map(|mutant| format!("  {}\n", mutant.name))
        .collect();
    let empties: String = empties::all()
        .iter()
        .map(|empty| format!("  {}\n", empty.name))
        .collect();
    format!(
        "{USAGE}\nMutants (the claim that breaks, then the fault):\n{mutants}\nEmpty variants:\n{empties}"
    )
}

/// Unlike `print!`, this survives a closed pipe.
fn say(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
}

fn fail(code: u8, message: &str) -> u8 {
    let _ = writeln!(io::stderr(), "error: {message}");
    code
}
