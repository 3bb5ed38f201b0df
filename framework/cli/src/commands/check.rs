//! `plumbline check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::io::reserve_stdout;
use plumbline::report::{BAD, GOOD, paint};
use plumbline::suite::{LoadedSuite, Options};
use plumbline::text::{count, line};
use plumbline_workshop::Finding;
use serde_json::json;

use crate::bundle::Bundle;
use crate::catalog::Catalog;
use crate::live_spec;
use crate::output::{self, say_warning};
use crate::sources::Sources;

pub fn check(
    catalog: &Catalog,
    name: Option<&str>,
    options: &Options,
    sources: Option<&Path>,
    as_json: bool,
) -> Result<ExitCode> {
    let name = name.or(Path::new("suite.json").exists().then_some("."));
    let bundle = Bundle::embedded()?;
    let is_lost = |pinned: &&str| catalog.bundled(pinned).is_err();
    if name.is_none()
        && let Some(lost) = bundle.names().find(is_lost)
    {
        let message = format!("it pins the suite `{lost}`, which is not bundled");
        let help = "restore the suite's reference binding";
        return Err(Error::new(message, help).at("manifest.json").into());
    }
    if as_json {
        reserve_stdout();
    }
    let (need, names) = match name {
        Some(name) => (Need::Cases, vec![name]),
        None => (Need::Outline, catalog.names().collect()),
    };
    let mut passed = true;
    let mut checked = Vec::new();
    for name in names {
        let suite = catalog.load_for(need, name, options)?;
        let findings = findings(&suite, sources)?;
        print(&suite, &findings);
        passed &= findings.is_empty();
        checked.push(json!({
            "name": suite.definition().name(),
            "version": suite.definition().version(),
            "digest": suite.digest(),
            "findings": findings,
        }));
    }
    if as_json {
        output::json(&json!({ "suites": checked }))?;
    }
    Ok(super::exit_code(passed))
}

fn findings(suite: &LoadedSuite, sources: Option<&Path>) -> Result<Vec<Finding>> {
    let messages = match Sources::of_spec(suite, sources)? {
        Some(sources) => live_spec::compare(suite, &sources)?,
        None => Vec::new(),
    };
    if suite.cases().is_empty() {
        return Ok(Vec::new());
    }
    let of_spec = messages.into_iter().map(|message| Finding {
        check: "spec",
        message,
    });
    Ok(plumbline_workshop::self_check(suite, of_spec.collect()))
}

fn print(suite: &LoadedSuite, findings: &[Finding]) {
    for Finding { check, message } in findings {
        say!("{} {}", paint(BAD, format!("{check}:")), line(message));
    }
    if suite.corpus().is_some() && !suite.has_pinned_corpus() {
        say_warning("the corpus is not the pinned one; `lock` would pin it");
    }
    let result = match findings.len() {
        0 => paint(GOOD, "ok"),
        findings => paint(BAD, count(findings, "finding")),
    };
    let name = suite.definition().name();
    let version = line(suite.definition().version());
    let size = super::list::size(suite);
    say!(
        "{name} {version}: {result}. {size}, digest {}",
        suite.digest()
    );
}
