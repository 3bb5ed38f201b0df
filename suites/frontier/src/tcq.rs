//! Writes the dynamic tuple for a blueprint's claims, and the TCQ result that they were designed to give.

use anyhow::Result;
use serde_json::{Value, json};

use crate::blueprint::Blueprint;
use crate::claims::{Claim, Diagnostic};
use crate::codec::{compact, in_domain, sealed, sha256};
use crate::maps::{Maps, id_of, span};
use crate::universe::{Place, Tcq, Universe};

/// Past the 32 levels that a report may nest.
const TOO_DEEP: usize = 40;

/// A command, an observation of it, and its JUnit report.
pub(crate) struct Tuple {
    pub command: Value,
    pub observation: Value,
    pub report: String,
}

impl Tuple {
    pub fn new(universe: &Universe, blueprint: &Blueprint, target: &str) -> Self {
        let wanted = |diagnostic| {
            blueprint
                .claims()
                .any(|(_, claim)| claim.diagnostic == Some(diagnostic))
        };
        let rows: Vec<(&Claim, &str)> = blueprint
            .claims()
            .flat_map(|(_, claim)| claim.rows().iter().map(move |status| (claim, *status)))
            .collect();
        let unkeyed = wanted(Diagnostic::RowUnavailable);
        let report = report(universe, &rows, unkeyed);

        let command = json!({
            "spec": "test-command/0.1-experimental", "targetRevision": target, "cwd": ".",
            "argv": ["go", "test", format!("./...{}", universe.canary(Place::Command))],
            "environment": { "entries": [], "policy": "OMITTED" },
            "cleanTarget": if wanted(Diagnostic::NotAttested) { "NOT_ATTESTED" } else { "CALLER_ATTESTED_CLEAN" },
            "runner": { "identity": "plumbline", "version": "1" },
        });
        let command = sealed(
            "test-command",
            Some("corvint-test-command/0.1-experimental"),
            command,
        );

        let row = |(ordinal, (claim, status)): (usize, &(&Claim, &str))| {
            let preimage = json!({ "executionKeySha256": execution_key(claim), "ordinal": ordinal, "reportSha256": sha256(&report), "status": status });
            (
                execution_key(claim),
                id_of(&sealed("test-row", Some("corvint-junit-row/0"), preimage)),
                status.to_string(),
            )
        };
        let mut rows: Vec<_> = rows.iter().enumerate().map(row).collect();
        rows.sort();
        let failed = [
            Diagnostic::Failed,
            Diagnostic::Errored,
            Diagnostic::CommandFailed,
        ]
        .into_iter()
        .any(wanted);
        let observation = json!({
            "spec": "test-observation/0.1-experimental", "targetRevision": target, "commandId": command["id"], "exitCode": u8::from(failed),
            "report": { "bytes": report.len(), "format": "junit-xml/corvint-v0", "sha256": sha256(&report) },
            "rows": rows.iter().map(|(key, id, status)| json!({ "executionKeySha256": key, "id": id, "status": status })).collect::<Vec<_>>(),
            // The invalid observation counts a row that the report does not have.
            "unkeyedRows": u8::from(unkeyed) + u8::from(universe.tcq == Tcq::InvalidObservation),
        });
        Self {
            observation: sealed(
                "test-observation",
                Some("corvint-test-observation/0.1-experimental"),
                observation,
            ),
            command,
            report,
        }
    }
}

fn report(universe: &Universe, rows: &[(&Claim, &str)], unkeyed: bool) -> String {
    let testcase = |(claim, status): &(&Claim, &str)| {
        let child = match *status {
            "FAILED" => "<failure/>",
            "ERROR" => "<error/>",
            "SKIPPED" => "<skipped/>",
            _ => "",
        };
        format!(
            "<testcase name=\"{}\" file=\"{}\">{child}</testcase>\n",
            claim.runtime_name, claim.path
        )
    };
    let testcases: String = rows
        .iter()
        .map(testcase)
        .chain(unkeyed.then(|| "<testcase name=\"nameless\"/>\n".to_owned()))
        .collect();
    let output = format!(
        "<system-out>{}</system-out><system-err>{}</system-err>\n",
        universe.canary(Place::Report),
        universe.canary(Place::Exception)
    );
    let doctype = if universe.tcq == Tcq::InvalidJunit {
        "<!DOCTYPE testsuite>\n"
    } else {
        ""
    };
    let depth = if universe.tcq == Tcq::Exhausted {
        TOO_DEEP
    } else {
        1
    };
    format!(
        "<?xml version=\"1.0\"?>\n{doctype}{}\n{testcases}{output}{}\n",
        "<testsuite>".repeat(depth),
        "</testsuite>".repeat(depth)
    )
}

fn execution_key(claim: &Claim) -> String {
    in_domain(
        "corvint-test-execution-key/0",
        &compact(&json!({ "name": claim.runtime_name, "path": claim.path })),
    )
}

