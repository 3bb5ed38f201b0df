//! The bundled suites and bindings, through the command line.

use serde_json::{Value, json};

use crate::support::*;

fn plumbline(args: &[&str]) -> Ran {
    Project::empty().plumbline(args)
}

#[test]
fn every_suite_is_consistent_and_its_folder_is_what_the_binary_embeds_and_the_root_manifest_pins() {
    plumbline(&["check"]).exits(0);
    let listed = plumbline(&["list", "--json"]).exits(0).json();
    let root: Value =
        serde_json::from_slice(&std::fs::read(repository().join("manifest.json")).unwrap())
            .unwrap();
    assert_eq!(
        root["suites"].as_array().unwrap().len(),
        repository().join("vectors").read_dir().unwrap().count()
    );
    assert_eq!(
        listed["suites"].as_array().unwrap().len(),
        root["suites"].as_array().unwrap().len(),
        "a folder in vectors/ is not bundled: see \"Add a suite\" in CONTRIBUTING.md"
    );
    for (embedded, pinned) in listed["suites"]
        .as_array()
        .unwrap()
        .iter()
        .zip(root["suites"].as_array().unwrap())
    {
        let folder = repository()
            .join("vectors")
            .join(pinned["name"].as_str().unwrap());
        let on_disk = plumbline(&["list", folder.to_str().unwrap(), "--json"])
            .exits(0)
            .json();
        assert_eq!(
            (&embedded["digest"], &on_disk["suites"][0]["digest"]),
            (&pinned["digest"], &pinned["digest"])
        );
    }
}

#[test]
fn locking_a_bundled_folder_updates_the_root_manifest() {
    let project = Project::empty();
    project.write(
        "manifest.json",
        r#"{"format":"plumbline-bundle/1","suites":[]}"#,
    );
    project
        .plumbline(&["new", "suite", "vectors/demo"])
        .exits(0);
    project.replace("vectors/demo/suite.json", "0.1.0", "0.2.0");
    project.plumbline(&["lock"]).exits(0);
    let checked = project
        .plumbline(&["check", "vectors/demo", "--json"])
        .json();
    assert_eq!(
        project.json("manifest.json")["suites"],
        json!([with(
            checked["suites"][0].clone(),
            json!({ "findings": null })
        )])
    );
}

#[test]
fn no_mutant_of_jcs_survives() {
    let audit = plumbline(&["audit", "jcs", "--json"]).exits(0).json();
    assert!(audit["mutants"].as_array().unwrap().len() >= 30);
}

#[test]
#[ignore = "takes minutes"]
fn slow_no_mutant_of_frontier_survives() {
    plumbline(&["audit", "frontier"])
        .exits(0)
        .never_says("shows little");
}

#[test]
fn jcs_finds_the_fault_in_json_canon_that_its_baseline_lists() {
    let args = [
        "run",
        "jcs",
        "--binding",
        "json-canon",
        "--only",
        "appendix-b/4340000000000000/as-printed",
        "--json",
    ];
    let run = plumbline(&args).exits(0).says("rejected-valid").json()["runs"][0].clone();
    assert!(
        run["binding"]["runtime"]
            .as_str()
            .unwrap()
            .starts_with("rustc 1.")
    );
    assert!(
        run["binding"]["call"]
            .as_str()
            .unwrap()
            .starts_with("json_canon::to_vec")
    );
}

#[test]
fn the_versions_that_rust_bindings_report_are_those_that_were_built() {
    let lock = std::fs::read_to_string(repository().join("Cargo.lock")).unwrap();
    let names = [
        "json-canon",
        "serde_jcs",
        "serde_json_canonicalizer",
        "serde_json+float_roundtrip",
    ];
    let report = plumbline(
        &[
            &[
                "run",
                "jcs",
                "--json",
                "--only",
                "literals/null/*",
                "--binding",
            ],
            &names[..],
        ]
        .concat(),
    )
    .exits(0)
    .json();
    for (name, run) in names.iter().zip(report["runs"].as_array().unwrap()) {
        let locked = format!(
            "name = \"{}\"\nversion = {}\n",
            name.split('+').next().unwrap(),
            run["binding"]["version"]
        );
        assert!(lock.contains(&locked), "{locked}");
    }
}

#[test]
fn the_reference_passes_as_an_adapter_and_as_a_command() {
    let (serve, reference) = (
        format!("'{PLUMBLINE}' serve jcs"),
        format!("'{PLUMBLINE}' reference jcs"),
    );
    plumbline(&["run", "jcs", "--adapter", &serve, "--profile", "i-json"])
        .exits(0)
        .says(" 0 failed, 0 skipped");
    plumbline(&["run", "jcs", "--command", &reference, "--only", "utf8/*"])
        .exits(0)
        .never_says("warning");
    plumbline(&[
        "run",
        "jcs",
        "--command",
        &reference,
        "--seam",
        "identifier",
    ])
    .exits(0)
    .says("37 passed");
}

#[test]
fn the_number_sequence_names_the_first_wrong_double() {
    let ran = plumbline(&[
        "run",
        "jcs",
        "--binding",
        "breaks-ties-away-from-zero",
        "--only",
        "es6-numbers/1e4",
    ]);
    ran.exits(1)
        .says("the double 43143ff3c1cb0959 differs")
        .says("+ 1424953923781206.3");
}

#[test]
fn serve_answers_a_bad_request_with_an_error_and_goes_on() {
    let project = Project::empty();
    project.write("requests", "{\"id\":1,\"op\":\"dance\"}\r\n\n{\"id\":2,\"op\":\"canonicalize\",\"input\":\"*\"}\n{\"id\":3,\"op\":\"canonicalize\",\"input\":\"IDE=\",\"x\":0}");
    let ran = Ran::of(
        project
            .command(PLUMBLINE, &["serve", "jcs"])
            .stdin(std::fs::File::open(project.path("requests")).unwrap()),
    )
    .exits(0);
    let replies: Vec<Value> = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(replies[0]["error"].is_string() && replies[1]["error"].is_string());
    assert_eq!(replies[2], json!({ "id": 3, "output": "MQ==" }));
}

#[test]
fn list_and_explain_describe_a_suite_in_text_and_json() {
    plumbline(&["list"])
        .exits(0)
        .says("RFC 8785")
        .says("serde_jcs")
        .never_says("sorts-by-code-point");
    plumbline(&["list", "jcs"])
        .exits(0)
        .says("keys/utf16-order");
    plumbline(&["explain", "jcs", "duplicates/adjacent"])
        .exits(0)
        .says("JCS-3.1-names (must")
        .says("refuses-duplicates")
        .says("a rejection")
        .says(r#"{"a":1,"a":2}"#);
    assert_eq!(
        plumbline(&["explain", "jcs", "keys/utf16-order", "--json"]).json()["clauses"][0]["id"],
        "JCS-3.2.3"
    );
}
