//! Encodes the `tcq/0` result, whose id the frontier publishes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::observation::Run;
use super::{Diagnostic, Edge};
use crate::cem::Change;
use crate::failure::{EXHAUSTED, Result, ensure};
use crate::grammar::MIB;
use crate::id;
use crate::json::Dialect;
use crate::ocm::Intent;
use crate::ocm::anchors::AnchorKind;

/// The limits on units and issues need no check: 512 edges cannot reach them.
pub(super) fn identify(
    change: &Change,
    intent: &Intent,
    run: Option<&Run>,
    edges: &[Edge],
) -> Result<String> {
    let observation = run.map(|run| &run.observation);
    let associations = edges.iter().filter_map(|edge| edge.association.as_ref());
    let units: BTreeMap<_, _> = associations
        .map(|found| (&found.unit_id, &found.unit))
        .collect();
    let summary = observation.map(|observation| {
        json!({
            "commandId": observation.command_id,
            "exitCode": observation.exit_code,
            "id": observation.id,
            "reportSha256": observation.report.sha256,
        })
    });
    let mut result = json!({
        "baseRevision": change.base.oid,
        "claims": edges.iter().map(claim).collect::<Value>(),
        "commandId": observation.map(|observation| &observation.command_id),
        "issues": edges.iter().flat_map(issues).collect::<Value>(),
        "observation": summary,
        "ocmSha256": intent.map_sha256,
        "profile": "tcq/0",
        "targetRevision": change.target.oid,
        "units": units.values().collect::<Vec<_>>(),
    });
    let id = id::TCQ.of(&result);
    result["id"] = json!(id);
    ensure(
        Dialect::Upstream.document(&result).len() <= 4 * MIB,
        EXHAUSTED,
    )?;
    Ok(id)
}

fn claim(edge: &Edge) -> Value {
    let names = match edge.kind {
        AnchorKind::GoName => Some(("go-test-name/1", "GO_TEST_FUNCTION")),
        AnchorKind::GoCase => Some(("go-table-case/1", "GO_TABLE_CASE")),
        AnchorKind::PythonName => Some(("python-test-name/1", "PYTHON_TEST_FUNCTION")),
        AnchorKind::PythonDocstring => Some(("python-docstring/1", "PYTHON_DOCSTRING_FUNCTION")),
        AnchorKind::JavaScriptTitle => None,
    };
    let (profile, kind) = names
        .filter(|_| edge.reasons != [Diagnostic::UnsupportedAnchorProfile])
        .unzip();
    let association = edge.association.as_ref();
    let (association_state, hygiene_state) = match association {
        None => ("ABSTAINED", "ABSTAINED"),
        Some(found) if found.hygiene.is_empty() => ("ASSOCIATED", "ELIGIBLE"),
        Some(_) => ("ASSOCIATED", "INELIGIBLE"),
    };
    json!({
        "anchorProfile": profile,
        "associationKind": association.and(kind),
        "associationState": association_state,
        "authorityClass": "CALLER_REPORTED",
        "claimId": edge.claim_id,
        "executionKeySha256": association.map(|found| &found.execution_key),
        "hygieneState": hygiene_state,
        "obligationId": edge.obligation_id,
        "reasons": edge.reasons,
        "relation": edge.reasons.is_empty().then_some("test-report-matched-v0"),
        "reportState": report_state(&edge.reasons),
        "rowIds": edge.row_ids,
        "testUnitId": association.map(|found| &found.unit_id),
    })
}

/// What the report said comes last among an edge's reasons.
fn report_state(reasons: &[Diagnostic]) -> &'static str {
    use Diagnostic::*;
    match reasons.last() {
        None
        | Some(EmptyBody | UnconditionalSkip | TargetCleanlinessNotAttested | CommandFailed) => {
            "PASSED"
        }
        Some(ExecutionIdentityAmbiguous | RepeatedTestRows) => "AMBIGUOUS",
        Some(TestSkipped) => "SKIPPED",
        Some(TestFailed) => "FAILED",
        Some(TestError) => "ERROR",
        Some(_) => "NOT_MATCHED",
    }
}

fn issues(edge: &Edge) -> Vec<Value> {
    let issue = |reason| {
        json!({
            "claimId": edge.claim_id,
            "obligationId": edge.obligation_id,
            "reason": reason,
        })
    };
    edge.reasons.iter().map(issue).collect()
}
