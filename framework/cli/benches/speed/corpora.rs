//! A whole corpus under Plumbline, with its baseline, beside a plain script that does the same with the same library.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::cost::Cost;

const SUITES: [&str; 5] = [
    "toml",
    "json-schema",
    "commonmark",
    "jsonpath",
    "json-patch",
];
const ROUNDS: usize = 5;

pub fn run() -> Result<ExitCode> {
    let corpora = std::env::var("PLUMBLINE_CORPORA")
        .context("PLUMBLINE_CORPORA must name a folder of the corpora")?;
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bindings = here.join("../../bindings");
    println!(
        "{:<42}{:>10}{:>14}{:>10}",
        "CPU seconds", "script", "Plumbline", "at most"
    );
    for suite in SUITES {
        let corpus = Path::new(&corpora).join(if suite == "toml" { "toml-test" } else { suite });
        let mut files = bindings
            .join(suite)
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        files.sort();
        for file in files {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let (interpreter, script) =
                match file.extension().and_then(|extension| extension.to_str()) {
                    _ if name.ends_with("-encoder") => continue,
                    Some("py") => (bindings.join(".venv/bin/python"), "plain.py"),
                    Some("mjs") => ("node".into(), "plain.mjs"),
                    _ => continue,
                };
            let (mut plain, mut ours) = (
                Command::new(interpreter),
                Command::new(env!("CARGO_BIN_EXE_plumbline")),
            );
            plain
                .arg(here.join("benches/plain").join(script))
                .args([suite, &name])
                .arg(&corpus);
            ours.args(["run", suite, "--binding", &name, "--corpus"])
                .arg(&corpus);
            let rounds = (0..ROUNDS).map(|_| {
                Ok((
                    Cost::ending_in(&mut plain, "/")?,
                    Cost::ending_in(&mut ours, ": pass.")?,
                ))
            });
            let (plain, ours) = rounds.collect::<Result<(Vec<_>, Vec<_>)>>()?;
            let [plain, ours] = [plain, ours].map(|costs| Cost::median(costs).cpu);
            let most = 1.5 * plain + 0.1;
            let verdict = if ours <= most { "met" } else { "MISSED" };
            println!(
                "{:<42}{plain:>10.2}{ours:>14.2}{most:>10.2}  {verdict}",
                format!("{suite}, {name}")
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
