//! The examples, copied out of the repository.

use crate::support::*;

fn example(name: &str) -> Project {
    let project = Project::empty();
    project.copy_in(&repository().join("examples").join(name), ".");
    project
}

#[test]
#[ignore = "needs GNU coreutils"]
fn the_base64_example_checks_runs_and_audits_outside_the_repository() {
    let project = Project::empty();
    project.copy_in(&repository().join("examples/base64"), "suite");
    for command in ["check", "run", "audit"] {
        project.plumbline(&[command, "suite"]).exits(0);
    }
    let coverage = project
        .plumbline(&["coverage", "suite", "--audit", "--json"])
        .json();
    let proven = coverage["clauses"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|clause| clause["mutants"][0]["result"] == "caught");
    assert!(proven.count() >= 5);
}

#[test]
#[ignore = "needs Python"]
fn a_folder_alone_gates_and_audits_a_stateful_server_with_tokens() {
    let project = example("notes-api");
    project.plumbline(&["check", "suite"]).exits(0);
    project.run(&[]).exits(0).says("0 failed, 0 skipped");
    project
        .plumbline(&["audit", "suite"])
        .exits(0)
        .says("open-door");
    let ran = project
        .run(&["--start", "python3 suite/server.py open-door"])
        .exits(1)
        .says("N-2");
    assert!(
        !ran.report["runs"][0]["evidence"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}

#[test]
#[ignore = "needs Python"]
fn a_started_server_that_dies_on_a_request_has_crashed_and_its_last_words_are_shown() {
    let project = example("notes-api");
    let dies = "import os, socket\nserver = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))\n\
                while not server.accept()[0].recv(1): pass\nraise SystemExit('out of cheese')\n";
    project.write("dies.py", dies);
    let ran = project
        .run(&["--start", "python3 dies.py", "--only", "notes/delete"])
        .exits(1)
        .says("out of cheese");
    assert_eq!(ran.others().last().unwrap(), "notes/delete: crash");
}

#[test]
#[ignore = "needs Python"]
fn a_catalogue_alone_checks_an_api_against_its_docs() {
    let mut project = example("docs-claims");
    project.set("SHOP_TOKEN", "example-token");
    let run =
        |server| project.run_suite("catalogue.yaml", &["--start", server, "--sources", "docs"]);
    run("python3 server.py").exits(0).says("6 passed");
    assert_eq!(
        run("python3 server.py drifted").exits(1).others(),
        ["fee: mismatch"]
    );
    assert!(!project.read("report.json").contains("example-token"));
    project.replace("docs/api.md", "within 14 days", "within 30 days");
    assert_eq!(
        run("python3 server.py").exits(3).others(),
        ["refund-window: unverifiable"]
    );
    project
        .plumbline(&["coverage", "catalogue.yaml", "--sources", "docs"])
        .says("refund-window: its quote is no longer in");
}
