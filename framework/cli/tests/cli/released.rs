//! One file of each format, as a release wrote or read it. The files under `tests/released` are never edited.

use serde_json::json;

use crate::servers::{Mock, reply};
use crate::support::*;

/// The files of both releases, whose names differ.
fn stored() -> Project {
    let project = Project::empty();
    for release in ["0de62c4", "eae83a8"] {
        project.copy_in(
            &repository()
                .join("framework/cli/tests/released")
                .join(release),
            ".",
        );
    }
    project
}

#[test]
fn a_released_suite_keeps_its_digest_and_its_baseline_holds() {
    let project = stored();
    let ran = project.run_suite(
        "vectors/upper",
        &[
            "--adapter",
            &unruly_as("adapter"),
            "--baseline",
            "baseline.json",
        ],
    );
    // Its one unverifiable entry gives no cause, and so would excuse any.
    let ran = ran
        .exits(1)
        .says("STALE error")
        .says("bless again")
        .says("stale for 1 case");
    let then = project.json("stored-report.json");
    let suite = with(
        then["runs"][0]["suite"].clone(),
        serde_json::json!({ "spec_title": "Capitals" }),
    );
    assert_eq!(ran.report["runs"][0]["suite"], suite);
    assert_eq!(
        ran.others(),
        [
            "wrong: mismatch",
            "error: unverifiable",
            "deep: skip",
            "id: skip"
        ]
    );
    assert!(
        ran.cases().iter().all(|case| case.get("change").is_none()),
        "a fingerprint has changed"
    );
}

#[test]
fn locking_again_writes_the_released_manifest_and_bundle() {
    let project = stored();
    let files = ["manifest.json", "vectors/upper/manifest.json"];
    let before = files.map(|file| project.read(file));
    project.plumbline(&["lock"]).exits(0).says("locked upper");
    assert_eq!(files.map(|file| project.read(file)), before);
}

#[test]
fn a_released_report_opens_whole() {
    let project = stored();
    for file in [
        "stored-report.json",
        "claims-report.json",
        "served-report.json",
    ] {
        assert_eq!(
            project
                .plumbline(&["report", file, "--json"])
                .exits(0)
                .json(),
            project.json(file)
        );
    }
}

#[test]
fn a_released_catalogue_replays_its_recording_with_the_units_and_words_of_that_day() {
    let project = stored();
    let ran = project
        .run_suite(
            "catalogue.yaml",
            &["--replay", "recording", "--sources", "captured"],
        )
        .exits(0);
    assert_eq!(ran.others(), ["spends: skip"]);
    assert_eq!(
        ran.report["runs"][0]["evidence"],
        project.json("claims-report.json")["runs"][0]["evidence"]
    );
    let spending = ["--replay", "recording", "--class", "spends-test-funds"];
    project
        .run_suite("catalogue.yaml", &spending)
        .exits(3)
        .says("it would spend funds");
    project
        .plumbline(&["coverage", "catalogue.yaml", "--sources", "captured"])
        .exits(0)
        .says("a claim cites 1 of");
}

#[test]
fn a_catalogue_that_declares_units_has_only_those() {
    let project = stored();
    project.replace(
        "catalogue.yaml",
        "budget:",
        "units: {coin: 1000 base units}\nbudget:",
    );
    project
        .plumbline(&["list", "catalogue.yaml"])
        .refuses(&["cannot be compared"]);
    project.replace("catalogue.yaml", "2 FLOP", "2000000000000000 coin");
    project
        .run_suite("catalogue.yaml", &["--replay", "recording"])
        .exits(0)
        .says("1 passed");
}

#[test]
fn a_released_history_opens_from_its_index_alone() {
    let project = stored();
    let runs = project
        .plumbline(&["history", "history", "--json"])
        .exits(0)
        .json()["runs"]
        .clone();
    assert_eq!(runs, project.json("history/index.json")["entries"]);
}

