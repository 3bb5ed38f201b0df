//! Mutants of single rules: dropped, short of a condition, or wrong at the boundary.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::Value;

use super::{Mutant, row};
use crate::chain::{A, At, Branch, Chain, D, R};
use crate::condition::Condition::{self, Instants, Numbers};
use crate::kind::Kind;
use crate::rules::{RULES, repeated_kinds};

/// What to call a mistake, and the positions in a rule's row of the conditions that it ignores.
type Omission = (&'static str, &'static [usize]);

const LINK: &[Omission] = &[("id", &[0]), ("digest", &[1])];
const REQUEST: &[Omission] = &[("kind", &[0]), ("id", &[1]), ("digest", &[2])];
const TRIPLE: &[Omission] = &[("id", &[0]), ("digest", &[1]), ("invocation", &[2])];

#[rustfmt::skip]
const OMISSIONS: &[(&str, &[Omission])] = &[
    ("HA-001", &[
        ("missing-bundle", &[0]), ("bundle-kind", &[1]), ("count", &[2]),
        ("role", &[3]), ("path", &[4]), ("record-kind", &[5]),
    ]),
    ("HA-006", &[
        ("decided", &[0]), ("claimed", &[1]), ("expires", &[2]),
        ("readback", &[3]), ("started", &[4]), ("returned", &[5]),
    ]),
    ("HA-011", &[("finding", &[1])]),
    ("HA-012", &[("decision", &[1])]),
    ("HA-013", &[("receipt", &[2])]),
    ("HA-014", &[("context", &[3])]),
    ("HA-015", &[("decision", &[1])]),
    ("HA-016", &[("stop", &[1])]),
    ("HA-020", LINK), ("HA-021", LINK), ("HA-022", LINK),
    ("HA-030", REQUEST), ("HA-031", REQUEST), ("HA-032", REQUEST),
    ("HA-033", REQUEST), ("HA-034", REQUEST), ("HA-035", REQUEST),
    ("HA-040", LINK), ("HA-041", LINK), ("HA-042", LINK),
    ("HA-043", &[("count", &[0]), ("id", &[1])]),
    ("HA-050", TRIPLE), ("HA-051", TRIPLE), ("HA-052", LINK),
    ("HA-053", &[("absent-digest", &[0]), ("wrong-digest", &[1])]),
    ("HA-054", &[
        ("report", &[0, 1, 2]), ("claim", &[3, 4, 5]),
        ("id", &[0, 3]), ("digest", &[1, 4]), ("invocation", &[2, 5]),
    ]),
];

pub fn all() -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for rule in &RULES {
        mutants.push(Mutant::replacing(rule.id, "dropped", |_| false));
        if let Some(flipped) = with_tie_flipped(rule.fails_when[0]) {
            mutants.push(Mutant::replacing(rule.id, "tie-flipped", move |chain| {
                flipped.holds(chain)
            }));
        }
    }
    for (id, omissions) in OMISSIONS {
        mutants.extend(omissions.iter().map(|&omission| ignoring(id, omission)));
    }
    mutants.extend(misreadings());
    mutants
}

fn ignoring(id: &'static str, (name, positions): Omission) -> Mutant {
    let conditions = row(id).fails_when.iter().enumerate();
    let kept: Vec<_> = conditions
        .filter(|(position, _)| !positions.contains(position))
        .collect();
    Mutant::replacing(id, &format!("ignores-{name}"), move |chain| {
        kept.iter().any(|(_, condition)| condition.holds(chain))
    })
}

/// Turns `>` into `>=`, and `<=` into `<`.
fn with_tie_flipped(condition: Condition) -> Option<Condition> {
    let flip = |relation: fn(Ordering) -> bool| {
        if relation(Ordering::Greater) {
            Ordering::is_ge
        } else {
            Ordering::is_lt
        }
    };
    match condition {
        Numbers(left, relation, right) => Some(Numbers(left, flip(relation), right)),
        Instants(left, relation, right) => Some(Instants(left, flip(relation), right)),
        _ => None,
    }
}

