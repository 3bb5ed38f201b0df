//! `audit` and `coverage`, on the suite that `new suite` writes.
#![cfg(unix)]

use serde_json::json;

use crate::support::*;

fn project(edits: &[(&str, &str, &str)]) -> Project {
    let project = Project::empty();
    project.plumbline(&["new", "suite", "suite"]).exits(0);
    edits
        .iter()
        .for_each(|(path, from, to)| project.replace(&format!("suite/{path}"), from, to));
    project.plumbline(&["lock", "suite"]).exits(0);
    project
}

fn audit(edits: &[(&str, &str, &str)]) -> Ran {
    project(edits).plumbline(&["audit", "suite"])
}

#[test]
fn a_suite_that_catches_every_mutant_passes() {
    audit(&[])
        .exits(0)
        .says("7 of 7 mutants caught")
        .says("caught by ascii/one-past (accepted-invalid)");
}

#[test]
fn a_mutant_that_no_case_fails_survives() {
    audit(&[("suite.json", "tr z Y", "tr m L")])
        .exits(1)
        .says("SURVIVED: add a case")
        .says("6 of 7");
}

#[test]
fn a_failure_of_a_case_that_cites_another_clause_does_not_count() {
    audit(&[("suite.json", "tr z Y", "tr -d 9")])
        .exits(1)
        .says("SURVIVED: others/digits fails, but does not cite this clause");
}

#[test]
fn a_mutant_that_works_on_nothing_is_broken_and_not_caught() {
    for command in ["sh no-such-script.sh", "sh -c 'exit 3'", "no-such-program"] {
        audit(&[("suite.json", "sh -c 'tr z Y | sh reference.sh'", command)])
            .exits(1)
            .says("BROKEN")
            .says("6 of 7");
    }
}

#[test]
fn a_mutant_that_is_wrong_on_everything_is_marked() {
    audit(&[]).never_says("shows little");
    audit(&[("suite.json", "sh -c 'tr z Y | sh reference.sh'", "echo x")])
        .says("so this shows little");
}

#[test]
fn a_must_with_no_mutant_fails_unless_it_is_excluded() {
    audit(&[("suite.json", "\"breaks\": \"U-2\"", "\"breaks\": \"U-1\"")])
        .exits(1)
        .says("`U-2` is a must, and no mutant breaks it");
    let excluded = r#"{"id": "U-0", "level": "must", "text": "Be kind.", "excluded": "not observable"}, {"id": "U-1""#;
    audit(&[("suite.json", "{\"id\": \"U-1\"", excluded)]).exits(0);
}

#[test]
fn nothing_counts_as_caught_unless_the_unbroken_implementation_passes() {
    project(&[])
        .plumbline(&["audit", "suite", "--command", "cat"])
        .exits(1)
        .says("the unbroken implementation does not pass")
        .says("0 of 0");
}

#[test]
fn each_degenerate_mutant_survives_a_suite_too_weak_for_it() {
    let either = |id, input| {
        with(
            case(id, input),
            json!({ "expect": { "one_of": [{ "output": input.to_uppercase() }, { "rejected": true }] } }),
        )
    };
    let unreachable = with(refusal("no", "a"), json!({ "requires": ["deep"] }));
    for (cases, survivor) in [
        (
            vec![case("a", "a"), case("b", "b"), unreachable],
            "accept-all (codec)",
        ),
        (
            vec![either("a", "a"), either("b", "b")],
            "reject-all (codec)",
        ),
        (vec![case("a", "A"), case("b", "B")], "echo (codec)"),
        (vec![case("a", "a"), case("b", "A")], "constant (codec)"),
    ] {
        let project = Project::new(
            json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] }),
            &cases,
        );
        let audit = project
            .plumbline(&[
                "audit",
                "suite",
                "--json",
                "--adapter",
                &unruly_as("adapter"),
            ])
            .exits(1)
            .json();
        let survivors = audit["mutants"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|mutant| mutant["result"] == "survived");
        assert_eq!(
            survivors.map(|mutant| &mutant["name"]).collect::<Vec<_>>(),
            [survivor]
        );
    }
}

#[test]
fn coverage_gives_each_clause_its_level_cases_mutants_and_gaps() {
    let untested = r#"{"id": "U-0", "level": "should", "text": "Be quick."}, {"id": "U-1""#;
    let project = project(&[
        ("suite.json", "{\"id\": \"U-1\"", untested),
        ("suite.json", "tr z Y", "tr m L"),
    ]);
    let ran = project
        .plumbline(&["coverage", "suite", "--audit"])
        .exits(0)
        .says("U-0 (should) Be quick.\n    no case\n    no mutant");
    ran.says("1 mutant not caught: z-is-off-by-one")
        .says("3 with cases, 0 excluded, 1 with none");
    let clause = project
        .plumbline(&["coverage", "suite", "--audit", "--json"])
        .json()["clauses"][2]
        .clone();
    assert_eq!(
        (&clause["level"], &clause["cases"]),
        (
            &json!("must"),
            &json!(["others/digits", "others/beside-the-letters"])
        )
    );
    assert_eq!(
        clause["mutants"],
        json!([{ "name": "drops-digits", "breaks": "U-2", "result": "caught", "case": "others/digits", "kind": "mismatch" }])
    );
}

#[test]
fn only_commands_that_are_asked_to_start_a_folders_programs() {
    let program = "sh -c 'touch ../started; cat'";
    let mutants = json!([{ "id": "m", "breaks": "U-1", "command": "true" }]);
    let definition = json!({ "reference": { "command": program }, "mutants": mutants });
    let project = Project::new(definition, &[case("a", "A")]);
    for command in ["coverage", "check", "list", "lock"] {
        project.plumbline(&[command, "suite"]).exits(0);
        assert!(!project.path("started").exists(), "{command}");
    }
    project
        .plumbline(&["coverage", "suite", "--audit"])
        .exits(0);
    assert!(project.path("started").exists());
}
