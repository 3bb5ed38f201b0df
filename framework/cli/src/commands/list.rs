//! `plumbline list`.

use anyhow::Result;
use plumbline::driver::Need;
use plumbline::report::{BOLD, paint};
use plumbline::suite::{Case, LoadedSuite, Options};
use plumbline::text::{count, line};
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::output;

pub fn list(catalog: &Catalog, name: Option<&str>, options: &Options, as_json: bool) -> Result<()> {
    let names = name.map_or_else(|| catalog.names().collect(), |name| vec![name]);
    let suites = names
        .iter()
        .map(|name| catalog.load_for(Need::Outline, name, options))
        .collect::<Result<Vec<_>, _>>()?;
    if as_json {
        output::json(
            &json!({ "suites": suites.iter().map(|suite| describe(catalog, suite)).collect::<Vec<_>>() }),
        )?;
        return Ok(());
    }
    for suite in &suites {
        print_overview(catalog, suite);
        if name.is_some() && suite.corpus().is_some() {
            let row = |case: &Case| {
                [
                    case.id(),
                    &case.clauses().join(" "),
                    &case.tags().join(" "),
                    case.origin().unwrap_or_default(),
                ]
                .map(|cell: &str| line(cell).into_owned())
            };
            output::table(
                ["case", "clauses", "tags", "from"],
                &suite
                    .cases()
                    .iter()
                    .map(|case| row(&case))
                    .collect::<Vec<_>>(),
            );
        } else if name.is_some() && !suite.cases().is_empty() {
            let row = |case: &Case| {
                [
                    case.id(),
                    &case.seam().to_string(),
                    &case.clauses().join(" "),
                    &case.requires().join(" "),
                ]
                .map(|cell| line(cell).into_owned())
            };
            output::table(
                ["case", "seam", "clauses", "requires"],
                &suite
                    .cases()
                    .iter()
                    .map(|case| row(&case))
                    .collect::<Vec<_>>(),
            );
        }
    }
    Ok(())
}

pub fn size(suite: &LoadedSuite) -> String {
    match suite.cases().len() {
        0 if suite.definition().corpus().repository.is_none() => {
            "its corpus is not here (see --corpus)".to_owned()
        }
        0 => "its corpus is not here (see `fetch` and --corpus)".to_owned(),
        cases => count(cases, "case"),
    }
}

fn describe(catalog: &Catalog, suite: &LoadedSuite) -> Value {
    let definition = suite.definition();
    let bindings = catalog.bindings(&definition.name()).map(
        |binding| json!({ "name": binding.name(), "unavailable": binding.unavailable_because() }),
    );
    let cases = suite
        .cases()
        .iter()
        .map(|case| json!({ "id": case.id(), "seam": case.seam(), "clauses": case.clauses(), "requires": case.requires(), "tags": case.tags(), "origin": case.origin() }));
    json!({
        "name": definition.name(),
        "version": definition.version(),
        "digest": suite.digest(),
        "clauses": definition.clauses(),
        "capabilities": definition.capabilities(),
        "profiles": definition.profiles(),
        "bindings": bindings.collect::<Vec<_>>(),
        "cases": cases.collect::<Vec<_>>(),
    })
}

fn print_overview(catalog: &Catalog, suite: &LoadedSuite) {
    let definition = suite.definition();
    let title = definition
        .spec()
        .title
        .as_deref()
        .map(|title| format!(": {}", line(title)))
        .unwrap_or_default();
    say!(
        "{} {}{title}",
        paint(BOLD, &definition.name()),
        line(&definition.version())
    );
    let clauses = (!suite.cases().is_empty())
        .then(|| format!(", {}", count(definition.clauses().len(), "clause")));
    say!("  {}{}", size(suite), clauses.unwrap_or_default());
    let entry = |what: &str, id: &str, note: Option<&str>| {
        say!(
            "  {what:<11}{}{}",
            line(id),
            note.map(|note| format!(": {}", line(note)))
                .unwrap_or_default()
        )
    };
    catalog
        .bindings(&definition.name())
        .for_each(|binding| entry("binding", binding.name(), binding.unavailable_because()));
    definition
        .profiles()
        .iter()
        .for_each(|profile| entry("profile", &profile.id, profile.text.as_deref()));
    definition
        .capabilities()
        .iter()
        .for_each(|capability| entry("capability", &capability.id, Some(&capability.reason)));
    say!("");
}
