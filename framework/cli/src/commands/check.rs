//! `plumbline check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::suite::Options;
use plumbline::tooling::escape::line;
use plumbline::tooling::{self, BAD, Finding, GOOD, count, paint};
use serde_json::json;

use crate::bundle::Bundle;
use crate::catalog::Catalog;
use crate::{live_spec, output};

pub fn check(catalog: &Catalog, name: Option<&str>, as_json: bool) -> Result<ExitCode> {
    let name = name.or(Path::new("suite.json").exists().then_some("."));
    if let Some(lost) = Bundle::embedded()?.names().find(|pinned| name.is_none() && catalog.bundled(pinned).is_err()) {
        return Err(Error::new(
            format!("it pins the suite `{lost}`, which is not bundled"),
            "restore the suite's reference binding",
        )
        .at("manifest.json")
        .into());
    }
    if as_json {
        output::reserve_stdout();
    }
    let (mut passed, mut checked) = (true, Vec::new());
    for name in name.map_or_else(|| catalog.names().collect(), |name| vec![name]) {
        let suite = catalog.load(name, &Options::new())?;
        let mut findings = tooling::self_check(&suite);
        findings.extend(live_spec::compare(&suite)?.into_iter().map(|message| Finding { check: "spec", message }));
        for Finding { check, message } in &findings {
            say!("{} {}", paint(BAD, format!("{check}:")), line(message));
        }
        let definition = suite.definition();
        let result = if findings.is_empty() { paint(GOOD, "ok") } else { paint(BAD, count(findings.len(), "finding")) };
        say!(
            "{} {}: {result}. {}, digest {}",
            definition.name,
            line(&definition.version),
            count(suite.cases().len(), "case"),
            suite.digest()
        );
        passed &= findings.is_empty();
        checked.push(json!({ "name": definition.name, "version": definition.version, "digest": suite.digest(), "findings": findings }));
    }
    if as_json {
        output::json(&json!({ "suites": checked }));
    }
    Ok(super::exit_code(passed))
}
