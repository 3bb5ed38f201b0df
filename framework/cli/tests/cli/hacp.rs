//! The `hacp` suite on corpora and bundles in upstream's formats, which these tests build.

mod bundles;

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

const MANIFEST: &str = "bundle/external-bundle-manifest.json";
const PACKET: &str = "valid/success/task-packet.valid.json";
const DECISION: &str = "valid/success/human-decision.valid.json";

type Change = fn(&Project, &mut Value);

/// These records are ASCII with small integers, for which sorted JSON is RFC 8785.
fn sealed(mut record: Value) -> String {
    let mut digest = record.as_object_mut().unwrap().remove("digest").unwrap();
    let envelope = json!({ "domain": digest["digestDomain"], "record": record });
    digest["value"] = hex::encode(Sha256::digest(envelope.to_string())).into();
    record["digest"] = digest;
    record.to_string()
}

fn with_bundle() -> Project {
    let project = Project::empty();
    project.copy_in(&repository().join("examples/hacp-bundle/bundle"), "bundle");
    project
}

/// The example's records, with a negative case of each form and as many more as the format demands.
fn corpus(change: Change) -> Project {
    let project = with_bundle();
    let text = project.read(MANIFEST).replace("\"records/", "\"valid/");
    let renamed = text.lines().map(|line| {
        if line.contains("\"path\"") {
            line.replace(".json", ".valid.json")
        } else {
            line.into()
        }
    });
    let external: Value = serde_json::from_str(&renamed.collect::<String>()).unwrap();
    let inventory = external["fixtureInventory"].as_array().unwrap();
    for path in inventory.iter().map(|file| file["path"].as_str().unwrap()) {
        let source = path
            .replace("valid/", "bundle/records/")
            .replace(".valid", "");
        project.write(&format!("corpus/{path}"), project.read(&source));
    }
    let altered = |from: &str, to: &str, pointer: &str, value: Value| {
        let mut record = project.json(&format!("corpus/{from}"));
        *record.pointer_mut(pointer).unwrap() = value;
        project.write(&format!("corpus/{to}"), sealed(record));
    };
    altered(PACKET, "invalid/over.json", "/loopPolicy/counter", json!(4));
    altered(
        DECISION,
        "invalid/refusal.json",
        "/decision",
        json!("reject"),
    );

    let base = "successful_continuation";
    let replacement = |id: &str, path, schema, of, code| json!({ "caseId": id, "path": path, "schema": schema, "baseBundle": base, "replaceRecordPath": of, "expectedCodes": [code] });
    let mut explicit = external["bundles"][0]["records"].clone();
    explicit[2]["path"] = json!("invalid/refusal.json");
    let revoked = json!({ "revokedDecisionDigests": [project.json(&format!("corpus/{DECISION}"))["digest"]["value"]] });
    let mut cases = vec![
        replacement(
            "refusal",
            "invalid/refusal.json",
            "human-decision.schema.json",
            DECISION,
            "NON_APPROVAL_DECISION",
        ),
        json!({ "caseId": "omission", "baseBundle": base, "omittedRecordPaths": [DECISION], "expectedCodes": ["MISSING_REQUIRED_RECORD"] }),
        json!({ "caseId": "explicit", "records": explicit, "expectedCodes": ["UNDECLARED_VALIDATION_INPUT", "NON_APPROVAL_DECISION"] }),
        json!({ "caseId": "revoked", "baseBundle": base, "omittedRecordPaths": ["valid/success/agent-report.valid.json"], "context": revoked, "expectedCodes": ["REVOCATION_STATUS_REJECTED"] }),
    ];
    cases.extend((4..22).map(|at| {
        replacement(
            &format!("over-{at}"),
            "invalid/over.json",
            "task-packet.schema.json",
            PACKET,
            "LOOP_CEILING_EXCEEDED",
        )
    }));
    let commit = "1".repeat(40);
    let mut manifest = json!({
        "schema": "hacp.v0_3_candidate.conformance_manifest.v3", "candidateStatus": true, "nonChainInventory": true,
        "sourcePacketCommit": commit, "regenerationBaseCommit": commit,
        "whoDecidesEvidence": { "reviewedHead": commit, "mergeCommit": commit, "inspectedMainAtPreparation": commit },
        "ownerRulings": {
            "digestDomains": { "approvedBy": "Joe Feser", "approvedOn": "2026-09-07", "values": external["conformancePackage"]["digestDomains"] },
            "secondImplementationQualification": {
                "sourceIssue": "https://github.com/joefeser/hacp/issues/47",
                "candidatePromotion": "independent_production_plus_cross_validation",
                "fullRelease": "bidirectional_production_and_consumption",
            },
        },
        "fixtureInventory": inventory.iter().map(|file| with(file.clone(), json!({ "sha256": null }))).collect::<Vec<_>>(),
        "expectedValidBundles": external["bundles"], "expectedInvalid": cases,
    });
    change(&project, &mut manifest);
    project.write("corpus/manifest.json", manifest.to_string());
    project
}

