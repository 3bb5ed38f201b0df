//! The imported suites on upstream's corpora, which are not ours to ship. `PLUMBLINE_CORPORA` names a folder of them.

use std::path::Path;

use crate::support::*;

fn corpus(suite: &str) -> String {
    let corpora = std::env::var("PLUMBLINE_CORPORA").expect("PLUMBLINE_CORPORA is not set");
    Path::new(&corpora)
        .join(if suite == "toml" { "toml-test" } else { suite })
        .display()
        .to_string()
}

const IMPORTED: [&str; 10] = [
    "commonmark",
    "html",
    "json-patch",
    "json-schema",
    "jsonpath",
    "structured-fields",
    "toml",
    "uri-template",
    "url",
    "yaml",
];

#[test]
#[ignore = "needs the corpora and bindings/install.sh"]
fn each_older_draft_of_json_schema_has_the_counts_on_the_suites_page() {
    let page = std::fs::read_to_string(repository().join("docs/suites/json-schema.md")).unwrap();
    let corpus = corpus("json-schema");
    for draft in ["draft4", "draft6", "draft7", "draft2019-09"] {
        let flags = [
            "--corpus",
            &corpus,
            "--binding",
            "pypi-jsonschema",
            "--profile",
            draft,
        ];
        let ran = Project::empty().run_suite("json-schema", &flags);
        let with = |status| {
            ran.cases()
                .iter()
                .filter(|case| case["status"] == status)
                .count()
        };
        let row = format!("| `{draft}` | {} | {} |", with("pass"), with("fail"));
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
#[ignore = "needs the corpora and bindings/install.sh"]
fn every_library_matches_its_baseline_and_the_table_on_its_suites_page() {
    for suite in IMPORTED {
        let (project, corpus) = (Project::empty(), corpus(suite));
        project
            .plumbline(&["check", suite, "--corpus", &corpus])
            .exits(0);
        let ran = project
            .run_suite(suite, &["--corpus", &corpus, "--all-bindings"])
            .exits(0)
            .never_says("not the pinned");
        let runs = ran.report["runs"].as_array().unwrap();
        let files = repository()
            .join("bindings")
            .join(suite)
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().path());
        let is_built =
            |ending: &std::ffi::OsStr| ending != "rs" || cfg!(feature = "corpus-libraries");
        assert_eq!(
            runs.len(),
            files
                .filter(|file| file.extension().is_some_and(is_built))
                .count()
        );
        let page =
            std::fs::read_to_string(repository().join(format!("docs/suites/{suite}.md"))).unwrap();
        for run in runs {
            let with = |status: &str| {
                run["cases"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|case| case["status"] == status)
                    .count()
            };
            let (name, counts) = (
                run["binding"]["name"].as_str().unwrap(),
                format!("| {} | {} |", with("pass"), with("fail")),
            );
            assert!(
                page.lines()
                    .any(|row| row.starts_with(&format!("| `{name}` |")) && row.contains(&counts)),
                "{name}: {counts}"
            );
            assert!(run["baseline"].is_object(), "{name}");
        }
    }
}

/// The command with which a binding's own test runner runs it, from the folder `bindings`.
fn under_its_runner(file: &str) -> Option<Vec<&str>> {
    Some(match file.rsplit('.').next()? {
        "py" => vec![
            ".venv/bin/pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-p",
            "plumbline.pytest_plugin",
            file,
        ],
        "mjs" => vec!["node", "--test", "--test-reporter=dot", file],
        "go" => vec!["sh", "go.sh", "test", file],
        _ => return None,
    })
}

#[test]
#[ignore = "needs the corpora and bindings/install.sh"]
fn each_binding_has_the_same_results_under_its_own_runner_and_the_same_baseline_holds() {
    let bindings = repository().join("bindings");
    let mut compared = 0;
    for suite in IMPORTED.into_iter().chain(["frontier", "jcs"]) {
        let mut project = Project::empty();
        project
            .set("PLUMBLINE_CORPUS", &corpus(suite))
            .set("PLUMBLINE_BIN", PLUMBLINE);
        project.set("PYTHONDONTWRITEBYTECODE", "1");
        for file in bindings.join(suite).read_dir().unwrap() {
            let file = format!("./{suite}/{}", file.unwrap().file_name().display());
            let Some(words) = under_its_runner(&file) else {
                continue;
            };
            let mut command = project.command("env", &words);
            command
                .current_dir(&bindings)
                .env("PLUMBLINE_JSON", project.path("hosted.json"));
            Ran::of(&mut command).exits(0);
            let hosted = project.json("hosted.json")["runs"]
                .as_array_mut()
                .unwrap()
                .pop()
                .unwrap();
            let ran = project
                .run_suite(
                    suite,
                    &["--binding", hosted["binding"]["name"].as_str().unwrap()],
                )
                .exits(0);
            assert!(hosted["baseline"].is_object(), "{file}");
            for (hosted, alone) in hosted["cases"].as_array().unwrap().iter().zip(ran.cases()) {
                for key in ["id", "status", "kind", "baselined"] {
                    assert_eq!(hosted[key], alone[key], "{file}: {alone}");
                }
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 46);
}

/// As toml-test's own runner wants one: a document on stdin, tagged JSON on stdout, and exit code 1 to refuse.
const DECODER: &str = r#"
import datetime, json, sys, tomllib
def tag(v):
    if isinstance(v, dict): return {k: tag(x) for k, x in v.items()}
    if isinstance(v, list): return [tag(x) for x in v]
    if isinstance(v, bool): return {"type": "bool", "value": str(v)}
    if isinstance(v, datetime.datetime): return {"type": "datetime" if v.tzinfo else "datetime-local", "value": v.isoformat()}
    kind = {str: "string", int: "integer", float: "float", datetime.date: "date-local", datetime.time: "time-local"}[type(v)]
    return {"type": kind, "value": str(v)}
print(json.dumps(tag(tomllib.load(sys.stdin.buffer)), indent=4))
"#;

#[test]
#[ignore = "needs the corpora and Python 3.11"]
fn a_toml_test_decoder_needs_no_glue_and_each_sort_of_wrong_answer_fails() {
    let (project, corpus) = (Project::empty(), corpus("toml"));
    let run = |decoder: &str, only: &str| {
        project.write("decoder.py", decoder);
        project.run_suite(
            "toml",
            &[
                "--corpus",
                &corpus,
                "--command",
                "python3 -S decoder.py",
                "--rejects",
                "TOMLDecodeError",
                "--only",
                only,
            ],
        )
    };
    run(DECODER, "*/datetime/*").exits(0);
    for (right, wrong, only, said) in [
        (
            "\"value\": str(v)}\nprint",
            "\"value\": f'{v:.3f}'}\nprint",
            "valid/float/long",
            "got the float \"3.142\"",
        ),
        (
            "v.isoformat()",
            "v.replace(tzinfo=datetime.UTC).isoformat()",
            "valid/datetime/timezone",
            "+00:00\"",
        ),
        (
            "int: \"integer\"",
            "int: \"float\"",
            "valid/integer/integer",
            "got the float \"42\"",
        ),
        (
            "in v.items()}",
            "in list(v.items())[1:]}",
            "valid/bool/bool",
            "got nothing",
        ),
        (
            "print(",
            "print('warning', file=sys.stderr); print(",
            "valid/bool/bool",
            "a valid input was rejected",
        ),
    ] {
        run(DECODER, only).exits(0);
        run(&DECODER.replace(right, wrong), only)
            .exits(1)
            .says(said);
    }
}

#[test]
#[ignore = "needs the corpora and bindings/install.sh"]
fn the_readmes_bindings_print_what_it_shows() {
    let bindings = repository().join("bindings");
    let readme = |language| super::docs::blocks("README.md", language).remove(0);
    let run = |suite: &str, files: &[(&str, &str)], line: &str| {
        let mut project = Project::empty();
        project
            .set("PLUMBLINE_BIN", PLUMBLINE)
            .set("PLUMBLINE_CORPUS", &corpus(suite));
        project.set("BINDINGS", bindings.to_str().unwrap());
        for (name, content) in files {
            project.write(name, content);
        }
        Ran::of(&mut project.command("sh", &["-c", line]))
    };
    let shown = |command: &str| {
        let consoles = super::docs::blocks("README.md", "console");
        consoles
            .into_iter()
            .find(|block| block.starts_with(command))
            .unwrap()
    };
    let prints = |mut ran: Ran, command: &str| {
        for line in shown(command).lines().skip(1).filter(|line| *line != "…") {
            // Times vary.
            ran = ran.says(
                line.split(" in 0.")
                    .next()
                    .unwrap()
                    .split(" (0.")
                    .next()
                    .unwrap()
                    .trim(),
            );
        }
    };

    let files = [
        ("pyproject.toml", "[project]\nname = 'jsonpatch'"),
        ("test_it.py", &readme("python")),
    ];
    let pytest = "$BINDINGS/.venv/bin/pytest -q -p plumbline.pytest_plugin";
    prints(run("json-patch", &files, pytest).exits(0), "$ pytest");

    let files = [
        ("package.json", r#"{"name":"fast-json-patch"}"#),
        ("it.test.mjs", &readme("js")),
    ];
    let node = "ln -s $BINDINGS/node_modules . && node --test --test-reporter=spec";
    prints(run("json-patch", &files, node).exits(1), "$ node --test");

    let imports = r#""bytes"; "testing"; "plumbline"; "github.com/yuin/goldmark"; "github.com/yuin/goldmark/renderer/html""#;
    let source = format!("package it\nimport ({imports})\n{}", readme("go"));
    let go = "sh $BINDINGS/go.sh test it_test.go";
    prints(
        run("commonmark", &[("it_test.go", &source)], go).exits(1),
        "$ go test",
    );

    let path = |folder: &str| format!("{{ path = {:?} }}", repository().join(folder));
    let manifest = format!(
        "[dev-dependencies]\njson-patch = '*'\nserde_json = '1'\nplumbline = {}\nplumbline-json-patch = {}\n\
         [[test]]\nname = 'conformance'\nharness = false\n",
        path("framework/core"),
        path("suites/json-patch")
    );
    let mut package = crate::cargo::package("caller", &manifest);
    package.replace("Cargo.toml", "0.3.0", "0.1.0");
    package.set("PLUMBLINE_CORPUS", &corpus("json-patch"));
    package.write(
        "tests/conformance.rs",
        &super::docs::blocks("README.md", "rust")[1],
    );
    prints(
        crate::cargo::cargo(&package, &["test", "--", "--nocapture"]).exits(0),
        "$ cargo test",
    );
}
