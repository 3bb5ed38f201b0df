//! The command line. Nothing past this module opens an input file (CF-V0-026).

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::analysis::{Request, analyze};
use crate::failure::{INTERRUPTED, INVALID_INPUT, Result};
use crate::grammar::MIB;
use crate::output::{Format, Output, publish};
use crate::tcq::Tuple;
use crate::verify::verify;

/// One byte more than any input may have, so a huge file fails its ceiling without being read.
const MAX_READ_BYTES: usize = 4 * MIB + 1;

/// Runs the command line, given without the program's name.
///
/// ```text
/// [--root DIR] [frontier] --cem FILE --ocm FILE --expected-base REV --target REV
///     [--command FILE --observation FILE --report FILE] [--json]
/// verify
/// ```
///
/// The root defaults to `cwd` and anchors relative file names. `--flag=value` works too, and the
/// last repeat of a flag wins. Without `--json` the result is printed for people.
///
/// `verify` checks the complete document in `stdin`, and prints it unchanged if it is valid.
pub fn run(args: &[String], cwd: &Path, stdin: &[u8]) -> Output {
    let outcome = if args == ["verify"] {
        verify(stdin).map(|document| Output::result(document.frontier_state, stdin.to_vec()))
    } else {
        compute(args, cwd)
    };
    outcome.unwrap_or_else(Output::failure)
}

/// What the program prints in place of a result when it catches an interrupt.
pub fn interrupted() -> Output {
    Output::failure(INTERRUPTED)
}

fn compute(args: &[String], cwd: &Path) -> Result<Output> {
    let options = Options::parse(args)?;
    let document = analyze(&options.load(cwd)?)?.document()?;
    publish(&document, options.format)
}

/// The flags as given. A required one that was left out is empty.
#[derive(Default)]
pub(crate) struct Options {
    pub root: String,
    pub cem: String,
    pub ocm: String,
    pub expected_base: String,
    pub target: String,
    pub command: Option<String>,
    pub observation: Option<String>,
    pub report: Option<String>,
    pub format: Format,
}

impl Options {
    pub(crate) fn parse(args: &[String]) -> Result<Self> {
        let mut options = Self::default();
        let mut seen_subcommand = false;
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            match arg {
                "frontier" if !seen_subcommand => seen_subcommand = true,
                "--json" => options.format = Format::Json,
                _ => {
                    let (flag, value) = arg
                        .split_once('=')
                        .or_else(|| Some((arg, args.next()?)))
                        .ok_or(INVALID_INPUT)?;
                    options.set(flag, value.to_owned())?;
                }
            }
        }
        Ok(options)
    }

    fn set(&mut self, flag: &str, value: String) -> Result<()> {
        match flag {
            "--root" => self.root = value,
            "--cem" => self.cem = value,
            "--ocm" => self.ocm = value,
            "--expected-base" => self.expected_base = value,
            "--target" => self.target = value,
            "--command" => self.command = Some(value),
            "--observation" => self.observation = Some(value),
            "--report" => self.report = Some(value),
            _ => return Err(INVALID_INPUT),
        }
        Ok(())
    }

    pub(crate) fn load(&self, cwd: &Path) -> Result<Request> {
        let root = cwd.join(&self.root);
        let tuple = match (&self.command, &self.observation, &self.report) {
            (None, None, None) => None,
            (Some(command), Some(observation), Some(report)) => Some(Tuple {
                command: read(root.join(command))?,
                observation: read(root.join(observation))?,
                report: read(root.join(report))?,
            }),
            // CF-V0-003
            _ => return Err(INVALID_INPUT),
        };
        Ok(Request {
            cem: read(root.join(&self.cem))?,
            ocm: read(root.join(&self.ocm))?,
            expected_base: self.expected_base.clone(),
            target: self.target.clone(),
            tuple,
            root,
        })
    }
}

fn read(path: PathBuf) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_READ_BYTES as u64).read_to_end(&mut bytes))
        .map_err(|_| INVALID_INPUT)?;
    Ok(bytes)
}
