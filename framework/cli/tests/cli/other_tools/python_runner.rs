//! The Python runner of the 31 monitor checks, kept in step with ours.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

const TOKEN: &str = "sesame";
/// The runners mostly wait, so many can share two cores.
const AT_ONCE: usize = 6;

/// Gives `run` a new server of a bundled binding, and returns the status of each check.
fn against(binding: &str, run: impl FnOnce(&str) -> Vec<Value>) -> BTreeMap<String, String> {
    let mut command = Command::new(PLUMBLINE);
    command
        .args(["serve", "monitor", "--binding", binding])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut adapter = command.spawn().unwrap();
    let start = json!({ "id": 1, "op": "start", "options": { "admin_token": TOKEN } });
    writeln!(adapter.stdin.as_ref().unwrap(), "{start}").unwrap();
    let started = BufReader::new(adapter.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let results = run(serde_json::from_str::<Value>(&started).unwrap()["base"]
        .as_str()
        .unwrap());
    adapter.wait().unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    results
        .iter()
        .map(|result| (text(&result["id"]), text(&result["status"]).to_lowercase()))
        .collect()
}

/// One at a time, as the Python runner goes, since some mutants answer by what other monitors are doing.
fn ours(base: &str) -> Vec<Value> {
    let ran = Project::empty().run_suite(
        "monitor",
        &[
            "--base",
            base,
            "--admin-token",
            TOKEN,
            "--profile",
            "upstream",
            "-j1",
        ],
    );
    ran.cases()
        .iter()
        .filter(|case| case["obstacle"] != "profile")
        .cloned()
        .collect()
}

fn pythons(base: &str) -> Vec<Value> {
    let runner = repository().join("suites/monitor/python/run.py");
    let flags = [
        "-B",
        runner.to_str().unwrap(),
        "--base",
        base,
        "--admin-token",
        TOKEN,
        "--json",
    ];
    let ran = Ran::of(&mut Project::empty().command("python3", &flags));
    assert_eq!(
        ran.code,
        Some((ran.json()["fail"] != 0).into()),
        "{}",
        ran.text
    );
    ran.json()["results"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs Python"]
fn both_runners_pass_the_reference() {
    let verdicts = against("reference", pythons);
    assert_eq!(
        verdicts.values().filter(|status| *status == "pass").count(),
        31
    );
    assert_eq!(verdicts, against("reference", ours));
}

#[test]
#[ignore = "needs Python"]
fn slow_both_runners_give_each_check_the_same_verdict_on_every_mutant_that_ours_catch() {
    let compare = |name: &String| {
        let ours = against(name, ours);
        ours.values().any(|status| status == "fail").then(|| {
            let pythons = against(name, pythons);
            let differing = ours
                .into_iter()
                .filter(|(id, status)| pythons[id] != *status);
            differing
                .map(|(id, status)| {
                    format!("{name}: {id} is {status}, and {} in Python", pythons[&id])
                })
                .collect()
        })
    };
    let waiting = std::sync::Mutex::new(mutants("monitor"));
    let next = || waiting.lock().unwrap().pop();
    let caught: Vec<Vec<String>> = std::thread::scope(|scope| {
        let lane = || {
            std::iter::from_fn(next)
                .filter_map(|(name, _)| compare(&name))
                .collect::<Vec<_>>()
        };
        let lanes: Vec<_> = (0..AT_ONCE).map(|_| scope.spawn(lane)).collect();
        lanes
            .into_iter()
            .flat_map(|lane| lane.join().unwrap())
            .collect()
    });
    assert!(caught.concat().is_empty(), "{:#?}", caught.concat());
    assert!(
        caught.len() >= 50,
        "only {} mutants were caught",
        caught.len()
    );
    println!("the runners agree on {} mutants", caught.len());
}
