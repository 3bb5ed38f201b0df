//! `plumbline list`.

use anyhow::Result;
use plumbline::driver::Need;
use plumbline::report::{BOLD, paint};
use plumbline::suite::{LoadedSuite, Options};
use plumbline::text::{count, line};
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::output::{self, cell};

pub fn list(catalog: &Catalog, name: Option<&str>, options: &Options, as_json: bool) -> Result<()> {
    let names = name.map_or_else(|| catalog.names().collect(), |name| vec![name]);
    let load = |name| catalog.load_for(Need::Outline, name, options);
    let suites: Vec<_> = names.into_iter().map(load).collect::<Result<_, _>>()?;
    if as_json {
        let described = suites.iter().map(|suite| describe(catalog, suite));
        return Ok(output::json(
            &json!({ "suites": described.collect::<Value>() }),
        )?);
    }
    for suite in &suites {
        print_overview(catalog, suite);
        if name.is_some() {
            print_cases(suite);
        }
    }
    Ok(())
}

fn print_cases(suite: &LoadedSuite) {
    let cases = suite.cases();
    if suite.corpus().is_some() {
        let rows = cases.iter().map(|case| {
            let clauses = case.clauses().join(" ");
            let origin = case.origin().unwrap_or_default();
            [case.id(), &clauses, &case.tags().join(" "), origin].map(cell)
        });
        output::table(["case", "clauses", "tags", "from"], rows);
    } else if !cases.is_empty() {
        let rows = cases.iter().map(|case| {
            let clauses = case.clauses().join(" ");
            let requires = case.requires().join(" ");
            [case.id(), &case.seam().to_string(), &clauses, &requires].map(cell)
        });
        output::table(["case", "seam", "clauses", "requires"], rows);
    }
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
    let bindings = catalog.bindings(definition.name()).map(
        |binding| json!({ "name": binding.name(), "unavailable": binding.unavailable_because() }),
    );
    let cases = suite.cases().iter().map(|case| {
        json!({
            "id": case.id(),
            "seam": case.seam(),
            "clauses": case.clauses(),
            "requires": case.requires(),
            "tags": case.tags(),
            "origin": case.origin(),
        })
    });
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
    let noted = |text: &str, note: Option<&str>| match note {
        Some(note) => format!("{}: {}", line(text), line(note)),
        None => cell(text),
    };
    let title = noted(definition.version(), definition.spec().title.as_deref());
    say!("{} {title}", paint(BOLD, definition.name()));
    if suite.cases().is_empty() {
        say!("  {}", size(suite));
    } else {
        let clauses = count(definition.clauses().len(), "clause");
        say!("  {}, {clauses}", size(suite));
    }
    let entry = |what: &str, id: &str, note: Option<&str>| say!("  {what:<11}{}", noted(id, note));
    for binding in catalog.bindings(definition.name()) {
        entry("binding", binding.name(), binding.unavailable_because());
    }
    for profile in definition.profiles() {
        entry("profile", &profile.id, profile.text.as_deref());
    }
    for capability in definition.capabilities() {
        entry("capability", &capability.id, Some(&capability.reason));
    }
    say!("");
}