/// Mistakes that take more than leaving a condition out.
fn misreadings() -> Vec<Mutant> {
    vec![
        Mutant::replacing("HA-001", "ignores-order", |chain| {
            let mut sorted = chain.clone();
            sorted
                .entries
                .sort_by(|left, right| left.slot.cmp(&right.slot));
            sorted
                .bundle
                .iter_mut()
                .for_each(|bundle| bundle.slots.sort());
            row("HA-001").is_broken_by(&sorted)
        }),
        Mutant::replacing("HA-001", "demands-whole-branch", |chain| {
            let size = match chain.branch() {
                Some(Branch::PreStartStop) => 4,
                Some(Branch::StopDecisionResponse) => 5,
                _ => 6,
            };
            chain.entries.len() < size || row("HA-001").is_broken_by(chain)
        }),
        Mutant::new("ha-002-uses-first-record", "HA-002", |trial| {
            let reversed = trial.breaks("HA-002").then(|| {
                let mut chain = trial.chain.clone();
                chain.entries.reverse();
                chain
            });
            trial.verdict_with(|rule| {
                reversed
                    .as_ref()
                    .filter(|_| rule.id != "HA-001")
                    .map(|chain| rule.is_broken_by(chain))
            })
        }),
        Mutant::replacing("HA-003", "never-excuses-decisions", |chain| {
            !repeated_kinds(chain).is_empty()
        }),
        Mutant::replacing("HA-003", "always-excuses-decisions", |chain| {
            repeated_kinds(chain)
                .iter()
                .any(|&kind| kind != Kind::HumanDecision)
        }),
        Mutant::replacing("HA-003", "excuses-any-kind", |chain| {
            chain.branch() != Some(Branch::StopDecisionResponse)
                && !repeated_kinds(chain).is_empty()
        }),
        Mutant::replacing("HA-003", "counts-unknown-kinds", |chain| {
            let unknown = chain.records().filter(|record| Kind::of(record).is_none());
            let mut names = unknown.filter_map(|record| record["recordKind"].as_str());
            let mut seen = BTreeSet::new();
            names.any(|name| !seen.insert(name)) || row("HA-003").is_broken_by(chain)
        }),
        skipping_shadowed_entries("HA-004"),
        skipping_shadowed_entries("HA-005"),
        Mutant::replacing("HA-043", "ignores-absent-decision", |chain| {
            chain.has(D) && row("HA-043").is_broken_by(chain)
        }),
        Mutant::replacing("HA-047", "ignores-case", |chain| {
            let fold = |item: &Value| item.as_str().map(str::to_lowercase);
            let approved: Vec<_> = chain
                .items(At(D, "approvedSuccessorScope"))
                .iter()
                .map(fold)
                .collect();
            let claimed = chain.items(At(R, "claim.permittedScope"));
            claimed.iter().any(|item| !approved.contains(&fold(item)))
        }),
        Mutant::replacing("HA-052", "ignores-absent-link", |chain| {
            chain.get(At(A, "continuationContext")).is_some() && row("HA-052").is_broken_by(chain)
        }),
    ]
}

/// Visits only the last entry of each role, as the other rules do.
fn skipping_shadowed_entries(id: &'static str) -> Mutant {
    Mutant::new(
        format!("{}-skips-shadowed-entries", id.to_lowercase()),
        id,
        move |trial| {
            trial.verdict_with(|rule| {
                (rule.id == id && trial.breaks("HA-002"))
                    .then(|| rule.is_broken_by(&last_of_each_role(&trial.chain)))
            })
        },
    )
}

fn last_of_each_role(chain: &Chain) -> Chain {
    let mut seen = BTreeSet::new();
    let mut chain = chain.clone();
    chain.entries.reverse();
    chain.entries.retain(|entry| seen.insert(entry.slot.role));
    chain
}
