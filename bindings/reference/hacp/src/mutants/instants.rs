//! Mutants that misread timestamps.

use super::{Mutant, row};
use crate::chain::{At, Chain, P};
use crate::condition::Condition::{self, Instants, Unorderable};
use crate::rules::Rule;
use crate::time::{Instant, Offset, Timestamp};

pub fn all() -> Vec<Mutant> {
    vec![
        misreading("time-cut-to-milliseconds", "HA-TIME", |stamp| {
            cut_fraction(stamp, 3)
        }),
        misreading("time-cut-to-nanoseconds", "HA-TIME", |stamp| {
            cut_fraction(stamp, 9)
        }),
        misreading("time-ignores-offsets", "HA-TIME", |stamp| {
            if let Offset::Minutes(minutes) = &mut stamp.offset {
                *minutes = 0;
            }
        }),
        misreading("ha-006-orders-leap-seconds", "HA-006", |stamp| {
            if stamp.second == Some(60) && stamp.is_well_formed() {
                stamp.second = Some(59);
            }
        }),
        Mutant::replacing("HA-006", "orders-response-time", |chain| {
            row("HA-006").is_broken_by(chain) || Unorderable(At(P, "createdAt")).holds(chain)
        }),
    ]
}

/// Applies `distort` to each timestamp before a rule orders it.
fn misreading(name: &str, breaks: &'static str, distort: fn(&mut Timestamp)) -> Mutant {
    Mutant::new(name, breaks, move |trial| {
        let chain = &trial.chain;
        let instant = |member| distorted_instant(chain, member, distort);
        let holds = |condition: &Condition| match *condition {
            Instants(left, relation, right) => instant(left)
                .zip(instant(right))
                .is_some_and(|(left, right)| relation(left.cmp(&right))),
            Unorderable(member) => chain.get(member).is_some() && instant(member).is_none(),
            other => other.holds(chain),
        };
        trial.verdict_with(|rule| reads_time(rule).then(|| rule.fails_when.iter().any(holds)))
    })
}

fn reads_time(rule: &Rule) -> bool {
    matches!(rule.fails_when, [Instants(..) | Unorderable(_), ..])
}

fn distorted_instant(
    chain: &Chain,
    member: At,
    distort: fn(&mut Timestamp),
) -> Option<Instant<'_>> {
    let mut stamp = Timestamp::parse(chain.text(member)?)?;
    distort(&mut stamp);
    stamp.instant()
}

fn cut_fraction(stamp: &mut Timestamp, digits: usize) {
    stamp.fraction = stamp.fraction.get(..digits).unwrap_or(stamp.fraction);
}