/// The sealed result. `context` holds `baseRevision`, `targetRevision` and `ocmSha256`.
pub(crate) fn result(maps: &Maps<'_>, tuple: Option<&Tuple>, mut context: Value) -> Result<Value> {
    let (mut edges, mut issues, mut units) = (Vec::new(), Vec::new(), Vec::new());
    for obligation in &maps.blueprint.obligations {
        let mut claims: Vec<_> = obligation
            .claims
            .iter()
            .map(|claim| (&maps.symbols[&claim.symbol], claim))
            .collect();
        claims.sort_by_key(|(id, _)| *id);
        for (id, claim) in claims {
            let unit = (!claim.diagnostic.is_some_and(Diagnostic::abstains))
                .then(|| unit(maps, claim))
                .transpose()?;
            let mut edge = edge(claim, unit.as_ref(), tuple);
            (edge["obligationId"], edge["claimId"]) =
                (obligation.id.as_str().into(), id.as_str().into());
            let reasons = edge["reasons"].as_array().into_iter().flatten();
            issues.extend(reasons.map(
                |reason| json!({ "claimId": id, "obligationId": obligation.id, "reason": reason }),
            ));
            edges.push(edge);
            units.extend(unit);
        }
    }
    units.sort_by_key(id_of);
    context["profile"] = "tcq/0".into();
    context["commandId"] = json!(tuple.map(|tuple| &tuple.command["id"]));
    context["observation"] = json!(tuple.map(|Tuple { observation, .. }| {
        json!({ "commandId": observation["commandId"], "exitCode": observation["exitCode"], "id": observation["id"], "reportSha256": observation["report"]["sha256"] })
    }));
    (context["claims"], context["issues"], context["units"]) =
        (edges.into(), issues.into(), units.into());
    Ok(sealed("tcq", Some("corvint-tcq/0"), context))
}

fn unit(maps: &Maps<'_>, claim: &Claim) -> Result<Value> {
    let source = maps.blueprint.target[&claim.path].as_bytes();
    let unit = json!({
        "blobOid": maps.repository.blob_id(source)?, "path": claim.path, "bodySpan": span(&claim.body), "bodySha256": sha256(&source[claim.body.clone()]),
        "executionKeySha256": execution_key(claim), "extractorProfile": claim.language.extractor,
    });
    Ok(sealed("test-unit", Some("corvint-test-unit/0"), unit))
}

fn edge(claim: &Claim, unit: Option<&Value>, tuple: Option<&Tuple>) -> Value {
    let key = execution_key(claim);
    let rows = tuple
        .and_then(|tuple| tuple.observation["rows"].as_array())
        .into_iter()
        .flatten();
    let rows: Vec<&Value> = rows
        .filter(|row| unit.is_some() && row["executionKeySha256"] == key)
        .collect();
    let unhygienic = claim.diagnostic.filter(|diagnostic| {
        matches!(
            diagnostic,
            Diagnostic::EmptyBody | Diagnostic::UnconditionalSkip
        )
    });
    let (report_state, reasons): (&str, Vec<Diagnostic>) = match (rows.as_slice(), tuple) {
        _ if unit.is_none() => ("NOT_MATCHED", claim.diagnostic.into_iter().collect()),
        (
            [row],
            Some(Tuple {
                command,
                observation,
                ..
            }),
        ) if row["status"] == "PASSED" => {
            let doubts = [
                (
                    command["cleanTarget"] == "NOT_ATTESTED",
                    Diagnostic::NotAttested,
                ),
                (observation["exitCode"] != 0, Diagnostic::CommandFailed),
            ];
            (
                "PASSED",
                doubts
                    .into_iter()
                    .filter_map(|(holds, doubt)| holds.then_some(doubt))
                    .collect(),
            )
        }
        ([row], _) => (
            row["status"].as_str().unwrap_or_default(),
            claim.diagnostic.into_iter().collect(),
        ),
        ([], Some(tuple)) if tuple.observation["unkeyedRows"] != 0 => (
            "NOT_MATCHED",
            unhygienic
                .into_iter()
                .chain([Diagnostic::RowUnavailable])
                .collect(),
        ),
        ([], _) => (
            "NOT_MATCHED",
            unhygienic
                .into_iter()
                .chain([Diagnostic::NotMatched])
                .collect(),
        ),
        _ => ("AMBIGUOUS", vec![Diagnostic::RepeatedRows]),
    };
    json!({
        "authorityClass": "CALLER_REPORTED",
        "anchorProfile": claim.language.anchor_profile,
        "associationState": unit.map_or("ABSTAINED", |_| "ASSOCIATED"),
        "associationKind": unit.map(|_| claim.language.association),
        "testUnitId": unit.map(id_of),
        "executionKeySha256": unit.map(|_| &key),
        "hygieneState": unit.map_or("ABSTAINED", |_| unhygienic.map_or("ELIGIBLE", |_| "INELIGIBLE")),
        "reportState": report_state,
        "rowIds": rows.iter().map(|row| &row["id"]).collect::<Vec<_>>(),
        "relation": reasons.is_empty().then_some("test-report-matched-v0"),
        "reasons": reasons,
    })
}
