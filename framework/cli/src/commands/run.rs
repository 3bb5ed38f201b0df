//! `plumbline run`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, Args};
use plumbline::Error;
use plumbline::driver::{BaselineSource, CASES_OPTION, Hints, Planned, Settings, read_skip_list};
use plumbline::io::{Output, format_of, protect};
use plumbline::report::{Report, Unavailable};
use plumbline::suite::{LoadedSuite, Options, Target};
use plumbline::text::{line, shell_word};

use super::suite;
use crate::catalog::Catalog;
use crate::render::Renderer;
use crate::rerun::Repeated;
use crate::{arguments, output};

pub fn run(
    catalog: &Catalog,
    arguments: &arguments::Run,
    matches: &ArgMatches,
) -> Result<ExitCode> {
    // An earlier report would be merged or compared as if it were this run's.
    let discard_report = |_: &anyhow::Error| {
        let file = arguments.outputs.json.as_deref();
        if let Some(Ok(earlier)) = file.map(|file| Output::of_format(file, "report")) {
            earlier.discard();
        }
    };
    run_and_report(catalog, arguments, matches).inspect_err(discard_report)?
}

/// An inner error comes once the report is written: from another output, or from a bless.
fn run_and_report(
    catalog: &Catalog,
    arguments: &arguments::Run,
    matches: &ArgMatches,
) -> Result<Result<ExitCode>> {
    let is_suspect =
        |file: &Path| arguments.suite.is_none() && format_of(file).as_deref() != Some("report");
    output::check_json_took_no_input(arguments.outputs.json.as_deref(), is_suspect)?;
    let declared = catalog.options().into_iter().map(|(_, option)| option);
    let mut options = suite::values(declared, matches);
    options.extend(arguments.corpus.options());
    options.extend(
        arguments
            .cases
            .clone()
            .map(|path| (CASES_OPTION.to_owned(), path)),
    );
    let names = suite_names(catalog, arguments, &options)?;
    let suites = names.iter().map(|name| catalog.load(name, &options));
    let mut suites = suites.collect::<Result<Vec<_>, _>>()?;
    if let Some(baseline) = &arguments.baseline
        && !arguments.bless
    {
        protect(baseline);
    }
    let mut renderer = Renderer::new(&outputs(arguments, catalog, &suites[0])?)?;
    if let Some(sources) = renderer.sources() {
        for suite in &mut suites {
            sources.withhold_lost_quotes(suite);
            sources.add_reasons_of(suite)?;
        }
    }

    // Everything is checked and planned before anything runs, so bad input wastes no time.
    let common = settings(arguments)?;
    let repeated = repeated(catalog, matches);
    let mut planned = Vec::new();
    let mut unavailable = Vec::new();
    for (name, suite) in names.iter().zip(&suites) {
        let targets = targets(catalog, arguments, suite, &mut unavailable)?;
        if arguments.baseline.is_some() && targets.len() * suites.len() > 1 {
            let message = "a baseline belongs to one suite and one binding";
            return Err(Error::new(message, "name one of each, or leave out --baseline").into());
        }
        for target in &targets {
            let baseline = baseline(arguments, suite, target);
            let hints = hints(name, target, &baseline, &repeated);
            let settings = Settings {
                baseline,
                hints,
                ..common.clone()
            };
            planned.push((name, Planned::new(suite, target, settings)?));
        }
    }
    // Planning has found more inputs, such as baselines, which no output may overwrite.
    renderer.check()?;

    let mut runs = Vec::new();
    let mut refusal = None;
    for (name, planned) in planned {
        let bar = output::progress(line(name).into_owned(), planned.size());
        let gated = planned.run(&|done| bar.inc(done as u64))?;
        runs.push(gated.run);
        refusal = refusal.or(gated.refusal);
    }
    let rendered = renderer.render(&Report::new(runs, unavailable), catalog, &suites);
    Ok(rendered.and_then(|code| refusal.map_or(Ok(code), |refusal| Err(refusal.into()))))
}

fn suite_names<'a>(
    catalog: &Catalog,
    arguments: &'a arguments::Run,
    options: &Options,
) -> Result<Vec<&'a str>, Error> {
    if let Some(name) = &arguments.suite {
        return Ok(vec![name]);
    }
    let names: Vec<&str> = catalog.self_contained().collect();
    let filters = [&arguments.only, &arguments.skip, &arguments.tag];
    let is_narrowed = filters.iter().any(|globs| !globs.is_empty());
    if arguments.way_in.is_outside() || is_narrowed || !options.is_empty() {
        return Err(Error::new(
            "a program, a server, --only, --skip, --tag and a suite's options all need a suite",
            format!("name one, as in `plumbline run {} …`", names[0]),
        ));
    }
    Ok(names)
}

