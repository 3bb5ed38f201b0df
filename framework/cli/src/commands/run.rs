//! `plumbline run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{Report, Unavailable};
use plumbline::suite::{LoadedSuite, Options};
use plumbline::tooling::escape::{line, shell_word};
use plumbline::tooling::{
    BaselineSource, Hints, Planned, Settings, Target, read_skip_list, secrets,
};

use crate::catalog::Catalog;
use crate::render::Renderer;
use crate::{arguments, destinations, output};

pub fn run(catalog: &Catalog, arguments: &arguments::Run, options: &Options) -> Result<ExitCode> {
    let is_suspect = |file: &Path| arguments.suite.is_none() && Report::read(file).is_err();
    destinations::check_json_took_no_input(arguments.outputs.json.as_deref(), is_suspect)?;
    let names = arguments
        .suite
        .as_deref()
        .map_or_else(|| catalog.self_contained().collect(), |name| vec![name]);
    if arguments.suite.is_none()
        && (arguments.way_in.is_outside()
            || !(arguments.only.is_empty()
                && arguments.skip.is_empty()
                && arguments.tag.is_empty())
            || !options.is_empty())
    {
        return Err(Error::new(
            "a program, a server, --only, --skip, --tag and a suite's options all need a suite",
            format!("name one, as in `plumbline run {} …`", names[0]),
        )
        .into());
    }
    let mut suites = names
        .iter()
        .map(|name| catalog.load(name, options))
        .collect::<Result<Vec<_>, _>>()?;
    let blessed = arguments.baseline.clone().filter(|_| arguments.bless);
    let renderer = Renderer::new(
        outputs(arguments, catalog, &suites[0])?,
        blessed.as_slice(),
        inputs(arguments, &suites[0]),
    )?;
    suites.iter_mut().for_each(|suite| {
        renderer
            .sources()
            .iter()
            .for_each(|sources| sources.withhold_lost_quotes(suite))
    });

    let excuses = arguments
        .skip_list
        .as_deref()
        .map(read_skip_list)
        .transpose()?
        .unwrap_or_default();

    // Everything is checked and planned before anything runs, so bad input wastes no time.
    let (mut planned, mut unavailable) = (Vec::new(), Vec::new());
    for (name, suite) in names.iter().zip(&suites) {
        let bundled = || {
            catalog
                .bindings(&suite.definition().name)
                .filter(|binding| suite.is_bound_by(binding))
        };
        let targets = if arguments.all_bindings && bundled().next().is_some() {
            unavailable.extend(bundled().filter_map(Unavailable::of));
            bundled()
                .filter(|binding| binding.unavailable_because().is_none())
                .cloned()
                .map(Target::Binding)
                .collect()
        } else {
            arguments.way_in.targets(catalog, suite)?
        };
        if arguments.baseline.is_some() && targets.len() * suites.len() > 1 {
            return Err(Error::new(
                "a baseline belongs to one suite and one binding",
                "name one of each, or leave out --baseline",
            )
            .into());
        }
        for target in &targets {
            planned.push((
                name,
                Planned::new(
                    suite,
                    target,
                    Settings {
                        excuses: excuses.clone(),
                        ..settings(arguments, name, suite, target)
                    },
                )?,
            ));
        }
    }
    let runs = planned.into_iter().map(|(name, planned)| {
        let bar = output::progress(line(name).into_owned(), planned.size());
        plumbline::tooling::run(planned, &|done| bar.inc(done as u64))
    });
    let report = Report::new(runs.collect::<Result<_, _>>()?, unavailable);

    renderer.render(&report, catalog, &suites)
}

/// The files that a run reads, and the folders in which it must write nothing.
fn inputs(arguments: &arguments::Run, suite: &LoadedSuite) -> Vec<PathBuf> {
    let arguments::WayIn {
        adapter,
        command,
        start,
        ..
    } = &arguments.way_in;
    let is_own = suite.folder().is_some()
        || arguments
            .suite
            .as_ref()
            .is_some_and(|name| Path::new(name).is_file());
    let options = suite.options().map(|(_, value)| value);
    let lines = [adapter, command, start]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .chain(options);
    let replayed = suite
        .options()
        .filter(|(option, _)| option.name == "replay")
        .map(|(_, folder)| folder);
    let named = arguments
        .suite
        .as_deref()
        .filter(|_| is_own)
        .into_iter()
        .chain(replayed)
        .map(PathBuf::from);
    let lists = arguments
        .baseline
        .iter()
        .filter(|_| !arguments.bless)
        .chain(&arguments.skip_list)
        .cloned();
    named
        .chain(lists)
        .chain(lines.flat_map(destinations::files_named_in))
        .chain(suite.corpus_files())
        .collect()
}

