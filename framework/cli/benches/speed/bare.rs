//! The yardsticks: the same work with no isolation, manifest, timeout or report.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use libtest_mimic::{Arguments, Trial};

use crate::workload::{self, Case};

/// Each case as a trial, in this process.
pub fn libtest() -> Result<ExitCode> {
    let trial = |Case { id, input, expect }| {
        Trial::test(format!("upper::mine::{id}"), move || {
            match input.to_ascii_uppercase() == expect.output {
                true => Ok(()),
                false => Err("mismatch".into()),
            }
        })
    };
    let trials = workload::read()?.into_iter().map(trial).collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// Streams every request to one adapter, and compares each reply.
pub fn driver(adapter: &[String]) -> Result<ExitCode> {
    #[derive(serde::Deserialize)]
    struct Reply<'a> {
        id: usize,
        output: &'a str,
    }
    let cases = workload::read()?;
    let mut child = Command::new(&adapter[0])
        .args(&adapter[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut requests = BufWriter::new(child.stdin.take().context("no stdin")?);
    let mut replies = BufReader::new(child.stdout.take().context("no stdout")?)
        .lines()
        .skip(1);
    std::thread::scope(|scope| {
        let cases = &cases;
        scope.spawn(move || {
            writeln!(
                requests,
                r#"{{"op":"hello","protocol":1,"suite":"upper","suite_version":"1.0.0"}}"#
            )?;
            cases.iter().enumerate().try_for_each(|(id, case)| {
                writeln!(
                    requests,
                    r#"{{"id":{id},"op":"canonicalize","input":"{}"}}"#,
                    BASE64.encode(&case.input)
                )
            })
        });
        cases.iter().enumerate().try_for_each(move |(id, case)| {
            let line = replies.next().context("the adapter stopped")??;
            let reply: Reply<'_> = serde_json::from_str(&line)?;
            ensure!(
                reply.id == id && BASE64.decode(reply.output)? == case.expect.output.as_bytes(),
                "{line}"
            );
            Ok(())
        })
    })?;
    child.wait()?;
    println!("{} passed", cases.len());
    Ok(ExitCode::SUCCESS)
}
