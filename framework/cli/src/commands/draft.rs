//! `plumbline draft`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::Output;
use plumbline::report::markdown::{self, fenced, text};
use plumbline::report::{CaseResult, Report, Run, Status};

use crate::arguments;

const EXCERPT_CHARACTERS: usize = 6000;
const NOT_LOOKED_UP: &str = "not looked up; --checkout DIR gives that of a Git checkout";

pub fn draft(arguments: &arguments::Draft) -> Result<()> {
    let report = Report::read(&arguments.input)?;
    let (run, case) = find(&report, arguments)?;
    if let Err(why) = confirm(run, case) {
        let message = format!("`{}` is no confirmed failure: {why}", case.id);
        let help = "run it again, and draft only what fails twice alike";
        return Err(Error::new(message, help).into());
    }

    let reason = case.details().reason.as_deref().unwrap_or_default();
    let mut parts = vec![
        format!("# {}: {}\n", text(&case.id), text(reason)),
        about(run, case, arguments),
        format!("## Expected\n\n{}", markdown::grounds(case, run)),
        "## Observed\n".to_owned(),
    ];
    for (ordinal, attempt) in (1..).zip(&case.details().attempts) {
        let observed = markdown::attempt(ordinal, attempt, run, usize::MAX, EXCERPT_CHARACTERS);
        parts.push(observed);
    }
    if let Some(command) = run.rerun_of(case) {
        parts.push(format!("## To reproduce\n\n{}", fenced(&command)));
    }
    if run.binding.seams.iter().all(|seam| seam.is_served()) {
        parts.push(unknowns(run));
    }
    Ok(Output::stdout()?.write_text(&parts.join("\n"))?)
}

/// The list of facts that heads the draft.
fn about(run: &Run, case: &CaseResult, arguments: &arguments::Draft) -> String {
    let suite = &run.suite;
    let title = run.clauses_of(case).next().map(|first| first.text.clone());
    let when = if run.replayed {
        "Recorded (this is a replay)"
    } else {
        "Observed"
    };
    let pinned = format!("{} {}, digest {}", suite.name, suite.version, suite.digest);
    let spec = suite.spec_source.iter().chain(&suite.spec_revision);
    let source = arguments.checkout.as_deref().map(revision);
    let tracker = arguments
        .tracker
        .as_deref()
        .map(revision)
        .unwrap_or_default();
    let facts = [
        ("Title", title.unwrap_or_default()),
        ("Implementation", run.binding.title()),
        ("Runtime", run.binding.runtime.clone().unwrap_or_default()),
        ("Call", run.binding.call.clone().unwrap_or_default()),
        (when, run.started.clone()),
        ("Suite", pinned),
        ("Spec", spec.cloned().collect::<Vec<_>>().join(", ")),
        ("Source revision", source.unwrap_or(NOT_LOOKED_UP.into())),
        ("Head of the tracker, which is not the source", tracker),
    ];
    facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("- {name}: {}\n", text(value)))
        .collect()
}

fn unknowns(run: &Run) -> String {
    let mut section = "## Unknown\n\n- The cause.\n- Which revision was running. ".to_owned();
    section += "A checkout's revision does not identify a deployment.\n";
    if !run.evidence.is_empty() {
        section += "- Which network or deployment answered, beyond what its replies above say.\n";
    }
    let network = run.facts.get("network");
    let reasons = network.and_then(|network| network["reasons"].as_object());
    for (name, why) in reasons.into_iter().flatten() {
        let why = text(why.as_str().unwrap_or_default());
        section += &format!("- The service's {}: {why}.\n", text(name));
    }
    section
}

fn find<'a>(
    report: &'a Report,
    arguments: &arguments::Draft,
) -> Result<(&'a Run, &'a CaseResult), Error> {
    let mut runs: Vec<_> = report.runs.iter().collect();
    if let Some(name) = &arguments.binding {
        runs.retain(|run| run.binding.name == *name);
        if runs.is_empty() {
            let known = report.runs.iter().map(|run| &run.binding.name);
            return Err(Error::unknown("binding", name, known));
        }
    }
    let case_in = |run: &'a Run| run.cases.iter().find(|case| case.id == arguments.case);
    let found = runs.iter().filter_map(|run| Some((*run, case_in(run)?)));
    let (failed, others): (Vec<_>, Vec<_>) =
        found.partition(|(_, case)| case.status == Status::Fail);
    if failed.len() > 1 {
        let names: Vec<_> = failed.iter().map(|(run, _)| &*run.binding.name).collect();
        let message = "the case fails in several implementations";
        let help = format!("choose one with --binding: {}", names.join(", "));
        return Err(Error::new(message, help));
    }
    failed.into_iter().chain(others).next().ok_or_else(|| {
        let known = runs.iter().flat_map(|run| &run.cases).map(|case| &case.id);
        Error::unknown("case", &arguments.case, known)
    })
}

fn confirm(run: &Run, case: &CaseResult) -> Result<(), String> {
    if case.details().flaky {
        return Err("it is flaky".to_owned());
    }
    if case.status != Status::Fail {
        return Err(format!("its status is {}", case.status));
    }
    let attempts = case.details().attempts.as_slice();
    let all_failed = attempts
        .iter()
        .all(|attempt| attempt.status == Status::Fail);
    let is_served = run.binding.seams.iter().all(|seam| seam.is_served());
    // A library's known failure has one attempt, and so has any under a test runner.
    let is_enough = match attempts {
        [_] => !is_served,
        [first, second] => first.reason == second.reason,
        _ => false,
    };
    if !all_failed || !is_enough {
        return Err("it did not fail twice for one reason".to_owned());
    }
    let lacks_evidence = attempts.iter().any(|attempt| attempt.evidence.is_empty());
    if is_served && !run.evidence.is_empty() && lacks_evidence {
        return Err("an attempt has no evidence".to_owned());
    }
    Ok(())
}

fn revision(checkout: &Path) -> String {
    let mut git = Command::new("git");
    git.arg("-C").arg(checkout).env_remove("GIT_DIR");
    let trimmed = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    match git.args(["rev-parse", "--verify", "HEAD"]).output() {
        Ok(output) if output.status.success() => trimmed(&output.stdout),
        Ok(output) => format!("not found: {}", trimmed(&output.stderr)),
        Err(cause) => format!("not found: git could not be started: {cause}"),
    }
}