fn run_corpus(change: Change) -> Ran {
    corpus(change).plumbline(&["run", "hacp", "--corpus", "corpus"])
}

fn set(manifest: &mut Value, pointer: &str, value: impl Into<Value>) {
    *manifest.pointer_mut(pointer).unwrap() = value.into();
}

fn push(manifest: &mut Value, list: &str, item: Value) {
    manifest[list].as_array_mut().unwrap().push(item);
}

#[test]
fn a_corpus_runs_one_case_for_each_bundle_and_negative_after_relinking() {
    run_corpus(|_, _| {}).exits(0).says("25 cases: 25 passed");
}

#[test]
fn a_corpus_run_reports_the_digest_of_what_it_read() {
    let digest = |change: Change| {
        corpus(change)
            .run_suite("hacp", &["--corpus", "corpus"])
            .exits(0)
            .report["runs"][0]["suite"]["digest"]
            .clone()
    };
    let (bundled, read) = (
        Project::empty()
            .plumbline(&["list", "hacp", "--json"])
            .json(),
        digest(|_, _| {}),
    );
    assert!(read.is_string() && read != bundled["suites"][0]["digest"]);
    assert_eq!(digest(|_, _| {}), read);
    assert_ne!(
        digest(|_, m| set(m, "/expectedInvalid/0/caseId", "renamed")),
        read
    );
}

#[test]
fn each_rule_of_the_canonical_manifest_fails_closed_with_its_code() {
    let rows: &[(&str, Change)] = &[
        ("SCHEMA_INVALID: at `/schema`", |_, m| {
            set(m, "/schema", "v2")
        }),
        ("SCHEMA_INVALID: at `/extra`", |_, m| m["extra"] = json!(1)),
        ("SCHEMA_INVALID: at `/expectedInvalid/0`", |_, m| {
            set(m, "/expectedInvalid/0/expectedCodes/0", "OTHER")
        }),
        ("SCHEMA_INVALID: at `/expectedInvalid`", |_, m| {
            _ = m["expectedInvalid"].as_array_mut().unwrap().pop()
        }),
        ("DUPLICATE_BUNDLE", |_, m| {
            m["expectedValidBundles"][2] = m["expectedValidBundles"][1].clone();
            set(m, "/expectedValidBundles/2/records/0/path", PACKET);
        }),
        ("DUPLICATE_INVENTORY_PATH", |_, m| {
            push(
                m,
                "fixtureInventory",
                json!({ "path": PACKET, "schema": "agent-report.schema.json" }),
            )
        }),
        ("BUNDLE_PATH_INVALID", |_, m| {
            set(m, "/fixtureInventory/0/schema", "agent-report.schema.json")
        }),
        ("UNCOVERED_VALID_FIXTURE", |_, m| {
            push(
                m,
                "fixtureInventory",
                json!({ "path": "valid/x.json", "schema": "agent-report.schema.json" }),
            )
        }),
        ("SHARED_ANTECEDENT_INVALID", |_, m| {
            set(m, "/expectedValidBundles/2/records/0/path", PACKET)
        }),
        ("DUPLICATE_CASE_ID", |_, m| {
            set(m, "/expectedInvalid/1/caseId", "refusal")
        }),
        ("PATH_INVALID", |_, m| {
            set(m, "/expectedInvalid/0/path", "invalid/../../outside.json")
        }),
        ("PATH_INVALID", |_, m| {
            set(
                m,
                "/expectedInvalid/1/omittedRecordPaths/0",
                "valid//x.json",
            )
        }),
        ("PATH_INVALID", |_, m| {
            set(m, "/expectedInvalid/2/records/0/path", "valid/./x.json")
        }),
        ("REPLACEMENT_TARGET_INVALID", |_, m| {
            set(m, "/expectedInvalid/0/replaceRecordPath", "valid/x.json")
        }),
        ("REPLACEMENT_KIND_INVALID", |_, m| {
            set(m, "/expectedInvalid/0/schema", "task-packet.schema.json")
        }),
        ("OMISSION_INVALID", |_, m| {
            set(m, "/expectedInvalid/1/omittedRecordPaths/0", "valid/x.json")
        }),
        ("OMISSION_INVALID", |_, m| {
            m["expectedInvalid"][0]["omittedRecordPaths"] = json!([DECISION])
        }),
        ("EXPLICIT_DUPLICATE", |_, m| {
            set(m, "/expectedInvalid/2/records/1/role", "task_packet")
        }),
        ("EXPLICIT_DUPLICATE", |_, m| {
            set(m, "/expectedInvalid/2/records/1/path", PACKET)
        }),
        ("VALID_FILE_INVENTORY_MISMATCH", |p, _| {
            p.write("corpus/valid/deep/er/stray.json", "{}")
        }),
        ("INVALID_FILE_INVENTORY_MISMATCH", |p, _| {
            fs::remove_file(p.path("corpus/invalid/over.json")).unwrap()
        }),
        ("ROLE_KIND_MISMATCH", |p, _| {
            p.write(
                "corpus/invalid/refusal.json",
                p.read("corpus/invalid/over.json"),
            )
        }),
    ];
    for (code, change) in rows {
        run_corpus(*change).refuses(&[&format!("corpus: MANIFEST_{code}")]);
    }
    run_corpus(|p, _| p.write("corpus/valid/notes.txt", "")).exits(0);
    run_corpus(|p, _| p.write("corpus/invalid/over.json", "{"))
        .refuses(&["invalid/over.json is not JSON"]);
}

