//! Every mutant is wrong on some input, and none is wrong about everything.

use std::collections::{BTreeMap, BTreeSet};

use plumbline_hacp_reference::mutants::{self, Mutant};
use plumbline_hacp_reference::{digest, run};

use crate::fixture::{codes, response, stop, success};
use crate::witnesses;

fn by_name() -> BTreeMap<String, Mutant> {
    mutants::all()
        .into_iter()
        .map(|mutant| (mutant.name.clone(), mutant))
        .collect()
}

#[test]
fn every_mutant_differs_from_the_reference_on_its_witness() {
    let mutants = by_name();
    let mut unexposed: BTreeSet<_> = mutants.keys().collect();
    for witness in witnesses::all() {
        let exposed = &witness.exposes;
        assert_eq!(
            codes(&witness.request),
            witness.codes,
            "witness of {exposed}"
        );
        let stdin = witness.request.to_string().into_bytes();
        let right = run(&stdin);
        for name in exposed.split_whitespace().map(String::from) {
            let wrong = mutants[&name].run(&stdin);
            assert!(
                wrong.stdout != right.stdout && wrong.exit != 2,
                "{name} survives"
            );
            unexposed.remove(&name);
        }
    }
    assert!(unexposed.is_empty(), "no witness for {unexposed:?}");
}

#[test]
fn digest_mistakes_show_in_digests_too() {
    let mutants = by_name();
    let record =
        |members| format!(r#"{{"recordKind":"hacp.v0_3_candidate.task_packet",{members}}}"#);
    let plain = record(r#""a\"1":[-2.5,"3\\",{"é":null}]"#);
    for (name, members) in [
        ("digest-keys-in-code-point-order", r#""😀":1,"～":2"#),
        ("digest-large-integers-exact", r#""n":9007199254740993"#),
        ("digest-numbers-as-written", r#""n":1.50"#),
        (
            "digest-under-stored-domain",
            r#""digest":{"digestDomain":"other"}"#,
        ),
        ("digest-drops-nested-digests", r#""link":{"digest":1}"#),
    ] {
        let agrees = |input: &str| {
            mutants[name].digest("record", input.as_bytes()) == digest("record", input.as_bytes())
        };
        assert!(agrees(&plain) && !agrees(&record(members)), "{name}");
    }
}

#[test]
fn only_mutants_that_must_refuse_a_valid_branch_do() {
    let branches = [success(), stop(), response()].map(|chain| chain.request().to_string());
    let mut refusing = by_name();
    refusing.retain(|_, mutant| {
        branches
            .iter()
            .any(|stdin| mutant.run(stdin.as_bytes()).exit != 0)
    });
    assert_eq!(
        Vec::from_iter(refusing.keys()),
        [
            "digest-drops-nested-digests",
            "ha-003-never-excuses-decisions"
        ]
    );
}

#[test]
fn names_are_unique_and_in_kebab_case() {
    let mutants = by_name();
    assert_eq!(mutants.len(), mutants::all().len());
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    for name in mutants.keys() {
        assert!(name.split('-').all(is_word), "{name}");
    }
}

#[test]
fn the_mutants_cover_exactly_the_53_clauses() {
    let numbers = [
        1..=6,
        10..=16,
        20..=24,
        30..=35,
        40..=48,
        50..=55,
        60..=61,
        70..=77,
    ];
    let rules = numbers
        .into_iter()
        .flatten()
        .map(|number| format!("HA-{number:03}"));
    let others = ["HA-DIGEST", "HA-TIME", "HA-SET", "HA-UNCHECKED"].map(String::from);
    let broken: BTreeSet<_> = mutants::all()
        .iter()
        .map(|mutant| mutant.breaks.to_owned())
        .collect();
    assert_eq!(broken, rules.chain(others).collect());
}

#[test]
fn a_mutant_can_be_shared_between_threads() {
    let mutant = &mutants::all()[0];
    let clone = mutant.clone();
    std::thread::scope(|scope| {
        let shared = scope.spawn(|| mutant.run(b"?"));
        let moved = scope.spawn(move || clone.run(b"?"));
        assert_eq!(
            [shared.join().unwrap(), moved.join().unwrap()],
            [run(b"?"), run(b"?")]
        );
    });
}