/// Requests to somebody's service are not to be wasted, so their report is kept unless the user says otherwise.
fn outputs(
    arguments: &arguments::Run,
    catalog: &Catalog,
    suite: &LoadedSuite,
) -> Result<arguments::Outputs, Error> {
    let mut outputs = arguments.outputs.clone();
    let is_own = |target: &Target| match target {
        Target::Binding(_) => true,
        Target::Program(line) => line.belongs_to_the_suite(),
        Target::Standing(_) => false,
    };
    if plumbline_claims::asks_a_service(suite)
        && !arguments.no_last_run
        && !arguments.way_in.targets(catalog, suite)?.iter().all(is_own)
    {
        outputs.json.get_or_insert_with(|| "last-run.json".into());
        outputs.markdown.get_or_insert_with(|| "last-run.md".into());
    }
    Ok(outputs)
}

fn settings(
    arguments: &arguments::Run,
    name: &str,
    suite: &LoadedSuite,
    target: &Target,
) -> Settings {
    let baseline = match (&arguments.baseline, target) {
        (Some(path), _) => BaselineSource::Named(path.clone()),
        // A suite's options may give it other cases than the bundled baseline knows.
        (None, Target::Binding(binding))
            if suite.options().next().is_none() && suite.is_bound_by(binding) =>
        {
            plumbline_bindings::baseline(binding)
        }
        (None, _) => BaselineSource::None,
    };
    let mut command = format!("plumbline run {}", shell_word(name));
    let mut flag = |flag: &str, value: Option<String>| {
        command.extend(
            value.map(|value| format!(" --{flag} {}", shell_word(&secrets::redact(&value)))),
        )
    };
    let way_in = &arguments.way_in;
    if let Target::Binding(binding) = target {
        flag("binding", Some(binding.name().to_owned()));
    }
    flag("adapter", way_in.adapter.clone());
    flag("command", way_in.command.clone());
    flag("base", way_in.base.clone());
    flag("start", way_in.start.clone());
    flag("ready", way_in.ready.clone());
    flag(
        "seam",
        way_in
            .seam
            .map(|seam| plumbline::suite::Seam::from(seam).to_string()),
    );
    way_in
        .capability
        .iter()
        .for_each(|capability| flag("capability", Some(capability.clone())));
    flag(
        "reject-exit",
        way_in.reject_exit.map(|code| code.to_string()),
    );
    flag(
        "corpus",
        arguments
            .corpus
            .corpus
            .clone()
            .filter(|_| suite.corpus().is_some()),
    );
    flag("profile", arguments.engine.profile.clone());
    flag(
        "timeout",
        arguments
            .engine
            .timeout
            .map(|timeout| timeout.as_secs_f64().to_string()),
    );
    flag(
        "baseline",
        arguments
            .baseline
            .as_ref()
            .map(|path| path.display().to_string()),
    );
    flag(
        "sources",
        arguments
            .outputs
            .sources
            .as_ref()
            .map(|path| path.display().to_string()),
    );
    flag("name", arguments.name.clone());
    // A secret stays out, to be given through its variable; a rerun must not replace a recording.
    for (option, value) in suite
        .options()
        .filter(|(option, _)| !option.is_secret && option.name != "record")
    {
        command += &format!(" --{}", option.name);
        command.extend(
            (!option.value.is_empty()).then(|| format!(" {}", shell_word(&secrets::redact(value)))),
        );
    }
    let file = if matches!(
        baseline,
        BaselineSource::None | BaselineSource::Embedded(..)
    ) {
        // The suite's own folder may hold no file that its manifest does not pin.
        if Path::new("suite.json").exists() {
            " --baseline ../baseline.json"
        } else {
            " --baseline baseline.json"
        }
    } else {
        ""
    };
    let selection: String = [
        ("only", &arguments.only),
        ("skip", &arguments.skip),
        ("tag", &arguments.tag),
    ]
    .iter()
    .flat_map(|(flag, values)| {
        values
            .iter()
            .map(move |value| format!(" --{flag} {}", shell_word(value)))
    })
    .collect();
    let hints = Hints {
        rerun: format!("{command} --only "),
        case_prefix: String::new(),
        bless: format!("{command}{selection}{file} --bless --reason 'why'"),
    };
    Settings {
        only: arguments.only.clone(),
        skip: arguments.skip.clone(),
        tags: arguments.tag.clone(),
        name: arguments.name.clone(),
        shard: arguments.shard,
        bless: arguments.bless,
        reason: arguments.reason.clone(),
        baseline,
        hints,
        ..arguments.engine.settings()
    }
}
