//! In Python and in Node, a fault of the program is never taken for a refusal or for an answer.

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs Python and Node"]
fn an_uncaught_exception_is_a_crash_unless_its_type_is_named() {
    let project = Project::of(&[refusal("a", "a")]);
    for (file, code, kind) in [
        ("a.py", "import nosuch", "ModuleNotFoundError"),
        ("a.py", "x = (", "SyntaxError"),
        (
            "a.py",
            "import json\ntry: {}[1]\nexcept KeyError: json.loads('?')",
            "JSONDecodeError",
        ),
        ("a.cjs", "require('nosuch')", "Error"),
        ("a.mjs", "JSON.parse('?')", "SyntaxError"),
        (
            "a.mjs",
            "await Promise.reject(new RangeError('no'))",
            "RangeError",
        ),
    ] {
        project.write(file, code);
        let interpreter = if file == "a.py" { "python3" } else { "node" };
        let run = |flags: &[&str]| {
            project.run(&[&["--command", &format!("{interpreter} {file}")], flags].concat())
        };
        assert_eq!(
            run(&[]).says(kind).says("add --rejects").others(),
            ["a: crash"],
            "{code}"
        );
        run(&["--rejects", "OtherError"]).exits(1);
        run(&["--rejects", kind]).exits(0);
    }
    project.run(&["--command", "python3 -m nosuch"]).exits(1);
    project
        .run(&["--command", "python3 -c 'exit(\"bad input\")'"])
        .exits(0)
        .never_says("warning");
}

#[test]
#[ignore = "needs Python and Node"]
fn a_new_adapter_refuses_only_by_name_and_sends_only_what_json_can_say() {
    let call = |operation: &str, expect| json!({ "id": operation, "clauses": ["U-1"], "seam": "call", "operation": operation, "expect": expect });
    let cases = [
        call("get-all", json!({ "rejected": true })),
        call("get_all", json!({ "accepted": true })),
    ];
    let python = (
        "python",
        "python3 adapter.py",
        r#"raise NotImplementedError("put your call here")"#,
    );
    let node = (
        "node",
        "node adapter.mjs",
        "throw new Error(`put your call here, on ${JSON.stringify(params)}`);",
    );
    for ((language, command, stub), bodies, exit) in [
        (python, ["raise Refused()", "return None"], 0),
        (python, ["raise ValueError()", "return [float('nan')]"], 1),
        (node, ["throw new Refused()", "return null"], 0),
        (node, ["throw new SyntaxError()", "return undefined"], 1),
        (node, ["return JSON.parse('?')", "return { a: [NaN] }"], 1),
        (node, ["throw new TypeError()", "return new Map()"], 1),
    ] {
        let project = Project::of(&cases);
        project
            .plumbline(&["new", "adapter", "--lang", language, "--suite", "suite"])
            .exits(0);
        for body in bodies {
            project.replace(command.split_once(' ').unwrap().1, stub, body);
        }
        let ran = project.run(&["--adapter", command]).exits(exit);
        assert!(
            exit == 0 || ran.others() == ["get-all: crash", "get_all: crash"],
            "{}",
            ran.text
        );
    }
}
