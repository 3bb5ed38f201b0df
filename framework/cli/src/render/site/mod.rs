//! The site: one HTML file that holds its data, its script and its style, and may fetch nothing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plumbline::Error;
use plumbline::driver::describe_input;
use plumbline::io::{Document, read, redact_json};
use plumbline::report::{Exchange, Report, Run, Status, Tally};
use plumbline::suite::{Case, LoadedSuite, Options};
use plumbline::text::{excerpt, sha256, shorten};
use plumbline_workshop::{Findings, Found, Said};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::expectation::{alternatives, demands, steps};
use crate::history::History;
use crate::sources::{Grain, Sources};

const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("base.js"),
    include_str!("cases.js"),
    include_str!("drawer.js"),
    include_str!("troubles.js"),
    include_str!("overview.js"),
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
/// How much of the history is shown in full: reports, failures of a run, and requests of a failure.
const EARLIER_REPORTS: usize = 30;
const EARLIER_FAILURES: usize = 100;
const EARLIER_REQUESTS: usize = 3;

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
    Document::new(&file.display().to_string(), &read(file)?)?.parse_bare()
}

#[derive(Serialize)]
struct Data<'a> {
    report: Report,
    /// For each run, its counts in words.
    tallies: Vec<String>,
    /// By suite and case: what it sends, and what it expects.
    expectations: BTreeMap<&'a str, BTreeMap<String, [String; 2]>>,
    history: Value,
    /// By the id of a history's entry, and by case: the last attempt at a failure,
    /// and its last requests.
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
    let history = extras.history.as_ref();
    let earlier = history.map(earlier_failures).transpose()?;
    let tallies = report.runs.iter().map(|run| Tally::of(run).to_string());
    let mut data = Data {
        report: report.clone(),
        tallies: tallies.collect(),
        expectations: BTreeMap::new(),
        history: json!(history.map(|history| history.entries_with(report))),
        earlier: earlier.unwrap_or_default(),
        audits: &extras.audits,
        explored: extras.findings.iter().map(explored).collect(),
        sources: BTreeMap::new(),
    };
    for run in &mut data.report.runs {
        bound(&mut run.evidence);
    }
    for run in &report.runs {
        data.expectations
            .entry(&run.suite.name)
            .or_insert_with(|| expectations(run, catalog, suites));
        let suite = suites
            .iter()
            .find(|suite| suite.digest() == run.suite.digest);
        let own = match suite.filter(|_| extras.sources.is_none()) {
            Some(suite) => Sources::of_spec(suite, None)?,
            None => None,
        };
        if let Some(sources) = extras.sources.as_ref().or(own.as_ref()) {
            // Only a catalogue's run has a budget of requests.
            let grain = if run.facts.contains_key("budget") {
                Grain::Block
            } else {
                Grain::Sentence
            };
            let inventory = sources.inventory(&run.suite.clauses, grain);
            // Documents that no clause of a suite cites are another suite's.
            let is_cited = inventory.pages.iter().any(|page| !page.claims.is_empty());
            if is_cited || report.runs.len() == 1 && own.is_none() {
                data.sources.insert(&run.suite.name, json!(inventory));
            }
        }
    }
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = redact_json(&serde_json::to_string(&data)?).replace('<', "\\u003c");
    let hash = STANDARD.encode(hex::decode(sha256(SCRIPT))?);
    Ok(format!(
        include_str!("page.html"),
        verdict = report.verdict,
        hash = hash,
        style = include_str!("style.css"),
        data = data,
        script = SCRIPT
    ))
}

fn bound(exchanges: &mut [Exchange]) {
    for exchange in exchanges {
        for text in [&mut exchange.body, &mut exchange.response] {
            if text.chars().count() > EXCHANGE_CHARACTERS {
                let kept = shorten(text, EXCHANGE_CHARACTERS);
                *text = format!("{kept}\n[cut here; the JSON report has all of it]");
            }
        }
    }
}

fn earlier_failures(history: &History) -> Result<BTreeMap<String, BTreeMap<String, Value>>, Error> {
    let mut earlier = BTreeMap::new();
    for (id, run) in history.stored_runs(EARLIER_REPORTS)? {
        let failed = run.cases.iter().filter(|case| case.status != Status::Pass);
        let shown = failed.filter_map(|case| {
            let attempt = case.details().attempts.last()?;
            let mut exchanges: Vec<_> = run.evidence_of(attempt).cloned().collect();
            exchanges.drain(..exchanges.len().saturating_sub(EARLIER_REQUESTS));
            bound(&mut exchanges);
            let failure = json!({ "attempt": attempt, "exchanges": exchanges });
            Some((case.id.to_string(), failure))
        });
        earlier.insert(id, shown.take(EARLIER_FAILURES).collect());
    }
    Ok(earlier)
}

/// The findings, with their bytes as escaped text.
fn explored(findings: &Findings) -> Value {
    let shown = |bytes: &[u8]| excerpt(bytes, EXCERPT_CHARACTERS);
    let one = |found: &Found| {
        let answers = found.answers.iter().map(|answer| match &answer.said {
            Said::Output(output) => json!([answer.binding, "output", shown(output)]),
            Said::Rejected(why) => json!([answer.binding, "rejected", why]),
            Said::Crashed(how) => json!([answer.binding, "crashed", how]),
            Said::Broke(why) => json!([answer.binding, "not asked", why]),
        });
        json!({
            "input": shown(&found.input),
            "answers": answers.collect::<Value>(),
            "from": found.from,
            "alone": found.alone,
            "alike": found.alike,
            "known": found.known,
            "capability": found.capability,
        })
    };
    let all = findings.findings.iter().chain(&findings.set_aside);
    json!({
        "suite": findings.suite,
        "bindings": findings.bindings,
        "seed": findings.seed,
        "tried": findings.tried,
        "findings": all.map(one).collect::<Value>(),
    })
}

/// A report holds no expectation of a case that passed, so these come from the very suite that ran,
/// if it is at hand.
fn expectations(
    run: &Run,
    catalog: &Catalog,
    suites: &[LoadedSuite],
) -> BTreeMap<String, [String; 2]> {
    let is_it = |suite: &&LoadedSuite| suite.digest() == run.suite.digest;
    let given = suites.iter().find(is_it);
    let bundled = match catalog.bundled(&run.suite.name) {
        Ok(suite) if given.is_none() => suite.load(&Options::new()).ok(),
        _ => None,
    };
    let Some(suite) = given.or(bundled.as_ref().filter(is_it)) else {
        return BTreeMap::new();
    };
    let describe = |case: &Case| {
        let origin = case.origin().map(|origin| format!("from {origin}"));
        let mut parts = vec![
            case.title().unwrap_or_default().to_owned(),
            origin.unwrap_or_default(),
            demands(case.expect(), suite, BYTES_SHOWN).join("; "),
            alternatives(case.expect(), suite, BYTES_SHOWN),
        ];
        parts.extend(steps(case, suite, BYTES_SHOWN));
        parts.retain(|part| !part.is_empty());
        let sent = describe_input(case, suite, BYTES_SHOWN).unwrap_or_default();
        (case.id().to_owned(), [sent, parts.join("\n")])
    };
    suite.cases().iter().map(|case| describe(&case)).collect()
}
