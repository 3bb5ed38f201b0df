//! `plumbline draft`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::markdown::{self, fenced, text};
use plumbline::report::{CaseResult, Report, Run, Status};

use crate::arguments;

const EXCERPT_CHARACTERS: usize = 6000;
const NOT_LOOKED_UP: &str = "not looked up; --checkout DIR gives that of a Git checkout";

pub fn draft(arguments: &arguments::Draft) -> Result<()> {
    let report = Report::read(&arguments.input)?;
    let (run, case) = find(&report, arguments)?;
    confirm(run, case).map_err(|why| {
        Error::new(
            format!("`{}` is no confirmed failure: {why}", case.id),
            "run it again, and draft only what fails twice alike",
        )
    })?;

    let spec = [&run.suite.spec_source, &run.suite.spec_revision]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join(", ");
    let when = if run.replayed {
        "Recorded (this is a replay)"
    } else {
        "Observed"
    };
    let about = [
        (
            "Title",
            run.clauses_of(case)
                .next()
                .map(|clause| clause.text.clone())
                .unwrap_or_default(),
        ),
        ("Implementation", run.binding.title()),
        (when, run.started.clone()),
        (
            "Suite",
            format!(
                "{} {}, digest {}",
                run.suite.name, run.suite.version, run.suite.digest
            ),
        ),
        ("Spec", spec),
        (
            "Source revision",
            arguments
                .checkout
                .as_deref()
                .map_or_else(|| NOT_LOOKED_UP.to_owned(), revision),
        ),
        (
            "Head of the tracker, which is not the source",
            arguments
                .tracker
                .as_deref()
                .map(revision)
                .unwrap_or_default(),
        ),
    ];
    let about: String = about
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("- {name}: {}\n", text(value)))
        .collect();
    let mut parts = vec![
        format!(
            "# {}: {}\n",
            text(&case.id),
            text(case.details().reason.as_deref().unwrap_or_default())
        ),
        about,
        format!("## Expected\n\n{}", markdown::grounds(case, run)),
        "## Observed\n".to_owned(),
    ];
    parts.extend(
        (1..)
            .zip(&case.details().attempts)
            .map(|(ordinal, attempt)| {
                markdown::attempt(ordinal, attempt, run, usize::MAX, EXCERPT_CHARACTERS)
            }),
    );
    parts.extend(
        run.rerun_of(case)
            .map(|command| format!("## To reproduce\n\n{}", fenced(&command))),
    );

    let reasons = run
        .facts
        .get("network")
        .and_then(|network| network["reasons"].as_object())
        .into_iter()
        .flatten();
    let unidentified = reasons.map(|(name, why)| {
        format!(
            "- The service's {}: {}.\n",
            text(name),
            text(why.as_str().unwrap_or_default())
        )
    });
    let always = "- The cause.\n- Which revision was running. A checkout's revision does not identify a deployment.\n";
    let network = if run.evidence.is_empty() {
        ""
    } else {
        "- Which network or deployment answered, beyond what its replies above say.\n"
    };
    parts.push(format!(
        "## Unknown\n\n{always}{network}{}",
        unidentified.collect::<String>()
    ));
    plumbline::io::Output::stdout()?.write_text(&parts.join("\n"))?;
    Ok(())
}

fn find<'a>(
    report: &'a Report,
    arguments: &arguments::Draft,
) -> Result<(&'a Run, &'a CaseResult), Error> {
    let runs: Vec<_> = report
        .runs
        .iter()
        .filter(|run| {
            arguments
                .binding
                .as_ref()
                .is_none_or(|name| run.binding.name == *name)
        })
        .collect();
    let mut found: Vec<_> = runs
        .iter()
        .filter_map(|run| {
            Some((
                *run,
                run.cases.iter().find(|case| case.id == arguments.case)?,
            ))
        })
        .collect();
    if found.iter().any(|(_, case)| case.status == Status::Fail) {
        found.retain(|(_, case)| case.status == Status::Fail);
    }
    match (found.as_slice(), &arguments.binding) {
        ([], Some(name)) if runs.is_empty() => Err(Error::unknown(
            "binding",
            name,
            report.runs.iter().map(|run| &run.binding.name),
        )),
        ([], _) => Err(Error::unknown(
            "case",
            &arguments.case,
            runs.iter().flat_map(|run| &run.cases).map(|case| &case.id),
        )),
        ([(_, case), _, ..], _) if case.status == Status::Fail => {
            let names: Vec<_> = found
                .iter()
                .map(|(run, _)| run.binding.name.as_str())
                .collect();
            Err(Error::new(
                "the case fails in several implementations",
                format!("choose one with --binding: {}", names.join(", ")),
            ))
        }
        ([first, ..], _) => Ok(*first),
    }
}

fn confirm(run: &Run, case: &CaseResult) -> Result<(), String> {
    match case.details().attempts.as_slice() {
        _ if case.details().flaky => Err("it is flaky".to_owned()),
        _ if case.status != Status::Fail => Err(format!("its status is {}", case.status)),
        [first, second]
            if [first.status, second.status] == [Status::Fail; 2]
                && first.reason == second.reason =>
        {
            let is_served =
                run.binding.seams.iter().all(|seam| seam.is_served()) && !run.evidence.is_empty();
            if is_served && (first.evidence.is_empty() || second.evidence.is_empty()) {
                Err("an attempt has no evidence".to_owned())
            } else {
                Ok(())
            }
        }
        _ => Err("it did not fail twice for one reason".to_owned()),
    }
}

fn revision(checkout: &Path) -> String {
    match Command::new("git")
        .arg("-C")
        .arg(checkout)
        .args(["rev-parse", "--verify", "HEAD"])
        .env_remove("GIT_DIR")
        .output()
    {
        Ok(output) if output.status.success() => {
            String::from_utf8_lossy(&output.stdout).trim().to_owned()
        }
        Ok(output) => format!(
            "not found: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ),
        Err(cause) => format!("not found: git could not be started: {cause}"),
    }
}
