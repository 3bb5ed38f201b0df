//! `plumbline explain`.

use anyhow::Result;
use plumbline::Error;
use plumbline::suite::LoadedSuite;
use plumbline::tooling::escape::line;
use plumbline::tooling::{BOLD, describe_input, field_lines, paint};
use serde_json::json;

use crate::expectation::{demands, steps};
use crate::output;

const BYTES_SHOWN: usize = 2000;

pub fn explain(suite: &LoadedSuite, id: &str, as_json: bool) -> Result<()> {
    let definition = suite.definition();
    let case = suite.cases().iter().find(|case| case.id == id);
    let case =
        case.ok_or_else(|| Error::unknown("case", id, suite.cases().iter().map(|case| &case.id)))?;
    let clauses: Vec<_> = case
        .clauses
        .iter()
        .filter_map(|id| definition.clause(id))
        .collect();
    let needs: Vec<_> = definition
        .capabilities
        .iter()
        .filter(|capability| case.requires.contains(&capability.id))
        .collect();
    if as_json {
        output::json(
            &json!({ "suite": definition.name, "case": case, "clauses": clauses, "needs": needs, "origin": *case.origin }),
        );
        return Ok(());
    }

    say!("{}", paint(BOLD, line(&case.id)));
    let field = |name: &str, value: &str| say!("{}", field_lines(name, value).join("\n"));
    case.title.iter().for_each(|title| field("about", title));
    for clause in clauses {
        let section = clause
            .section
            .as_ref()
            .map(|section| format!(", {section}"))
            .unwrap_or_default();
        field(
            "clause",
            &format!("{} ({}{section}) {}", clause.id, clause.level, clause.text),
        );
        clause
            .source
            .iter()
            .for_each(|source| field("source", source));
        clause.quote.iter().for_each(|quote| field("quote", quote));
    }
    case.origin.iter().for_each(|origin| field("from", origin));
    (!case.tags.is_empty()).then(|| field("tags", &case.tags.join(", ")));
    field("seam", &case.seam.to_string());
    needs.iter().for_each(|capability| {
        field(
            "needs",
            &format!("{}: {}", capability.id, capability.reason),
        )
    });
    case.unavailable
        .iter()
        .for_each(|reason| field("lacks", reason));
    case.disabled
        .iter()
        .for_each(|reason| field("disabled", reason));
    case.requests
        .iter()
        .for_each(|step| field("request", &json!(step).to_string()));
    case.check
        .iter()
        .filter(|_| case.requests.is_empty())
        .for_each(|check| field("scripted", &format!("by the suite's check `{check}`")));
    describe_input(case, suite, BYTES_SHOWN)
        .iter()
        .for_each(|input| field("input", input));
    case.compare
        .iter()
        .chain(&definition.compare)
        .take(1)
        .for_each(|name| field("compare", name));
    steps(case, suite, BYTES_SHOWN)
        .iter()
        .for_each(|step| field("step", step));
    for demand in demands(&case.expect, suite, BYTES_SHOWN) {
        match demand.split_once(' ').filter(|_| demand.contains('\n')) {
            Some((key, lines)) => field(key, lines),
            None => field("expect", &demand),
        }
    }
    for (at, allowed) in case.expect.one_of.iter().enumerate() {
        field(
            if at == 0 { "either" } else { "or" },
            &demands(allowed, suite, BYTES_SHOWN).join("; "),
        );
    }
    Ok(())
}
