//! Runs each contestant at each size, and holds the results against the targets.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::cost::Cost;
use crate::{ROLE, workload};

pub const PLUMBLINE: &str = env!("CARGO_BIN_EXE_plumbline");
const SIZES: [usize; 3] = [1_000, 100_000, 1_000_000];
/// How often each size is run. A longer run is steadier.
const ROUNDS: [usize; 3] = [9, 3, 1];
const MOST_OVERHEAD: f64 = 1.5;
const MOST_MEGABYTES: f64 = 300.0;
const EXACT_ROUNDS: usize = 25;
/// The adapters that `plumbline new adapter` writes.
const ADAPTERS: [(&str, &str, &str); 2] = [
    ("python", "python3", "adapter.py"),
    ("node", "node", "adapter.mjs"),
];
const PROCESS_PER_CASE: &str = "process per case";

type Costs = BTreeMap<(String, usize), Cost>;

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let every_size = arguments.iter().any(|argument| argument == "--every-size");
    let mut costs = Costs::new();
    println!(
        "{:<20}{:>9}{:>12}{:>12}{:>10}{:>9}",
        "", "cases", "CPU ms", "µs a case", "wall ms", "peak MB"
    );
    for (size, times) in SIZES.into_iter().zip(ROUNDS) {
        let folder = tempfile::tempdir()?;
        prepare(folder.path(), size)?;
        let mut entered = contestants()?;
        entered.retain(|(name, _)| name != PROCESS_PER_CASE || size == SIZES[0] || every_size);
        let mut rounds = vec![Vec::new(); entered.len()];
        // Taking turns spreads any drift of the machine over all of them.
        for _ in 0..times {
            for ((_, command), rounds) in entered.iter_mut().zip(&mut rounds) {
                rounds.push(Cost::of(command.current_dir(folder.path()), size)?);
            }
        }
        for ((name, _), rounds) in entered.into_iter().zip(rounds) {
            let cost @ Cost {
                cpu,
                wall,
                megabytes,
            } = Cost::median(rounds);
            let (each, cpu, wall) = (cpu * 1e6 / size as f64, cpu * 1e3, wall * 1e3);
            println!("{name:<20}{size:>9}{cpu:>12.1}{each:>12.2}{wall:>10.0}{megabytes:>9.0}");
            costs.insert((name, size), cost);
        }
    }
    print_targets(&costs)?;
    Ok(ExitCode::SUCCESS)
}

pub fn prepare(folder: &Path, size: usize) -> Result<()> {
    workload::write(folder, size)?;
    let scaffold = ADAPTERS.map(|(language, ..)| vec!["new", "adapter", "--lang", language]);
    for arguments in scaffold
        .into_iter()
        .chain([workload::SUITE, workload::CALLS].map(|suite| vec!["lock", suite]))
    {
        let output = Command::new(PLUMBLINE)
            .args(arguments)
            .current_dir(folder)
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    Ok(())
}

pub fn myself(role: &str, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.env(ROLE, role).args(arguments);
    Ok(command)
}

fn contestants() -> Result<Vec<(String, Command)>> {
    let plumbline = |arguments: &[&str]| {
        let mut command = Command::new(PLUMBLINE);
        command.args(["run", workload::SUITE]).args(arguments);
        command
    };
    let mut all = vec![
        ("bare libtest-mimic".to_owned(), myself("libtest", &[])?),
        ("workers".to_owned(), myself("upper", &[])?),
        ("workers, calls".to_owned(), myself("calls", &[])?),
    ];
    for (language, interpreter, file) in ADAPTERS {
        all.push((
            format!("bare {language}"),
            myself("driver", &[interpreter, file])?,
        ));
        // One adapter process on each side.
        all.push((
            language.to_owned(),
            plumbline(&["--adapter", &format!("{interpreter} {file}"), "--jobs", "1"]),
        ));
    }
    all.push((
        PROCESS_PER_CASE.to_owned(),
        plumbline(&["--command", "tr a-z A-Z"]),
    ));
    Ok(all)
}

fn print_targets(costs: &Costs) -> Result<()> {
    let cost = |name: &str, size| costs[&(name.to_owned(), size)];
    let target = |what: String, value: f64, most: f64| {
        println!(
            "{what:<50}{value:>9.2}{most:>9}  {}",
            if value <= most { "met" } else { "MISSED" }
        );
    };
    println!("\n{:<50}{:>9}{:>9}", "target", "measured", "at most");
    let [_, large, largest] = SIZES;
    for (ours, bare) in [
        ("workers", "libtest-mimic"),
        ("python", "python"),
        ("node", "node"),
    ] {
        let bare = format!("bare {bare}");
        for size in SIZES {
            target(
                format!("{ours}: CPU over {bare}, {size}"),
                cost(ours, size).cpu / cost(&bare, size).cpu,
                MOST_OVERHEAD,
            );
        }
        let (before, after) = (cost(ours, large), cost(ours, largest));
        target(
            format!("{ours}: growth of CPU, 100k to 1M"),
            after.cpu / before.cpu,
            12.0,
        );
        target(
            format!("{ours}: growth of memory, 100k to 1M"),
            after.megabytes / before.megabytes,
            12.0,
        );
        target(format!("{ours}: MB at 1M"), after.megabytes, MOST_MEGABYTES);
    }
    let mut exact = myself("jcs", &["--exact", "jcs::mine::numbers/print/1e21"])?;
    let rounds = (0..EXACT_ROUNDS)
        .map(|_| Cost::of(&mut exact, 1))
        .collect::<Result<_>>()?;
    target(
        "one jcs case with --exact: CPU ms".to_owned(),
        Cost::median(rounds).cpu * 1e3,
        30.0,
    );
    Ok(())
}
