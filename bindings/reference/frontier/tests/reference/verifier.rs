//! The `verify` command.

use std::path::Path;

use plumbline_frontier_reference::{Output, identify, run};
use serde_json::{Value, json};

use crate::fixture::{SIDECAR, compact, document, failure, with_id, words};

/// The example in the specification, whose hashes are all zeros.
fn example() -> Value {
    let (oid, digest) = ("0".repeat(40), "0".repeat(64));
    let id = |prefix| format!("{prefix}:sha256:{digest}");
    json!({
        "frontierState": "OPEN",
        "id": id("frontier"),
        "profile": "frontier/0",
        "universeId": id("frontier-universe"),
        "inputs": {
            "cemSha256": digest,
            "lrfSha256": digest,
            "ocmSha256": digest,
            "policy": "strict-v0",
            "tcqId": id("tcq"),
            "testMode": "STATIC",
        },
        "items": [{
            "authorityClass": "CALLER_REPORTED", "id": id("frontier-item"), "kind": "INTENT_TEST",
            "nextAction": "SUPPLY_TEST_OBSERVATION",
            "reasons": ["TEST_NOT_MATCHED"],
            "relatedIds": [id("claim")],
            "resolutionClass": "ACTIONABLE", "subjectId": "CF-V0-001",
        }],
        "scope": {
            "baseRevision": oid,
            "excludedPath": SIDECAR,
            "intentBlobOid": oid,
            "intentPath": "docs/specs/change-frontier-v0.md",
            "intentSpan": { "end": "1", "start": "0" },
            "intentSpanSha256": digest,
            "objectFormat": "sha1",
            "patchSha256": digest, "targetRevision": oid,
        },
    })
}

fn seal_top(value: Value) -> String {
    document(&with_id("frontier", "corvint-frontier/0\0", value))
}

fn seal_items(mut value: Value) -> String {
    let universe_id = value["universeId"].clone();
    for item in value["items"].as_array_mut().unwrap() {
        let preimage = json!({
            "kind": item["kind"],
            "subjectId": item["subjectId"],
            "universeId": universe_id,
        });
        item["id"] = with_id("frontier-item", "corvint-frontier-item/0\0", preimage)["id"].take();
    }
    seal_top(value)
}

fn seal(mut value: Value) -> String {
    let mut preimage = value["scope"].clone();
    let mut take = |key| preimage.as_object_mut().unwrap().remove(key);
    let intent = json!({
        "blobOid": take("intentBlobOid"),
        "path": take("intentPath"),
        "span": take("intentSpan"),
        "spanSha256": take("intentSpanSha256"),
    });
    preimage["intent"] = intent;
    value["universeId"] = with_id(
        "frontier-universe",
        "corvint-frontier-universe/0\0",
        preimage,
    )["id"]
        .take();
    seal_items(value)
}

fn edited(pointer: &str, replacement: Value) -> Value {
    let mut value = example();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    value.pointer_mut(parent).unwrap()[key] = replacement;
    value
}

fn items(hunks: usize, changes: usize, tests: usize) -> Vec<Value> {
    let kinds = [
        (
            hunks,
            "HUNK_BASIS",
            "NONE",
            "HUNK_NO_EVIDENCE",
            "SUPPLY_HUNK_BASIS",
        ),
        (
            changes,
            "INTENT_CHANGE",
            "NONE",
            "OBLIGATION_UNASSESSED",
            "LINK_OBLIGATION",
        ),
        (
            tests,
            "INTENT_TEST",
            "CALLER_REPORTED",
            "TEST_FAILED",
            "FIX_OR_RERUN_TEST",
        ),
    ];
    let mut items = Vec::new();
    for (count, kind, authority, reason, action) in kinds {
        items.extend((0..count).map(|subject| {
            json!({
                "authorityClass": authority,
                "kind": kind,
                "nextAction": action,
                "reasons": [reason],
                "relatedIds": [],
                "resolutionClass": "ACTIONABLE", "subjectId": subject.to_string(),
            })
        }));
    }
    items
}

pub fn with_items(hunks: usize, changes: usize, tests: usize) -> String {
    seal(edited("/items", json!(items(hunks, changes, tests))))
}

pub fn with_related_ids(count: usize) -> String {
    seal(edited(
        "/items/0/relatedIds",
        (0..count).map(|id| format!("{id:02}")).collect(),
    ))
}

/// One document for each way to break a rule about keys, reasons, `tcqId`, `objectFormat` or `intentPath`.
fn against_the_rules() -> Vec<Value> {
    let mut documents = Vec::new();
    for (object, key) in [
        ("", "profile"),
        ("/inputs", "policy"),
        ("/scope", "excludedPath"),
        ("/scope/intentSpan", "start"),
        ("/items/0", "relatedIds"),
    ] {
        let mut lacking = example();
        lacking
            .pointer_mut(object)
            .unwrap()
            .as_object_mut()
            .unwrap()
            .remove(key)
            .unwrap();
        documents.extend([lacking, edited(&format!("{object}/extra"), json!("x"))]);
    }
    let mut each = |pointer, values: &[&str]| {
        documents.extend(values.iter().map(|text| edited(pointer, json!(text))))
    };
    let (digest, long_path) = ("a".repeat(64), "a".repeat(513));
    let capitals = format!("tcq:sha256:{}", digest.to_uppercase());
    each(
        "/inputs/tcqId",
        &[
            &digest,
            &format!("lrf:sha256:{digest}"),
            &capitals,
            &format!("tcq:sha256:{digest}a"),
        ],
    );
    each("/scope/objectFormat", &["md5", "SHA1"]);
    for oid in [
        "/scope/baseRevision",
        "/scope/targetRevision",
        "/scope/intentBlobOid",
    ] {
        each(oid, &[&digest]);
    }
    each(
        "/scope/intentPath",
        &[
            "", &long_path, "/a", "a\\b", "a\u{7f}", "a\u{1f}", "a//b", "./a", "a/..", "a/",
        ],
    );
    for later in [
        "TEST_NOT_MATCHED",
        "TEST_FAILED",
        "TEST_UNHEARD_OF",
        "SUBJECT_TERM_BOUND_EXCEEDED",
    ] {
        documents.push(edited(
            "/items/0/reasons",
            json!(["TEST_NOT_MATCHED", later]),
        ));
    }
    documents
}

