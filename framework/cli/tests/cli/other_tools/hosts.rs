//! Bindings inside pytest, node:test, vitest, jest and `go test`.

use serde_json::{Value, json};

use super::hosted::{HOSTS, Host, Hosted};
use crate::support::*;

pub(super) const BLESS: [(&str, &str); 2] =
    [("PLUMBLINE_BLESS", "1"), ("PLUMBLINE_REASON", "known")];
pub(super) const WRONG: (&str, &str) = ("BUG", "bee=wasp");

fn cases() -> Vec<Value> {
    let on = |id: &str, seam: &str, rest: Value| {
        with(json!({ "id": id, "clauses": ["U-1"], "seam": seam }), rest)
    };
    let count = |to: u8| json!({ "operation": "count-up", "expect": { "result": to } });
    let text = "a\u{2028}\u{1F600}";
    vec![
        case("ant", "ant"),
        case("bee", "bee"),
        case("a surrogate [1] :: of \u{2028}x", "odd"),
        refusal("refused", "no"),
        with(case("deep", "deep"), json!({ "requires": ["deep"] })),
        on(
            "id",
            "identifier",
            json!({ "kind": "k", "input": "abc", "expect": { "value": "k:3" } }),
        ),
        on(
            "job",
            "runner",
            json!({ "args": ["x", "y"], "files": { "file": "a" }, "input": "b", "expect": { "exit": 2, "stdout": "ab" } }),
        ),
        on("steps", "call", json!({ "steps": [count(1), count(2)] })),
        on("afresh", "call", count(1)),
        on(
            "echo",
            "call",
            json!({ "operation": "echo", "params": { "value": [text, "BIG"] }, "expect": { "result": [text, "BIG"] } }),
        ),
        on(
            "sent",
            "call",
            json!({ "operation": "sent", "params": { "n": 1.0 }, "expect": { "result": r#"{"n":1.0}"# } }),
        ),
    ]
}

fn set_suite(project: &Project, cases: &[Value]) {
    project.write_suite(
        json!({ "capabilities": [{ "id": "deep", "reason": "few go deep" }] }),
        cases,
    );
    let file = "suite/cases/all.jsonl";
    project.write(
        file,
        project
            .read(file)
            .replace("\"BIG\"", "-123456789012345678901234567890"),
    );
    project.plumbline(&["lock", "suite"]).exits(0);
}

pub(super) fn bound(host: Host) -> Hosted {
    let project = Project::empty();
    set_suite(&project, &cases());
    Hosted::bound(host, project)
}

fn serves_every_seam_and_is_red_for_each_misdeed(hosted: &Hosted) {
    let ran = hosted
        .test(&[], &[])
        .exits(0)
        .says("afresh")
        .says("few go deep");
    assert_eq!(ran.others(), ["deep: skip"]);
    hosted
        .test(&[WRONG], &[])
        .fails()
        .says("+ wasp")
        .says("Letters become capitals");
    let thrown = hosted
        .test(&[("BUG", "bee=throw")], &[])
        .fails()
        .says("crash: ");
    thrown.says(if hosted.host == Host::Go {
        "my-library.upper("
    } else {
        "misbehave"
    });
    hosted
        .test(&[("BUG", "echo=nan")], &[])
        .fails()
        .says("at `/a/0`");
    hosted
        .test(&[("BUG", "bee=skip")], &[])
        .exits(0)
        .says("not today");
    for deed in ["bee=exit", "bee=quit"] {
        hosted.test(&[("BUG", deed)], &[]).fails();
    }
    hosted
        .test(&[("PLUMBLINE_BIN", "./nowhere")], &[])
        .fails()
        .says("PLUMBLINE_BIN");
}

fn shares_a_baseline_with_the_command(hosted: &Hosted) {
    let project = &hosted.project;
    hosted
        .test(&[WRONG, BLESS[0]], &[])
        .fails()
        .says("no reason is given");
    hosted.filtered(&[WRONG, BLESS[0]], "bee").fails();
    hosted
        .filtered(&[WRONG, BLESS[0], BLESS[1]], "bee")
        .exits(0);
    assert_eq!(
        project.json("known.json")["seen"]
            .as_object()
            .unwrap()
            .len(),
        1
    );
    hosted.test(&[("BUG", "bee=throw"), BLESS[0]], &[]).exits(0);
    hosted
        .test(&[("BUG", "bee=throw")], &[])
        .exits(0)
        .says("1 failed (1 known)");
    hosted.test(&[], &[]).fails().says("unexpected pass");
    hosted
        .test(&[WRONG], &[])
        .fails()
        .says("a different failure");

    let adapter = format!("env BUG=bee=throw {}", hosted.adapter());
    let ran = project
        .run(&["--adapter", &adapter, "--baseline", "known.json"])
        .exits(0);
    assert_eq!(ran.others(), ["bee: crash", "deep: skip"]);

    // Only the gate can see that a case has gone. `go test` must not answer from its cache.
    set_suite(project, &cases()[1..]);
    hosted
        .test(&[("BUG", "bee=throw")], &[])
        .fails()
        .says("does not have: ant");
    hosted.filtered(&[("BUG", "bee=throw")], "afresh").exits(0);
}

fn writes_a_binding_that_is_red_until_it_has_its_calls(host: Host) {
    let call = |name: &str, params: Value| json!({ "id": name, "clauses": ["U-1"], "seam": "call", "operation": name, "params": params, "expect": { "result": 7 } });
    let calls = [
        call("get-all", json!({ "key": "a" })),
        call("get_all", json!({ "from": 1 })),
        call("test", json!([])),
    ];
    let hosted = Hosted::bare(host, Project::of(&calls));
    let (flags, file, unwritten, written): (&[_], _, _, _) = match host {
        Host::Pytest => (
            &["python"],
            "tests/test_conformance.py",
            "raise NotImplementedError(",
            "return 7 or (",
        ),
        Host::Go => (
            &["go"],
            "conformance_test.go",
            "nil, errors.New(\"call your library here\")",
            "7, errors.Unwrap(nil)",
        ),
        Host::NodeTest => (
            &["node"],
            "tests/conformance.test.mjs",
            "throw new",
            "return 7 ??",
        ),
        Host::Vitest => (
            &["node", "--runner", "vitest"],
            "tests/conformance.test.mjs",
            "throw new",
            "return 7 ??",
        ),
        Host::Jest => (
            &["node", "--runner", "jest"],
            "tests/conformance.test.js",
            "throw new",
            "return 7 ??",
        ),
    };
    let project = &hosted.project;
    project
        .plumbline(&[&["new", "binding", "--suite", "suite", "--lang"], flags].concat())
        .exits(0);
    assert!(project.read(file).contains("key"));
    if host == Host::Go {
        assert_eq!(
            Ran::of(&mut project.command("gofmt", &["-l", "."]))
                .exits(0)
                .text,
            ""
        );
    }
    assert_eq!(hosted.test(&[], &[]).fails().others().len(), 3);
    project.write(file, project.read(file).replace(unwritten, written));
    hosted.test(&BLESS, &[]).exits(0).says("3 passed");
    assert!(project.path("baselines/upper/my-library.json").exists());
}

fn works(host: Host) {
    let hosted = bound(host);
    serves_every_seam_and_is_red_for_each_misdeed(&hosted);
    shares_a_baseline_with_the_command(&hosted);
    writes_a_binding_that_is_red_until_it_has_its_calls(host);
}

macro_rules! for_each_host {
    ($($name:ident = $at:literal),*) => {$(
        #[test]
        #[ignore = "needs the test runner"]
        fn $name() {
            works(HOSTS[$at]);
        }
    )*};
}
for_each_host!(
    under_pytest = 0,
    under_node_test = 1,
    under_vitest = 2,
    under_jest = 3,
    under_go_test = 4
);

#[test]
#[ignore = "needs pytest with xdist and randomly"]
fn pytest_runs_the_gate_last_on_every_case_and_is_red_without_the_plugin() {
    let hosted = bound(Host::Pytest);
    let project = &hosted.project;
    let shuffled = hosted.test(&[], &["-p", "pytest_randomly"]).exits(0);
    assert!(
        shuffled
            .text
            .lines()
            .rfind(|line| line.contains("PASSED"))
            .unwrap()
            .contains("::gate")
    );
    let parallel = ["-p", "xdist.plugin", "-n", "2"];
    let blessing = [WRONG, BLESS[0], BLESS[1]];
    hosted
        .test(&blessing, &[&parallel[..], &["-k", "bee"]].concat())
        .fails()
        .says("only the gate can bless");
    assert!(!project.path("known.json").exists());
    hosted
        .test(&blessing, &parallel)
        .exits(0)
        .says("9 passed, 1 failed (1 known)");
    assert_eq!(
        project.json("known.json")["seen"]
            .as_object()
            .unwrap()
            .len(),
        cases().len()
    );
    hosted.test(&[WRONG], &parallel).exits(0).says("1 xfailed");
    hosted.filtered(&[], "deep").fails().says("shows nothing");

    project.write("tests/test_other.py", "def test_other():\n    assert 1\n");
    Ran::of(&mut project.command("pytest", &[]))
        .fails()
        .says("has not loaded Plumbline's plugin");
}

#[test]
#[ignore = "needs pytest and Node"]
fn a_result_that_json_cannot_say_fails_and_names_its_place() {
    let call = json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "operation": "f", "expect": { "accepted": true } });
    let python = ["float('inf')", "(1,)", "{1}", "{1: 2}", "b''", "print"];
    let node = [
        "undefined",
        "[,]",
        "NaN",
        "() => 1",
        "new Map()",
        "new Set()",
        "new Date()",
        "{ [Symbol()]: 1 }",
    ];
    for (host, values) in [(Host::Pytest, &python[..]), (Host::NodeTest, &node)] {
        let project = Hosted::bare(host, Project::of(std::slice::from_ref(&call))).project;
        for value in values {
            project.write("a.py", format!("import plumbline\ns = plumbline.bind('', rejects=Exception)\ns.operation('f')(lambda: {{'k': {value}}})"));
            project.write("a.cjs", format!("require('plumbline-cli').serve({{ rejects: Error, operations: {{ f: () => ({{ k: {value} }}) }} }})"));
            let adapter = if host == Host::Pytest {
                "python3 -m plumbline a.py"
            } else {
                "node a.cjs"
            };
            assert_eq!(
                project.run(&["--adapter", adapter]).says("at `/k").others(),
                ["a: crash"]
            );
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn npms_banner_is_named_as_the_cause_of_a_failed_handshake() {
    let project = Project::of(&[case("a", "a")]);
    project.write(
        "package.json",
        json!({ "scripts": { "x": unruly_as("adapter") } }).to_string(),
    );
    project
        .run(&["--adapter", "npm run x"])
        .refuses(&["banner", "--silent"]);
    project.run(&["--adapter", "npm run --silent x"]).exits(0);
}
