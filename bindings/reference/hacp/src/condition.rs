//! The conditions under which a rule fails.

use std::cmp::Ordering;

use serde_json::Value;

use crate::chain::{At, Chain, Part};
use crate::digest;
use crate::time::{Instant, Timestamp};

#[derive(Clone, Copy)]
pub enum Condition {
    Absent(Part),
    Is(At, &'static str),
    IsNot(At, &'static str),
    /// An absent value differs from any present one.
    Differ(At, At),
    /// An absent digest differs from everything.
    DigestsDiffer(At, At),
    /// Both are present, and equal.
    Shared(At, At),
    /// The first has an item that the second lacks.
    NotWithin(At, At),
    /// Both are numbers, in this relation.
    Numbers(At, fn(Ordering) -> bool, At),
    /// Both are orderable timestamps, in this relation.
    Instants(At, fn(Ordering) -> bool, At),
    /// Present, but not an orderable timestamp.
    Unorderable(At),
    When(fn(&Chain) -> bool),
}

impl Condition {
    pub fn holds(self, chain: &Chain) -> bool {
        let both = |left, right| chain.get(left).zip(chain.get(right));
        match self {
            Self::Absent(part) => !chain.has(part),
            Self::Is(member, word) => chain.text(member) == Some(word),
            Self::IsNot(member, word) => chain.text(member) != Some(word),
            Self::Differ(left, right) => !same(chain.get(left), chain.get(right)),
            Self::DigestsDiffer(left, right) => {
                !both(left, right).is_some_and(|(left, right)| digest::equal(left, right))
            }
            Self::Shared(left, right) => {
                both(left, right).is_some_and(|(left, right)| left == right)
            }
            Self::NotWithin(inner, outer) => {
                let allowed = chain.items(outer);
                chain
                    .items(inner)
                    .iter()
                    .any(|item| !allowed.contains(item))
            }
            Self::Numbers(left, relation, right) => both(left, right)
                .and_then(|(left, right)| left.as_f64()?.partial_cmp(&right.as_f64()?))
                .is_some_and(relation),
            Self::Instants(left, relation, right) => both(left, right)
                .and_then(|(left, right)| Some(instant(left)?.cmp(&instant(right)?)))
                .is_some_and(relation),
            Self::Unorderable(member) => chain
                .get(member)
                .is_some_and(|value| instant(value).is_none()),
            Self::When(test) => test(chain),
        }
    }
}

/// Numbers are doubles, so `1` and `1.0` are the same.
fn same(left: Option<&Value>, right: Option<&Value>) -> bool {
    match (left, right) {
        (Some(Value::Number(left)), Some(Value::Number(right))) => left.as_f64() == right.as_f64(),
        _ => left == right,
    }
}

fn instant(value: &Value) -> Option<Instant<'_>> {
    Timestamp::parse(value.as_str()?)?.instant()
}
