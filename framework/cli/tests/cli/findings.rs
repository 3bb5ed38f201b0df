//! Findings that a maintainer can file: of the right types, one for each cause, and drafted.

use serde_json::json;

use crate::support::*;

/// It answers with its text. Given an argument, it refuses `^`, has a new message for each length,
/// and changes `%`. Like any binding, it breaks on what its operation does not take.
const ADAPTER: &str = r#"
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    if asked["op"] == "hello":
        print(json.dumps({"protocol": 1, "name": "-".join(["lib", *sys.argv[1:]]), "version": "1.2", "seams": ["call"]}), flush=True)
        continue
    try:
        text = asked["params"]["text"].encode().decode()
        reply = {"result": {"keep": text, "drop": ""}[asked["params"]["mode"]]}
        if sys.argv[1:] and "^" in text:
            reply = {"rejected": "no " + "x" * (2 + len(text) % 3)}
        elif sys.argv[1:]:
            reply = {"result": reply["result"].replace("%", "%25")}
    except Exception as fault:
        reply = {"crashed": repr(fault)}
    print(json.dumps({"id": asked["id"], **reply}), flush=True)
"#;

#[test]
#[ignore = "needs Python"]
fn under_other_tools_each_cause_is_one_finding_of_a_plain_input_with_a_report() {
    let call = |at: usize| {
        let params = json!({ "mode": (["keep", "drop"][at % 2]), "text": format!("word {at}") });
        json!({ "id": at.to_string(), "clauses": ["U-1"], "seam": "call", "operation": "copy", "params": params, "expect": { "accepted": true } })
    };
    let project = Project::of(&(0..30).map(call).collect::<Vec<_>>());
    project.write("a.py", ADAPTER);
    let adapters = ["--adapter", "python3 a.py", "--adapter", "python3 a.py odd"];
    project
        .plumbline(
            &[
                &[
                    "explore",
                    "suite",
                    "--cases",
                    "6000",
                    "--json",
                    "found.json",
                ],
                &adapters[..],
            ]
            .concat(),
        )
        .exits(1)
        .says("; 2 findings")
        .says(r#"{"mode":"keep","text":"%"}"#)
        .says(r#""text":"^"#);
    let draft = |number| project.plumbline(&["draft", number, "--findings", "found.json"]);
    draft("1")
        .exits(0)
        .says("### lib-odd 1.2")
        .says("Letters become capitals")
        .says("\"mode\":");
    draft("3").refuses(&["among 2 findings"]);
}

#[test]
fn a_librarys_known_failure_can_be_drafted() {
    let project = Project::of(&[
        case("a", "a"),
        with(case("b", "bee"), json!({ "expect": { "output": "wasp" } })),
    ]);
    project
        .adapter(&["--baseline", "known.json", "--bless", "--reason", "known"])
        .exits(0);
    let adapter = unruly_as("adapter");
    project
        .plumbline(&[
            "run",
            "suite",
            "--adapter",
            &adapter,
            "--baseline",
            "known.json",
            "--json",
            "run.json",
        ])
        .exits(0);
    let draft = project
        .plumbline(&["draft", "b", "--input", "run.json"])
        .exits(0);
    draft
        .says("unruly 1")
        .says("Input: bee")
        .says("wasp")
        .says("BEE")
        .says("U-1")
        .never_says("deployment");
}
