//! A comparison, a search or a near miss that could not fail would show nothing.

use serde_json::{Value, json};

use crate::explore::explore;
use crate::support::*;

#[test]
#[cfg(unix)]
fn a_comparison_program_that_prints_one_thing_for_all_passes_no_wrong_answer() {
    for program in ["true", "echo same", "sh -c 'cat >&2'"] {
        let changes = json!({ "comparisons": { "own": { "command": program } }, "compare": "own" });
        let project = Project::new(changes, &[case("a", "a")]);
        project
            .dictate(json!({ "a": { "output": "wrong" } }))
            .adapter(&[])
            .exits(3)
            .says("cannot fail");
    }
}

/// Runs one case of a bundled suite, from a corpus of these files, and gives its status.
fn status(suite: &str, files: &[(&str, &str)], replies: Value, flags: &[&str]) -> Vec<String> {
    let project = Project::empty();
    for (path, text) in files {
        project.write(&format!("corpus/{path}"), text);
    }
    let adapter = unruly_as("adapter");
    let flags = [&["--corpus", "corpus", "--adapter", &adapter], flags].concat();
    let mut others = project.dictate(replies).run_suite(suite, &flags).others();
    others.retain(|other| !other.ends_with("skip"));
    others
}

#[test]
fn an_encoder_of_toml_1_0_may_not_write_1_1() {
    let tagged = r#"{"a":{"type":"string","value":"A"}}"#;
    let list = "valid/a.toml\ninvalid/b.toml\n";
    let files = [
        ("tests/valid/a.toml", "a='A'"),
        ("tests/valid/a.json", tagged),
        ("tests/invalid/b.toml", "="),
        ("tests/files-toml-1.0.0", list),
        ("tests/files-toml-1.1.0", list),
    ];
    let run = |profile| {
        status(
            "toml",
            &files,
            json!({ tagged: { "output": r#"a = "\x41""# } }),
            &["--profile", profile],
        )
    };
    assert_eq!(run("encoder-1.0"), ["encoder/a: mismatch"]);
    assert!(run("encoder-1.1").is_empty());
}

#[test]
fn a_renderer_may_squeeze_a_code_span_only_under_upstreams_rules() {
    let spec = [(
        "spec.txt",
        "# S\n```example\nspan\n.\n<p><code>a  b</code></p>\n```\n",
    )];
    let run = |flags| {
        status(
            "commonmark",
            &spec,
            json!({ "span\n": { "output": "<p><code>a b</code></p>" } }),
            flags,
        )
    };
    assert_eq!(run(&[]), ["example/1: mismatch"]);
    assert!(run(&["--profile", "upstream"]).is_empty());
}

#[test]
#[cfg(unix)]
fn a_search_that_saw_a_difference_or_compared_nothing_is_not_green() {
    let call = json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "operation": "f", "params": [1], "expect": { "result": 1 } });
    let project = Project::of(&[call]);
    let says = |answer: &str| format!("sh -c '{answer}'");
    let search = |one: &str, other: &str, budget: [&str; 2]| {
        explore(
            &project,
            &[
                &["--command", &says(one), "--command", &says(other)],
                &budget[..],
            ]
            .concat(),
        )
    };
    search("echo 1", "echo NaN", ["--cases", "3"])
        .exits(1)
        .says("NaN");

    let project = Project::new(json!({ "compare": "json" }), &[case("a", "1")]);
    let flags = |one, other| ["--command", one, "--command", other, "--seconds", "1"];
    explore(&project, &flags("sh -c 'sleep 1; echo 1'", "echo 2"))
        .exits(1)
        .says("finding 1");
    explore(&project, &flags("echo x", "echo y"))
        .exits(3)
        .says("cannot judge");
    let broken = format!("env UNRULY_ALWAYS=error {}", unruly_as("adapter"));
    explore(
        &project,
        &[
            "--command",
            "cat",
            "--command",
            "cat",
            "--adapter",
            &broken,
            "--cases",
            "3",
        ],
    )
    .exits(3)
    .says("a binding broke");
}

/// Each near miss of a value under a schema, with what it sends.
fn near_misses(schema: &str, valid: &str) -> String {
    let project = Project::empty();
    project.write_suite(json!({}), &[]);
    let case = format!(
        r#"{{"id":"a","clauses":["U-1"],"seam":"call","operation":"echo","params":{valid},"expect":{{"accepted":true}},"near_misses":{{"schema":{schema}}}}}"#
    );
    project.write("suite/cases/all.jsonl", case);
    project.plumbline(&["lock", "suite"]).exits(0);
    let ran = project.adapter(&[]);
    let sent = |case: &Value| {
        format!(
            "{} {}\n",
            case["id"].as_str().unwrap(),
            case["input"].as_str().unwrap_or_default()
        )
    };
    ran.cases().iter().map(sent).collect()
}

#[test]
fn near_misses_allow_a_nullable_null_and_reach_past_the_largest_bounds() {
    assert!(near_misses(r#"{"type":"string"}"#, "\"a\"").contains("a/null"));
    for nullable in [
        r#"{"type":"string","nullable":true}"#,
        r#"{"nullable":true,"allOf":[{"type":"string"}]}"#,
    ] {
        assert!(!near_misses(nullable, "\"a\"").contains("a/null"));
    }
    for (bound, past) in [
        (
            r#"{"maximum":9223372036854775807}"#,
            "a/maximum echo 9223372036854775808",
        ),
        (
            r#"{"maximum":9007199254740992}"#,
            "a/maximum echo 9007199254740993",
        ),
        (
            r#"{"minimum":-9223372036854775808}"#,
            "a/minimum echo -9.223372036854778e",
        ),
        (
            r#"{"maximum":18446744073709551615}"#,
            "a/maximum echo 1.84467440737095",
        ),
    ] {
        let all = near_misses(bound, "1");
        assert!(all.contains(past), "{all}");
    }
}
