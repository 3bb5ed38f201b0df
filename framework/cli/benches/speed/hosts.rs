//! A binding under each test runner, beside a plain parametrised test of the same cases and library.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::contest::PLUMBLINE;
use crate::cost::Cost;

const ROUNDS: usize = 7;

struct Host {
    /// From the folder `bindings`.
    command: &'static str,
    suite: &'static str,
    binding: &'static str,
    plain: &'static str,
    /// What it prints at the end of a green run.
    ending: &'static str,
}

const HOSTS: [Host; 3] = [
    Host {
        command: ".venv/bin/pytest -q -p no:cacheprovider -p plumbline.pytest_plugin",
        suite: "jsonpath",
        binding: "pypi-jsonpath-rfc9535.py",
        plain: "jsonpath_test.py",
        ending: " passed",
    },
    Host {
        command: "node --test",
        suite: "jsonpath",
        binding: "npm-json-p3.mjs",
        plain: "jsonpath.test.mjs",
        ending: "fail 0",
    },
    Host {
        command: "sh go.sh test -count=1",
        suite: "commonmark",
        binding: "go-goldmark_test.go",
        plain: "commonmark_test.go",
        ending: "ok",
    },
];

pub fn run() -> Result<ExitCode> {
    let corpora = std::env::var("PLUMBLINE_CORPORA")
        .context("PLUMBLINE_CORPORA must name a folder of the corpora")?;
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bindings = here.join("../../bindings").canonicalize()?;
    println!(
        "{:<28}{:>8}{:>10}{:>8}",
        "CPU seconds", "plain", "binding", "ratio"
    );
    for host in HOSTS {
        let cost = |file: &Path| {
            let mut command = Command::new("env");
            command
                .args(host.command.split(' '))
                .arg(file)
                .current_dir(&bindings);
            command.env("PLUMBLINE_BIN", PLUMBLINE);
            command.env("PLUMBLINE_CORPUS", Path::new(&corpora).join(host.suite));
            Cost::ending_in(&mut command, host.ending)
        };
        let mut plain = Vec::new();
        let mut ours = Vec::new();
        for _ in 0..ROUNDS {
            plain.push(cost(&here.join("benches/plain").join(host.plain))?);
            ours.push(cost(&bindings.join(host.suite).join(host.binding))?);
        }
        let [plain, ours] = [plain, ours].map(|costs| Cost::median(costs).cpu);
        println!(
            "{:<28}{plain:>8.2}{ours:>10.2}{:>8.2}",
            host.binding,
            ours / plain
        );
    }
    Ok(ExitCode::SUCCESS)
}
