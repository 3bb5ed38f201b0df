//! `main` for a test target: runs every registered binding, then speaks libtest's dialect.

mod arguments;
mod green;
mod trials;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{ColorSetting, FormatSetting, Trial};

use crate::base::{Error, Result, disk, escape, json, tell};
use crate::engine::Planned;
use crate::link::Early;
use crate::link::target::Target;
use crate::model::report::{ProblemKind, Report, Run, Unavailable, Verdict};
use crate::model::{BaselineSource, GATE, Hints, Settings};
use crate::seams::script::LoadedSuite;
use crate::seams::{Binding, registered};
use crate::{gate, render};
use arguments::Invocation;

/// As libtest exits.
const TESTS_FAILED: u8 = 101;

/// What `plumbline::main!` calls.
pub fn harness_main(package: &str) -> ExitCode {
    harness_of(package, |_| true)
}

/// The same, for only some of the registered bindings.
pub fn harness_of(package: &str, wanted: fn(&Binding) -> bool) -> ExitCode {
    crate::link::worker::serve_if_worker().unwrap_or_else(|| {
        run(package, wanted).unwrap_or_else(|error| {
            tell(&format!("error: {error}"));
            ExitCode::from(2)
        })
    })
}

fn run(package: &str, wanted: fn(&Binding) -> bool) -> Result<ExitCode> {
    let invocation = arguments::read()?;
    let mut bindings = registered()?;
    bindings.retain(|binding| binding.breaks.is_none() && wanted(binding));
    if bindings.iter().all(|binding| binding.unavailable.is_some()) {
        let help = "add `plumbline::bind!(SUITE, \"name\", codec = Yours);` to this test. \
                    If it is in another crate, name that crate with `use that_crate as _;`, or the linker drops it";
        return Err(Error::new(
            "no binding is registered, so no case would run",
            help,
        ));
    }

    let (harness, mut outcomes) = (
        Harness {
            package,
            invocation: &invocation,
        },
        Vec::new(),
    );
    bindings.retain(|binding| invocation.filter.may_keep(&prefix(binding)));
    for of_suite in bindings
        .chunk_by(|a, b| std::ptr::eq(a.suite, b.suite) && a.load_options() == b.load_options())
    {
        let mut early = (!invocation.settings.in_process)
            .then(|| Early::start(&of_suite[0]))
            .flatten();
        let suite = of_suite[0].suite.load(&of_suite[0].load_options())?;
        for binding in of_suite {
            outcomes.push(harness.run(binding, early.take(), &suite)?);
        }
    }
    let (runs, has_failed) = harness.replay(outcomes);

    print_summaries(&runs, &invocation.libtest);
    let shows_nothing = |run: &Run| {
        run.problems
            .iter()
            .any(|problem| problem.kind == ProblemKind::NothingRan)
    };
    if !has_failed && !runs.is_empty() && runs.iter().all(shows_nothing) {
        tell("warning: the filter selects only cases that skip, so nothing was tested");
    }
    // Under nextest, only the gate's process sees a whole run.
    let partial = invocation.nextest && runs.iter().any(|run| !run.selection.is_empty());
    if !runs.is_empty() && !partial {
        write_outputs(
            &Report::new(runs, bindings.iter().filter_map(Unavailable::of).collect()),
            &invocation,
        )?;
    }
    Ok(ExitCode::from(if has_failed { TESTS_FAILED } else { 0 }))
}

fn write_outputs(report: &Report, invocation: &Invocation) -> Result<()> {
    let place = |file: &Path, ending: &str| match report.runs.as_slice() {
        [run] if invocation.nextest => {
            file.with_extension(format!("{}.{}.{ending}", run.suite.name, run.binding.name))
        }
        _ => file.to_owned(),
    };
    invocation
        .json
        .iter()
        .try_for_each(|file| disk::write(&place(file, "json"), json::pretty(report).as_bytes()))?;
    invocation
        .markdown
        .iter()
        .try_for_each(|file| disk::write(&place(file, "md"), report.to_markdown().as_bytes()))?;
    invocation.github.iter().try_for_each(|file| {
        // On stderr, which GitHub reads too, so that libtest's JSON stays whole.
        render::github::annotations(report)
            .iter()
            .for_each(|annotation| tell(annotation));
        render::github::append_summary(file, report)
    })
}

fn prefix(binding: &Binding) -> String {
    format!("{}::{}::", binding.suite.name(), binding.name)
}

/// What a binding came to.
enum Outcome {
    Unrun(Vec<Trial>),
    /// With whether the filter keeps each case, and the gate.
    Ran {
        run: Box<Run>,
        prefix: String,
        chosen: Vec<bool>,
        gate: bool,
    },
}

impl Outcome {
    /// Its prefix and its run, if no trial is filtered out or fails.
    fn green(&self) -> Option<(&str, &Run)> {
        let Self::Ran {
            run,
            prefix,
            chosen,
            gate,
        } = self
        else {
            return None;
        };
        let is_whole = *gate && !chosen.is_empty() && !chosen.contains(&false);
        (is_whole && run.verdict == Verdict::Pass && run.problems.is_empty())
            .then_some((prefix, run))
    }
}

struct Harness<'a> {
    package: &'a str,
    invocation: &'a Invocation,
}

