//! Misshapen records earn diagnostics, never a panic.

use plumbline_hacp_reference::mutants;
use serde_json::{Value, json};

use crate::fixture::*;

const SEED: u64 = 0x4841_4350;

/// A linear congruential generator, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        &choices[(self.0 >> 33) as usize % choices.len()]
    }
}

fn other_types(value: &Value) -> Vec<Value> {
    let samples = [
        json!(null),
        json!(true),
        json!(7),
        json!("x"),
        json!(["x"]),
        json!({"x": 1}),
    ];
    let differs = |sample: &Value| std::mem::discriminant(sample) != std::mem::discriminant(value);
    samples.into_iter().filter(differs).collect()
}

/// Every member at every depth, with its pointer.
fn members<'a>(pointer: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let mut found = Vec::new();
    for (name, member) in value.as_object().into_iter().flatten() {
        let pointer = format!("{pointer}/{name}");
        found.extend(members(&pointer, member));
        found.push((pointer, member));
    }
    found
}

#[test]
fn deleting_retyping_or_adding_any_member_fails_the_shape() {
    let mut dice = Dice(SEED);
    let mutants = mutants::all();
    for chain in [success(), response()] {
        let valid = chain.request();
        for (index, (_, record)) in chain.entries.iter().enumerate() {
            let root = format!("/entries/{index}/record");
            let mut edits = vec![(format!("{root}/extra"), Some(json!(1)))];
            for (pointer, member) in members(&root, record) {
                if member.is_object() {
                    edits.push((format!("{pointer}/extra"), Some(json!(1))));
                }
                edits.push((
                    pointer.clone(),
                    Some(dice.pick(&other_types(member)).clone()),
                ));
                edits.push((pointer, None));
            }
            for (pointer, value) in edits {
                let mut request = valid.clone();
                set(&mut request, &pointer, value.clone());
                assert!(
                    codes(&request).contains(&SCHEMA.into()),
                    "{pointer} = {value:?}"
                );
                let mutant = dice.pick(&mutants);
                assert_ne!(
                    mutant.run(request.to_string().as_bytes()).exit,
                    2,
                    "{mutant:?}"
                );
            }
        }
    }
}

#[test]
fn a_record_that_is_no_object_fails_the_shape() {
    let mutants = mutants::all();
    for chain in [success(), response()] {
        for index in 0..chain.entries.len() {
            for record in other_types(&json!({})) {
                let request = chain.request_with(&format!("/entries/{index}/record"), record);
                let found = codes(&request);
                assert!(
                    found.contains(&SCHEMA.into()) && found.contains(&UNDECLARED.into()),
                    "{found:?}"
                );
                let stdin = request.to_string();
                assert!(
                    mutants
                        .iter()
                        .all(|mutant| mutant.run(stdin.as_bytes()).exit != 2)
                );
            }
        }
    }
}
