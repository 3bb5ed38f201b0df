//! Results computed from real repositories.

use plumbline_frontier_reference::run;
use serde_json::Value;

use crate::fixture::{Fixture, SIDECAR, document, linked, support, words};
use crate::scenarios::{CLEAN, TUPLE, assorted, gear_box, scripted};

fn reasons(item: &Value) -> String {
    let reasons = item["reasons"].as_array().unwrap().iter();
    reasons
        .map(|reason| reason.as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_kind_of_hunk_and_obligation_gives_its_item_in_both_object_formats() {
    let expected = [
        (
            "EVIDENCE_SPAN_TOO_BROAD SELF_REFERENTIAL_BASIS INSUFFICIENT_LEXICAL_SUPPORT",
            "NARROW_OR_REPLACE_BASIS",
            3,
        ),
        ("DELETION_RELATION_REQUIRED", "DEFINE_SUPPORTED_PROFILE", 1),
        ("HUNK_NO_EVIDENCE", "SUPPLY_HUNK_BASIS", 0),
        ("HUNK_CONFLICTING_EVIDENCE", "SUPPLY_HUNK_BASIS", 0),
        ("SUBJECT_TERM_BOUND_EXCEEDED", "DEFINE_SUPPORTED_PROFILE", 1),
        (
            "LEXICAL_CANDIDATE_NONCLOSING",
            "ESTABLISH_CHANGE_WITNESS",
            1,
        ),
        ("NO_MATERIAL_CHANGE_WITNESS", "LINK_MATERIAL_HUNK", 2),
        ("OBLIGATION_NO_TEST_CLAIM", "LINK_OBLIGATION", 0),
        (
            "CALLER_REPORTED_NONCLOSING",
            "ESTABLISH_HARNESS_AUTHORITY",
            1,
        ),
        (
            "CALLER_REPORTED_NONCLOSING TEST_CLAIM_UNSUPPORTED",
            "ESTABLISH_HARNESS_AUTHORITY",
            2,
        ),
    ];
    for format in ["sha1", "sha256"] {
        let fixture = assorted(format);
        let before = fixture.snapshot();
        let result = fixture.result(TUPLE);
        let items = result["items"].as_array().unwrap().iter();
        let seen: Vec<_> = items
            .map(|item| {
                (
                    reasons(item),
                    item["nextAction"].as_str().unwrap(),
                    item["relatedIds"].as_array().unwrap().len(),
                )
            })
            .collect();
        assert_eq!(
            seen,
            expected.map(|(reasons, action, related)| (reasons.to_owned(), action, related))
        );
        assert_eq!(result["scope"]["objectFormat"], format);
        assert_eq!(fixture.snapshot(), before);
    }
}

#[test]
fn the_matching_rows_of_a_report_decide_the_test_reason() {
    let fixture = gear_box();
    let row = |status| ("test_g.py", "test_g", status);
    for (testcases, clean_target, exit_code, expected) in [
        (
            vec![row("PASSED")],
            "NOT_ATTESTED",
            1,
            "TARGET_CLEANLINESS_NOT_ATTESTED COMMAND_FAILED",
        ),
        (vec![row("ERROR")], CLEAN, 1, "TEST_ERROR"),
        (vec![row("FAILED")], "NOT_ATTESTED", 1, "TEST_FAILED"),
        (vec![row("SKIPPED")], CLEAN, 0, "TEST_SKIPPED"),
        (
            vec![row("PASSED"), row("PASSED")],
            CLEAN,
            0,
            "TEST_IDENTITY_AMBIGUOUS",
        ),
        (
            vec![("", "test_g", "PASSED")],
            CLEAN,
            0,
            "TEST_ROW_IDENTITY_UNAVAILABLE",
        ),
        (
            vec![("test_g.py", "test_h", "PASSED")],
            CLEAN,
            0,
            "TEST_NOT_MATCHED",
        ),
    ] {
        fixture.write_tuple(&testcases, clean_target, exit_code);
        assert_eq!(reasons(&fixture.result(TUPLE)["items"][1]), expected);
    }
}

#[test]
fn a_javascript_claim_is_unsupported_in_both_test_modes() {
    let fixture = scripted();
    for flags in ["", TUPLE] {
        let result = fixture.result(flags);
        let (alone, beside_go) = (&result["items"][2], &result["items"][3]);
        assert_eq!(reasons(alone), "TEST_CLAIM_UNSUPPORTED");
        assert_eq!(
            [&alone["authorityClass"], &alone["resolutionClass"]],
            ["CALLER_REPORTED", "PROFILE_REQUIRED"]
        );
        assert_eq!(
            reasons(beside_go),
            "TEST_NOT_MATCHED TEST_CLAIM_UNSUPPORTED"
        );
        assert_eq!(beside_go["nextAction"], "SUPPLY_TEST_OBSERVATION");
    }
}

#[test]
fn flags_may_be_spelled_and_ordered_freely() {
    let fixture = gear_box();
    let (parent, name) = (
        fixture.root().parent().unwrap(),
        fixture.root().file_name().unwrap(),
    );
    let line = format!(
        "--root {} frontier --json --cem=x --cem=cem --ocm ocm --expected-base=HEAD~ --target HEAD",
        name.display()
    );
    assert_eq!(run(&words(&line), parent, b""), fixture.run("--json"));
}

#[test]
fn human_output_names_the_same_document() {
    let fixture = gear_box();
    let output = fixture.run("");
    let heading = format!("OPEN {}\n", fixture.result("")["id"].as_str().unwrap());
    assert_eq!(output.exit, 1);
    assert!(output.stdout.starts_with(heading.as_bytes()));
}

#[test]
fn attributes_and_local_settings_do_not_shape_the_patch() {
    let fixture = gear_box();
    let expected = fixture.result("");
    fixture.commit("attributes", &[(".gitattributes", "* -diff\n")]);
    fixture.git("config diff.noprefix true");
    fixture.git("config diff.context 0");
    assert_eq!(fixture.result(""), expected);
}

#[test]
fn a_linked_work_tree_gives_the_same_result() {
    let fixture = gear_box();
    fixture.git("worktree add -q linked");
    assert_eq!(
        fixture.result("--root linked --cem ../cem --ocm ../ocm"),
        fixture.result("")
    );
}

#[test]
fn a_committed_sidecar_is_left_out_of_the_patch() {
    let mut fixture = gear_box();
    let before = fixture.result("");
    fixture.target = fixture.commit("sidecar", &[(SIDECAR, &fixture.read("cem"))]);
    let mut ocm = fixture.read_json("ocm");
    ocm["targetRevision"] = fixture.target.as_str().into();
    fixture.write("ocm", &document(&ocm));
    let after = fixture.result("");
    assert_eq!(
        after["scope"]["patchSha256"],
        before["scope"]["patchSha256"]
    );
    assert_ne!(after["universeId"], before["universeId"]);
}

#[test]
fn the_largest_universe_gives_2560_items() {
    let lines = |word: &str| -> String {
        (0..2_048 * 8)
            .map(|n| format!("{n} {}\n", if n % 8 == 0 { word } else { "" }))
            .collect()
    };
    let ids: Vec<_> = (0..256).map(|n| format!("CF-V0-{n:03}")).collect();
    let spec: String = ids.iter().map(|id| format!("- `{id}`: Hold.\n")).collect();
    let go: String = ids
        .iter()
        .enumerate()
        .map(|(n, id)| format!("func TestN{n}(t *testing.T) {{\n\tt.Run(\"{id}\", f)\n}}\n"))
        .collect();
    let spec = format!("## Requirements\n{spec}");
    let files = [
        ("big", &*lines("old")),
        ("note", "unrelated\n"),
        ("spec.md", &spec),
        ("a_test.go", &go),
    ];
    let fixture = Fixture::new("sha1", &files, &[("big", &lines("new"))]);

    let evidence = fixture.evidence("note");
    let mut hunks = fixture.hunks();
    support(&mut hunks[0], &[&evidence]);
    let go = fixture.file(&fixture.target, "a_test.go");
    let claims: Vec<_> = ids
        .iter()
        .enumerate()
        .map(|(n, id)| go.claim(&format!("test:TestN{n}/case:cf-v0"), id))
        .collect();
    let rows: Vec<_> = ids
        .iter()
        .zip(&claims)
        .map(|(id, claim)| linked(id, &[&hunks[0]], &[claim]))
        .collect();
    fixture.write_maps(
        &[&evidence],
        &hunks,
        &claims.iter().collect::<Vec<_>>(),
        &rows,
    );
    assert_eq!(fixture.result("")["items"].as_array().unwrap().len(), 2_560);
}
