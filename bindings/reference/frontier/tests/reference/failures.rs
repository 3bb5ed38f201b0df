//! Which code a faulty call gets, and which of two faults wins (CF-V0-021).

use serde_json::{Value, json};

use crate::fixture::*;
use crate::scenarios::{CLEAN, TUPLE, gear_box};

/// Runs with one member of one input file replaced, then puts the file back.
fn assert_edit_fails(fixture: &Fixture, file: &str, pointer: &str, replacement: Value, code: &str) {
    let original = fixture.read(file);
    let mut value = fixture.read_json(file);
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    value.pointer_mut(parent).unwrap()[key] = replacement;
    let (value, flags) = match file {
        "command" => (sealed_command(value), TUPLE),
        "observation" => (sealed_observation(value), TUPLE),
        _ => (value, ""),
    };
    fixture.write(file, &document(&value));
    assert_eq!(fixture.run(flags), failure(code), "{file} {pointer}");
    fixture.write(file, &original);
}

#[test]
fn the_earlier_of_two_faults_wins() {
    let fixture = gear_box();
    fixture.write("old", r#"{"spec":"cem/0.1"}"#);
    fixture.write("tied", r#"{"cem":{"spec":"cem/0.1"}}"#);
    fixture.write("junk", "{");
    fixture.write("empty", "");
    fixture.write("huge", &" ".repeat((1 << 20) + 1));
    for (flags, code) in [
        ("--unknown x", "invalid-frontier-input"),
        ("--json=true", "invalid-frontier-input"),
        ("--target", "invalid-frontier-input"),
        ("--cem absent", "invalid-frontier-input"),
        ("--cem old --report junk", "invalid-frontier-input"),
        ("--cem empty --ocm huge", "invalid-frontier-input"),
        ("--cem old --ocm huge", "map-too-large"),
        ("--cem old --expected-base=", "unsupported-frontier-context"),
        ("--ocm tied --target=", "unsupported-frontier-context"),
        ("--expected-base= --target=", "expected-base-required"),
        ("--cem junk --target=", "target-required"),
        ("--cem junk --expected-base HEAD", "invalid-json"),
        (
            "--expected-base HEAD --target absent",
            "base-revision-mismatch",
        ),
        ("--target -x", "invalid-arguments"),
        ("--target absent --ocm junk", "git-read-failed"),
        ("--target HEAD~ --ocm junk", "patch-digest-mismatch"),
        (
            "--ocm cem --command junk --observation junk --report junk",
            "noncanonical-map",
        ),
        (
            "--command junk --observation junk --report junk",
            "invalid-command",
        ),
    ] {
        assert_eq!(fixture.run(flags), failure(code), "{flags}");
    }
}

#[test]
fn each_fault_of_a_map_has_its_code() {
    let fixture = gear_box();
    let zeros = json!("0".repeat(64));
    for (file, pointer, replacement, code) in [
        ("cem", "/spec", json!("cem/9"), "unsupported-spec"),
        ("cem", "/extra", json!(null), "unknown-field"),
        ("cem", "/excludedPath", json!("a"), "invalid-excluded-path"),
        ("cem", "/hunks", json!([]), "orphan-evidence"),
        ("cem", "/hunks/0/path", json!("../a"), "path-traversal"),
        (
            "cem",
            "/hunks/0/basis",
            json!([]),
            "unsupported-without-basis",
        ),
        ("cem", "/hunks/0/oldRange/count", json!(9), "invalid-field"),
        (
            "cem",
            "/evidence/0/span/end",
            json!(99),
            "evidence-unavailable",
        ),
        (
            "cem",
            "/evidence/0/span/end",
            json!(3),
            "fabricated-evidence-id",
        ),
        (
            "cem",
            "/hunks/0/path",
            json!("gear.txt"),
            "cem-map-digest-mismatch",
        ),
        (
            "ocm",
            "/cem/patchSha256",
            zeros.clone(),
            "cem-patch-digest-mismatch",
        ),
        (
            "ocm",
            "/targetRevision",
            json!("1".repeat(40)),
            "repository-object-unavailable",
        ),
        (
            "ocm",
            "/targetRevision",
            json!(fixture.base),
            "target-mismatch",
        ),
        (
            "ocm",
            "/intentScope/spanSha256",
            zeros.clone(),
            "intent-scope-mismatch",
        ),
        ("ocm", "/claims/0/spanSha256", zeros, "fabricated-claim-id"),
        ("ocm", "/claims", json!([]), "unknown-claim-reference"),
        ("ocm", "/obligations", json!([]), "obligation-set-mismatch"),
        (
            "ocm",
            "/obligations/0/id",
            json!("GEAR-002"),
            "obligation-order-mismatch",
        ),
        (
            "ocm",
            "/obligations/0/disposition",
            json!("unknown"),
            "invalid-unknown",
        ),
        ("ocm", "/obligations/0/hunkIds", json!([]), "invalid-linked"),
    ] {
        assert_edit_fails(&fixture, file, pointer, replacement, code);
    }
}

#[test]
fn each_fault_of_a_test_run_has_its_code() {
    let fixture = gear_box();
    fixture.write_tuple(&[("test_g.py", "test_g", "FAILED")], CLEAN, 1);
    for (file, pointer, replacement, code) in [
        (
            "command",
            "/argv",
            json!(vec!["a"; 300]),
            "frontier-resource-exhausted",
        ),
        ("command", "/extra", json!(1), "invalid-command"),
        (
            "command",
            "/targetRevision",
            json!(fixture.base),
            "command-target-mismatch",
        ),
        (
            "command",
            "/cwd",
            json!("gear.txt"),
            "command-cwd-unavailable",
        ),
        (
            "command",
            "/argv",
            json!(["other"]),
            "observation-command-mismatch",
        ),
        (
            "observation",
            "/targetRevision",
            json!(fixture.base),
            "observation-target-mismatch",
        ),
        (
            "observation",
            "/report/bytes",
            json!(1),
            "report-digest-mismatch",
        ),
        (
            "observation",
            "/exitCode",
            json!(0),
            "report-command-inconsistent",
        ),
        (
            "observation",
            "/unkeyedRows",
            json!(1),
            "invalid-observation",
        ),
    ] {
        assert_edit_fails(&fixture, file, pointer, replacement, code);
    }
}

#[test]
fn a_map_cannot_claim_more_than_the_repository_shows() {
    let files = [
        ("a", "idle\n"),
        ("spec.md", "## Requirements\n- `ABC-001`: A.\n"),
    ];
    let fixture = Fixture::new("sha1", &files, &[("a", "idle\nidle\n")]);
    let mut hunks = fixture.hunks();
    fixture.write_maps(&[], &[], &[], &[]);
    assert_eq!(fixture.run(""), failure("uncited-hunk"));

    declare(&mut hunks[0], "mechanical", "whitespace-only");
    fixture.write_maps(&[], &hunks, &[], &[]);
    assert_eq!(fixture.run(""), failure("unproven-mechanical"));

    let now_ambiguous = fixture.evidence("a");
    support(&mut hunks[0], &[&now_ambiguous]);
    fixture.write_maps(&[&now_ambiguous], &hunks, &[], &[]);
    assert_eq!(fixture.run(""), failure("evidence-drift"));

    fixture.commit("forged", &[(SIDECAR, "{}")]);
    assert_eq!(
        fixture.run("--target HEAD"),
        failure("excluded-artifact-mismatch")
    );
}

#[test]
fn a_repository_may_borrow_neither_objects_nor_attributes() {
    let fixture = gear_box();
    fixture.write("sibling/.git", "gitdir: ../.git\n");
    assert_eq!(
        fixture.run("--root sibling --cem ../cem --ocm ../ocm"),
        failure("repository-object-unavailable")
    );
    fixture.write(".git/info/attributes", "# comment\n* -diff\n");
    assert_eq!(
        fixture.run(""),
        failure("unsupported-repository-attributes")
    );
    fixture.write(".git/objects/info/alternates", "");
    assert_eq!(fixture.run(""), failure("unsupported-object-alternates"));
}

#[test]
fn an_object_stored_under_the_wrong_name_is_unavailable() {
    let fixture = gear_box();
    let [spec, note] = ["spec.md", "note.txt"].map(|path| {
        let oid = fixture.git(&format!("rev-parse HEAD:{path}"));
        fixture
            .root()
            .join(".git/objects")
            .join(&oid[..2])
            .join(oid[2..].trim())
    });
    std::fs::remove_file(&spec).unwrap();
    std::fs::copy(note, spec).unwrap();
    assert_eq!(fixture.run(""), failure("repository-object-unavailable"));
}
