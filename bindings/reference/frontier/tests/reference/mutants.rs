//! Every mutant can be told from the reference, and none trips over its own ids.

use std::collections::BTreeSet;

use plumbline_frontier_reference::mutants::{MUTANTS, Mutant, Replacement};
use plumbline_frontier_reference::{Output, canonicalize, identify, run};
use serde_json::Value;

use crate::codec::{REFUSED, RESPELLED};
use crate::fixture::words;
use crate::scenarios::{TUPLE, assorted, scripted};
use crate::verifier::{faulty, with_items, with_related_ids};

struct Probe {
    args: Vec<String>,
    stdin: String,
    expected: Output,
}

#[test]
fn names_are_unique_and_every_wire_clause_is_broken() {
    let names: BTreeSet<_> = MUTANTS.iter().map(|mutant| mutant.name).collect();
    assert_eq!(names.len(), MUTANTS.len());
    let broken: BTreeSet<_> = MUTANTS
        .iter()
        .map(|mutant| mutant.breaks.to_owned())
        .collect();
    assert_eq!(
        broken,
        (1..=26)
            .chain([28, 33])
            .map(|clause| format!("CF-V0-{clause:03}"))
            .collect()
    );
}

#[test]
fn every_mutant_differs_from_the_reference() {
    let fixture = assorted("sha1");
    fixture.commit("empty", &[]);
    fixture.write("old", r#"{"spec":"cem/0.1"}"#);
    let probe = |args: Vec<String>, stdin: String| Probe {
        expected: run(&args, fixture.root(), stdin.as_bytes()),
        args,
        stdin,
    };
    let verifying = |stdin| probe(words("verify"), stdin);
    let calls = [
        &format!("--json {TUPLE}"),
        "--json",
        "",
        "--command command",
        "--report report",
        "--expected-base=",
        "--target=",
        "--expected-base= --target=",
        "--cem old --target=",
        "--expected-base HEAD",
        "--target HEAD",
        &format!("{TUPLE} --command ocm"),
    ];
    let mut probes: Vec<_> = faulty().into_iter().map(verifying).collect();
    probes.extend(calls.map(|flags| probe(fixture.args(flags), String::new())));
    let scripts = scripted();
    probes.push(probe(
        [
            scripts.args("--json --root"),
            vec![scripts.root().display().to_string()],
        ]
        .concat(),
        String::new(),
    ));
    let counts = [
        (0, 256, 256),
        (0, 257, 0),
        (0, 0, 257),
        (2_048, 256, 256),
        (2_049, 0, 0),
    ];
    let at_limits = [64, 65]
        .map(with_related_ids)
        .into_iter()
        .chain(counts.map(|(hunks, changes, tests)| with_items(hunks, changes, tests)));
    let at_limits: Vec<_> = at_limits.map(verifying).collect();

    let texts = || {
        RESPELLED
            .iter()
            .map(|(text, _)| text.as_bytes())
            .chain(REFUSED.map(|(bytes, _)| bytes))
    };
    let differs = |mutant: &Mutant| match mutant.replaces {
        Replacement::Canonicalize(wrong) => {
            texts().any(|text| wrong(text).ok() != canonicalize(text).ok())
        }
        Replacement::Identify(wrong) => ["universe", "item", "frontier"]
            .iter()
            .any(|kind| texts().any(|text| wrong(kind, text).ok() != identify(kind, text).ok())),
        Replacement::Run(wrong) if mutant.breaks == "CF-V0-033" => {
            let before = fixture.snapshot();
            for probe in &probes {
                assert_eq!(
                    wrong(&probe.args, fixture.root(), probe.stdin.as_bytes()),
                    probe.expected
                );
            }
            fixture.snapshot() != before
        }
        Replacement::Run(wrong) => {
            let probes = if mutant.breaks == "CF-V0-023" {
                &at_limits
            } else {
                &probes
            };
            probes.iter().any(|probe| {
                let output = wrong(&probe.args, fixture.root(), probe.stdin.as_bytes());
                if output != probe.expected
                    && probe.stdin.is_empty()
                    && mutant.name != "placeholder-id"
                {
                    assert!(!has_stale_id(&output), "{} leaves a stale id", mutant.name);
                }
                output != probe.expected
            })
        }
    };
    let survivors: Vec<_> = MUTANTS
        .iter()
        .filter(|mutant| !differs(mutant))
        .map(|mutant| mutant.name)
        .collect();
    assert_eq!(survivors, [""; 0]);
}

fn has_stale_id(output: &Output) -> bool {
    let Ok(mut document) = serde_json::from_slice::<Value>(&output.stdout) else {
        return false;
    };
    let Some(id) = document.as_object_mut().unwrap().remove("id") else {
        return false;
    };
    let preimage = canonicalize(document.to_string().as_bytes()).unwrap();
    id != identify("frontier", &preimage).unwrap()
}
