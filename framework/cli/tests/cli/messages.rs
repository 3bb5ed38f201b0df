//! What a failure tells its reader.

use serde_json::json;

use crate::support::*;

#[test]
fn only_failures_that_share_an_exception_are_shown_as_one() {
    let ids = ["a", "b", "c", "d", "e", "f", "g"];
    let project =
        Project::of(&ids.map(|id| with(case(id, id), json!({ "expect": { "output": "true" } }))));
    let crashed = |exception: &str| json!({ "crashed": exception });
    project.dictate(json!({
        "a": { "output": "false" }, "b": { "output": "false" }, "c": { "rejected": "no" }, "d": { "rejected": "no" },
        "e": crashed("KeyError: 1"), "f": crashed("KeyError: 1"), "g": crashed("OSError: 1"),
    }));
    let ran = project
        .adapter(&[])
        .says("FAIL e, and 1 other case of the same cause");
    assert_eq!(ran.text.matches("FAIL ").count(), 6);
}

#[test]
fn a_crash_says_when_a_rejection_was_due() {
    for misdeed in ["throw", "abort", "hang"] {
        let project = Project::of(&[refusal("a", misdeed)]);
        project
            .adapter(&["--timeout", "0.3"])
            .exits(1)
            .says("expected a rejection");
    }
}

#[test]
fn a_text_of_many_lines_in_a_result_gets_a_diff() {
    for (answer, result) in [
        (json!("a\nb\nc\n"), json!("a\nB\nc\n")),
        (
            json!({ "tree": ["a\nb\nc\n"] }),
            json!({ "tree": ["a\nB\nc\n"] }),
        ),
    ] {
        let call = json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "operation": "echo", "params": answer, "expect": { "result": result } });
        Project::of(&[call])
            .adapter(&[])
            .exits(1)
            .says("- B\n")
            .says("+ b\n");
    }
}

#[test]
#[cfg(unix)]
fn a_runners_failure_shows_the_arguments_that_a_check_gave_it() {
    let ran = Project::empty().run_suite(
        "frontier",
        &["--command", "true", "--seam", "runner", "--verbose"],
    );
    let failure = ran
        .cases()
        .iter()
        .find(|case| case["status"] == "fail")
        .unwrap();
    let arguments = failure["attempts"][1]["arguments"]
        .as_str()
        .unwrap()
        .to_owned();
    ran.says(&format!("  args     {arguments}"));
}

#[test]
fn a_bare_word_is_answered_with_the_ids_that_hold_it() {
    let project = Project::of(&[case("valid/float/exp", "a"), case("valid/string", "b")]);
    project
        .adapter(&["--only", "float"])
        .refuses(&["'*float*'", "valid/float/exp"]);
}
