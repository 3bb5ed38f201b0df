//! Each sort of expectation, seen to hold and seen to fail with the right kind.

use serde_json::{Value, json};

use crate::support::*;

/// Each row is a case's changes and its result; the case's id is its row number.
#[track_caller]
fn judged(
    definition: Value,
    base: Value,
    rows: &[(Value, &str)],
    run: impl Fn(&Project) -> Ran,
) -> Ran {
    let cases: Vec<_> = rows
        .iter()
        .enumerate()
        .map(|(at, (changes, _))| {
            with(
                with(base.clone(), json!({ "id": at.to_string() })),
                changes.clone(),
            )
        })
        .collect();
    let project = Project::empty();
    project.write("suite/inputs/big.txt", "big ".repeat(100_000));
    project.set_suite(definition, &cases);
    let ran = run(&project);
    let expected = rows
        .iter()
        .enumerate()
        .filter(|(_, (_, result))| *result != "pass")
        .map(|(at, (_, result))| format!("{at}: {result}"));
    assert_eq!(ran.others(), expected.collect::<Vec<_>>(), "{}", ran.text);
    ran
}

#[test]
fn codec_expectations_through_an_adapter_and_a_command() {
    let sha256_of_a = "559aead08264d5795d3909718cdd05abd49572e84fe55590eef31a88a08fdffd";
    let either = json!({ "one_of": [{ "output": "A" }, { "rejected": true }] });
    let rows = [
        (json!({}), "pass"),
        (json!({ "expect": { "output": "A\n" } }), "mismatch"),
        (
            json!({ "input": null, "input_hex": "61 00", "expect": { "output_hex": "4100" } }),
            "pass",
        ),
        (
            json!({ "input": { "file": "inputs/big.txt" }, "expect": { "output": ["BIG ", { "repeat": "BIG ", "times": 99_999 }] } }),
            "pass",
        ),
        (json!({ "expect": { "sha256": sha256_of_a } }), "pass"),
        (
            json!({ "input": "b", "expect": { "sha256": sha256_of_a } }),
            "mismatch",
        ),
        (
            json!({ "expect": { "rejected": true } }),
            "accepted-invalid",
        ),
        (json!({ "input": "é" }), "rejected-valid"),
        (
            json!({ "input": "é", "expect": { "rejected": true, "code": "E_ASCII" } }),
            "pass",
        ),
        (
            json!({ "input": "é", "expect": { "rejected": true, "code": "E_OTHER" } }),
            "wrong-diagnostic",
        ),
        (json!({ "expect": either }), "pass"),
        (json!({ "input": "é", "expect": either }), "pass"),
        (json!({ "input": "b", "expect": either }), "mismatch"),
        (
            json!({ "input": "é", "expect": { "one_of": [{ "output": "A" }, { "output": "B" }] } }),
            "rejected-valid",
        ),
        (
            json!({ "expect": { "output": "A", "forbidden": ["a"] } }),
            "pass",
        ),
        (
            json!({ "expect": { "output": "A", "forbidden": ["A"] } }),
            "leak",
        ),
        (
            json!({ "input": "é", "expect": { "rejected": true, "forbidden": ["not ASCII"] } }),
            "leak",
        ),
    ];
    judged(json!({}), case("", "a"), &rows, |project| {
        project.adapter(&[])
    })
    .exits(1);
    judged(json!({}), case("", "a"), &rows, |project| {
        project.run(&["--command", &unruly_as("command"), "--reject-exit", "3"])
    })
    .never_says("warning");
}

fn replying(reply: Value, expect: Value) -> Value {
    json!({ "declared": { "reply": with(json!({ "exit": 0 }), reply) }, "expect": expect })
}

fn runner() -> Value {
    json!({ "clauses": ["U-1"], "seam": "runner" })
}

#[test]
fn runner_expectations() {
    let hunk = json!({ "stdout": "id h-1", "symbols": { "hunk": "h-1" } });
    let rows = [
        (
            replying(
                json!({ "stdout": "out", "stderr": "err" }),
                json!({ "exit": 0, "stdout": "out", "stderr": "err" }),
            ),
            "pass",
        ),
        (
            replying(json!({ "stdout": "out" }), json!({ "stdout": "other" })),
            "mismatch",
        ),
        (
            replying(json!({ "stderr": "noise" }), json!({ "stderr": "" })),
            "mismatch",
        ),
        (
            replying(json!({}), json!({ "exit": 2 })),
            "accepted-invalid",
        ),
        (
            replying(json!({ "exit": 2 }), json!({ "exit": 0 })),
            "rejected-valid",
        ),
        (
            replying(json!({ "exit": 3 }), json!({ "exit": 2 })),
            "mismatch",
        ),
        (
            replying(
                json!({ "exit": null, "signal": 9 }),
                json!({ "stdout": "" }),
            ),
            "crash",
        ),
        (
            replying(
                json!({ "exit": null, "rejected": "no" }),
                json!({ "stdout": "", "one_of": [{ "exit": 0 }] }),
            ),
            "rejected-valid",
        ),
        (
            replying(
                json!({ "stderr": "a secret" }),
                json!({ "exit": 0, "forbidden": ["secret"] }),
            ),
            "leak",
        ),
        (
            replying(
                hunk.clone(),
                json!({ "stdout": ["id ", { "symbol": "hunk" }], "symbols": { "hunk": "h-1" } }),
            ),
            "pass",
        ),
        (
            replying(hunk.clone(), json!({ "symbols": { "hunk": "h-2" } })),
            "mismatch",
        ),
        (
            replying(hunk, json!({ "stdout": { "symbol": "claim" } })),
            "unverifiable",
        ),
        (
            replying(
                json!({ "stdout": "x", "symbols": { "dir": "x" } }),
                json!({ "stdout": { "symbol": "dir" } }),
            ),
            "mismatch",
        ),
        (
            replying(
                json!({ "stdout": "B: two\nA one\nA\n" }),
                json!({ "diagnostics": ["A", "B"] }),
            ),
            "pass",
        ),
    ];
    judged(json!({}), runner(), &rows, |project| project.adapter(&[]));
}

