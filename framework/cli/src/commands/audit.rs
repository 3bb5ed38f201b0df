//! `plumbline audit`.

use std::process::ExitCode;

use anyhow::Result;
use plumbline::report::{BAD, GOOD, Run, Tally, Verdict, paint};
use plumbline::suite::LoadedSuite;
use plumbline::text::{count, line};
use plumbline_workshop::{Audit, Audited, Fate, Mutant, Variant};
use serde_json::json;

use crate::catalog::Catalog;
use crate::{arguments, output};

pub fn audit(catalog: &Catalog, arguments: &arguments::Audit) -> Result<ExitCode> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        plumbline::io::reserve_stdout();
    }
    let audit = perform(catalog, &suite, arguments)?;
    if audit.unbroken.verdict == Verdict::Pass {
        output::table(
            ["clause", "mutant", "result"],
            &audit.mutants.iter().map(row).collect::<Vec<_>>(),
        );
        say!("");
    }
    for Variant { name, fault, .. } in &audit.variants {
        match fault {
            None => say!("the variant `{}` {}", line(name), paint(GOOD, "passes")),
            Some(fault) => say!(
                "{} `{}` is said to be right, but {}; loosen the cases to what the spec says",
                paint(BAD, "too strict:"),
                line(name),
                line(fault)
            ),
        }
    }
    for clause in &audit.without_mutant {
        say!(
            "{} `{}` is a must, and no mutant breaks it; add one under `mutants`, or as a binding with `breaks`",
            paint(BAD, "gap:"),
            line(clause)
        );
    }
    let caught = audit
        .mutants
        .iter()
        .filter(|mutant| matches!(mutant.fate, Fate::Caught { .. }))
        .count();
    let verdict = if audit.passed() {
        Verdict::Pass
    } else {
        Verdict::Fail
    };
    let Tally {
        skipped,
        unselected,
        ..
    } = Tally::of(&audit.unbroken);
    if skipped + unselected > 0 {
        say!(
            "{} took no part, being skipped or outside the profile",
            count(skipped + unselected, "case")
        );
    }
    let gaps = match audit.without_mutant.len() {
        0 => String::new(),
        gaps => format!("; {} with no mutant", count(gaps, "clause")),
    };
    let written = audit
        .mutants
        .iter()
        .filter(|mutant| mutant.breaks.is_some())
        .count();
    let automatic = audit.mutants.len() - written;
    say!(
        "audit of {}: {}. {caught} of {} caught ({written} written, {automatic} automatic){gaps}",
        suite.definition().name(),
        plumbline::report::verdict(verdict),
        count(audit.mutants.len(), "mutant")
    );
    if arguments.json {
        let (name, unbroken) = (suite.definition().name(), audit.unbroken.verdict);
        output::json(
            &json!({ "suite": name, "version": suite.definition().version(), "digest": suite.digest(), "verdict": verdict, "unbroken": unbroken, "mutants": audit.mutants, "variants": audit.variants, "without_mutant": audit.without_mutant }),
        )?;
    }
    Ok(super::exit_code(audit.passed()))
}

/// Runs the audit, and says so if the unbroken implementation stopped it.
pub fn perform(
    catalog: &Catalog,
    suite: &LoadedSuite,
    arguments: &arguments::Audit,
) -> Result<Audit> {
    let unbroken = arguments.way_in.target(catalog, suite)?;
    let mutants = Mutant::all(suite, &catalog.registered)?;
    let bar = output::progress("mutants".to_owned(), mutants.len());
    let audit = plumbline_workshop::audit(
        suite,
        &unbroken,
        &mutants,
        &catalog.registered,
        &arguments.engine.settings(),
        &|| bar.inc(1),
    )?;
    drop(bar);
    tell_if_stopped(&audit.unbroken);
    Ok(audit)
}

pub fn tell_if_stopped(unbroken: &Run) {
    if unbroken.verdict != Verdict::Pass {
        crate::render::print_cases(unbroken, false);
        say!("{}", plumbline::report::summary(unbroken));
        say!(
            "{} the unbroken implementation does not pass, so no mutant was tried; mend it or the cases first",
            paint(BAD, "stopped:")
        );
    }
}

fn row(mutant: &Audited) -> [String; 3] {
    let result = match &mutant.fate {
        Fate::Caught { case, kind, blunt } => {
            let caveat = if *blunt {
                "; the mutant passes no valid input, so this shows little: make its fault narrower"
            } else {
                ""
            };
            format!(
                "{} by {} ({kind}){caveat}",
                paint(GOOD, "caught"),
                line(case)
            )
        }
        Fate::Survived { noticed_by: None } => {
            format!("{}: add a case that it fails", paint(BAD, "SURVIVED"))
        }
        Fate::Survived {
            noticed_by: Some(case),
        } => {
            format!(
                "{}: {} fails, but does not cite this clause",
                paint(BAD, "SURVIVED"),
                line(case)
            )
        }
        Fate::Broken { reason } => {
            format!(
                "{}: {}",
                paint(BAD, "BROKEN"),
                line(&reason.split_whitespace().collect::<Vec<_>>().join(" "))
            )
        }
    };
    [
        line(mutant.breaks.as_deref().unwrap_or("(any)")).into_owned(),
        line(&mutant.name).into_owned(),
        result,
    ]
}
