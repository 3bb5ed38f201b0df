//! `plumbline audit`.

use std::process::ExitCode;

use anyhow::Result;
use plumbline::io::reserve_stdout;
use plumbline::report::{self, BAD, GOOD, Run, Tally, Verdict, paint};
use plumbline::suite::LoadedSuite;
use plumbline::text::{count, line};
use plumbline_workshop::{Audit, Audited, Fate, Mutant, Variant};
use serde_json::json;

use super::{exit_code, verdict_of};
use crate::arguments;
use crate::catalog::Catalog;
use crate::output::{self, cell};
use crate::render::print_cases;
use crate::sources::words;

pub fn audit(catalog: &Catalog, arguments: &arguments::Audit) -> Result<ExitCode> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        reserve_stdout();
    }
    let audit = perform(catalog, &suite, arguments)?;
    if audit.unbroken.verdict == Verdict::Pass {
        let rows = audit.mutants.iter().map(row);
        output::table(["clause", "mutant", "result"], rows);
        say!("");
    }
    print_weaknesses(&audit);
    let definition = suite.definition();
    print_summary(definition.name(), &audit);
    if arguments.json {
        output::json(&json!({
            "suite": definition.name(),
            "version": definition.version(),
            "digest": suite.digest(),
            "verdict": verdict_of(audit.passed()),
            "unbroken": audit.unbroken.verdict,
            "mutants": audit.mutants,
            "variants": audit.variants,
            "without_mutant": audit.without_mutant,
        }))?;
    }
    Ok(exit_code(audit.passed()))
}

fn print_weaknesses(audit: &Audit) {
    for Variant { name, fault, .. } in &audit.variants {
        let name = line(name);
        match fault {
            None => say!("the variant `{name}` {}", paint(GOOD, "passes")),
            Some(fault) => say!(
                "{} `{name}` is said to be right, but {}; loosen the cases to what the spec says",
                paint(BAD, "too strict:"),
                line(fault)
            ),
        }
    }
    for clause in &audit.without_mutant {
        let gap = paint(BAD, "gap:");
        let help = "add one under `mutants`, or as a binding with `breaks`";
        say!(
            "{gap} `{}` is a must, and no mutant breaks it; {help}",
            line(clause)
        );
    }
}

fn print_summary(suite: &str, audit: &Audit) {
    let tally = Tally::of(&audit.unbroken);
    let absent = tally.skipped + tally.unselected;
    if absent > 0 {
        let cases = count(absent, "case");
        say!("{cases} took no part, being skipped or outside the profile");
    }
    let gaps = match audit.without_mutant.len() {
        0 => String::new(),
        gaps => format!("; {} with no mutant", count(gaps, "clause")),
    };
    let mutants = audit.mutants.iter();
    let caught = mutants.clone().filter(|mutant| mutant.is_caught()).count();
    let written = mutants.filter(|mutant| mutant.breaks.is_some()).count();
    let automatic = audit.mutants.len() - written;
    let verdict = report::verdict(verdict_of(audit.passed()));
    let all = count(audit.mutants.len(), "mutant");
    let origins = format!("{written} written, {automatic} automatic");
    say!("audit of {suite}: {verdict}. {caught} of {all} caught ({origins}){gaps}");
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
    let bindings = &catalog.registered;
    let settings = arguments.engine.settings();
    let progress = || bar.inc(1);
    let audit =
        plumbline_workshop::audit(suite, &unbroken, &mutants, bindings, &settings, &progress)?;
    drop(bar);
    tell_if_stopped(&audit.unbroken);
    Ok(audit)
}

pub fn tell_if_stopped(unbroken: &Run) {
    if unbroken.verdict != Verdict::Pass {
        print_cases(unbroken, false);
        say!("{}", report::summary(unbroken));
        say!(
            "{} the unbroken implementation does not pass, so no mutant was tried; \
             mend it or the cases first",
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
        Fate::Survived { noticed_by } => {
            let why = match noticed_by {
                None => "add a case that it fails".to_owned(),
                Some(case) => format!("{} fails, but does not cite this clause", line(case)),
            };
            format!("{}: {why}", paint(BAD, "SURVIVED"))
        }
        Fate::Unverifiable { case, reason } => {
            let why = format!("{} has no verdict: {}", line(case), line(&words(reason)));
            format!("{}: {why}", paint(BAD, "UNVERIFIABLE"))
        }
        Fate::Broken { reason } => format!("{}: {}", paint(BAD, "BROKEN"), line(&words(reason))),
    };
    let clause = mutant.breaks.as_deref().unwrap_or("(any)");
    [cell(clause), cell(&mutant.name), result]
}
