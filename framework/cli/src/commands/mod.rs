//! One module for each command.

mod audit;
mod capture;
mod check;
mod coverage;
mod diff;
mod draft;
mod explain;
mod explore;
mod fetch;
mod history;
mod inventory;
mod list;
mod lock;
mod new;
mod new_adapter;
mod new_binding;
mod run;
mod schema;
mod suite;
mod wire;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use plumbline::Error;
use plumbline::io::{Output, tell};
use plumbline::report::Report;

use crate::arguments::{Cli, Command, New};
use crate::catalog::Catalog;
use crate::render::Renderer;

pub fn dispatch() -> Result<ExitCode> {
    let catalog = Catalog::new()?;

    let words: Vec<_> = std::env::args_os()
        .skip(2)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let Some(matches) = matches(parser(&catalog, Some(&words)), std::env::args_os()) else {
        return Ok(ExitCode::from(crate::INVALID));
    };
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match Cli::from_arg_matches(&matches)?.command {
        Command::Run(run) => run::run(
            &catalog,
            &run,
            matches.subcommand_matches("run").unwrap_or(&matches),
        ),
        Command::List {
            suite,
            loading,
            json,
        } => done(list::list(
            &catalog,
            suite.as_deref(),
            &loading.options(),
            json,
        )),
        Command::Explain {
            suite,
            case,
            loading,
            json,
        } => done(explain::explain(
            &catalog.load(&suite, &loading.options())?,
            &case,
            json,
        )),
        Command::Check {
            suite,
            corpus,
            json,
        } => check::check(&catalog, suite.as_deref(), &corpus.options(), json),
        Command::Lock { dir, corpus } => done(lock::lock(&catalog, &dir, &corpus.options())),
        Command::Fetch { suite, from } => done(fetch::fetch(&catalog, &suite, from.as_deref())),
        Command::Coverage {
            audit,
            sources: Some(sources),
            page,
            ..
        } => done(inventory::inventory(
            &catalog,
            &audit,
            &sources,
            page.as_deref(),
        )),
        Command::Report { files, outputs } => {
            let comes_before_an_input = |_: &_| {
                let mut later = std::env::args_os()
                    .skip_while(|word| word != "--json")
                    .skip(2);
                later.any(|word| files.iter().any(|file| file.as_os_str() == word))
            };
            crate::output::check_json_took_no_input(
                outputs.json.as_deref(),
                comes_before_an_input,
            )?;
            let report = Report::merge(
                files
                    .iter()
                    .map(|file| Report::read(file))
                    .collect::<Result<_, _>>()?,
            )?;
            let renderer = Renderer::new(&outputs)?;
            renderer.render(&report, &catalog, &[])
        }
        Command::Diff { old, new, json } => diff::diff(&old, &new, json),
        Command::History {
            place,
            only,
            add,
            json,
        } => history::history(&place, only.as_deref(), add.as_deref(), json),
        Command::Draft(arguments) => done(draft::draft(&arguments)),
        Command::Capture(arguments) => capture::capture(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut parser(&catalog, None), "plumbline", &mut script);
            Output::stdout()?.write_verbatim(&script)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Coverage {
            audit,
            no_audit,
            verbose,
            ..
        } => done(coverage::coverage(&catalog, &audit, !no_audit, verbose)),
        Command::Audit {
            audit,
            wire: Some(only),
        } => wire::wire(&catalog, &audit, &only),
        Command::Audit { audit, .. } => audit::audit(&catalog, &audit),
        Command::Explore(arguments) => explore::explore(&catalog, &arguments),
        Command::New(New::Binding(binding)) => done(new_binding::binding(&catalog, &binding)),
        Command::New(New::Adapter { file, lang, suite }) => {
            done(new_adapter::adapter(&catalog, file, lang, suite.as_deref()))
        }
        Command::New(New::Suite { dir, kind }) => done(new::suite(&catalog, &dir, kind)),
        Command::Schema { name } => done(schema::schema(name.as_deref())),
        Command::Suite { name, command } => suite::command(&catalog, &name, command),
        Command::Serve { suite, binding } => {
            let binding = catalog.binding(catalog.bundled(&suite)?.name(), &binding)?;
            match binding.unavailable_because() {
                Some(reason) => Err(Error::new(
                    format!("binding `{}` cannot run here", binding.name()),
                    reason,
                )
                .into()),
                None => Ok(plumbline::driver::serve(binding)),
            }
        }
        Command::Reference { suite, args } => {
            let program = plumbline_bindings::reference_program(catalog.bundled(&suite)?.name());
            let program = program.ok_or_else(|| {
                Error::new(
                    format!("the reference of `{suite}` is not a program"),
                    "use `plumbline serve`",
                )
            })?;
            Ok(ExitCode::from(program(&args)?))
        }
    }
}

/// Parses a command line, or says what is wrong with it. Asked for help, it prints that and exits.
fn matches(parser: clap::Command, words: impl IntoIterator<Item = OsString>) -> Option<ArgMatches> {
    match parser.try_get_matches_from(words) {
        Ok(matches) => Some(matches),
        // Such an error repeats a word of the command line, which may be a secret.
        Err(fault) if fault.use_stderr() => {
            tell(fault.render().ansi().to_string().trim_end());
            None
        }
        Err(help) => help.exit(),
    }
}

/// The command line, with the options that the suites declare. Its help shows those of the suites that `words` name, or with none all.
fn parser(catalog: &Catalog, words: Option<&[String]>) -> clap::Command {
    const COMMON: [&str; 12] = [
        "adapter", "command", "base", "start", "corpus", "profile", "only", "baseline", "bless",
        "reason", "html", "verbose",
    ];
    let is_shown = |name: &str| {
        words.is_none_or(|words| words.iter().any(|word| catalog.declares(word, name)))
    };
    let flags = catalog.options().into_iter().map(|(heading, option)| {
        suite::flag(option)
            .help_heading(heading)
            .hide(!is_shown(option.name))
    });
    Cli::command().mut_subcommand("run", |run| {
        let first = |flag: clap::Arg| match COMMON.iter().position(|id| flag.get_id() == id) {
            Some(place) => flag.help_heading(None).display_order(place),
            None => flag,
        };
        run.mut_args(first)
            .args(flags)
            .after_help("A suite may have options of its own: `plumbline run SUITE --help`.")
    })
}

/// 0 or 1, for a command that judges a suite.
fn exit_code(passed: bool) -> ExitCode {
    if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
