//! `plumbline audit`.

use std::process::ExitCode;

use anyhow::Result;
use plumbline::report::{Run, Verdict};
use plumbline::suite::LoadedSuite;
use plumbline::tooling::escape::line;
use plumbline::tooling::{self, Audit, Audited, BAD, Fate, GOOD, Mutant, Tally, Variant, count, paint};
use serde_json::json;

use crate::catalog::Catalog;
use crate::{arguments, output};

pub fn audit(catalog: &Catalog, arguments: &arguments::Audit) -> Result<ExitCode> {
    let suite = catalog.load(&arguments.suite, &arguments.corpus.options())?;
    if arguments.json {
        output::reserve_stdout();
    }
    if let Some(only) = &arguments.wire {
        return wire(catalog, &suite, arguments, only);
    }
    let audit = perform(catalog, &suite, arguments)?;
    if audit.unbroken.verdict == Verdict::Pass {
        output::table(["clause", "mutant", "result"], &audit.mutants.iter().map(row).collect::<Vec<_>>());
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
    let caught = audit.mutants.iter().filter(|mutant| matches!(mutant.fate, Fate::Caught { .. })).count();
    let verdict = if audit.passed() { Verdict::Pass } else { Verdict::Fail };
    let Tally { skipped, unselected, .. } = Tally::of(&audit.unbroken);
    if skipped + unselected > 0 {
        say!("{} took no part, being skipped or outside the profile", count(skipped + unselected, "case"));
    }
    let gaps = match audit.without_mutant.len() {
        0 => String::new(),
        gaps => format!("; {} with no mutant", count(gaps, "clause")),
    };
    let written = audit.mutants.iter().filter(|mutant| mutant.breaks.is_some()).count();
    let automatic = audit.mutants.len() - written;
    say!(
        "audit of {}: {}. {caught} of {} caught ({written} written, {automatic} automatic){gaps}",
        suite.definition().name,
        tooling::verdict(verdict),
        count(audit.mutants.len(), "mutant")
    );
    if arguments.json {
        let (name, unbroken) = (&suite.definition().name, audit.unbroken.verdict);
        output::json(
            &json!({ "suite": name, "verdict": verdict, "unbroken": unbroken, "mutants": audit.mutants, "variants": audit.variants, "without_mutant": audit.without_mutant }),
        );
    }
    Ok(super::exit_code(audit.passed()))
}

/// Runs the audit, and says so if the unbroken implementation stopped it.
pub fn perform(catalog: &Catalog, suite: &LoadedSuite, arguments: &arguments::Audit) -> Result<Audit> {
    let unbroken = arguments.way_in.target(catalog, suite)?;
    let mutants = Mutant::all(suite, &catalog.registered)?;
    let bar = output::progress("mutants".to_owned(), mutants.len());
    let audit =
        tooling::audit(suite, &unbroken, &mutants, &catalog.registered, &arguments.engine.settings(), &|| bar.inc(1))?;
    drop(bar);
    tell_if_stopped(&audit.unbroken);
    Ok(audit)
}

fn tell_if_stopped(unbroken: &Run) {
    if unbroken.verdict != Verdict::Pass {
        crate::render::print_cases(unbroken, false);
        say!("{}", tooling::summary(unbroken));
        say!(
            "{} the unbroken implementation does not pass, so no mutant was tried; mend it or the cases first",
            paint(BAD, "stopped:")
        );
    }
}

fn wire(catalog: &Catalog, suite: &LoadedSuite, arguments: &arguments::Audit, only: &[String]) -> Result<ExitCode> {
    let (unbroken, bar) = (arguments.way_in.target(catalog, suite)?, output::progress("changes".to_owned(), 0));
    let audit = tooling::audit_wire(suite, &unbroken, only, &arguments.engine.settings(), &|all| {
        bar.set_length(all as u64);
        bar.inc(1);
    })?;
    drop(bar);
    tell_if_stopped(&audit.unbroken);
    for (route, changes) in &audit.survivors {
        say!("{} {}", paint(BAD, "SURVIVED"), line(route));
        changes.iter().for_each(|change| say!("  {}", line(change)));
    }
    if let Some((route, changes)) = audit.survivors.first_key_value() {
        let waiver = json!({ "check": "wire", "only": format!("{route} {}", changes[0]), "reason": "why" });
        say!("add a case that fails each, or a waiver in suite.json such as {}", line(&waiver.to_string()));
    }
    for glob in &audit.idle_waivers {
        say!("{} the waiver `{}` matches no change; correct or remove it", paint(BAD, "idle:"), line(glob));
    }
    let (name, verdict) = (&suite.definition().name, if audit.passed() { Verdict::Pass } else { Verdict::Fail });
    let (waived, survived): (usize, usize) =
        (audit.waived.values().sum(), audit.survivors.values().map(Vec::len).sum());
    let (all, caught) = (count(audit.caught + waived + survived, "change"), audit.caught);
    say!(
        "wire audit of {name}: {}. {all}: {caught} caught, {waived} waived, {survived} survived",
        tooling::verdict(verdict)
    );
    if arguments.json {
        output::json(&json!({ "suite": name, "verdict": verdict, "unbroken": audit.unbroken.verdict, "wire": audit }));
    }
    Ok(super::exit_code(audit.passed()))
}

fn row(mutant: &Audited) -> [String; 3] {
    let result = match &mutant.fate {
        Fate::Caught { case, kind, blunt } => {
            let caveat = if *blunt { "; it passes no valid input, so this shows little" } else { "" };
            format!("{} by {} ({kind}){caveat}", paint(GOOD, "caught"), line(case))
        }
        Fate::Survived { noticed_by: None } => format!("{}: add a case that it fails", paint(BAD, "SURVIVED")),
        Fate::Survived { noticed_by: Some(case) } => {
            format!("{}: {} fails, but does not cite this clause", paint(BAD, "SURVIVED"), line(case))
        }
        Fate::Broken { reason } => {
            format!("{}: {}", paint(BAD, "BROKEN"), line(&reason.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
    };
    [line(mutant.breaks.as_deref().unwrap_or("(any)")).into_owned(), line(&mutant.name).into_owned(), result]
}