#[test]
fn a_diagnostic_set_must_be_exact_and_a_failure_lists_what_is_missing_and_extra() {
    let row = |stderr: &str, expected: Value| {
        replying(
            json!({ "stderr": stderr }),
            json!({ "diagnostics": expected }),
        )
    };
    let rows = [
        (row(r#"{"codes":["B","A"]}"#, json!(["A", "B"])), "pass"),
        (row(r#"{"codes":[]}"#, json!([])), "pass"),
        (
            row(r#"{"codes":["A","C"]}"#, json!(["A", "B"])),
            "wrong-diagnostic",
        ),
        (row(r#"{"codes":[]}"#, json!(["A"])), "accepted-invalid"),
        (row(r#"{"codes":["A"]}"#, json!([])), "rejected-valid"),
        (row("Traceback", json!([])), "mismatch"),
    ];
    let definition = json!({ "diagnostics": { "stream": "stderr", "pointer": "/codes" } });
    judged(definition, runner(), &rows, |project| project.adapter(&[]))
        .says("missing codes: [B]; extra codes: [C]");
}

#[test]
fn a_declared_history_is_a_real_repository_whatever_the_users_git_config() {
    let history = |format: &str| {
        let commits = json!([{ "name": "base", "files": { "a.txt": "one\r\n", "d/e.txt": "e" } }, { "name": "tip", "files": { "a.txt": null, "b.txt": "two\n" } }]);
        json!({ "object_format": format, "commits": commits })
    };
    let git = |format: &str, args: Value, stdout: Value| json!({ "git": history(format), "files": { "new.txt": "" }, "args": args, "expect": { "exit": 0, "stdout": stdout } });
    let parent = json!(["rev-parse", [{ "symbol": "tip" }, "^"]]);
    let rows = [
        (
            git("sha1", parent.clone(), json!([{ "symbol": "base" }, "\n"])),
            "pass",
        ),
        (
            git(
                "sha256",
                parent.clone(),
                json!([{ "symbol": "base" }, "\n"]),
            ),
            "pass",
        ),
        (
            git("sha1", parent, json!([{ "symbol": "tip" }, "\n"])),
            "mismatch",
        ),
        (
            git(
                "sha256",
                json!(["rev-parse", "--show-object-format"]),
                json!("sha256\n"),
            ),
            "pass",
        ),
        (
            git("sha1", json!(["show", "main^:a.txt"]), json!("one\r\n")),
            "pass",
        ),
        (
            git(
                "sha1",
                json!(["status", "--porcelain"]),
                json!("?? new.txt\n"),
            ),
            "pass",
        ),
        (
            git("sha1", json!(["ls-files"]), json!("b.txt\nd/e.txt\n")),
            "pass",
        ),
        (
            git(
                "sha1",
                json!(["rev-parse", "--show-toplevel"]),
                json!([{ "symbol": "dir" }, "\n"]),
            ),
            "pass",
        ),
    ];
    judged(json!({}), runner(), &rows, |project| {
        project.write("home/.gitconfig", "[core\nthis is malformed");
        let mut command = project.command(
            PLUMBLINE,
            &["run", "suite", "--command", "git", "--json", "report.json"],
        );
        let ran = Ran::of(
            command
                .env("HOME", project.path("home"))
                .env("GIT_CONFIG_GLOBAL", project.path("none")),
        );
        assert_eq!(std::fs::read_dir(project.path("tmp")).unwrap().count(), 0);
        Ran {
            report: project.json("report.json"),
            ..ran
        }
    });
}

#[cfg(unix)]
#[test]
fn a_runner_command_finds_its_script_beside_the_user_and_its_files_in_the_case() {
    let rows = [(
        json!({ "files": { "in/x": "from a file, " }, "input": "from stdin", "args": ["in/x"], "expect": { "stdout": "from a file, from stdin" } }),
        "pass",
    )];
    let run = |project: &Project| {
        project.write("impl.sh", "cat \"$1\" -");
        project.run(&["--command", "sh impl.sh"])
    };
    judged(json!({}), runner(), &rows, run)
        .exits(0)
        .never_says("warning");
}

#[test]
fn text_from_a_binding_cannot_drive_the_terminal() {
    let mut project = Project::of(&[case("a", "a")]);
    project
        .set("UNRULY_BUG", "a=\u{1b}[2J\n::error::x")
        .set("CLICOLOR_FORCE", "1");
    project.set(
        "UNRULY_HELLO",
        r#"{"protocol":1,"name":"n\u001b[2J","version":"1\n::error::x","seams":["codec"]}"#,
    );
    project
        .adapter(&[])
        .exits(1)
        .says("\u{1b}[31m")
        .never_says("\u{1b}[2J")
        .never_says("\n::error")
        .says("<U+001B>[2J");
}
