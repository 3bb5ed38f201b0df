//! Checks that a command, an observation and a report describe one run of the target.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::junit::{self, MAX_TESTCASES, Status, Testcase};
use super::{Tuple, execution_key};
use crate::failure::{Code, Result, ensure};
use crate::git::{Commit, Repository};
use crate::grammar::{is_digest, is_label, is_oid, is_path};
use crate::id::{self, Scheme};
use crate::json::Dialect;

const INVALID_COMMAND: Code = "invalid-command";
const INVALID_OBSERVATION: Code = "invalid-observation";
const ATTESTED_CLEAN: &str = "CALLER_ATTESTED_CLEAN";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Command {
    spec: String,
    id: String,
    target_revision: String,
    argv: Vec<String>,
    cwd: String,
    environment: Value,
    clean_target: String,
    runner: Runner,
}

#[derive(Serialize, Deserialize)]
struct Runner {
    identity: String,
    version: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Observation {
    spec: String,
    pub id: String,
    target_revision: String,
    pub command_id: String,
    pub exit_code: u32,
    pub report: Report,
    pub rows: Vec<Row>,
    pub unkeyed_rows: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    bytes: usize,
    format: String,
    pub sha256: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    pub execution_key_sha256: String,
    pub id: String,
    pub status: Status,
}

/// A run whose three documents agree. That it took place is still only the caller's word.
pub(super) struct Run {
    pub observation: Observation,
    pub is_attested_clean: bool,
}

pub(super) fn verify(tuple: &Tuple, target: &Commit, repository: &mut Repository) -> Result<Run> {
    let command: Command = read(
        &tuple.command,
        &id::COMMAND,
        INVALID_COMMAND,
        "noncanonical-command",
    )?;
    ensure(command.is_valid(), INVALID_COMMAND)?;
    let observation: Observation = read(
        &tuple.observation,
        &id::OBSERVATION,
        INVALID_OBSERVATION,
        "noncanonical-observation",
    )?;
    ensure(observation.is_valid(), INVALID_OBSERVATION)?;

    ensure(
        command.target_revision == target.oid,
        "command-target-mismatch",
    )?;
    let has_cwd = command.cwd == "."
        || repository
            .entry(target, &command.cwd)?
            .is_some_and(|entry| entry.is_tree());
    ensure(has_cwd, "command-cwd-unavailable")?;
    ensure(
        observation.target_revision == target.oid,
        "observation-target-mismatch",
    )?;
    ensure(
        observation.command_id == command.id,
        "observation-command-mismatch",
    )?;
    let report = &observation.report;
    ensure(
        report.bytes == tuple.report.len() && report.sha256 == id::digest(&tuple.report),
        "report-digest-mismatch",
    )?;

    let testcases = junit::parse(&tuple.report)?;
    let any_failed = testcases
        .iter()
        .any(|case| matches!(case.status, Status::Failed | Status::Error));
    ensure(
        observation.exit_code != 0 || !any_failed,
        "report-command-inconsistent",
    )?;
    let rows = keyed_rows(&testcases, &report.sha256, target, repository)?;
    ensure(
        observation.rows == rows && observation.unkeyed_rows == testcases.len() - rows.len(),
        INVALID_OBSERVATION,
    )?;
    Ok(Run {
        observation,
        is_attested_clean: command.clean_target == ATTESTED_CLEAN,
    })
}

fn read<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    scheme: &Scheme,
    invalid: Code,
    noncanonical: Code,
) -> Result<T> {
    let value = Dialect::Upstream
        .parse(bytes)
        .ok()
        .filter(Value::is_object)
        .ok_or(invalid)?;
    ensure(Dialect::Upstream.document(&value) == bytes, noncanonical)?;
    let record = T::deserialize(&value).map_err(|_| invalid)?;
    // A key that the type does not have is lost on the way back.
    ensure(json!(record) == value && scheme.seals(&value), invalid)?;
    Ok(record)
}

impl Command {
    fn is_valid(&self) -> bool {
        self.spec == "test-command/0.1-experimental"
            && is_oid(&self.target_revision)
            && (1..=64).contains(&self.argv.len())
            && self.argv.iter().all(|arg| is_label(arg, 1_024))
            && self.argv.iter().map(String::len).sum::<usize>() <= 8_192
            && (self.cwd == "." || is_path(&self.cwd))
            && self.environment == json!({ "entries": [], "policy": "OMITTED" })
            && [ATTESTED_CLEAN, "NOT_ATTESTED"].contains(&self.clean_target.as_str())
            && is_runner_word(&self.runner.identity)
            && is_runner_word(&self.runner.version)
    }
}

fn is_runner_word(text: &str) -> bool {
    text.len() <= 128
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._/+:-".contains(&byte))
}

impl Observation {
    fn is_valid(&self) -> bool {
        self.spec == "test-observation/0.1-experimental"
            && is_oid(&self.target_revision)
            && id::COMMAND.is_well_formed(&self.command_id)
            && i32::try_from(self.exit_code).is_ok()
            && self.report.format == "junit-xml/corvint-v0"
            && is_digest(&self.report.sha256)
            && self
                .rows
                .iter()
                .all(|row| is_digest(&row.execution_key_sha256) && id::ROW.is_well_formed(&row.id))
            && self
                .rows
                .is_sorted_by(|left, right| left.sort_key() < right.sort_key())
            && self.unkeyed_rows <= MAX_TESTCASES
    }
}

impl Row {
    fn sort_key(&self) -> (&str, &str) {
        (&self.execution_key_sha256, &self.id)
    }
}

fn keyed_rows(
    testcases: &[Testcase],
    report_sha256: &str,
    target: &Commit,
    repository: &mut Repository,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (ordinal, testcase) in testcases.iter().enumerate() {
        let file = testcase.file.replace('\\', "/");
        let path = file.strip_prefix("./").unwrap_or(&file);
        let has_drive =
            matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let is_keyable = is_label(&testcase.name, usize::MAX)
            && is_label(path, usize::MAX)
            && is_path(path)
            && !has_drive;
        if is_keyable
            && repository
                .entry(target, path)?
                .is_some_and(|entry| entry.is_regular())
        {
            let key = execution_key(&testcase.name, path);
            let id = id::ROW.of(&json!({
                "executionKeySha256": key,
                "ordinal": ordinal,
                "reportSha256": report_sha256,
                "status": testcase.status,
            }));
            rows.push(Row {
                execution_key_sha256: key,
                id,
                status: testcase.status,
            });
        }
    }
    rows.sort_by(|left, right| left.sort_key().cmp(&right.sort_key()));
    Ok(rows)
}
