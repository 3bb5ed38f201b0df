//! `plumbline suite`, and the options that suites declare.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use plumbline::Error;
use plumbline::driver::Planned;
use plumbline::io::redact;
use plumbline::report::Run;
use plumbline::suite::{Host, LoadedSuite, Options, SuiteOption};
use plumbline::text::shell_word;

use crate::INVALID;
use crate::arguments::{Engine, WayIn};
use crate::catalog::Catalog;

pub fn flag(option: &SuiteOption) -> Arg {
    let flag = Arg::new(option.name).long(option.name).help(option.help);
    match option.value {
        "" => flag
            .action(ArgAction::Set)
            .num_args(0)
            .default_missing_value("1"),
        value if option.is_list => flag.value_name(value).action(ArgAction::Append),
        value => flag.value_name(value).action(ArgAction::Set),
    }
}

pub fn values<'a>(
    declared: impl Iterator<Item = &'a SuiteOption>,
    matches: &ArgMatches,
) -> Options {
    let given = declared.filter_map(|option| {
        let values: Vec<String> = matches.get_many(option.name)?.cloned().collect();
        Some((option.name.to_owned(), values.join(option.separator)))
    });
    given.collect()
}

pub fn command(catalog: &Catalog, name: &str, words: Vec<String>) -> Result<ExitCode> {
    let declared = catalog.bundled(name)?.declared_commands();
    if declared.is_empty() {
        let message = format!("the suite `{name}` has no commands of its own");
        let help = format!("to run it, use `plumbline run {name}`");
        return Err(Error::new(message, help).into());
    }
    let subcommands = declared.iter().map(|command| {
        let own = clap::Command::new(command.name).args(command.options.iter().map(flag));
        Engine::augment_args(WayIn::augment_args(own)).about(command.help)
    });
    let parser = clap::Command::new(format!("plumbline suite {name}"))
        .no_binary_name(true)
        .subcommands(subcommands)
        .subcommand_required(true)
        .arg_required_else_help(true);
    let Some(matches) = super::matches(parser, words.into_iter().map(Into::into)) else {
        return Ok(ExitCode::from(INVALID));
    };
    let chosen = declared
        .iter()
        .find_map(|command| Some((command, matches.subcommand_matches(command.name)?)));
    let (command, matches) =
        chosen.ok_or_else(|| Error::new("no command was named", "add --help to list them"))?;
    let host = Lender {
        catalog,
        way_in: WayIn::from_arg_matches(matches)?,
        engine: Engine::from_arg_matches(matches)?,
    };
    let options = values(command.options.iter(), matches);
    Ok(ExitCode::from((command.run)(&options, &host)?))
}

struct Lender<'a> {
    catalog: &'a Catalog,
    way_in: WayIn,
    engine: Engine,
}

impl Host for Lender<'_> {
    fn run(&self, suite: &LoadedSuite) -> Result<Run, Error> {
        let target = self.way_in.target(self.catalog, suite)?;
        let planned = Planned::new(suite, &target, self.engine.settings())?;
        Ok(planned.run(&|_| {})?.run)
    }

    fn command_line(&self) -> String {
        let words = std::env::args()
            .skip(1)
            .map(|word| shell_word(&redact(&word)).into_owned());
        format!("plumbline {}", words.collect::<Vec<_>>().join(" "))
    }
}
