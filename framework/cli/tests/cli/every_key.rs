//! Each key of `expect`, on each seam, either turns a wrong answer red or is refused at load.

use std::collections::BTreeSet;

use plumbline::text::sha256;
use serde_json::{Value, json};

use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

const SEAMS: [&str; 5] = ["codec", "identifier", "call", "runner", "http"];
const WORD: &str = "RIGHT";
/// Echoes its input, and refuses one that says so.
const ECHO: &str = r#"input=$(cat); printf E_RIGHT >&2; case $input in *REFUSE*) exit 3 ;; esac; printf %s "$input""#;

fn answer(word: &str) -> Value {
    json!({ word: word })
}

/// What to send, and an expectation that the answer to it meets only if `is_right`.
fn trial(key: &str, is_right: bool) -> (Value, Value) {
    let (due, other) = if is_right {
        (WORD, "WRONG")
    } else {
        ("WRONG", WORD)
    };
    let text = answer(due).to_string();
    let mut sent = answer(WORD);
    let value = match key {
        "output" | "value" | "stdout" => json!(text),
        "output_hex" => json!(hex::encode(text)),
        "sha256" => json!(sha256(text)),
        "result" => answer(due),
        "stderr" | "code" => json!(format!("E_{due}")),
        "diagnostics" => json!([format!("E_{due}")]),
        "exit" => json!(if is_right { 0 } else { 3 }),
        "status" => json!(if is_right { 200 } else { 201 }),
        "headers" => json!({ "x-word": due }),
        "symbols" | "custom" => json!({ "word": due }),
        "accepted" | "rejected" => json!(true),
        "json" => json!({ format!("/{WORD}"): due }),
        "absent" => json!([format!("/{other}")]),
        "schema" => json!({ "required": [due] }),
        "contains" | "matches" => json!(due),
        "forbidden" => json!([other]),
        "one_of" => json!([{ "contains": "-" }, { "contains": due }]),
        _ => panic!("`{key}` is new: give it a row here, and in docs/writing-a-suite.md"),
    };
    let company = match key {
        "code" => json!({ "rejected": true }),
        "forbidden" => json!({ "contains": WORD }),
        _ => json!({}),
    };
    if key == "code" || key == "rejected" && is_right || key == "accepted" && !is_right {
        sent = answer("REFUSE");
    }
    (sent, with(company, json!({ key: value })))
}

fn case_of(seam: &str, key: &str, is_right: bool) -> Value {
    let (sent, expect) = trial(key, is_right);
    let plain = json!({ "clauses": ["U-1"], "seam": seam, "expect": expect });
    let case = match seam {
        "http" => http(json!([get(with(json!({ "status": 200 }), expect))])),
        "call" => with(plain, json!({ "operation": "o", "params": sent })),
        "identifier" => with(plain, json!({ "kind": "k", "input": sent.to_string() })),
        _ => with(plain, json!({ "input": sent.to_string() })),
    };
    with(case, json!({ "id": format!("{key}/{is_right}") }))
}

/// The keys that the manual's table allows on a seam.
fn documented(seam: &str) -> BTreeSet<String> {
    let page = std::fs::read_to_string(repository().join("docs/writing-a-suite.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Key | Holds when"));
    let column = 3 + SEAMS.iter().position(|known| *known == seam).unwrap();
    let mut keys = BTreeSet::new();
    for row in table.take_while(|line| line.starts_with('|')).skip(2) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        if !cells[column].is_empty() {
            keys.insert(cells[1].replace('`', ""));
        }
    }
    if keys.contains("output") {
        keys.insert("output_hex".to_owned());
    }
    keys
}

#[test]
fn each_key_on_each_seam_turns_a_wrong_answer_red_or_is_refused() {
    let project = Project::empty();
    let schema = project.plumbline(&["schema", "case"]).json();
    let keys = schema["$defs"]["Expect"]["properties"].as_object().unwrap();
    let definition = || json!({ "diagnostics": { "stream": "stderr" } });
    let server = Mock::new(|_| {
        reply(
            200,
            &format!("x-word: {WORD}\r\n"),
            answer(WORD).to_string(),
        )
    });
    project.write("echo.sh", ECHO);

    for seam in SEAMS {
        let mut loaded = BTreeSet::new();
        for key in keys.keys() {
            project.write_suite(definition(), &[case_of(seam, key, false)]);
            let locked = project.plumbline(&["lock", "suite"]);
            if locked.code == Some(0) {
                loaded.insert(key.clone());
            } else {
                locked.refuses(&[key.trim_end_matches("_hex")]);
            }
        }
        assert_eq!(loaded, documented(seam), "on {seam}");

        let cases = loaded
            .iter()
            .flat_map(|key| [true, false].map(|is_right| case_of(seam, key, is_right)));
        project.set_suite(definition(), &cases.collect::<Vec<_>>());
        let ran = match seam {
            "http" => project.run(&["--base", &server.base]),
            _ => project.run(&[
                "--command",
                "sh echo.sh",
                "--seam",
                seam,
                "--reject-exit",
                "3",
            ]),
        };
        for key in &loaded {
            let statuses =
                [true, false].map(|is_right| &ran.case(&format!("{key}/{is_right}"))["status"]);
            if key == "symbols" {
                // A command cannot report one; `expectations.rs` has a binding that does.
                assert!(
                    statuses.iter().all(|status| *status != "pass"),
                    "{}",
                    ran.text
                );
            } else {
                assert_eq!(
                    statuses,
                    ["pass", "fail"],
                    "`{key}` on {seam}:\n{}",
                    ran.text
                );
            }
        }
    }
}