#[test]
fn a_bundle_with_a_code_and_a_negative_with_other_codes_fail_as_cases() {
    let edited = run_corpus(|p, _| p.replace(&format!("corpus/{PACKET}"), "Rebuild", "Remove"));
    edited
        .exits(1)
        .says("HA-115")
        .says("extra codes: [DIGEST_MISMATCH]");
    let expected = run_corpus(|_, m| set(m, "/expectedInvalid/0/expectedCodes/0", "STALE_REPLAY"));
    expected
        .exits(1)
        .says("HA-116")
        .says("missing codes: [STALE_REPLAY]; extra codes: [NON_APPROVAL_DECISION]");
}

#[test]
fn the_committed_receipt_is_what_its_command_writes_today() {
    let project = with_bundle();
    project
        .plumbline(&[
            "suite",
            "hacp",
            "external",
            "--root",
            "bundle",
            "--receipt",
            "bundle/r.json",
        ])
        .refuses(&["inside an input"]);
    let ran = project
        .plumbline(&[
            "suite",
            "hacp",
            "external",
            "--root",
            "bundle",
            "--receipt",
            "receipt.json",
        ])
        .exits(0);
    let committed: Value = serde_json::from_slice(
        &fs::read(repository().join("examples/hacp-bundle/receipt.json")).unwrap(),
    )
    .unwrap();
    let timeless = |receipt| with(receipt, json!({ "recordedAt": null }));
    assert_eq!(ran.json(), committed["validationResult"]);
    assert_eq!(timeless(project.json("receipt.json")), timeless(committed));
}

#[test]
fn the_reference_passes_as_a_command_and_reproduces_upstreams_self_check() {
    let (project, reference) = (Project::empty(), format!("'{PLUMBLINE}' reference hacp"));
    project
        .plumbline(&[
            "run",
            "hacp",
            "--command",
            &reference,
            "--seam",
            "runner",
            "--only",
            "canonical/*",
        ])
        .exits(0)
        .says("25 passed");
    project
        .plumbline(&[
            "run",
            "hacp",
            "--command",
            &reference,
            "--seam",
            "identifier",
        ])
        .exits(0)
        .says("20 passed");
    project
        .plumbline(&["explain", "hacp", "digest/upstream-self-check"])
        .says("9de745ae777609863f309450a0455da5ad7a1d166f8f29734d8a2d35d569f014");
}

#[test]
fn no_mutant_survives() {
    Project::empty().plumbline(&["audit", "hacp"]).exits(0);
}
