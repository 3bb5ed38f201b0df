//! The site: one HTML file that holds its data, its script and its style, and may fetch nothing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use base64::Engine;
use plumbline::Error;
use plumbline::driver::describe_input;
use plumbline::io::Document;
use plumbline::report::{CaseResult, Exchange, Report, Run, Status, Tally};
use plumbline::suite::{Case, Expect, LoadedSuite, Options};
use plumbline_workshop::{Findings, Found, Said};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::expectation::{demands, steps};
use crate::history::History;
use crate::sources::Sources;

const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("base.js"),
    include_str!("cases.js"),
    include_str!("drawer.js"),
    include_str!("matrix.js"),
    include_str!("coverage.js"),
    include_str!("sources.js"),
    include_str!("audit.js"),
    include_str!("history.js"),
    include_str!("findings.js"),
    include_str!("main.js"),
);
const BYTES_SHOWN: usize = 240;
const EXCERPT_CHARACTERS: usize = 2000;
/// Of one request or response. The page says when it has cut one.
const EXCHANGE_CHARACTERS: usize = 1 << 20;
/// Of the history: how many stored reports, how many failures of each run, and how many requests of each.
const EARLIER: (usize, usize, usize) = (30, 100, 3);

/// What the site shows beside the report.
pub struct Extras {
    pub history: Option<History>,
    pub audits: Vec<Audit>,
    pub findings: Vec<Findings>,
    pub sources: Option<Sources>,
}

/// What `audit --json` printed.
#[derive(Serialize, Deserialize)]
pub struct Audit {
    suite: String,
    version: Option<String>,
    digest: Option<String>,
    verdict: String,
    mutants: Vec<AuditRow>,
    without_mutant: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct AuditRow {
    name: String,
    breaks: Option<String>,
    result: String,
    case: Option<String>,
    noticed_by: Option<String>,
}

pub fn read_audit(file: &Path) -> Result<Audit, Error> {
    Document::new(&file.display().to_string(), &plumbline::io::read(file)?)?.parse_bare()
}

#[derive(Serialize)]
struct Data<'a> {
    report: Report,
    /// For each run, its counts in words.
    tallies: Vec<String>,
    /// By suite and case: what it sends, and what it expects.
    expectations: BTreeMap<&'a str, BTreeMap<String, [String; 2]>>,
    history: Value,
    /// By the id of a history's entry, and by case: the last attempt at a failure, and its last requests.
    earlier: BTreeMap<String, BTreeMap<String, Value>>,
    audits: &'a [Audit],
    explored: Vec<Value>,
    /// By suite.
    sources: BTreeMap<&'a str, Value>,
}

pub fn render(
    report: &Report,
    extras: &Extras,
    catalog: &Catalog,
    suites: &[LoadedSuite],
) -> Result<String> {
    let mut data = Data {
        report: report.clone(),
        tallies: report
            .runs
            .iter()
            .map(|run| Tally::of(run).to_string())
            .collect(),
        expectations: BTreeMap::new(),
        history: json!(
            extras
                .history
                .as_ref()
                .map(|history| history.entries_with(report))
        ),
        earlier: extras
            .history
            .as_ref()
            .map(earlier_failures)
            .transpose()?
            .unwrap_or_default(),
        audits: &extras.audits,
        explored: extras.findings.iter().map(explored).collect(),
        sources: BTreeMap::new(),
    };
    data.report
        .runs
        .iter_mut()
        .flat_map(|run| &mut run.evidence)
        .for_each(bound);
    for run in &report.runs {
        data.expectations
            .entry(&run.suite.name)
            .or_insert_with(|| expectations(run, catalog, suites));
        let inventory = extras
            .sources
            .as_ref()
            .map(|sources| sources.inventory(&run.suite.clauses));
        // Documents that no clause of a suite cites are another suite's.
        let own = inventory.filter(|(pages, _)| {
            report.runs.len() == 1 || pages.iter().any(|page| !page.claims.is_empty())
        });
        data.sources.extend(own.map(|(pages, blocks)| {
            (
                run.suite.name.as_str(),
                json!({ "pages": pages, "blocks": blocks }),
            )
        }));
    }
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = plumbline::io::redact_json(&serde_json::to_string(&data)?).replace('<', "\\u003c");
    let hash = base64::engine::general_purpose::STANDARD
        .encode(hex::decode(plumbline::text::sha256(SCRIPT))?);
    Ok(format!(
        include_str!("page.html"),
        verdict = report.verdict,
        hash = hash,
        style = include_str!("style.css"),
        data = data,
        script = SCRIPT
    ))
}