#[test]
fn released_requests_get_the_released_replies() {
    let project = stored();
    let requests = std::fs::File::open(project.path("requests.jsonl")).unwrap();
    let ran = Ran::of(
        project
            .command(PLUMBLINE, &["serve", "jcs"])
            .stdin(requests),
    )
    .exits(0);
    // The hello names the compiler.
    assert!(
        ran.stdout
            .lines()
            .skip(1)
            .eq(project.read("replies.jsonl").lines().skip(1)),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_report_that_has_gained_keys_still_opens() {
    fn grow(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Object(members) => {
                members.values_mut().for_each(grow);
                members.insert("later".to_owned(), json!("a key"));
            }
            serde_json::Value::Array(items) => items.iter_mut().for_each(grow),
            _ => {}
        }
    }
    let project = stored();
    let mut report = project.json("stored-report.json");
    grow(&mut report);
    report["runs"][0]["binding"]["seams"]
        .as_array_mut()
        .unwrap()
        .push(json!("telepathy"));
    project.write("later.json", report.to_string());
    assert_eq!(
        project
            .plumbline(&["report", "later.json", "--json"])
            .exits(0)
            .json(),
        project.json("stored-report.json")
    );
}

#[test]
fn a_hello_that_names_an_unknown_seam_runs_on_the_others() {
    let hello =
        |seams| json!({ "protocol": 1, "name": "n", "version": "1", "seams": seams }).to_string();
    let mut project = Project::of(&[case("a", "a")]);
    project
        .set("UNRULY_HELLO", &hello(json!(["telepathy", "codec"])))
        .adapter(&[])
        .exits(0)
        .says("`telepathy`");
    project
        .set("UNRULY_HELLO", &hello(json!(["codecs"])))
        .adapter(&[])
        .exits(3)
        .says("`codecs`, which is ignored");
}

#[test]
fn a_released_baseline_of_http_cases_still_knows_each_failure() {
    let project = stored();
    let server = Mock::new(|_| reply(200, "x-word: word\r\n", r#"{"n":1}"#));
    let ran = project
        .run_suite(
            "served",
            &["--base", &server.base, "--baseline", "served-baseline.json"],
        )
        .exits(0);
    let then = &project.json("served-report.json")["runs"][0];
    assert_eq!(ran.report["runs"][0]["suite"], then["suite"]);
    assert_eq!(ran.others().len(), 8);
    for (now, then) in ran.cases().iter().zip(then["cases"].as_array().unwrap()) {
        for key in ["id", "status", "kind", "baseline_reason", "change"] {
            assert_eq!(now[key], then[key], "{now}");
        }
    }
}

#[test]
fn a_released_import_keeps_its_pin_and_its_packed_baseline_guards_each_pass() {
    let project = stored();
    let run = |command, more: &[&str]| {
        let flags = [
            "--command",
            command,
            "--seam",
            "call",
            "--baseline",
            "packed-baseline.json",
        ];
        project.run_suite("imported", &[&flags, more].concat())
    };
    run("sh -c cat", &[])
        .exits(0)
        .says("22 passed")
        .never_says("not the pinned one");
    run("sh -c 'sed s/two/2/'", &[])
        .exits(1)
        .never_says("new case");
    let released = project.read("packed-baseline.json");
    project.replace("packed-baseline.json", "\"count\":22", "\"count\":21");
    run("sh -c cat", &[]).refuses(&["`passed` is damaged"]);
    project.write("packed-baseline.json", released);
    // A bless of one case carries the others over as they are, and a whole one rewrites them.
    for flags in [&["--bless", "--only", "n1"][..], &["--bless"]] {
        run("sh -c cat", flags).exits(0);
        let ran = run("sh -c cat", &[])
            .exits(0)
            .never_says("against the baseline");
        assert_eq!(ran.case("other")["baseline_reason"], "known");
        assert_eq!(
            project.json("packed-baseline.json")["seen"]
                .as_object()
                .unwrap()
                .len(),
            23
        );
    }
}

#[test]
fn released_findings_and_reasons_open_whole() {
    let project = stored();
    let findings = plumbline_workshop::Findings::read(&project.path("findings.json")).unwrap();
    assert!(!findings.findings.is_empty());
    assert_eq!(json!(findings), project.json("findings.json"));
    let flags = [
        "coverage",
        "catalogue.yaml",
        "--sources",
        "docs",
        "--page",
        "terms",
    ];
    project.plumbline(&flags).exits(0).says("takes too long");
}

#[test]
#[ignore = "needs git, and the repository's history"]
fn a_copy_of_each_released_bundled_folder_loads_or_says_what_to_do() {
    for release in ["0de62c4", "eae83a8"] {
        let project = Project::empty();
        let unpack = format!(
            "git -C '{}' archive {release} vectors | tar -x",
            repository().display()
        );
        Ran::of(&mut project.command("sh", &["-c", &unpack])).exits(0);
        for folder in project.path("vectors").read_dir().unwrap() {
            let ran = project.plumbline(&["list", folder.unwrap().path().to_str().unwrap()]);
            if ran.code != Some(0) {
                ran.refuses(&["Run the bundled one as", "move your changes to a new copy"]);
            }
        }
    }
}