impl Harness<'_> {
    fn run(&self, binding: &Binding, early: Option<Early>, suite: &LoadedSuite) -> Result<Outcome> {
        let Invocation {
            libtest,
            filter,
            nextest,
            ..
        } = self.invocation;
        let prefix = prefix(binding);
        let name = |id: &str| [&prefix, id].concat();
        if let Some(reason) = &binding.unavailable {
            let name = name("unavailable");
            return Ok(Outcome::Unrun(vec![match filter.keeps(&name) {
                false => trials::filtered_out(),
                true if libtest.list => trials::listed(name, true),
                true => trials::skipped(name, reason, *nextest),
            }]));
        }

        let mut planned = Planned::starting_with(
            early,
            suite,
            &Target::Binding(binding.clone()),
            self.settings(binding, &prefix),
        )?;
        let ignored = planned.harmless_skips();
        let wanted = |id: &str, ignored: bool| {
            (filter.keeps_all() || filter.keeps(&name(id))) && (ignored || !libtest.ignored)
        };
        let chosen: Vec<bool> = suite
            .cases()
            .iter()
            .zip(&ignored)
            .map(|(case, ignored)| wanted(&case.id, *ignored))
            .collect();
        let (any_case, gate) = (chosen.contains(&true), wanted(GATE, false));

        if libtest.list || libtest.bench || !(any_case || gate) {
            let cases = suite
                .cases()
                .iter()
                .zip(ignored)
                .zip(chosen)
                .map(|((case, ignored), chosen)| (case.id.as_str(), ignored, chosen));
            let trial = |(id, ignored, chosen)| {
                if chosen {
                    trials::listed(name(id), ignored)
                } else {
                    trials::filtered_out()
                }
            };
            return Ok(Outcome::Unrun(
                cases.chain([(GATE, false, gate)]).map(trial).collect(),
            ));
        }
        // The gate alone, as nextest starts it, runs every case in order to see what no single one shows.
        if any_case && chosen.contains(&false) {
            planned.narrow(filter.words(), &chosen);
        }
        let mut run = gate::run(planned, &|_| {})?;
        if run.baseline.is_none() && !binding.package.is_dir() {
            let folder = binding.package.display();
            run.warnings.push(format!(
                "{folder} is not here, so no baseline was read; run the test in its package"
            ));
        }
        Ok(Outcome::Ran {
            run: Box::new(run),
            prefix,
            chosen,
            gate,
        })
    }

    /// Shows each outcome as libtest's trials. It gives the runs, and whether a trial failed.
    fn replay(&self, outcomes: Vec<Outcome>) -> (Vec<Run>, bool) {
        let Invocation {
            libtest, nextest, ..
        } = self.invocation;
        let green: Option<Vec<_>> = outcomes.iter().map(Outcome::green).collect();
        let green = green.filter(|runs| !runs.is_empty() && !nextest && green::is_plain(libtest));
        // A closed pipe changes no verdict.
        let is_shown = green.map(|runs| green::print(&runs)).is_some();
        let (mut all, mut runs) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Outcome::Unrun(trials) => all.extend(trials),
                Outcome::Ran {
                    run,
                    prefix,
                    chosen,
                    gate,
                } => {
                    all.extend(
                        (!is_shown)
                            .then(|| trials::of(&run, &prefix, &chosen, gate, *nextest))
                            .into_iter()
                            .flatten(),
                    );
                    runs.push(*run);
                }
            }
        }
        let mut libtest = libtest.clone();
        // One thread keeps the order stable; the work is already done.
        libtest.test_threads = Some(1);
        libtest.skip = vec![trials::FILTERED.to_owned()];
        libtest.ignored &= libtest.list;
        (
            runs,
            !is_shown && libtest_mimic::run(&libtest, all).has_failed(),
        )
    }

    fn settings(&self, binding: &Binding, prefix: &str) -> Settings {
        let asked = &self.invocation.settings;
        let profile = asked
            .profile
            .as_ref()
            .map(|profile| format!("PLUMBLINE_PROFILE={} ", escape::shell_word(profile)));
        let timeout = asked
            .timeout
            .map(|timeout| format!("PLUMBLINE_TIMEOUT={} ", timeout.as_secs_f64()));
        let corpus = std::env::var("PLUMBLINE_CORPUS")
            .map(|corpus| format!("PLUMBLINE_CORPUS={} ", escape::shell_word(&corpus)));
        let variables: String = [profile, timeout, corpus.ok()]
            .into_iter()
            .flatten()
            .collect();
        let cargo = format!("{variables}cargo test -p {}", self.package);
        let hints = Hints {
            rerun: format!("{cargo} -- --exact "),
            case_prefix: prefix.to_owned(),
            bless: format!("PLUMBLINE_BLESS=1 PLUMBLINE_REASON='why' {cargo}"),
        };
        Settings {
            baseline: BaselineSource::Default(binding.baseline_path()),
            hints,
            ..asked.clone()
        }
    }
}

fn print_summaries(runs: &[Run], libtest: &libtest_mimic::Arguments) {
    let colour = match libtest.color {
        Some(ColorSetting::Always) => anstream::ColorChoice::Always,
        Some(ColorSetting::Never) => anstream::ColorChoice::Never,
        _ => anstream::ColorChoice::Auto,
    };
    let mut out: Box<dyn Write> = match libtest.format {
        Some(FormatSetting::Json) => Box::new(anstream::AutoStream::new(std::io::stderr(), colour)),
        _ => Box::new(anstream::AutoStream::new(std::io::stdout(), colour)),
    };
    for run in runs {
        // A closed pipe changes no verdict.
        let _ = writeln!(out, "{}\n", render::summary(run));
    }
}
