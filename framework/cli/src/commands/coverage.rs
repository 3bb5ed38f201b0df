//! `plumbline coverage`.

use std::collections::HashMap;

use anyhow::Result;
use plumbline::io::reserve_stdout;
use plumbline::report::{BAD, BOLD, UNSURE, paint};
use plumbline::suite::{Clause, Level, LoadedSuite};
use plumbline::text::{count, line};
use plumbline_workshop::{Audited, Mutant};
use serde::Serialize;
use serde_json::json;

use super::inventory::Musts;
use crate::catalog::Catalog;
use crate::sources::{Grain, Sources};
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

/// `with_audit` is what the user said, if anything, about running the mutants.
pub fn coverage(
    catalog: &Catalog,
    arguments: &arguments::Audit,
    with_audit: Option<bool>,
    verbose: bool,
) -> Result<()> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        reserve_stdout();
    }
    // A folder may be a stranger's, so its programs start only when the user asks.
    let with_audit = with_audit.unwrap_or(suite.folder().is_none());
    let mut audited = Vec::new();
    if with_audit && !Mutant::all(&suite, &catalog.registered)?.is_empty() {
        audited = super::audit::perform(catalog, &suite, arguments)?.mutants;
    }
    let covered = cover(&suite, &audited);
    if arguments.json {
        output::json(&json!({ "suite": suite.definition().name(), "clauses": covered }))?;
        return Ok(());
    }
    for clause in &covered {
        print(clause, if verbose { usize::MAX } else { NAMES_LISTED });
    }
    print_summary(&covered, &audited);
    if let Some(sources) = Sources::of_spec(&suite, None)? {
        let inventory = sources.inventory(suite.definition().clauses(), Grain::Sentence);
        let musts = Musts::of(&suite, &inventory);
        if musts.total() > 0 {
            say!("{musts}");
        }
    }
    Ok(())
}

fn cover<'a>(suite: &'a LoadedSuite, audited: &'a [Audited]) -> Vec<Covered<'a>> {
    let mut citing: HashMap<String, Vec<&str>> = HashMap::new();
    for (id, case) in suite.cases().ids().zip(suite.cases().iter()) {
        for clause in case.clauses() {
            let ids = citing.entry(clause.clone()).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }
    let covered = suite.definition().clauses().iter().map(|clause| {
        let breaks_it = |mutant: &&Audited| mutant.breaks.as_ref() == Some(&clause.id);
        Covered {
            clause,
            cases: citing.remove(clause.id.as_str()).unwrap_or_default(),
            mutants: (!audited.is_empty()).then(|| audited.iter().filter(breaks_it).collect()),
        }
    });
    covered.collect()
}

fn print_summary(covered: &[Covered<'_>], audited: &[Audited]) {
    let caseless = covered.iter().filter(|one| one.cases.is_empty());
    let tested = covered.len() - caseless.clone().count();
    let excluded = caseless.filter(|one| one.clause.excluded.is_some()).count();
    let untested = covered.len() - tested - excluded;
    let missed = audited.iter().filter(|mutant| !mutant.is_caught()).count();
    let note = match audited.len() {
        0 => "no mutant was run (--audit runs them)".to_owned(),
        all => format!("{missed} of {} not caught", count(all, "mutant")),
    };
    let clauses = count(covered.len(), "clause");
    say!("\n{clauses}: {tested} with cases, {excluded} excluded, {untested} with none; {note}");
}

fn print(covered: &Covered<'_>, most: usize) {
    let clause = covered.clause;
    let list = |label: String, names: &[&str]| {
        let more = if names.len() > most { ", …" } else { "" };
        let shown = names[..names.len().min(most)].join(", ");
        say!("    {label}: {}{more}", line(&shown));
    };
    let is_must = clause.level == Level::Must;
    let gap = |what: &str| say!("    {}", paint(if is_must { BAD } else { UNSURE }, what));
    let id = paint(BOLD, line(&clause.id));
    say!("{id} ({}) {}", clause.level, line(&clause.text));
    match &clause.excluded {
        Some(reason) => return say!("    excluded: {}", line(reason)),
        None if covered.cases.is_empty() => gap("no case"),
        None => list(count(covered.cases.len(), "case"), &covered.cases),
    }
    let Some(mutants) = &covered.mutants else {
        return;
    };
    if mutants.is_empty() {
        gap("no mutant");
    }
    let names = |caught: bool| -> Vec<&str> {
        let wanted = mutants.iter().filter(|mutant| mutant.is_caught() == caught);
        wanted.map(|mutant| mutant.name.as_str()).collect()
    };
    let caught = names(true);
    if !caught.is_empty() {
        list(format!("{} caught", count(caught.len(), "mutant")), &caught);
    }
    let missed = names(false);
    if !missed.is_empty() {
        let label = format!("{} not caught", count(missed.len(), "mutant"));
        list(paint(BAD, label), &missed);
    }
}
