//! Reference implementations as the programs that their specs describe, for `plumbline reference`.

use std::io::{self, Read, Write};

/// Takes the arguments, and returns the exit code.
type Main = fn(&[String]) -> io::Result<u8>;

/// What a suite's `reference.rs` submits.
pub(crate) struct Program {
    pub suite: &'static str,
    pub main: Main,
}

inventory::collect!(Program);

/// The reference implementation of a suite, as a program.
pub fn reference_program(suite: &str) -> Option<Main> {
    inventory::iter::<Program>
        .into_iter()
        .find(|program| program.suite == suite)
        .map(|program| program.main)
}

/// The command line with which this very program becomes a suite's reference.
pub(crate) fn command_line(suite: &str) -> io::Result<String> {
    let program = std::env::current_exe()?;
    Ok(format!(
        "{} reference {suite}",
        plumbline::text::shell_word(&program.to_string_lossy())
    ))
}

pub(crate) fn read_stdin() -> io::Result<Vec<u8>> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    Ok(input)
}

/// Prints both streams, and passes on the exit code.
pub(crate) fn finish(exit: i32, stdout: &[u8], stderr: &[u8]) -> io::Result<u8> {
    io::stdout()
        .write_all(stdout)
        .and_then(|()| io::stdout().flush())?;
    io::stderr().write_all(stderr)?;
    u8::try_from(exit).map_err(io::Error::other)
}
