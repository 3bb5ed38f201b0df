//! `plumbline audit --wire`.

use std::process::ExitCode;

use anyhow::Result;
use plumbline::io::reserve_stdout;
use plumbline::report::{self, BAD, UNSURE, paint};
use plumbline::text::{count, line};
use serde_json::json;

use crate::catalog::Catalog;
use crate::{arguments, output};

pub fn wire(catalog: &Catalog, arguments: &arguments::Audit, only: &[String]) -> Result<ExitCode> {
    let suite = &catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        reserve_stdout();
    }
    let unbroken = arguments.way_in.target(catalog, suite)?;
    let bar = output::progress("rounds of changes".to_owned(), 0);
    let progress = |all: usize| {
        bar.set_length(all as u64);
        bar.inc(1);
    };
    let settings = arguments.engine.settings();
    let audit = plumbline_workshop::audit_wire(suite, &unbroken, only, &settings, &progress)?;
    drop(bar);
    super::audit::tell_if_stopped(&audit.unbroken);
    for (reason, routes) in &audit.covered {
        say!("{} {}", paint(UNSURE, "waived:"), line(reason));
        for (route, changes) in routes {
            say!("  {}: {}", line(route), line(&changes.join(", ")));
        }
    }
    for (route, changes) in &audit.survivors {
        say!("{} {}", paint(BAD, "SURVIVED"), line(route));
        for change in changes {
            say!("  {}", line(change));
        }
    }
    if let Some((route, changes)) = audit.survivors.first_key_value() {
        let only = format!("{route} {}", changes[0]);
        let waiver = json!({ "check": "wire", "only": only, "reason": "why" });
        say!(
            "add a case that fails each, or a waiver in suite.json such as {}",
            line(&waiver.to_string())
        );
    }
    for glob in &audit.idle_waivers {
        say!(
            "{} the waiver `{}` matches no change; correct or remove it",
            paint(BAD, "idle:"),
            line(glob)
        );
    }
    let name = suite.definition().name();
    let verdict = super::verdict_of(audit.passed());
    let caught = audit.caught;
    let waived: usize = audit.waived.values().sum();
    let survived: usize = audit.survivors.values().map(Vec::len).sum();
    let all = count(caught + waived + survived, "change");
    say!(
        "wire audit of {name}: {}. {all}: {caught} caught, {waived} waived, {survived} survived",
        report::verdict(verdict)
    );
    if arguments.json {
        let unbroken = audit.unbroken.verdict;
        let all = json!({ "suite": name, "verdict": verdict, "unbroken": unbroken, "wire": audit });
        output::json(&all)?;
    }
    Ok(super::exit_code(audit.passed()))
}