/// Documents with one fault each, and right ids unless an id is the fault.
pub fn faulty() -> Vec<String> {
    let edits = [
        ("/frontierState", json!("EMPTY")),
        ("/frontierState", json!("READY")),
        ("/items", json!([])),
        ("/items", items(1, 1, 0).into_iter().rev().collect()),
        ("/items", json!([items(1, 0, 0), items(1, 0, 0)].concat())),
        ("/stopDecision", json!("STOP")),
        ("/inputs/policy", json!("lenient")),
        ("/inputs/tcqId", json!(null)),
        ("/scope/objectFormat", json!("sha256")),
        ("/scope/intentPath", json!("../a")),
        ("/scope/intentSpan/end", json!("0")),
        ("/scope/intentSpan/end", json!("01")),
        ("/scope/intentSpan/end", json!("9223372036854775808")),
        ("/scope/intentSpan", json!(["1", "0"])),
        ("/items/0/authorityClass", json!("NONE")),
        ("/items/0/nextAction", json!("REPAIR_TEST_CLAIM")),
        ("/items/0/reasons", json!([])),
        (
            "/items/0/reasons",
            json!(["TEST_NOT_MATCHED", "TEST_FAILED"]),
        ),
        ("/items/0/relatedIds", json!(["b", "a"])),
    ];
    let mut documents: Vec<_> = edits
        .into_iter()
        .map(|(pointer, value)| seal(edited(pointer, value)))
        .collect();
    documents.extend(against_the_rules().into_iter().map(seal));
    let valid = seal(example());
    let with_zeros_at = |pointer| {
        let mut value: Value = serde_json::from_str(&valid).unwrap();
        *value.pointer_mut(pointer).unwrap() = example().pointer(pointer).unwrap().clone();
        value
    };
    documents.extend([
        document(&with_zeros_at("/id")),
        seal_top(with_zeros_at("/items/0/id")),
        seal_items(with_zeros_at("/universeId")),
        valid.trim_end().to_owned(),
        format!("{valid}\n"),
        valid.replace('\n', "\r\n"),
    ]);
    documents
}

fn verify(candidate: &str) -> Output {
    run(&words("verify"), Path::new(""), candidate.as_bytes())
}

#[test]
fn the_specifications_example_has_its_known_id_and_fails_with_its_placeholders() {
    let mut preimage = example();
    preimage.as_object_mut().unwrap().remove("id");
    assert_eq!(
        identify("frontier", compact(&preimage).as_bytes()).unwrap(),
        "frontier:sha256:dcae3d8420924649c4c5798a26ca6d3920e9e91e8e3d0a90f9773c85985fed9e"
    );
    assert_eq!(
        verify(&document(&example())),
        failure("noncanonical-frontier")
    );
}

#[test]
fn a_valid_document_is_echoed_with_the_exit_code_of_its_state() {
    let mut empty = edited("/items", json!([]));
    empty["frontierState"] = json!("EMPTY");
    let widest = edited("/scope/intentSpan/end", json!("9223372036854775807"));
    let longest = edited("/scope/intentPath", json!("é".repeat(256)));
    for (candidate, exit) in [(seal(empty), 0), (seal(widest), 1), (seal(longest), 1)] {
        assert_eq!(
            verify(&candidate),
            Output {
                stdout: candidate.into_bytes(),
                stderr: Vec::new(),
                exit
            }
        );
    }
}

#[test]
fn any_single_fault_is_noncanonical() {
    for candidate in faulty() {
        assert_eq!(
            verify(&candidate),
            failure("noncanonical-frontier"),
            "{candidate}"
        );
    }
}

#[test]
fn counts_are_inclusive_and_come_before_the_ids() {
    assert_eq!(verify(&with_items(2_048, 256, 256)).exit, 1);
    assert_eq!(verify(&with_related_ids(64)).exit, 1);
    for candidate in [
        document(&edited("/items", json!(items(2_049, 0, 0)))),
        with_items(0, 257, 0),
        with_items(0, 0, 257),
        with_related_ids(65),
        document(&edited("/items/0/reasons", json!(vec!["TEST_FAILED"; 33]))),
    ] {
        assert_eq!(verify(&candidate), failure("frontier-resource-exhausted"));
    }
}

#[test]
fn the_size_limit_counts_the_final_lf() {
    let of_size = |bytes: usize| " ".repeat(bytes - 1) + "\n";
    assert_eq!(
        verify(&of_size(4_194_304)),
        failure("noncanonical-frontier")
    );
    assert_eq!(
        verify(&of_size(4_194_305)),
        failure("frontier-resource-exhausted")
    );
}
