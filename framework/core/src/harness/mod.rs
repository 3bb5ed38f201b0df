//! `main` for a test target: runs every registered binding, then speaks libtest's dialect.

mod arguments;
mod environment;
mod trials;

use std::process::ExitCode;

use anstream::ColorChoice;
use libtest_mimic::{ColorSetting, FormatSetting, Trial};

use crate::base::output::{self, Output};
use crate::base::{Error, Result, tell};
use crate::engine::Planned;
use crate::gate::Gated;
use crate::link::Early;
use crate::link::worker::serve_if_worker;
use crate::model::report::{ProblemKind, Report, Run, Unavailable};
use crate::model::{BaselineSource, GATE, Hints, Selector, Settings};
use crate::seams::script::LoadedSuite;
use crate::seams::{Binding, registered};
use crate::{load, render};
use arguments::Invocation;
pub use environment::Environment;
use trials::Ran;

/// As libtest exits.
const TESTS_FAILED: u8 = 101;

/// What `plumbline::main!` calls: runs those of the registered bindings that are `wanted`, as the
/// tests of a package.
pub fn harness(package: &str, wanted: fn(&Binding) -> bool) -> ExitCode {
    if let Some(code) = serve_if_worker() {
        return code;
    }
    run(package, wanted).unwrap_or_else(|error| {
        tell(&format!("error: {error}"));
        ExitCode::from(2)
    })
}

fn run(package: &str, wanted: fn(&Binding) -> bool) -> Result<ExitCode> {
    let mut invocation = arguments::read()?;
    let mut bindings = registered()?;
    bindings.retain(|binding| binding.breaks.is_none() && wanted(binding));
    if bindings.iter().all(|binding| binding.unavailable.is_some()) {
        let message = "no binding is registered, so no case would run";
        let help = "add `plumbline::bind!(SUITE, \"name\", codec = Yours);` to this test. If it \
                    is in another crate, name that crate with `use that_crate as _;`, or the \
                    linker drops it";
        return Err(Error::new(message, help));
    }

    let mut harness = Harness {
        package,
        invocation: &invocation,
        outcomes: Vec::new(),
        refusal: None,
    };
    bindings.retain(|binding| invocation.filter.may_keep(&prefix(binding)));
    let load_alike = |a: &Binding, b: &Binding| {
        std::ptr::eq(a.suite, b.suite) && a.load_options() == b.load_options()
    };
    for of_suite in bindings.chunk_by(load_alike) {
        let mut early = None;
        if !invocation.environment.settings.in_process {
            early = Early::start(&of_suite[0]);
        }
        let options = of_suite[0].load_options();
        let suite = match harness.excerpt(of_suite) {
            Some(excerpt) => excerpt,
            None => of_suite[0].suite.load(&options)?,
        };
        for binding in of_suite {
            let outcome = harness.run(binding, early.take(), &suite)?;
            harness.outcomes.push(outcome);
        }
    }
    let (runs, mut has_failed) = harness.replay();
    let refusal = harness.refusal;

    print_summaries(&runs, &invocation.libtest);
    let shows_nothing = |run: &Run| {
        let mut kinds = run.problems.iter().map(|problem| problem.kind);
        kinds.any(|kind| kind == ProblemKind::NothingRan)
    };
    // `--ignored` asks for just the skips, mostly on the way to the package's other tests.
    let tested_nothing = !runs.is_empty() && runs.iter().all(shows_nothing);
    if tested_nothing && !has_failed && !invocation.libtest.ignored {
        tell("error: the filter selects only cases that skip, so nothing was tested");
        has_failed = true;
    }
    // Under nextest, only the gate's process sees a whole run.
    let partial = invocation.nextest && runs.iter().any(|run| !run.selection.is_empty());
    if !runs.is_empty() && !partial {
        let unavailable = bindings.iter().filter_map(Unavailable::of).collect();
        write_outputs(&Report::new(runs, unavailable), &mut invocation)?;
    }
    match refusal {
        Some(refusal) => Err(refusal),
        None => Ok(ExitCode::from(if has_failed { TESTS_FAILED } else { 0 })),
    }
}

fn write_outputs(report: &Report, invocation: &mut Invocation) -> Result<()> {
    let environment = &mut invocation.environment;
    // Under nextest, each binding has a process of its own, and so a file of its own.
    if let ([run], true) = (report.runs.as_slice(), invocation.nextest) {
        let outputs = [
            (&mut environment.json, "json", "report"),
            (&mut environment.markdown, "md", ""),
        ];
        for (output, ending, format) in outputs {
            if let Some(named) = output {
                let ending = format!("{}.{}.{ending}", run.suite.name, run.binding.name);
                *named = Output::of_format(&named.path().with_extension(ending), format)?;
            }
        }
    }
    environment.write(report)?;
    // On stderr, which GitHub reads too, so that libtest's JSON stays whole.
    for annotation in environment.annotate(report)? {
        tell(&annotation);
    }
    Ok(())
}

fn prefix(binding: &Binding) -> String {
    format!("{}::{}::", binding.suite.name(), binding.name)
}

/// What a binding came to.
enum Outcome {
    Unrun(Vec<Trial>),
    Ran(Box<Ran>),
}

struct Harness<'a> {
    package: &'a str,
    invocation: &'a Invocation,
    outcomes: Vec<Outcome>,
    /// Why a baseline was not blessed.
    refusal: Option<Error>,
}

