//! The `frontier` suite through each way in. `bindings/tests/conformance.rs` runs it as a Rust binding.

use crate::support::*;

fn fixtures(ran: &Ran, status: &str) -> usize {
    let report = ran.json();
    let cases = report["runs"][0]["cases"].as_array().unwrap().iter();
    cases
        .filter(|case| {
            case["id"].as_str().unwrap().starts_with("fixture/") && case["status"] == status
        })
        .count()
}

fn run(flags: &[&str]) -> Ran {
    let mut project = Project::empty();
    // Commit ids must not depend on the user's configuration, nor the run on its being well formed.
    project.write(".gitconfig", "[core\nautocrlf = true\n");
    let home = project.path("").display().to_string();
    project
        .set("HOME", &home)
        .plumbline(&[&["run", "frontier", "--json", "--timeout", "120"], flags].concat())
}

#[test]
fn the_reference_passes_64_fixtures_as_an_adapter_and_each_other_names_its_obstacle() {
    let ran = run(&["--adapter", &format!("'{PLUMBLINE}' serve frontier")]).exits(0);
    assert_eq!((fixtures(&ran, "pass"), fixtures(&ran, "skip")), (64, 20));
    ran.says("a CEM stops at 2,048 hunks")
        .says("277 passed, 0 failed, 20 skipped");
}

#[test]
fn every_case_that_computes_a_frontier_passes_through_a_plain_command() {
    let ran = run(&[
        "--command",
        &format!("'{PLUMBLINE}' reference frontier"),
        "--seam",
        "runner",
    ])
    .exits(0);
    // Rows 22 and 23 verify a document, which the command line has no flag for.
    assert_eq!(fixtures(&ran, "pass"), 64 - 5);
}

#[test]
fn a_binding_with_only_a_codec_runs_every_codec_vector() {
    let ran = run(&["--command", "cat", "--seam", "codec", "--only", "codec/*"]).exits(1);
    let ran = ran.says(" 0 skipped");
    assert!(
        ran.json()["runs"][0]["cases"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case["status"] != "skip")
            .count()
            >= 45
    );
}