/// Under `--all-bindings`, each one that is not installed is added to `unavailable`.
fn targets(
    catalog: &Catalog,
    arguments: &arguments::Run,
    suite: &LoadedSuite,
    unavailable: &mut Vec<Unavailable>,
) -> Result<Vec<Target>, Error> {
    let bundled: Vec<_> = catalog
        .bindings(suite.definition().name())
        .filter(|binding| suite.is_bound_by(binding))
        .collect();
    if !arguments.all_bindings || bundled.is_empty() {
        return arguments.way_in.targets(catalog, suite);
    }
    let mut targets = Vec::new();
    for binding in bundled {
        match Unavailable::of(binding) {
            Some(missing) => unavailable.push(missing),
            None => targets.push(binding.clone().into()),
        }
    }
    Ok(targets)
}

/// Requests to somebody's service are not to be wasted, so their report is kept unless the user
/// says otherwise.
fn outputs(
    arguments: &arguments::Run,
    catalog: &Catalog,
    suite: &LoadedSuite,
) -> Result<arguments::Outputs, Error> {
    let mut outputs = arguments.outputs.clone();
    if !plumbline_claims::asks_a_service(suite) || arguments.no_last_run {
        return Ok(outputs);
    }
    let targets = arguments.way_in.targets(catalog, suite)?;
    if !targets.iter().all(Target::is_bundled) {
        outputs.json.get_or_insert_with(|| "last-run.json".into());
        outputs.markdown.get_or_insert_with(|| "last-run.md".into());
    }
    Ok(outputs)
}

fn settings(arguments: &arguments::Run) -> Result<Settings, Error> {
    let inherited = std::env::var("PLUMBLINE_LABEL").ok();
    let excuses = arguments.skip_list.as_deref().map(read_skip_list);
    Ok(Settings {
        only: arguments.only.clone(),
        skip: arguments.skip.clone(),
        tags: arguments.tag.clone(),
        name: arguments.name.clone(),
        shard: arguments.shard,
        bless: arguments.bless,
        prune: arguments.prune,
        flaky: arguments.flaky,
        label: arguments
            .label
            .clone()
            .or(inherited)
            .filter(|label| !label.is_empty()),
        fingerprints: arguments.outputs.json.is_some(),
        reason: arguments.reason.clone(),
        excuses: excuses.transpose()?.unwrap_or_default(),
        ..arguments.engine.settings()
    })
}

fn baseline(arguments: &arguments::Run, suite: &LoadedSuite, target: &Target) -> BaselineSource {
    match (&arguments.baseline, target.binding()) {
        (Some(path), _) => BaselineSource::Named(path.clone()),
        // A suite's options may give it other cases than the bundled baseline knows.
        (None, Some(binding)) if suite.options().next().is_none() && suite.is_bound_by(binding) => {
            plumbline_bindings::baseline(binding)
        }
        (None, _) => BaselineSource::None,
    }
}

fn repeated(catalog: &Catalog, matches: &ArgMatches) -> Repeated {
    let options = catalog.options().into_iter().map(|(_, option)| option);
    let secrets = options.clone().filter(|option| option.is_secret);
    let secrets: Vec<_> = secrets.map(|option| option.name).collect();
    let flags =
        arguments::Run::augment_args(clap::Command::new("run")).args(options.map(suite::flag));
    Repeated::of(&flags, matches, &secrets)
}

fn hints(suite: &str, target: &Target, baseline: &BaselineSource, repeated: &Repeated) -> Hints {
    let mut command = format!("plumbline run {}", shell_word(suite));
    if let Some(binding) = target.binding() {
        command += &format!(" --binding {}", shell_word(binding.name()));
    }
    command += &repeated.conditions;
    let file = match baseline {
        BaselineSource::Named(_) | BaselineSource::Default(_) => "",
        // The suite's own folder may hold no file that its manifest does not pin.
        _ if Path::new("suite.json").exists() => " --baseline ../baseline.json",
        _ => " --baseline baseline.json",
    };
    let selection = &repeated.selection;
    Hints {
        rerun: format!("{command} --only "),
        case_prefix: String::new(),
        bless: format!("{command}{selection}{file} --bless --reason 'why'"),
    }
}
