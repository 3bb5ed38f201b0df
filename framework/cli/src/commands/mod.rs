//! One module for each command.

mod audit;
mod capture;
mod check;
mod clauses;
mod companion;
mod coverage;
mod diff;
mod draft;
mod draft_finding;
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
mod new_hosted;
mod run;
mod schema;
mod suite;
mod wire;

use std::env::args_os;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use plumbline::io::{Output, tell};
use plumbline::report::{Report, Verdict};
use plumbline::{Error, driver};

use crate::arguments::{BindingLanguage, Cli, Command, New, Outputs};
use crate::catalog::Catalog;
use crate::render::Renderer;
use crate::{INVALID, output};

pub fn dispatch() -> Result<ExitCode> {
    let catalog = Catalog::new()?;

    let arguments = args_os().skip(2);
    let words: Vec<String> = arguments
        .map(|word| word.to_string_lossy().into())
        .collect();
    let Some(matches) = matches(parser(&catalog, Some(&words)), args_os()) else {
        return Ok(ExitCode::from(INVALID));
    };
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match Cli::from_arg_matches(&matches)?.command {
        Command::Run(run) => {
            let matches = matches.subcommand_matches("run").unwrap_or(&matches);
            run::run(&catalog, &run, matches)
        }
        Command::List {
            suite,
            loading,
            json,
        } => {
            let options = loading.options();
            done(list::list(&catalog, suite.as_deref(), &options, json))
        }
        Command::Explain {
            suite,
            case,
            loading,
            json,
        } => {
            let suite = catalog.load(&suite, &loading.options())?;
            done(explain::explain(&suite, &case, json))
        }
        Command::Check {
            suite,
            corpus,
            sources,
            json,
        } => check::check(
            &catalog,
            suite.as_deref(),
            &corpus.options(),
            sources.as_deref(),
            json,
        ),
        Command::Clauses { text, json } => done(clauses::clauses(&text, json)),
        Command::Lock { dir, corpus } => done(lock::lock(&catalog, &dir, &corpus.options())),
        Command::Fetch { suite, from, into } => {
            done(fetch::fetch(&catalog, &suite, from.as_deref(), into))
        }
        Command::Companion => companion::companion(&catalog),
        Command::Coverage {
            audit,
            no_audit,
            with_audit,
            sources,
            page,
            verbose,
        } => done(match sources {
            Some(sources) => inventory::inventory(&catalog, &audit, &sources, page.as_deref()),
            None => {
                let asked = (with_audit || no_audit).then_some(with_audit);
                coverage::coverage(&catalog, &audit, asked, verbose)
            }
        }),
        Command::Report { files, outputs } => report(&catalog, &files, &outputs),
        Command::Diff { old, new, json } => diff::diff(&old, &new, json),
        Command::History {
            place,
            only,
            add,
            json,
        } => history::history(&place, only.as_deref(), add.as_deref(), json),
        Command::Draft(arguments) => done(match &arguments.findings {
            Some(file) => draft_finding::draft(file, &arguments.case),
            None => draft::draft(&arguments),
        }),
        Command::Capture(arguments) => capture::capture(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut parser(&catalog, None), "plumbline", &mut script);
            Output::stdout()?.write_verbatim(&script)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Audit { audit, wire } => match wire {
            Some(only) => wire::wire(&catalog, &audit, &only),
            None => audit::audit(&catalog, &audit),
        },
        Command::Explore(arguments) => explore::explore(&catalog, &arguments),
        Command::New(New::Binding(binding)) => done(match binding.lang {
            BindingLanguage::Rust => new_binding::binding(&catalog, &binding),
            _ => new_hosted::binding(&catalog, &binding),
        }),
        Command::New(New::Adapter { file, lang, suite }) => {
            done(new_adapter::adapter(&catalog, file, lang, suite.as_deref()))
        }
        Command::New(New::Suite { dir, kind }) => done(new::suite(&catalog, &dir, kind)),
        Command::Schema { name } => done(schema::schema(name.as_deref())),
        Command::Suite { name, command } => suite::command(&catalog, &name, command),
        Command::Serve { suite, binding } => serve(&catalog, &suite, &binding),
        Command::Reference { suite, args } => {
            let name = catalog.bundled(&suite)?.name();
            let Some(program) = plumbline_bindings::reference_program(name) else {
                let message = format!("the reference of `{suite}` is not a program");
                return Err(Error::new(message, "use `plumbline serve`").into());
            };
            Ok(ExitCode::from(program(&args)?))
        }
    }
}

fn report(catalog: &Catalog, files: &[PathBuf], outputs: &Outputs) -> Result<ExitCode> {
    let comes_before_an_input = |_: &Path| {
        let mut later = args_os().skip_while(|word| word != "--json").skip(2);
        later.any(|word| files.iter().any(|file| file.as_os_str() == word))
    };
    output::check_json_took_no_input(outputs.json.as_deref(), comes_before_an_input)?;
    let reports = files.iter().map(|file| Report::read(file));
    let report = Report::merge(reports.collect::<Result<_, _>>()?)?;
    Renderer::new(outputs)?.render(&report, catalog, &[])
}

fn serve(catalog: &Catalog, suite: &str, binding: &str) -> Result<ExitCode> {
    let binding = catalog.binding(catalog.bundled(suite)?.name(), binding)?;
    if let Some(reason) = binding.unavailable_because() {
        let message = format!("binding `{}` cannot run here", binding.name());
        return Err(Error::new(message, reason).into());
    }
    Ok(driver::serve(binding))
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

/// The command line, with the options that the suites declare. Its help shows only the options of
/// the suites that `words` name, or all of them if there are no `words`.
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
    ExitCode::from(verdict_of(passed).exit_code())
}

fn verdict_of(passed: bool) -> Verdict {
    if passed { Verdict::Pass } else { Verdict::Fail }
}

/// 0 or 3, for a command that gathers and does not judge.
fn exit_code_of_gathering(is_complete: bool) -> ExitCode {
    if is_complete {
        return ExitCode::SUCCESS;
    }
    ExitCode::from(Verdict::Incomplete.exit_code())
}
