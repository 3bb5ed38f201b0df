//! `plumbline run`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{CaseResult, Report, Run, Status, Unavailable, Verdict};
use plumbline::suite::{LoadedSuite, Options};
use plumbline::tooling::escape::{line, shell_word};
use plumbline::tooling::{self, BOLD, BaselineSource, Hints, Planned, Settings, Tally, Target, paint};

use crate::catalog::Catalog;
use crate::{arguments, output};

const FAILURES_SHOWN: usize = 20;

pub fn run(catalog: &Catalog, arguments: &arguments::Run, options: &Options) -> Result<ExitCode> {
    match arguments.json.as_deref() {
        Some(path) if path == Path::new("-") => output::reserve_stdout(),
        Some(path) => tooling::check_writable(path)?,
        None => {}
    }
    let names = arguments.suite.as_deref().map_or_else(|| catalog.names().collect(), |name| vec![name]);
    if arguments.suite.is_none() && (arguments.way_in.is_outside() || !arguments.only.is_empty() || !options.is_empty())
    {
        return Err(Error::new(
            "a program, a server, --only and a suite's options all need a suite",
            format!("name one, as in `plumbline run {} …`", names[0]),
        )
        .into());
    }
    let suites = names.iter().map(|name| catalog.load(name, options)).collect::<Result<Vec<_>, _>>()?;

    let written = arguments.json.iter().chain(arguments.baseline.iter().filter(|_| arguments.bless));
    let folders = suites.iter().filter_map(LoadedSuite::folder);
    crate::destinations::check(written, folders.chain(arguments.baseline.as_deref().filter(|_| !arguments.bless)))?;

    // Everything is checked and planned before anything runs, so bad input wastes no time.
    let (mut planned, mut unavailable) = (Vec::new(), Vec::new());
    for (name, suite) in names.iter().zip(&suites) {
        let mut targets = catalog.targets(&arguments.way_in, suite)?;
        let bundled = || catalog.bindings(&suite.definition().name);
        if arguments.all_bindings && bundled().next().is_some() {
            unavailable.extend(bundled().filter_map(Unavailable::of));
            targets = bundled()
                .filter(|binding| binding.unavailable_because().is_none())
                .cloned()
                .map(Target::Binding)
                .collect();
        }
        if arguments.baseline.is_some() && targets.len() * suites.len() > 1 {
            return Err(Error::new(
                "a baseline belongs to one suite and one binding",
                "name one of each, or leave out --baseline",
            )
            .into());
        }
        for target in &targets {
            planned.push((name, Planned::new(suite, target, settings(arguments, name, suite, target))?));
        }
    }
    let runs = planned.into_iter().map(|(name, planned)| {
        let bar = output::progress(line(name).into_owned(), planned.size());
        planned.execute(&|done| bar.inc(done as u64))
    });
    let report = Report::new(runs.collect::<Result<_, _>>()?, unavailable);

    print(&report, arguments.verbose);
    match arguments.json.as_deref() {
        Some(path) if path == Path::new("-") => output::json(&report),
        Some(path) => tooling::write(path, tooling::pretty(&report).as_bytes())?,
        None => {}
    }
    Ok(ExitCode::from(report.verdict.exit_code()))
}

