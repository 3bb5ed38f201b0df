//! Test Claim Qualification: what the source and the caller's report say about each claim.

mod association;
mod ceilings;
mod go;
mod junit;
mod observation;
mod python;
mod result;
mod unit;

use serde::Serialize;
use serde_json::json;

use crate::cem::Change;
use crate::failure::{EXHAUSTED, Result, ensure};
use crate::git::Repository;
use crate::id;
use crate::ocm::Intent;
use crate::ocm::anchors::AnchorKind;
use association::{Association, Catalog};
pub(crate) use ceilings::check_sizes;
use junit::Status;
use observation::{Row, Run};

const MAX_EDGES: usize = 512;

/// The caller's account of one test run (CF-V0-003).
pub(crate) struct Tuple {
    pub command: Vec<u8>,
    pub observation: Vec<u8>,
    pub report: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Diagnostic {
    UnsupportedAnchorProfile,
    ClaimAssociationMissing,
    ClaimAssociationAmbiguous,
    UnsupportedPythonGrammar,
    PythonOffsetMismatch,
    UnparseableTestUnit,
    EmptyBody,
    UnconditionalSkip,
    ExecutionIdentityAmbiguous,
    RowIdentityUnavailable,
    TestNotMatched,
    RepeatedTestRows,
    TestSkipped,
    TestFailed,
    TestError,
    TargetCleanlinessNotAttested,
    CommandFailed,
}

/// What stands against one claim. With nothing, it has the relation `test-report-matched-v0`.
pub(crate) type Verdict = Vec<Diagnostic>;

pub(crate) struct Qualification {
    pub id: String,
    pub is_dynamic: bool,
    /// For each obligation in requirement order, one for each of its claims.
    pub verdicts: Vec<Vec<Verdict>>,
}

/// One claim of one obligation.
struct Edge<'a> {
    obligation_id: &'a str,
    claim_id: &'a str,
    kind: AnchorKind,
    association: Option<Association>,
    reasons: Verdict,
    row_ids: Vec<&'a str>,
}

pub(crate) fn qualify(
    change: &Change,
    intent: &Intent,
    tuple: Option<&Tuple>,
    repository: &mut Repository,
) -> Result<Qualification> {
    let edge_count: usize = intent
        .obligations
        .iter()
        .map(|obligation| obligation.claim_ids.len())
        .sum();
    ensure(edge_count <= MAX_EDGES, EXHAUSTED)?;
    let run = tuple
        .map(|tuple| observation::verify(tuple, &change.target, repository))
        .transpose()?;

    let mut catalog = Catalog::default();
    let (mut edges, mut verdicts) = (Vec::new(), Vec::new());
    for obligation in &intent.obligations {
        let first_edge = edges.len();
        for claim_id in &obligation.claim_ids {
            let claim = &intent.claims[claim_id];
            let association = catalog.associate(claim)?;
            let (reasons, row_ids) = match &association {
                Ok(found) => judge(found, run.as_ref()),
                Err(abstention) => (vec![*abstention], Vec::new()),
            };
            edges.push(Edge {
                obligation_id: &obligation.id,
                claim_id,
                kind: claim.kind,
                association: association.ok(),
                reasons,
                row_ids,
            });
        }
        verdicts.push(
            edges[first_edge..]
                .iter()
                .map(|edge| edge.reasons.clone())
                .collect(),
        );
    }
    let id = result::identify(change, intent, run.as_ref(), &edges)?;
    Ok(Qualification {
        id,
        is_dynamic: run.is_some(),
        verdicts,
    })
}

/// The verdict on an associated claim, and the ids of the rows that match it.
fn judge<'a>(association: &Association, run: Option<&'a Run>) -> (Verdict, Vec<&'a str>) {
    let (reported, rows) = match run {
        _ if association.key_is_shared => {
            (vec![Diagnostic::ExecutionIdentityAmbiguous], Vec::new())
        }
        None => (vec![Diagnostic::TestNotMatched], Vec::new()),
        Some(run) => {
            let rows = run.observation.rows.iter();
            let rows: Vec<_> = rows
                .filter(|row| row.execution_key_sha256 == association.execution_key)
                .collect();
            (judge_rows(&rows, run), rows)
        }
    };
    (
        [&association.hygiene[..], &reported].concat(),
        rows.iter().map(|row| row.id.as_str()).collect(),
    )
}

fn judge_rows(rows: &[&Row], run: &Run) -> Verdict {
    match rows {
        [] if run.observation.unkeyed_rows > 0 => vec![Diagnostic::RowIdentityUnavailable],
        [] => vec![Diagnostic::TestNotMatched],
        [_, _, ..] => vec![Diagnostic::RepeatedTestRows],
        [row] => match row.status {
            Status::Skipped => vec![Diagnostic::TestSkipped],
            Status::Failed => vec![Diagnostic::TestFailed],
            Status::Error => vec![Diagnostic::TestError],
            Status::Passed => {
                let unattested =
                    (!run.is_attested_clean).then_some(Diagnostic::TargetCleanlinessNotAttested);
                let failed = (run.observation.exit_code != 0).then_some(Diagnostic::CommandFailed);
                unattested.into_iter().chain(failed).collect()
            }
        },
    }
}

fn execution_key(runtime_name: &str, path: &str) -> String {
    id::EXECUTION_KEY.of(&json!({ "name": runtime_name, "path": path }))
}
