//! `plumbline explain`.

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::describe_input;
use plumbline::report::{BOLD, field_lines, paint};
use plumbline::suite::{Case, LoadedSuite, Seam};
use plumbline::text::line;
use serde_json::json;

use crate::expectation::{demands, steps};
use crate::output;

const BYTES_SHOWN: usize = 2000;

pub fn explain(suite: &LoadedSuite, id: &str, as_json: bool) -> Result<()> {
    let definition = suite.definition();
    let Some(case) = suite.cases().find(id) else {
        return Err(Error::unknown("case", id, suite.cases().ids()).into());
    };
    let cited = case.clauses().iter();
    let clauses: Vec<_> = cited.filter_map(|id| definition.clause(id)).collect();
    let mut needs: Vec<_> = definition.capabilities().iter().collect();
    needs.retain(|capability| case.requires().contains(&capability.id));
    if as_json {
        return Ok(output::json(&json!({
            "suite": definition.name(),
            "case": case,
            "clauses": clauses,
            "needs": needs,
            "origin": case.origin(),
        }))?);
    }

    say!("{}", paint(BOLD, line(case.id())));
    field_if_any("about", case.title());
    for clause in clauses {
        let standing = match &clause.section {
            Some(section) => format!("{}, {section}", clause.level),
            None => clause.level.to_string(),
        };
        let rule = format!("{} ({standing}) {}", clause.id, clause.text);
        field("clause", &rule);
        field_if_any("source", clause.source.as_deref());
        field_if_any("quote", clause.quote.as_deref());
    }
    field_if_any("from", case.origin());
    if !case.tags().is_empty() {
        field("tags", &case.tags().join(", "));
    }
    field("seam", &case.seam().to_string());
    for need in needs {
        field("needs", &format!("{}: {}", need.id, need.reason));
    }
    field_if_any("lacks", case.unavailable());
    field_if_any("disabled", case.disabled());
    print_test(&case, suite);
    Ok(())
}

/// What a case sends, and what it demands.
fn print_test(case: &Case, suite: &LoadedSuite) {
    let is_http = case.seam() == Seam::Http;
    if is_http {
        for step in case.listed_steps() {
            field("request", &json!(step).to_string());
        }
    }
    if let Some(check) = case.check() {
        field("scripted", &format!("by the suite's check `{check}`"));
    }
    field_if_any("input", describe_input(case, suite, BYTES_SHOWN).as_deref());
    field_if_any("compare", case.compare().or(suite.definition().compare()));
    if !is_http {
        for step in steps(case, suite, BYTES_SHOWN) {
            field("step", &step);
        }
    }
    for demand in demands(case.expect(), suite, BYTES_SHOWN) {
        match demand.split_once(' ').filter(|_| demand.contains('\n')) {
            Some((key, lines)) => field(key, lines),
            None => field("expect", &demand),
        }
    }
    for (at, allowed) in case.expect().one_of().iter().enumerate() {
        let name = if at == 0 { "either" } else { "or" };
        field(name, &demands(allowed, suite, BYTES_SHOWN).join("; "));
    }
}

fn field(name: &str, value: &str) {
    say!("{}", field_lines(name, value).join("\n"));
}

fn field_if_any(name: &str, value: Option<&str>) {
    if let Some(value) = value {
        field(name, value);
    }
}
