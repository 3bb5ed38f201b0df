//! `check` against the spec's own Markdown.

use serde_json::json;

use crate::support::*;

const SPEC: &str = "# Upper\n\nU-1: Letters **become**\ncapitals.\n\n## Errors\n\n| Code | When |\n|---|---|\n| `E1` | always |\n";

fn project() -> Project {
    let clauses = json!([{ "id": "U-1", "level": "must", "text": "One.", "quote": "Letters become capitals." }, { "id": "U-2", "level": "may", "text": "Two." }]);
    let spec = json!({ "file": "../SPEC.md", "tables": [{ "heading": "Errors", "cases": "errors/{row}/*" }] });
    let project = Project::new(
        json!({ "spec": spec, "clauses": clauses }),
        &[case("errors/E1/plain", "a")],
    );
    project.write("SPEC.md", SPEC);
    project.plumbline(&["check", "suite"]).exits(0);
    project
}

#[test]
fn an_edit_to_the_spec_that_the_suite_has_not_followed_fails() {
    for (from, to, complaint) in [
        (
            "## Errors",
            "U-3.1: New.\n\n## Errors",
            "SPEC.md:6: clause `U-3.1` is not in suite.json",
        ),
        (
            "## Errors",
            "U-2: Untested.\n\n## Errors",
            "SPEC.md:6: clause `U-2` has no case",
        ),
        (
            "always |\n",
            "always |\n| E2 | never |\n",
            "SPEC.md:11: row `E2` has no case",
        ),
        (
            "capitals",
            "small",
            "the quote of clause `U-1` is no longer",
        ),
        (
            "## Errors",
            "## Faults",
            "no table under the heading `Errors`",
        ),
    ] {
        let project = project();
        project.replace("SPEC.md", from, to);
        project
            .plumbline(&["check", "suite"])
            .exits(1)
            .says(complaint)
            .says("1 finding");
    }
}

#[test]
fn a_spec_saved_on_windows_still_agrees_and_a_lost_one_is_an_error() {
    let project = project();
    project.write("SPEC.md", format!("\u{FEFF}{}", SPEC.replace('\n', "\r\n")));
    project.plumbline(&["check", "suite"]).exits(0);
    std::fs::remove_file(project.path("SPEC.md")).unwrap();
    project
        .plumbline(&["check", "suite"])
        .refuses(&["SPEC.md", "cannot read"]);
}
