//! Runs over time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::claims::{catalogue, claim, run};
use crate::servers::*;
use crate::support::*;

/// Three live runs in `runs/`. The second lacks `cc`, and in the third `bb` has regressed.
pub fn three_runs() -> Project {
    let regressed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&regressed);
    let server = Mock::new(move |asked| {
        reply(
            200,
            "",
            json!({ "n": 1 + u8::from(asked.target == "/bb" && flag.load(Relaxed)) }).to_string(),
        )
    });
    let project = catalogue(&server, json!({}), &["aa", "bb", "cc"].map(claim));
    for (flags, exit) in [
        (&[][..], 0),
        (&["--only", "aa", "--only", "bb"], 0),
        (&["--record", "tape"], 1),
    ] {
        regressed.store(exit == 1, Relaxed);
        run(&project, flags).exits(exit);
        project
            .plumbline(&["history", "runs", "--add", "report.json"])
            .exits(0);
    }
    project
}

fn timeline(project: &Project, place: &str, id: &str) -> Value {
    let shown = project
        .plumbline(&["history", place, "--only", id, "--json"])
        .exits(0)
        .json();
    shown["timeline"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["claim"]["status"].clone())
        .collect()
}

#[test]
fn a_regression_and_a_gap_show_as_such_in_a_folder_and_in_its_published_index() {
    let project = three_runs();
    run(&project, &["--replay", "tape"]).exits(1);
    project
        .plumbline(&["history", "runs", "--add", "report.json"])
        .exits(0)
        .says("gap: cc")
        .says("regressed: bb");
    let index = project.read("runs/index.json");
    let published = Mock::new(move |_| reply(200, "", &index));
    for place in ["runs", &published.base] {
        assert_eq!(
            timeline(&project, place, "bb"),
            json!(["PASS", "PASS", "FAIL"])
        );
        assert_eq!(
            timeline(&project, place, "cc"),
            json!(["PASS", null, "PASS"])
        );
    }
    let entries = project.json("runs/index.json")["entries"].clone();
    assert!(
        entries[0]["measuredAt"].as_str() < entries[2]["measuredAt"].as_str()
            && entries[1]["claims"][0]["source"] == "https://docs.example/api"
    );
    project
        .plumbline(&["history", "runs", "--only", "cd"])
        .refuses(&["did you mean `cc`"]);
}

#[test]
fn an_empty_or_invalid_history_is_no_success() {
    let project = Project::empty();
    project
        .plumbline(&["history", "tmp"])
        .exits(3)
        .says("empty");
    project
        .plumbline(&["history", "nowhere"])
        .refuses(&["cannot list"]);
    let entry = |at: usize| json!({ "id": format!("{at:064x}"), "measuredAt": "2026-01-01T00:00:00.000Z", "claims": [] });
    let index = |entries: Vec<Value>| {
        reply(
            200,
            "",
            json!({ "version": 1, "entries": entries }).to_string(),
        )
    };
    for (response, state, exit) in [
        (index((0..366).map(entry).collect()), "recorded", 0),
        (index((0..367).map(entry).collect()), "unavailable", 3),
        (index(vec![entry(1), entry(1)]), "unavailable", 3),
        (
            index(vec![with(entry(1), json!({ "measuredAt": "today" }))]),
            "unavailable",
            3,
        ),
        (reply(200, "", " ".repeat(100)), "unavailable", 3),
        (reply(302, "location: /x\r\n", ""), "unavailable", 3),
        (index(Vec::new()), "empty", 3),
        (reply(404, "", ""), "empty", 3),
    ] {
        let server = Mock::new(move |_| response.clone());
        assert_eq!(
            project
                .plumbline(&["history", &server.base, "--json"])
                .exits(exit)
                .json()["state"],
            state
        );
        assert_eq!(server.asked().len(), 1);
    }
}
