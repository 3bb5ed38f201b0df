//! The cases that every contestant runs: a short text, to be put in capitals.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

/// Relative to the folder in which a contestant starts.
pub const SUITE: &str = "suite";
/// The same cases, as calls.
pub const CALLS: &str = "calls";
const CASES: &str = "cases/all.jsonl";
const DEFINITION: &str = r#"{"format": "plumbline-suite/1", "name": "upper", "version": "1.0.0",
 "clauses": [{"id": "U-1", "level": "must", "text": "Letters become capitals."}]}"#;

/// The least of a case that a bare contestant has to read.
#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub input: String,
    pub expect: Expect,
}

#[derive(Deserialize)]
pub struct Expect {
    pub output: String,
}

pub fn write(folder: &Path, size: usize) -> Result<()> {
    for suite in [SUITE, CALLS] {
        fs::create_dir_all(folder.join(suite).join("cases"))?;
        fs::write(folder.join(suite).join("suite.json"), DEFINITION)?;
        let mut cases = BufWriter::new(File::create(folder.join(suite).join(CASES))?);
        let (sends, gets) = match suite {
            SUITE => (r#""seam":"codec","input""#, "output"),
            _ => (r#""seam":"call","operation":"upper","params""#, "result"),
        };
        for number in 0..size {
            let input = format!("small case {number}");
            let (head, output) = (
                format!(r#""id":"upper/{number}","clauses":["U-1"]"#),
                input.to_uppercase(),
            );
            writeln!(
                cases,
                r#"{{{head},{sends}:"{input}","expect":{{"{gets}":"{output}"}}}}"#
            )?;
        }
        cases.flush()?;
    }
    Ok(())
}

pub fn read() -> Result<Vec<Case>> {
    Ok(fs::read_to_string(Path::new(SUITE).join(CASES))?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}
