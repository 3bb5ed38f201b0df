//! `plumbline audit --wire`.

use std::process::ExitCode;

use anyhow::Result;
use plumbline::report::{BAD, Verdict, paint};
use plumbline::text::{count, line};
use serde_json::json;

use crate::catalog::Catalog;
use crate::{arguments, output};

pub fn wire(catalog: &Catalog, arguments: &arguments::Audit, only: &[String]) -> Result<ExitCode> {
    let suite = &catalog.load(&arguments.suite, &arguments.loading.options())?;
    if arguments.json {
        plumbline::io::reserve_stdout();
    }
    let (unbroken, bar) = (
        arguments.way_in.target(catalog, suite)?,
        output::progress("rounds of changes".to_owned(), 0),
    );
    let audit = plumbline_workshop::audit_wire(
        suite,
        &unbroken,
        only,
        &arguments.engine.settings(),
        &|all| {
            bar.set_length(all as u64);
            bar.inc(1);
        },
    )?;
    drop(bar);
    super::audit::tell_if_stopped(&audit.unbroken);
    for (route, changes) in &audit.survivors {
        say!("{} {}", paint(BAD, "SURVIVED"), line(route));
        changes.iter().for_each(|change| say!("  {}", line(change)));
    }
    if let Some((route, changes)) = audit.survivors.first_key_value() {
        let waiver =
            json!({ "check": "wire", "only": format!("{route} {}", changes[0]), "reason": "why" });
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
    let (name, verdict) = (
        suite.definition().name(),
        if audit.passed() {
            Verdict::Pass
        } else {
            Verdict::Fail
        },
    );
    let (waived, survived): (usize, usize) = (
        audit.waived.values().sum(),
        audit.survivors.values().map(Vec::len).sum(),
    );
    let (all, caught) = (
        count(audit.caught + waived + survived, "change"),
        audit.caught,
    );
    say!(
        "wire audit of {name}: {}. {all}: {caught} caught, {waived} waived, {survived} survived",
        plumbline::report::verdict(verdict)
    );
    if arguments.json {
        output::json(
            &json!({ "suite": name, "verdict": verdict, "unbroken": audit.unbroken.verdict, "wire": audit }),
        )?;
    }
    Ok(super::exit_code(audit.passed()))
}
