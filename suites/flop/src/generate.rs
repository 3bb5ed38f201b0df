//! Commands that write claims. They are apart from running, so that no run changes its own expectations.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use plumbline::Error;
use plumbline::io::{Output, read, tell};
use plumbline::report::Exchange;
use plumbline::suite::{Host, Options, SuiteCommand, SuiteOption};
use plumbline_claims::{Claim, claims_of};
use plumbline_mcp_protocol::{Reply, Tool};
use serde_json::{Value, json};

use crate::table::{cells, is_parameter_name, unwrapped};
use crate::{LIVE, MCP, SUITE};

const PAPER_REVISION: &str = "2a2cc8218048a2933071bb2f45d75335560e39d8";
/// The claim whose only read is the list of tools.
const LISTS_TOOLS: &str = "hosted-session-boundary";
const OUT: SuiteOption =
    SuiteOption::new("out", "FILE", "Write the claims here, as JSON for --claims");

pub(crate) const COMMANDS: [SuiteCommand; 2] = [
    SuiteCommand::new(
        "tools",
        "Write a probe for each tool that a server lists",
        &[OUT, LIVE, MCP],
        tools,
    ),
    SuiteCommand::new(
        "paper",
        "Write a claim for each parameter in a copy of the yellow paper",
        &[
            SuiteOption::new("file", "FILE", "The paper's Markdown"),
            SuiteOption::new(
                "revision",
                "COMMIT",
                "The commit that the copy is of, for the claims to cite",
            ),
            OUT,
        ],
        paper,
    ),
];

fn required<'a>(options: &'a Options, name: &str) -> Result<&'a Path, Error> {
    options
        .get(name)
        .map(Path::new)
        .ok_or_else(|| Error::new(format!("--{name} is missing"), "name the file"))
}

fn write(out: &Output, claims: Vec<Value>, lack: Error) -> Result<u8, Error> {
    if claims.is_empty() {
        return Err(lack);
    }
    out.write_json(&claims)?;
    let file = out.path().display();
    tell(&format!(
        "wrote {} claims to {file}; review them, then run with --claims",
        claims.len()
    ));
    Ok(0)
}

fn tools(options: &Options, host: &dyn Host) -> Result<u8, Error> {
    let out = Output::new(required(options, "out")?)?;
    let mut suite = SUITE.load(
        &options
            .clone()
            .into_iter()
            .filter(|(name, _)| name != "out")
            .collect(),
    )?;
    suite.set_cases(
        suite
            .cases()
            .find(LISTS_TOOLS)
            .map(Cow::into_owned)
            .into_iter()
            .collect(),
    )?;
    let run = host.run(&suite)?;
    let result = &run.cases[0];
    let result = result.details();
    let whole = result
        .attempts
        .last()
        .filter(|_| result.kind.is_some() || result.reason.is_none());
    let mut claims = Vec::new();
    for exchange in whole
        .into_iter()
        .flat_map(|attempt| run.evidence_of(attempt))
    {
        let listed = Reply::in_body(&exchange.response)
            .and_then(|reply| reply.result()["tools"].as_array().cloned());
        claims.extend(
            listed
                .into_iter()
                .flatten()
                .filter_map(|tool| probe(&Tool(tool), exchange, claims_of(&suite))),
        );
    }
    let why = result.reason.as_deref().unwrap_or("none is named flop_…");
    write(
        &out,
        claims,
        Error::new(
            format!("no tool could be listed: {why}"),
            "check the server's URL",
        ),
    )
}

/// A probe keeps the arguments that the catalogue gives its tool. None is ever guessed.
fn probe(tool: &Tool, listing: &Exchange, known: &[Claim]) -> Option<Value> {
    let name = tool.name();
    let stem = name
        .strip_prefix("flop_")
        .filter(|stem| is_parameter_name(stem) && !stem.contains("secret"))?;
    let id = format!("mcp-{}", stem.replace('_', "-"));
    let args = known
        .iter()
        .find(|claim| claim.id == id)
        .map(|claim| claim.args.clone())
        .unwrap_or_default();
    let mut needed = tool.0["inputSchema"]["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let obstacle = match needed.find(|member| !args.contains_key(*member)) {
        _ if !tool.is_read_only() => Some("the tool is not marked read-only".to_owned()),
        missing => missing.map(|member| format!("no value has been chosen for `{member}`")),
    };
    let mut claim = json!({
        "id": id, "title": format!("The tool {name} answers."),
        "expected": "a result that fits its output schema, or else a JSON object or array",
        "source": { "url": listing.url, "path": format!("tools/list#{name}.inputSchema"), "measuredAt": listing.time },
        "kind": "mcp", "risk": "read-only", "check": "probe", "tool": name, "args": args,
    });
    if let Some(reason) = obstacle {
        (claim["check"], claim["reason"]) = (json!("unavailable"), json!(reason));
    }
    Some(claim)
}

fn paper(options: &Options, _: &dyn Host) -> Result<u8, Error> {
    let file = required(options, "file")?;
    let out = Output::new(required(options, "out")?)?;
    let text = String::from_utf8(read(file)?)
        .map_err(|_| Error::new("the file is not UTF-8", "save it as UTF-8").at(file.display()))?;
    let revision = options
        .get("revision")
        .map_or(PAPER_REVISION, String::as_str);
    let now = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true);
    let (mut claims, mut seen) = (Vec::new(), BTreeSet::new());
    for (line, row) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines()) {
        let cells = cells(row).unwrap_or_default();
        let Some((name, _)) = cells
            .first()
            .and_then(|first| first.split_once("id=\"param-")?.1.split_once('"'))
        else {
            continue;
        };
        let stated = cells
            .get(1)
            .map(|cell| unwrapped(cell, &['`']))
            .filter(|stated| {
                !stated.is_empty() && is_parameter_name(name) && seen.insert(name.to_owned())
            });
        let invalid = || {
            Error::new(
                format!("the parameter `{name}` is misnamed, repeated, or has no value"),
                "correct the row",
            )
        };
        let stated = stated.ok_or_else(|| invalid().at(format!("{}:{line}", file.display())))?;
        let leads = |(first, _): &(&str, &str)| {
            matches!(*first, "true" | "false" | "dynamic")
                || crate::UNITS.quantity(first, "").is_some()
        };
        let (value, unit) = stated
            .split_once(char::is_whitespace)
            .filter(leads)
            .unwrap_or((stated, ""));
        let url = format!(
            "https://github.com/flop-labs/yellowpaper/blob/{revision}/yellowpaper.md#L{line}"
        );
        claims.push(json!({
            "id": format!("paper-{}", name.replace('_', "-")),
            "title": format!("The paper and the parameter table agree on {name}."), "expected": stated,
            "source": { "url": url, "quote": row.trim(), "measuredAt": now },
            "kind": "mcp", "risk": "read-only", "check": "catalog-parameter",
            "args": { "name": name, "value": value, "unit": unit.trim() },
        }));
    }
    write(
        &out,
        claims,
        Error::new(
            "no table row has an anchor id=\"param-NAME\"",
            "name the paper's Markdown source",
        )
        .at(file.display()),
    )
}
