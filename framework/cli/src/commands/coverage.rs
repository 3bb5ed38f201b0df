//! `plumbline coverage`.

use std::collections::HashMap;

use anyhow::Result;
use plumbline::report::{BAD, BOLD, UNSURE, paint};
use plumbline::suite::{Clause, Level};
use plumbline::text::{count, line};
use plumbline_workshop::{Audited, Fate, Mutant};
use serde::Serialize;
use serde_json::json;

use crate::catalog::Catalog;
use crate::{arguments, output};

const NAMES_LISTED: usize = 3;

#[derive(Serialize)]
struct Covered<'a> {
    #[serde(flatten)]
    clause: &'a Clause,
    cases: Vec<&'a str>,
    /// Absent if the mutants were not run.
    mutants: Option<Vec<&'a Audited>>,
}

pub fn coverage(
    catalog: &Catalog,
    arguments: &arguments::Audit,
    with_audit: bool,
    verbose: bool,
) -> Result<()> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        plumbline::io::reserve_stdout();
    }
    let with_audit = with_audit && !Mutant::all(&suite, &catalog.registered)?.is_empty();
    let audit = with_audit
        .then(|| super::audit::perform(catalog, &suite, arguments))
        .transpose()?;
    let audited = audit
        .as_ref()
        .map(|audit| &audit.mutants)
        .filter(|mutants| !mutants.is_empty());
    let mut citing: HashMap<String, Vec<&str>> = HashMap::new();
    for (id, case) in suite.cases().ids().zip(suite.cases().iter()) {
        for clause in case.clauses() {
            let ids = citing.entry(clause.clone()).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }
    let covered: Vec<_> = (suite.definition().clauses().iter())
        .map(|clause| Covered {
            clause,
            cases: citing.remove(clause.id.as_str()).unwrap_or_default(),
            mutants: audited.map(|mutants| {
                mutants
                    .iter()
                    .filter(|mutant| mutant.breaks.as_ref() == Some(&clause.id))
                    .collect()
            }),
        })
        .collect();
    if arguments.json {
        output::json(&json!({ "suite": suite.definition().name(), "clauses": covered }))?;
        return Ok(());
    }

    covered
        .iter()
        .for_each(|clause| print(clause, if verbose { usize::MAX } else { NAMES_LISTED }));
    let tested = covered
        .iter()
        .filter(|clause| !clause.cases.is_empty())
        .count();
    let excluded = covered
        .iter()
        .filter(|clause| clause.cases.is_empty() && clause.clause.excluded.is_some())
        .count();
    let untested = covered.len() - tested - excluded;
    let note = audited.map_or_else(
        || "; no mutant was run".to_owned(),
        |mutants| {
            let missed = mutants
                .iter()
                .filter(|mutant| !matches!(mutant.fate, Fate::Caught { .. }))
                .count();
            format!(
                "; {missed} of {} not caught",
                count(mutants.len(), "mutant")
            )
        },
    );
    say!(
        "\n{}: {tested} with cases, {excluded} excluded, {untested} with none{note}",
        count(covered.len(), "clause")
    );
    Ok(())
}

fn print(
    Covered {
        clause,
        cases,
        mutants,
    }: &Covered<'_>,
    most: usize,
) {
    let listed = |label: String, names: &[&str]| {
        let more = if names.len() > most { ", …" } else { "" };
        say!(
            "    {label}: {}{more}",
            line(&names[..names.len().min(most)].join(", "))
        );
    };
    let gap = |what: &str| {
        say!(
            "    {}",
            paint(
                if clause.level == Level::Must {
                    BAD
                } else {
                    UNSURE
                },
                what
            )
        )
    };
    say!(
        "{} ({}) {}",
        paint(BOLD, line(&clause.id)),
        clause.level,
        line(&clause.text)
    );
    match &clause.excluded {
        Some(reason) => return say!("    excluded: {}", line(reason)),
        None if cases.is_empty() => gap("no case"),
        None => listed(count(cases.len(), "case"), cases),
    }
    let Some(mutants) = mutants else { return };
    let named = |caught: bool| {
        mutants
            .iter()
            .filter(|mutant| matches!(mutant.fate, Fate::Caught { .. }) == caught)
            .map(|mutant| mutant.name.as_str())
            .collect::<Vec<_>>()
    };
    let (caught, missed) = (named(true), named(false));
    if mutants.is_empty() {
        gap("no mutant");
    }
    if !caught.is_empty() {
        listed(format!("{} caught", count(caught.len(), "mutant")), &caught);
    }
    if !missed.is_empty() {
        listed(
            paint(BAD, format!("{} not caught", count(missed.len(), "mutant"))),
            &missed,
        );
    }
}
