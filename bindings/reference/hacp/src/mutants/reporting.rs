//! Mutants that find the right faults and report them wrongly.

use std::collections::BTreeSet;

use super::{Mutant, Trial};
use crate::Output;

pub fn all() -> Vec<Mutant> {
    vec![
        reporting("set-stops-at-first-diagnostic", |trial| {
            trial.codes().take(1).collect()
        }),
        reporting("set-stops-after-shape-failure", |trial| {
            let is_misshapen = trial.breaks("HA-004");
            let reached = trial
                .broken
                .iter()
                .filter(|rule| !is_misshapen || rule.id <= "HA-004");
            Vec::from_iter(reached.map(|rule| rule.code).collect::<BTreeSet<_>>())
        }),
        reporting("set-has-one-generic-code", |trial| {
            trial.codes().take(1).map(|_| "INVALID_CHAIN").collect()
        }),
        reporting("set-in-rule-order", |trial| {
            let mut seen = BTreeSet::new();
            trial.codes().filter(|&code| seen.insert(code)).collect()
        }),
        reporting("set-keeps-repeats", |trial| {
            let mut codes: Vec<_> = trial.codes().collect();
            codes.sort_unstable();
            codes
        }),
    ]
}

fn reporting(name: &str, codes: fn(&Trial) -> Vec<&'static str>) -> Mutant {
    Mutant::new(name, "HA-SET", move |trial| Output::listing(&codes(trial)))
}
