//! `plumbline check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::report::{BAD, GOOD, UNSURE, paint};
use plumbline::suite::Options;
use plumbline::text::{count, line};
use plumbline_workshop::Finding;
use serde_json::json;

use crate::bundle::Bundle;
use crate::catalog::Catalog;
use crate::{live_spec, output};

pub fn check(
    catalog: &Catalog,
    name: Option<&str>,
    options: &Options,
    as_json: bool,
) -> Result<ExitCode> {
    let name = name.or(Path::new("suite.json").exists().then_some("."));
    if let Some(lost) = Bundle::embedded()?
        .names()
        .find(|pinned| name.is_none() && catalog.bundled(pinned).is_err())
    {
        return Err(Error::new(
            format!("it pins the suite `{lost}`, which is not bundled"),
            "restore the suite's reference binding",
        )
        .at("manifest.json")
        .into());
    }
    if as_json {
        plumbline::io::reserve_stdout();
    }
    let (mut passed, mut checked) = (true, Vec::new());
    let need = if name.is_some() {
        Need::Cases
    } else {
        Need::Outline
    };
    for name in name.map_or_else(|| catalog.names().collect(), |name| vec![name]) {
        let suite = catalog.load_for(need, name, options)?;
        let of_spec = live_spec::compare(&suite)?
            .into_iter()
            .map(|message| Finding {
                check: "spec",
                message,
            });
        let findings = if suite.cases().is_empty() {
            Vec::new()
        } else {
            plumbline_workshop::self_check(&suite, of_spec.collect())
        };
        for Finding { check, message } in &findings {
            say!("{} {}", paint(BAD, format!("{check}:")), line(message));
        }
        if suite.corpus().is_some() && !suite.has_pinned_corpus() {
            say!(
                "{} the corpus is not the pinned one; `lock` would pin it",
                paint(UNSURE, "warning:")
            );
        }
        let definition = suite.definition();
        let result = if findings.is_empty() {
            paint(GOOD, "ok")
        } else {
            paint(BAD, count(findings.len(), "finding"))
        };
        say!(
            "{} {}: {result}. {}, digest {}",
            definition.name(),
            line(&definition.version()),
            super::list::size(&suite),
            suite.digest()
        );
        passed &= findings.is_empty();
        checked.push(json!({ "name": definition.name(), "version": definition.version(), "digest": suite.digest(), "findings": findings }));
    }
    if as_json {
        output::json(&json!({ "suites": checked }))?;
    }
    Ok(super::exit_code(passed))
}