impl Harness<'_> {
    /// nextest starts a process for each case, which then reads no more of a corpus than that
    /// case. Its gate reads the whole.
    fn excerpt(&self, bindings: &[Binding]) -> Option<LoadedSuite> {
        let ([binding], true) = (bindings, self.invocation.nextest) else {
            return None;
        };
        let prefix = prefix(binding);
        let id = self
            .invocation
            .filter
            .lone_id(&prefix)
            .filter(|id| *id != GATE)?;
        let suite = binding
            .suite
            .load_excerpt(id, &binding.load_options())
            .ok()?;
        if !suite.contents.is_excerpt {
            return Some(suite);
        }
        let case = suite.cases().ids().position(|known| known == id)?;
        // Only the whole corpus can show whether an entry under this id has moved with its case.
        let settings = self.settings(binding, &prefix);
        let asked = settings.profile.as_deref().or(binding.profile.as_deref());
        let profile = suite.definition().profile(asked).ok()?;
        let baseline = load::baseline::open(&settings, &suite.contents, &profile).ok()?;
        let entry = baseline.as_ref().and_then(|baseline| baseline.entry(case));
        let is_sure = !entry.is_some_and(|entry| entry.is_changed);
        let is_selected = Selector::of(&profile).selects(id, suite.cases().outline(case));
        (is_sure && is_selected && settings.tags.is_empty()).then_some(suite)
    }

    fn run(
        &mut self,
        binding: &Binding,
        early: Option<Early>,
        suite: &LoadedSuite,
    ) -> Result<Outcome> {
        let libtest = &self.invocation.libtest;
        let filter = &self.invocation.filter;
        let prefix = prefix(binding);
        let name = |id: &str| [&prefix, id].concat();
        if let Some(reason) = &binding.unavailable {
            let name = name("unavailable");
            let trial = if !filter.keeps(&name) {
                trials::filtered_out()
            } else if libtest.list {
                trials::listed(name, true)
            } else {
                trials::skipped(name, reason, self.invocation.nextest)
            };
            return Ok(Outcome::Unrun(vec![trial]));
        }

        let settings = self.settings(binding, &prefix);
        let mut planned = Planned::starting_with(early, suite, &binding.clone().into(), settings)?;
        let is_wanted = |id: &str, ignored: bool| {
            (filter.keeps_all() || filter.keeps(&name(id))) && (ignored || !libtest.ignored)
        };
        let cases = || {
            let ids = suite.cases().ids().enumerate();
            ids.map(|(index, id)| (id, planned.is_harmless_skip(index)))
        };
        let chosen: Vec<bool> = cases()
            .map(|(id, ignored)| is_wanted(id, ignored))
            .collect();
        let any_case = chosen.contains(&true);
        let gate = is_wanted(GATE, false);

        if libtest.list || libtest.bench || !(any_case || gate) {
            let trial = |(id, ignored)| {
                if is_wanted(id, ignored) {
                    trials::listed(name(id), ignored)
                } else {
                    trials::filtered_out()
                }
            };
            let all = cases().chain([(GATE, false)]);
            return Ok(Outcome::Unrun(all.map(trial).collect()));
        }
        // The gate alone, as nextest starts it, runs every case in order to see what no single one
        // shows.
        if any_case && chosen.contains(&false) {
            planned.narrow(filter.words(), &chosen);
        }
        let Gated { mut run, refusal } = planned.run(&|_| {})?;
        self.refusal = self.refusal.take().or(refusal);
        if run.baseline.is_none() && !binding.package.is_dir() {
            let folder = binding.package.display();
            run.warnings.push(format!(
                "{folder} is not here, so no baseline was read; run the test in its package"
            ));
        }
        Ok(Outcome::Ran(Box::new(Ran {
            run,
            prefix,
            chosen,
            gate,
        })))
    }

    /// Shows each outcome as libtest's trials. It gives the runs, and whether a trial failed.
    fn replay(&mut self) -> (Vec<Run>, bool) {
        let mut all = Vec::new();
        let mut runs = Vec::new();
        for outcome in self.outcomes.drain(..) {
            match outcome {
                Outcome::Unrun(trials) => all.extend(trials),
                Outcome::Ran(ran) => {
                    ran.add_to(&mut all, self.invocation.nextest);
                    runs.push(ran.run);
                }
            }
        }
        let mut libtest = self.invocation.libtest.clone();
        // One thread keeps the order stable; the work is already done.
        libtest.test_threads = Some(1);
        libtest.skip = vec![trials::FILTERED.to_owned()];
        libtest.ignored &= libtest.list;
        (runs, libtest_mimic::run(&libtest, all).has_failed())
    }

    fn settings(&self, binding: &Binding, prefix: &str) -> Settings {
        let cargo = format!("cargo test -p {}", self.package);
        let hints = Hints {
            rerun: format!("{} -- --exact ", Environment::repeating(&cargo)),
            case_prefix: prefix.to_owned(),
            bless: Environment::bless_hint(&cargo),
        };
        let baseline = BaselineSource::Default(binding.baseline_path());
        Settings {
            baseline,
            hints,
            ..self.invocation.environment.settings.clone()
        }
    }
}

fn print_summaries(runs: &[Run], libtest: &libtest_mimic::Arguments) {
    match libtest.color {
        Some(ColorSetting::Always) => ColorChoice::Always.write_global(),
        Some(ColorSetting::Never) => ColorChoice::Never.write_global(),
        _ => {}
    }
    if libtest.format == Some(FormatSetting::Json) {
        output::reserve_stdout();
    }
    for run in runs {
        output::say(&format!("{}\n", render::summary(run)));
    }
}
