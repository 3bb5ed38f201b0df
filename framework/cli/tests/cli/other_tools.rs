//! Tests that need more than Rust. `.ci/run` installs what they need, and runs them with `--ignored`.

mod action;
mod corpora;
mod crashes;
mod docs;
mod examples;
mod host_habits;
mod hosted;
mod hosts;
mod layouts;
mod mcp_servers;
mod python_runner;
mod real_servers;
mod site;
mod tutorial;

use std::collections::BTreeSet;

use crate::cargo::{cargo, maintainers_package};
use crate::support::*;

#[test]
#[ignore = "needs Python and Node"]
fn new_adapters_run_at_once_and_are_under_40_lines() {
    let project = Project::empty();
    project.plumbline(&["new", "suite", "suite"]).exits(0);
    for (language, interpreter, file) in [
        ("python", "python3", "adapter.py"),
        ("node", "node", "adapter.mjs"),
    ] {
        project
            .plumbline(&["new", "adapter", "--lang", language])
            .exits(0);
        project
            .run(&["--adapter", &format!("{interpreter} {file}")])
            .exits(0)
            .says("5 passed");
        assert!(project.read(file).lines().count() < 40);
    }
}

#[test]
#[ignore = "needs Python"]
fn each_kind_of_new_suite_checks_runs_and_audits_clean() {
    let project = Project::empty();
    for kind in ["call", "runner", "http", "import"] {
        project
            .plumbline(&["new", "suite", kind, "--kind", kind])
            .exits(0)
            .never_says("warning");
        ["check", "run", "audit"]
            .iter()
            .for_each(|command| _ = project.plumbline(&[command, kind]).exits(0));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_mutant_whose_case_gets_no_verdict_is_not_said_to_lack_a_case() {
    let project = Project::empty();
    project
        .plumbline(&["new", "suite", "suite", "--kind", "http"])
        .exits(0);
    let get = "def do_GET(self) -> None:";
    let hang_up = "if FAULT == 'always-200' and self.path not in notes: return";
    project.replace(
        "suite/reference.py",
        get,
        &format!("{get}\n        {hang_up}"),
    );
    project.plumbline(&["lock", "suite"]).exits(0);
    project
        .plumbline(&["audit", "suite"])
        .exits(1)
        .says("UNVERIFIABLE: unknown-id has no verdict")
        .says("5 of 6")
        .never_says("add a case");
}

#[test]
#[ignore = "needs Python and Node"]
fn a_new_adapter_has_one_function_for_each_operation() {
    let project = Project::empty();
    project
        .plumbline(&["new", "suite", "suite", "--kind", "call"])
        .exits(0);
    for (language, command, stub) in [
        (
            "python",
            "python3 adapter.py",
            "raise NotImplementedError(\"put your call here\")",
        ),
        (
            "node",
            "node adapter.mjs",
            "throw new Error(`put your call here, on ${JSON.stringify(params)}`);",
        ),
    ] {
        project
            .plumbline(&["new", "adapter", "--lang", language, "--suite", "suite"])
            .exits(0);
        assert_eq!(
            project.run(&["--adapter", command]).exits(1).others(),
            ["read-back: crash", "unknown-key: crash"]
        );
        let file = command.split_once(' ').unwrap().1;
        project.replace(file, stub, "return {\"a\": 1}");
        project.replace(file, stub, "return {\"key\": 0}");
        assert_eq!(
            project.run(&["--adapter", command]).others(),
            ["unknown-key: accepted-invalid"]
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn frontiers_documents_are_what_their_generator_prints() {
    let generator = repository().join("suites/frontier/generate/documents.py");
    let printed = Ran::of(&mut Project::empty().command("python3", &[generator.to_str().unwrap()]))
        .exits(0)
        .stdout;
    assert!(
        printed
            == std::fs::read_to_string(repository().join("vectors/frontier/cases/document.json"))
                .unwrap()
    );
}

#[test]
#[ignore = "needs bindings/install.sh"]
fn every_bundled_library_is_installed_and_matches_its_baseline() {
    let ran = Project::empty()
        .plumbline(&["run", "jcs", "--all-bindings", "--json"])
        .exits(0)
        .says("npm-json-canonicalize       3.0.1");
    assert_eq!(
        (
            ran.json()["runs"].as_array().unwrap().len(),
            ran.json().get("unavailable")
        ),
        (9, None)
    );
    for file in repository()
        .join("bindings/jcs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        assert!(
            file.extension().unwrap() == "rs"
                || std::fs::read_to_string(&file).unwrap().lines().count() < 40,
            "{file:?}"
        );
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn cargo_test_and_nextest_agree_case_by_case() {
    let project = maintainers_package("agreement");
    // nextest starts a process for each case, so only enough stay to pass, fail and skip.
    for file in project
        .path("jcs/vectors/cases")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let cases = std::fs::read_to_string(&file).unwrap();
        if !cases.contains("print/1e21") && !cases.contains("content-id/") {
            std::fs::remove_file(file).unwrap();
        }
    }
    project.plumbline(&["lock", "jcs/vectors"]).exits(0);
    let nextest = || {
        cargo(
            &project,
            &[
                "nextest",
                "run",
                "--no-fail-fast",
                "--status-level",
                "all",
                "--final-status-level",
                "none",
                "--test",
                "conformance",
            ],
        )
    };
    let by_nextest = |ran: &Ran, word: &str| -> BTreeSet<String> {
        ran.text
            .lines()
            .filter(|line| line.trim_start().starts_with(&format!("{word} [")))
            .map(|line| line.rsplit(' ').next().unwrap().to_owned())
            .collect()
    };
    let by_libtest = |ran: &Ran, word: &str| -> BTreeSet<String> {
        let trials = ran
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
        trials
            .filter(|(_, result)| result.starts_with(word))
            .map(|(name, _)| name.trim().to_owned())
            .collect()
    };
    let (plain, uncaptured, next) = (
        cargo(&project, &["test"]).exits(101),
        cargo(&project, &["test", "--", "--nocapture"]).exits(101),
        nextest().exits(100),
    );
    for (libtest, nextest) in [("ok", "PASS"), ("FAILED", "FAIL"), ("ignored", "SKIP")] {
        assert!(!by_libtest(&plain, libtest).is_empty());
        assert_eq!(
            by_libtest(&plain, libtest),
            by_libtest(&uncaptured, libtest)
        );
        assert_eq!(by_libtest(&plain, libtest), by_nextest(&next, nextest));
    }
    Ran::of(
        project
            .command(env!("CARGO"), &["test"])
            .env("PLUMBLINE_BLESS", "1")
            .env("PLUMBLINE_REASON", "known"),
    )
    .exits(0);
    cargo(&project, &["nextest", "run", "1e21", "gate"]).exits(0);
}

#[test]
#[ignore = "needs Python"]
fn an_outside_parser_reads_the_junit_and_the_badge_and_finds_hostile_text_as_text() {
    let (project, _) = crate::reports::hostile_run();
    let script = "import xml.etree.ElementTree as xml; xml.parse('r.svg'); \
                  [print(case.get('name')) for case in xml.parse('r.xml').iter('testcase') if case.find('failure') is not None]";
    Ran::of(&mut project.command("python3", &["-c", script]))
        .exits(0)
        .says("</script><img src=x onerror=alert(1)>]]> ```");
}
