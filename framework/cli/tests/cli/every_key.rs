//! For every key of every expectation, a wrong value turns a passing case red.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

/// Echoes its input, and refuses one that begins with `!`.
const ECHO: &str = r#"input=$(cat); printf 'E_%s' "${input#!}" >&2; case $input in !*) exit 3 ;; esac; printf %s "$input""#;

/// A seam, the case's own keys, and an expectation of a word.
fn demands(word: &str, due: &str) -> Vec<(&'static str, Value, Value)> {
    let (is_right, object) = (word == due, json!({ word: word }));
    let (text, structured) = (
        json!({ "input": word }),
        json!({ "input": object.to_string() }),
    );
    let (kind, call) = (
        json!({ "input": word, "kind": "k" }),
        json!({ "operation": "o", "params": object }),
    );
    let refused = |is_refused| json!({ "input": if is_refused { format!("!{word}") } else { word.to_owned() } });
    let (other, digest) = (
        if is_right { "-" } else { word },
        plumbline::tooling::sha256(due),
    );
    let mut all = vec![
        ("codec", text.clone(), json!({ "output": due })),
        (
            "codec",
            text.clone(),
            json!({ "output_hex": hex::encode(due) }),
        ),
        ("codec", refused(is_right), json!({ "rejected": true })),
        ("codec", refused(!is_right), json!({ "accepted": true })),
        (
            "codec",
            refused(true),
            json!({ "rejected": true, "code": format!("E_{due}") }),
        ),
        (
            "codec",
            refused(!is_right),
            json!({ "sha256": digest, "one_of": [{ "rejected": true }, { "accepted": true }] }),
        ),
        ("identifier", kind.clone(), json!({ "value": due })),
        ("call", call.clone(), json!({ "result": { word: due } })),
        ("runner", text.clone(), json!({ "stdout": due })),
        (
            "runner",
            text.clone(),
            json!({ "stderr": format!("E_{due}") }),
        ),
        (
            "runner",
            text.clone(),
            json!({ "diagnostics": [format!("E_{due}")] }),
        ),
        ("runner", refused(!is_right), json!({ "exit": 0 })),
    ];
    for (seam, keys) in [("codec", &text), ("runner", &text)] {
        all.push((seam, keys.clone(), json!({ "sha256": digest })));
    }
    for (seam, keys) in [
        ("codec", &structured),
        ("runner", &structured),
        ("call", &call),
    ] {
        all.push((
            seam,
            keys.clone(),
            json!({ "json": { format!("/{word}"): due } }),
        ));
        all.push((
            seam,
            keys.clone(),
            json!({ "absent": [format!("/{other}")] }),
        ));
    }
    for (seam, keys) in [
        ("codec", &text),
        ("runner", &text),
        ("identifier", &kind),
        ("call", &call),
    ] {
        let expectations = [
            json!({ "contains": due }),
            json!({ "matches": due }),
            json!({ "one_of": [{ "contains": "-" }, { "contains": due }] }),
            json!({ "contains": word, "forbidden": [other] }),
        ];
        all.extend(expectations.map(|expect| (seam, keys.clone(), expect)));
    }
    all
}

fn of_responses(word: &str, due: &str) -> [Value; 5] {
    let (status, other) = if word == due { (200, "-") } else { (201, word) };
    [
        json!({ "status": status }),
        json!({ "headers": { "x-word": due } }),
        json!({ "json": { format!("/{word}"): due } }),
        json!({ "absent": [format!("/{other}")] }),
        json!({ "schema": { "required": [due] } }),
    ]
}

fn keys<'a>(objects: impl IntoIterator<Item = &'a Value>) -> BTreeSet<&'a str> {
    objects
        .into_iter()
        .flat_map(|object| object.as_object().unwrap().keys())
        .map(String::as_str)
        .collect()
}

#[test]
fn the_table_has_every_key_of_the_schema() {
    let schema = Project::empty().plumbline(&["schema", "case"]).json();
    let of = |name: &str| keys([&schema["$defs"][name]["properties"]]);
    let (demands, responses) = (demands("a", "a"), of_responses("a", "a"));
    // A check reads the one, and only a binding reports the other; `expectations.rs` has it.
    let untried: Vec<_> = of("Expect")
        .difference(&keys(demands.iter().map(|(.., expect)| expect)))
        .copied()
        .collect();
    assert_eq!(untried, ["custom", "symbols"]);
    assert_eq!(of("Response"), keys(&responses));
}

#[test]
fn a_wrong_value_turns_a_passing_case_red() {
    let mut random = fastrand::Rng::with_seed(8785);
    for _ in 0..3 {
        let word: String = (0..random.usize(2..12))
            .map(|_| random.uppercase())
            .collect();
        let mut wrong = word.clone();
        let at = random.usize(..word.len());
        wrong.replace_range(at..=at, &random.digit(10).to_string());
        let (head, body) = (
            format!("x-word: {word}\r\n"),
            json!({ &word: word }).to_string(),
        );
        let server = Mock::new(move |_| reply(200, &head, &body));

        for (due, status) in [(&word, "pass"), (&wrong, "fail")] {
            let declared = demands(&word, due).into_iter().map(|(seam, keys, expect)| {
                with(
                    json!({ "clauses": ["U-1"], "seam": seam, "expect": expect }),
                    keys,
                )
            });
            let all =
                declared.chain(of_responses(&word, due).map(|expect| http(json!([get(expect)]))));
            let cases: Vec<_> = all
                .enumerate()
                .map(|(at, case)| with(case, json!({ "id": at.to_string() })))
                .collect();
            let project = Project::new(json!({ "diagnostics": { "stream": "stderr" } }), &cases);
            project.write("echo.sh", ECHO);
            let by_command = ["codec", "identifier", "runner", "call"].map(|seam| {
                project.run(&[
                    "--command",
                    "sh echo.sh",
                    "--seam",
                    seam,
                    "--reject-exit",
                    "3",
                ])
            });
            let by_server = project.run(&["--base", &server.base]);
            for (at, case) in cases.iter().enumerate() {
                let statuses = by_command
                    .iter()
                    .chain([&by_server])
                    .map(|ran| &ran.cases()[at]["status"]);
                assert_eq!(
                    statuses
                        .filter(|found| *found != "skip")
                        .collect::<Vec<_>>(),
                    [status],
                    "{case}"
                );
            }
        }
    }
}
