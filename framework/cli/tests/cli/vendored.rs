//! A corpus where a library's repository has it, and the cases that the library adds.

use serde_json::json;

use crate::imports::mapped;
use crate::support::*;

const EXAMPLE: &str = "# S\n```example\na\n.\n<p>a</p>\n```\n";

/// The ids that a bundled suite finds at a path among these files.
fn ids(suite: &str, path: &str, files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::empty();
    for (file, text) in files {
        project.write(file, text);
    }
    let listed = project
        .plumbline(&["list", suite, "--corpus", path, "--json"])
        .exits(0)
        .json();
    let cases = listed["suites"][0]["cases"].as_array().unwrap().iter();
    cases
        .map(|case| case["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_folder_or_the_file_of_the_tests_will_do() {
    let as_json = r#"[{"markdown":"b\n","html":"<p>b</p>\n","example":7,"section":"S"}]"#;
    let both = [
        ("t/spec.md", EXAMPLE),
        ("t/commonmark.json", as_json),
        ("t/spec.json", as_json),
    ];
    assert_eq!(ids("commonmark", "t", &both[..1]), ["example/1"]);
    assert_eq!(ids("commonmark", "t/spec.md", &both), ["example/1"]);
    for path in ["t", "t/commonmark.json", "t/spec.json"] {
        assert_eq!(ids("commonmark", path, &both), ["example/7"]);
    }
    let group =
        r#"[{"description":"g","schema":{},"tests":[{"description":"t","data":1,"valid":true}]}]"#;
    for (path, file) in [
        ("c/tests", "c/tests/draft2020-12/ref.json"),
        ("mine", "mine/ref.json"),
        ("mine/ref.json", "mine/ref.json"),
    ] {
        assert_eq!(ids("json-schema", path, &[(file, group)]), ["ref/g/t"]);
    }
}

#[test]
fn upstreams_halves_keep_their_ids_among_a_librarys_own_files_and_need_no_lists() {
    let files = [
        ("data/valid/own.toml", ""),
        ("data/valid/own.json", "{}"),
        ("data/valid/_external/toml-test/valid/key/a.toml", ""),
        ("data/valid/_external/toml-test/valid/key/a.json", "{}"),
        ("data/invalid/key/b.toml", "="),
        ("data/invalid/_external/toml-test/invalid/key/b.toml", "=="),
    ];
    let mut found = ids("toml", "data", &files);
    found.retain(|id| !id.starts_with("encoder/"));
    assert_eq!(
        found,
        [
            "valid/key/a",
            "valid/own",
            "invalid/_external/toml-test/invalid/key/b",
            "invalid/key/b"
        ]
    );
}

#[test]
fn an_absent_corpus_is_met_with_the_one_command_to_run() {
    let project = Project::empty();
    let run = || project.plumbline(&["run", "toml", "--corpus", "tests/data", "--command", "cat"]);
    run().refuses(&["no such folder", "plumbline fetch toml --into tests/data"]);
    std::fs::create_dir_all(project.path("tests/data")).unwrap();
    project.write(
        ".gitmodules",
        "[submodule \"x\"]\r\n\tpath = tests/data\r\n",
    );
    run()
        .refuses(&["is empty", "git submodule update --init"])
        .never_says("braces");
}

fn letters() -> Project {
    let import = json!({
        "files": "*.json", "read": "json",
        "case": { "id": "${@name}/${@index}", "input": "${in}", "expect": { "output": "${out}" } },
    });
    mapped(
        import,
        &[
            (
                "one.json",
                r#"[{"in":"a","out":"A"},{"in":"b","out":"no"}]"#,
            ),
            ("two.json", r#"[{"in":"c","out":"C"}]"#),
        ],
    )
}

#[test]
fn a_project_adds_cases_of_its_own() {
    let project = letters();
    let run = || project.adapter(&["--corpus", "corpus", "--cases", "mine"]);
    project.write(
        "mine/a.jsonl",
        with(
            case("mine", "x"),
            json!({ "clauses": ["own"], "expect": { "output": "x" } }),
        )
        .to_string(),
    );
    assert_eq!(run().others(), ["one/1: mismatch", "mine: mismatch"]);
    project.write("mine/b.json", json!([case("two/0", "y")]).to_string());
    run().refuses(&["b.json:1", "duplicate case"]);
}

#[test]
fn under_nextest_a_case_reads_only_its_own_file_unless_its_entry_may_have_moved() {
    let mut project = letters();
    let corpus = project.path("corpus").display().to_string();
    project
        .set("UNRULY_CORPUS", &corpus)
        .set("PLUMBLINE_REASON", "known");
    project.set("PLUMBLINE_BLESS", "1").harness(&[]).exits(0);
    project.set("PLUMBLINE_BLESS", "0").set("NEXTEST", "1");
    let trial = |id: &str| project.harness(&["--exact", &format!("upper::unruly::{id}")]);
    project.replace(
        "corpus/one.json",
        "[",
        r#"[{"in":"y","out":"Y"},{"in":"z","out":"Z"},"#,
    );
    for id in ["one/1", "one/3", "gate"] {
        trial(id).exits(0).says("1 passed");
    }
    project.write("corpus/two.json", "damaged");
    trial("one/3").exits(0).never_says("problem:");
    trial("gate").exits(2);
}