fn bound(exchange: &mut Exchange) {
    for text in [&mut exchange.body, &mut exchange.response]
        .into_iter()
        .filter(|text| text.chars().count() > EXCHANGE_CHARACTERS)
    {
        *text = format!(
            "{}\n[cut here; the JSON report has all of it]",
            plumbline::text::shorten(text, EXCHANGE_CHARACTERS)
        );
    }
}

fn earlier_failures(history: &History) -> Result<BTreeMap<String, BTreeMap<String, Value>>, Error> {
    let (reports, failures, requests) = EARLIER;
    let of_run = |(id, run): (String, Run)| {
        let failure = |case: &CaseResult| {
            let attempt = case
                .details()
                .attempts
                .last()
                .filter(|_| case.status != Status::Pass)?;
            let mut exchanges: Vec<_> = run.evidence_of(attempt).cloned().collect();
            exchanges.drain(..exchanges.len().saturating_sub(requests));
            exchanges.iter_mut().for_each(bound);
            Some((
                case.id.to_string(),
                json!({ "attempt": attempt, "exchanges": exchanges }),
            ))
        };
        (
            id,
            run.cases
                .iter()
                .filter_map(failure)
                .take(failures)
                .collect(),
        )
    };
    Ok(history
        .stored_runs(reports)?
        .into_iter()
        .map(of_run)
        .collect())
}

/// With bytes as escaped text.
fn explored(findings: &Findings) -> Value {
    let shown = |bytes: &[u8]| plumbline::text::excerpt(bytes, EXCERPT_CHARACTERS);
    let one = |found: &Found| {
        let answers = found.answers.iter().map(|answer| match &answer.said {
            Said::Output(output) => json!([answer.binding, "output", shown(output)]),
            Said::Rejected(why) => json!([answer.binding, "rejected", why]),
            Said::Crashed(how) => json!([answer.binding, "crashed", how]),
            Said::Broke(why) => json!([answer.binding, "not asked", why]),
        });
        let Found {
            input,
            alone,
            alike,
            known,
            capability,
            ..
        } = found;
        json!({ "input": shown(input), "answers": answers.collect::<Value>(), "alone": alone, "alike": alike, "known": known, "capability": capability })
    };
    let all: Value = findings
        .findings
        .iter()
        .chain(&findings.set_aside)
        .map(one)
        .collect();
    json!({ "suite": findings.suite, "seed": findings.seed, "tried": findings.tried, "findings": all })
}

/// A report holds no expectation of a case that passed, so these come from the very suite that ran, if it is at hand.
fn expectations(
    run: &Run,
    catalog: &Catalog,
    suites: &[LoadedSuite],
) -> BTreeMap<String, [String; 2]> {
    let is_it = |suite: &&LoadedSuite| suite.digest() == run.suite.digest;
    let given = suites.iter().find(is_it);
    let bundled = catalog
        .bundled(&run.suite.name)
        .ok()
        .filter(|_| given.is_none())
        .and_then(|suite| suite.load(&Options::new()).ok());
    let Some(suite) = given.or(bundled.as_ref().filter(is_it)) else {
        return BTreeMap::new();
    };
    let describe = |case: &Case| {
        let said = |expect: &Expect| demands(expect, suite, BYTES_SHOWN).join("; ");
        let outcomes: Vec<_> = case.expect().one_of().iter().map(said).collect();
        let origin = case.origin().map(|origin| format!("from {origin}"));
        let parts = case
            .title()
            .map(str::to_owned)
            .into_iter()
            .chain(origin)
            .chain([said(case.expect()), outcomes.join(", or ")])
            .chain(steps(case, suite, BYTES_SHOWN));
        let expected = parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        (
            case.id().to_owned(),
            [
                describe_input(case, suite, BYTES_SHOWN).unwrap_or_default(),
                expected,
            ],
        )
    };
    suite.cases().iter().map(|case| describe(&case)).collect()
}
