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
fn the_reference_passes_66_fixtures_as_an_adapter_and_each_other_names_its_obstacle() {
    let ran = run(&["--adapter", &format!("'{PLUMBLINE}' serve frontier")]).exits(0);
    assert_eq!((fixtures(&ran, "pass"), fixtures(&ran, "skip")), (66, 18));
    ran.says("more hunks than the 2,048")
        .says("279 passed, 0 failed, 18 skipped");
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
    assert_eq!(fixtures(&ran, "pass"), 66 - 5);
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

#[test]
#[cfg(target_os = "linux")]
fn a_program_is_interrupted_and_killed_while_it_reads() {
    let project = Project::empty();
    let statuses = |before: &str| {
        // It copies the map, so that it is the one who reads the pipe.
        let script = format!(
            "{before}\nexec 3<\"$4\"; read -r line <&3; copy=$(mktemp); echo \"$line\" >\"$copy\"\n\
             cem=$2; shift 4; exec '{PLUMBLINE}' reference frontier --cem \"$cem\" --ocm \"$copy\" \"$@\""
        );
        project.write("program.sh", script);
        let command = format!("sh '{}'", project.path("program.sh").display());
        let ids = ["interruption", "killed"].map(|name| format!("fixture/25-failure-codes/{name}"));
        let flags = [
            "--command",
            &command,
            "--seam",
            "runner",
            "--only",
            &ids[0],
            "--only",
            &ids[1],
        ];
        let ran = project.run_suite("frontier", &flags);
        ids.map(|id| ran.case(&id)["status"].clone())
    };
    let answers = |code| {
        format!(
            r#"trap 'echo "{{\"code\":\"{code}\",\"profile\":\"frontier-error/0\"}}" >&2; exit 2' INT"#
        )
    };
    assert_eq!(statuses(&answers("frontier-interrupted")), ["pass", "pass"]);
    assert_eq!(
        statuses(&answers("frontier-internal-error")),
        ["fail", "pass"]
    );
    assert_eq!(statuses(""), ["skip", "pass"]);
    assert_eq!(statuses("printf '{'"), ["fail", "fail"]);
    assert_eq!(statuses("exit 2"), ["skip", "skip"]);
}

#[test]
#[cfg(unix)]
fn a_half_made_implementation_has_each_failure_once_under_its_clauses_text() {
    let ran = Project::empty()
        .plumbline(&[
            "run",
            "frontier",
            "--command",
            "true",
            "--seam",
            "runner",
            "--only",
            "fixture/0*",
        ])
        .exits(1);
    let (_, summary) = ran.stdout.split_once("failures by clause:\n").unwrap();
    let headings = summary
        .lines()
        .filter_map(|line| line.trim().split_once("  CF-V0-"));
    let counted = headings.map(|(count, clause)| {
        assert!(clause.len() > 20, "{clause}");
        count.parse::<usize>().unwrap()
    });
    let failed = format!(" {} failed", counted.sum::<usize>());
    ran.says(&failed);
}