fn settings(arguments: &arguments::Run, name: &str, suite: &LoadedSuite, target: &Target) -> Settings {
    let baseline = match (&arguments.baseline, target) {
        (Some(path), _) => BaselineSource::Named(path.clone()),
        // A suite's options may give it other cases than the bundled baseline knows.
        (None, Target::Binding(binding))
            if suite.options().next().is_none() && binding.suite().name() == suite.definition().name =>
        {
            plumbline_bindings::baseline(binding)
        }
        (None, _) => BaselineSource::None,
    };
    let mut command = format!("plumbline run {}", shell_word(name));
    let mut flag = |flag: &str, value: Option<String>| {
        command.extend(value.map(|value| format!(" --{flag} {}", shell_word(&value))))
    };
    let way_in = &arguments.way_in;
    if let Target::Binding(binding) = target {
        flag("binding", Some(binding.name().to_owned()));
    }
    flag("adapter", way_in.adapter.clone());
    flag("command", way_in.command.clone());
    flag("base", way_in.base.clone());
    flag("start", way_in.start.clone());
    flag("seam", way_in.seam.map(|seam| plumbline::suite::Seam::from(seam).to_string()));
    way_in.capability.iter().for_each(|capability| flag("capability", Some(capability.clone())));
    flag("reject-exit", way_in.reject_exit.map(|code| code.to_string()));
    flag("profile", arguments.engine.profile.clone());
    flag("timeout", arguments.engine.timeout.map(|timeout| timeout.as_secs_f64().to_string()));
    flag("baseline", arguments.baseline.as_ref().map(|path| path.display().to_string()));
    // A secret stays out, to be given through its variable; a rerun must not replace a recording.
    for (option, value) in suite.options().filter(|(option, _)| !option.is_secret && option.name != "record") {
        command += &format!(" --{}", option.name);
        command.extend((!option.value.is_empty()).then(|| format!(" {}", shell_word(value))));
    }
    let file = if matches!(baseline, BaselineSource::None | BaselineSource::Embedded(..)) {
        // The suite's own folder may hold no file that its manifest does not pin.
        if Path::new("suite.json").exists() { " --baseline ../baseline.json" } else { " --baseline baseline.json" }
    } else {
        ""
    };
    let hints = Hints {
        rerun: format!("{command} --only "),
        case_prefix: String::new(),
        bless: format!("{command}{file} --bless --reason 'why'"),
    };
    Settings {
        only: arguments.only.clone(),
        name: arguments.name.clone(),
        shard: arguments.shard,
        bless: arguments.bless,
        reason: arguments.reason.clone(),
        baseline,
        hints,
        ..arguments.engine.settings()
    }
}

fn print(report: &Report, verbose: bool) {
    for run in &report.runs {
        print_cases(run, verbose);
        say!("{}\n", tooling::summary(run));
    }
    if report.runs.len() + report.unavailable.len() > 1 {
        print_table(report);
    }
}

/// Lists the cases if asked, then shows in full each one that needs attention.
pub fn print_cases(run: &Run, verbose: bool) {
    let selected = || run.cases.iter().filter(|case| case.selected());
    if verbose {
        selected().for_each(|case| {
            say!("{}", format!("{} {}  {}", tooling::label(case), line(&case.id), tooling::headline(case)).trim_end())
        });
        say!("");
    }
    // One who asks for a single case wants to see it, even if it is known.
    let everything = verbose || selected().count() == 1;
    let of_note = |case: &&CaseResult| {
        case.verdict() != Verdict::Pass
            || matches!(case.status, Status::Fail | Status::Unverifiable) && (everything || !case.baselined)
    };
    let mut cases: Vec<_> =
        selected().filter(of_note).filter(|case| !case.attempts.is_empty() || case.stale.is_some()).collect();
    cases.sort_by_key(|case| std::cmp::Reverse(case.verdict()));
    let shown = if verbose { cases.len() } else { cases.len().min(FAILURES_SHOWN) };
    for case in &cases[..shown] {
        say!("{} {}\n{}\n", tooling::label(case), paint(BOLD, line(&case.id)), tooling::failure(case, run));
    }
    if shown < cases.len() {
        say!("and {} more; --verbose shows them all\n", cases.len() - shown);
    }
}

fn print_table(report: &Report) {
    let ran = report.runs.iter().map(|run| {
        let Tally { passed, failed, known, unverifiable, skipped, .. } = Tally::of(run);
        let text = |text: &str| line(text).into_owned();
        let [passed, failed, known, unverifiable, skipped] =
            [passed, failed, known, unverifiable, skipped].map(|number| number.to_string());
        let (binding, runtime) = (&run.binding, run.binding.runtime.as_deref().unwrap_or_default());
        [
            text(&run.suite.name),
            text(&binding.name),
            text(&binding.version),
            text(runtime),
            passed,
            failed,
            known,
            unverifiable,
            skipped,
            tooling::verdict(run.verdict),
        ]
    });
    let absent = report.unavailable.iter().map(|absent| {
        let mut row: [String; 10] = Default::default();
        (row[0], row[1], row[9]) = (absent.suite.clone(), absent.binding.clone(), line(&absent.reason).into_owned());
        row
    });
    let heading = ["suite", "binding", "version", "runtime", "pass", "fail", "known", "unverifiable", "skip", "gate"];
    output::table(heading, &ran.chain(absent).collect::<Vec<_>>());
    say!("\nverdict: {} (a known failure is one that the binding's baseline lists)", tooling::verdict(report.verdict));
}
