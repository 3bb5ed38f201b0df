//! Bad input gets exit code 2 and an error that says what, where and what to do.

use serde_json::json;

use crate::support::*;

#[test]
fn a_malformed_case_is_refused_with_its_file_and_line() {
    let runner = |changes| {
        with(
            json!({ "seam": "runner", "expect": { "exit": 0 } }),
            changes,
        )
    };
    let rows = [
        (
            json!({ "clauses": null, "claues": ["U-1"] }),
            "did you mean `clauses`",
        ),
        (json!({ "clauses": ["U-11"] }), "did you mean `U-1`"),
        (json!({ "clauses": [] }), "cites no clause"),
        (json!({ "requires": ["deap"] }), "did you mean `deep`"),
        (json!({ "seam": "codecs" }), "did you mean `codec`"),
        (json!({ "id": "first" }), "duplicate case `first`"),
        (json!({ "id": "gate" }), "closing trial"),
        (json!({ "id": "a\nb" }), "invalid case id"),
        (json!({ "id": "x".repeat(201) }), "1 to 200 bytes"),
        (json!({ "input": null }), "lacks `input`"),
        (json!({ "input": 5 }), "expected bytes"),
        (json!({ "input_hex": "00" }), "both `input` and `input_hex`"),
        (json!({ "input": { "hex": "abc" } }), "invalid hex"),
        (json!({ "input": { "file": "suite.jsn" } }), "unknown file"),
        (json!({ "input": { "file": "../outside" } }), "unsafe path"),
        (json!({ "input": { "symbol": "dir" } }), "unknown symbol"),
        (
            json!({ "input": { "repeat": { "repeat": "ab", "times": u64::MAX }, "times": u64::MAX } }),
            "past the limit of 32 MiB",
        ),
        (json!({ "expect": null }), "would pass on any answer"),
        (
            json!({ "expect": { "forbidden": ["x"] } }),
            "would pass on any answer",
        ),
        (
            json!({ "expect": { "rejected": false } }),
            "would pass on any answer",
        ),
        (
            json!({ "expect": { "one_of": [{ "output": "" }, {}] } }),
            "would pass on any answer",
        ),
        (
            json!({ "expect": { "output": "", "rejected": true } }),
            "one_of",
        ),
        (
            json!({ "expect": { "output": "", "exit": 0 } }),
            "`exit` means nothing to the codec seam",
        ),
        (
            json!({ "expect": { "rejected": true, "code": "E2" } }),
            "did you mean `E1`",
        ),
        (
            json!({ "expect": { "sha256": "ABC" } }),
            "64 lower-case hex digits",
        ),
        (
            json!({ "seam": "identifier", "kind": "iten", "expect": { "value": "" } }),
            "did you mean `item`",
        ),
        (
            json!({ "limit": { "id": "depth", "at": 1 } }),
            "unknown limit",
        ),
        (
            runner(json!({ "files": { "../escape": "" } })),
            "unsafe path",
        ),
        (
            runner(
                json!({ "git": { "commits": [{ "name": "a", "files": { ".git/config": "" } }] } }),
            ),
            "unsafe path",
        ),
    ];
    let project = Project::empty();
    for (changes, complaint) in rows {
        let definition = json!({ "capabilities": [{ "id": "deep", "reason": "optional" }], "codes": ["E1"], "kinds": ["item"] });
        project.write_suite(
            definition,
            &[case("first", "a"), with(case("second", "b"), changes)],
        );
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["all.jsonl:2: ", complaint]);
        assert!(!project.path("suite/manifest.json").exists());
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let good = case("a", "a");
    let rows: [(Vec<u8>, &str, &str); 9] = [
        (format!("[\n{good},\n]").into(), ":3", "trailing comma"),
        (
            format!("[\n{good}\n{good}]").into(),
            ":3",
            "expected `,` or `]`",
        ),
        (format!("[\n{good}").into(), ":2", "expected `,` or `]`"),
        (format!("{good}").into(), ":1", ".jsonl"),
        (format!("[{good}]\n[]").into(), ":2", "text after the array"),
        (
            format!(
                "[\n{{\"declared\":{}{}}}]",
                "[".repeat(100_000),
                "]".repeat(100_000)
            )
            .into(),
            ":2",
            "256 levels",
        ),
        (
            b"[\n{\"id\":\"a\",\"id\":\"b\"}]".into(),
            ":2",
            "duplicate key `id`",
        ),
        (b"[\n\"caf\xE9\"]".into(), ":2", "not UTF-8"),
        (b"\xFF\xFE[\0]\0".into(), "", "UTF-16"),
    ];
    let project = Project::of(&[case("other", "a")]);
    for (content, line, complaint) in rows {
        project.write("suite/cases/bad.json", content);
        project
            .plumbline(&["check", "suite"])
            .refuses(&[&format!("bad.json{line}: "), complaint]);
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let project = Project::of(&[case("a", "a")]);
    std::fs::File::create(project.path("suite/huge.bin"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["huge.bin", "256 MiB"]);
}

#[test]
fn a_malformed_definition_is_refused() {
    let clause = json!({ "id": "U-1", "level": "must", "text": "" });
    for (changes, complaint) in [
        (
            json!({ "format": "plumbline-suite/2", "later": true }),
            "unknown format `plumbline-suite/2`",
        ),
        (json!({ "format": null }), "missing key `format`"),
        (json!({ "name": "a::b" }), "invalid suite name"),
        (json!({ "profile": [] }), "did you mean `profiles`"),
        (json!({ "clauses": [clause, clause] }), "duplicate clause"),
        (
            json!({ "clauses": [with(clause.clone(), json!({ "level": "shoud" }))] }),
            "did you mean `should`",
        ),
        (
            json!({ "profiles": [{ "id": "p", "requires": ["deep"] }] }),
            "unknown capability",
        ),
        (
            json!({ "mutants": [{ "id": "m", "breaks": "U-2", "command": "x" }] }),
            "unknown clause",
        ),
        (
            json!({ "reference": {} }),
            "just one of `command`, `adapter` and `start`",
        ),
    ] {
        let project = Project::empty();
        project.write_suite(changes, &[case("a", "a")]);
        project
            .plumbline(&["lock", "suite"])
            .refuses(&["suite.json:", complaint]);
    }
    let project = Project::empty();
    project.write_suite(json!({}), &[]);
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["has no cases"]);
}

#[test]
fn a_bad_flag_is_refused_before_anything_runs() {
    let project = Project::of(&[case("a", "a")]);
    for flags in [
        ["--timeout", "0"],
        ["--timeout", "NaN"],
        ["--timeout", "1e99"],
        ["--jobs", "0"],
        ["--shard", "0/2"],
        ["--reason", "x"],
        ["--command", "x"],
        ["--seam", "codec"],
    ] {
        project.adapter(&flags).refuses(&[flags[0]]);
    }
    for (file, why) in [("suite", "an input"), ("pids", "cannot write a file here")] {
        project
            .plumbline(&[
                "run",
                "suite",
                "--adapter",
                &unruly_as("adapter"),
                "--json",
                file,
            ])
            .refuses(&[why]);
    }
    assert_eq!(std::fs::read_dir(project.path("pids")).unwrap().count(), 0);
    project.run(&[]).refuses(&["no binding", "--adapter"]);
    project
        .run(&["--command", "no-such-program"])
        .refuses(&["cannot start `no-such-program`"]);
    project
        .run(&["--adapter", "'unclosed"])
        .refuses(&["close its quotes"]);
    project.run(&["--adapter", " "]).refuses(&["empty"]);
    project
        .run(&["--command", "git", "--capability", "deep"])
        .refuses(&["unknown capability `deep`"]);
    project
        .plumbline(&["run", "jsc"])
        .refuses(&["did you mean `jcs`"]);
    project
        .plumbline(&["run", "tmp"])
        .refuses(&["no suite.json"]);
    project
        .plumbline(&["run", "jcs", "--binding", "serde-jcs"])
        .refuses(&["did you mean `serde_jcs`"]);
    project
        .plumbline(&["explain", "suite", "b"])
        .refuses(&["did you mean `a`"]);
}

#[test]
fn a_failed_handshake_is_invalid_input() {
    let hello = |changes| {
        with(
            json!({ "protocol": 1, "name": "n", "version": "1", "seams": ["codec"] }),
            changes,
        )
        .to_string()
    };
    for (hello, complaint) in [
        ("starting up".to_owned(), "send logs to stderr"),
        (hello(json!({ "protocol": 2 })), "speaks protocol 2"),
        (hello(json!({ "seams": null })), "missing field `seams`"),
        (
            hello(json!({ "capabilities": ["deap"] })),
            "did you mean `deep`",
        ),
        (
            hello(json!({ "capabilities": ["deep"], "lacks": { "deep": "no" } })),
            "both has and lacks",
        ),
    ] {
        let mut project = Project::new(
            json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] }),
            &[case("a", "a")],
        );
        project
            .set("UNRULY_HELLO", &hello)
            .adapter(&[])
            .refuses(&[complaint]);
        project.assert_nothing_is_left();
    }
    let project = Project::of(&[case("a", "a")]);
    project
        .run(&["--adapter", "git no-such-subcommand"])
        .refuses(&["handshake failed", "exit code 1", "is not a git command"]);
}
