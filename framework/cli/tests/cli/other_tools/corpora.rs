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

#[test]
#[ignore = "needs the corpora and bindings/install.sh"]
fn every_library_matches_its_baseline_and_the_table_on_its_suites_page() {
    for suite in [
        "commonmark",
        "json-patch",
        "json-schema",
        "jsonpath",
        "toml",
    ] {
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
