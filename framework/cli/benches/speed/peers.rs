//! Plumbline beside the tools that its users would otherwise reach for.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::contest::{PLUMBLINE, myself, prepare};
use crate::cost::Cost;
use crate::{ROLE, workload};

const CASES: usize = 1_000;
const ROUNDS: usize = 5;

pub fn run() -> Result<ExitCode> {
    let corpora = std::env::var("PLUMBLINE_CORPORA")
        .context("PLUMBLINE_CORPORA must name a folder of the corpora")?;
    let folder = tempfile::tempdir()?;
    prepare(folder.path(), CASES)?;
    let mut toml = Command::new(PLUMBLINE);
    toml.args(["run", "toml", "--binding", "toml", "--corpus"])
        .arg(Path::new(&corpora).join("toml-test"));
    let one_case = |suite: &str, corpus: &str, case: &str| -> Result<Command> {
        let mut command = myself(suite, &["--exact", &format!("{suite}::mine::{case}")])?;
        command
            .env("NEXTEST", "1")
            .env("PLUMBLINE_CORPUS", Path::new(&corpora).join(corpus));
        Ok(command)
    };
    println!(
        "{:<44}{:>10}{:>10}{:>9}",
        "", "CPU ms", "wall ms", "peak MB"
    );
    for (name, mut command, ending) in [
        ("1,000 cases, workers", myself("upper", &[])?, "1000 passed"),
        (
            "1,000 cases, cargo-nextest",
            nextest(folder.path())?,
            "1000 passed",
        ),
        (
            "one case of toml, as under nextest",
            one_case("toml", "toml-test", "invalid/bool/almost-false")?,
            "1 passed",
        ),
        (
            "one case of jsonpath, as under nextest",
            one_case("jsonpath", "jsonpath", "query/basic, no leading whitespace")?,
            "1 passed",
        ),
        ("toml-test, workers", toml, ": pass."),
        (
            "toml-test, toml-test-harness (no isolation)",
            toml_harness()?,
            "test result: ok",
        ),
    ] {
        command.current_dir(folder.path());
        let rounds = (0..ROUNDS)
            .map(|_| Cost::ending_in(&mut command, ending))
            .collect::<Result<_>>()?;
        let Cost {
            cpu,
            wall,
            megabytes,
        } = Cost::median(rounds);
        println!(
            "{name:<44}{:>10.0}{:>10.0}{megabytes:>9.0}",
            cpu * 1e3,
            wall * 1e3
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// It runs the bare trials, each in a process. It is told of this very binary, so that it builds nothing.
fn nextest(folder: &Path) -> Result<Command> {
    let manifest = format!(
        "[package]\nname = '{0}'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n",
        workload::SUITE
    );
    std::fs::write(folder.join("Cargo.toml"), manifest)?;
    std::fs::write(folder.join("lib.rs"), "")?;
    let mut list = Command::new("cargo");
    list.args([
        "nextest",
        "list",
        "--list-type",
        "binaries-only",
        "--message-format",
        "json",
    ]);
    let mut binaries: serde_json::Value =
        serde_json::from_slice(&list.current_dir(folder).output()?.stdout)?;
    binaries["rust-binaries"][workload::SUITE]["binary-path"] = json!(std::env::current_exe()?);
    std::fs::write(folder.join("binaries.json"), binaries.to_string())?;
    let metadata = Command::new("cargo")
        .args(["metadata", "--format-version", "1"])
        .current_dir(folder)
        .output()?;
    std::fs::write(folder.join("metadata.json"), metadata.stdout)?;
    let mut command = Command::new("sh");
    let line = "exec cargo-nextest nextest run --binaries-metadata binaries.json --cargo-metadata metadata.json 2>&1";
    command.args(["-c", line]).env(ROLE, "libtest");
    Ok(command)
}

fn toml_harness() -> Result<Command> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/toml-peer");
    let mut build = Command::new("cargo");
    build
        .args([
            "build",
            "--quiet",
            "--release",
            "--locked",
            "--target-dir",
            "target",
        ])
        .current_dir(&package);
    ensure!(build.status()?.success(), "toml-peer does not build");
    Ok(Command::new(package.join("target/release/toml-peer")))
}
