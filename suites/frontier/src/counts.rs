//! The limits of CF-V0-023: universes and candidate documents that reach them, and the ceilings in the way.

use plumbline::suite::{Invocation, Scratch, Stop, Subject};

use crate::codec::sha256;
use crate::document::{Facts, Item, ItemKind, TestMode, framed};
use crate::universe::{
    Basis, Hunk, HunkDisposition, Limit, OBLIGATION_PREFIX, Obligation, ObligationDisposition,
    Universe,
};

pub(crate) const CEM_HUNKS: usize = 2048;
pub(crate) const CEM_BASES: usize = 32;
pub(crate) const OCM_OBLIGATIONS: usize = 256;
pub(crate) const OCM_REFERENCES: usize = 64;
/// The rows of the longest table of reasons.
pub(crate) const MOST_REASONS: usize = 13;
/// Above the largest document that the other ceilings allow; a self-check holds it to that.
pub(crate) const LARGEST_OUTPUT: usize = 4_000_000;

/// The capability that it takes to reach a count, when a ceiling of the inputs stops short of it.
pub(crate) fn ceiling(limit: Limit, count: usize) -> Option<&'static str> {
    let (most, capability) = match limit {
        Limit::HunkItems => (CEM_HUNKS, "past-cem-hunk-ceiling"),
        Limit::ChangeItems | Limit::TestItems => (OCM_OBLIGATIONS, "past-ocm-obligation-ceiling"),
        Limit::TotalItems => (CEM_HUNKS + 2 * OCM_OBLIGATIONS, "past-per-kind-limits"),
        Limit::RelatedIds => (OCM_REFERENCES, "past-ocm-reference-ceiling"),
        Limit::Reasons => (MOST_REASONS, "reason-union-beyond-algebra"),
        Limit::OutputBytes => (LARGEST_OUTPUT, "past-largest-document"),
    };
    (count > most).then_some(capability)
}

/// Spells out the hunks and obligations of a universe that is declared by a count, and gives its items.
pub(crate) fn expand(universe: &mut Universe, limit: Limit, count: usize) -> Vec<Item> {
    let (unknown, linked, claims) = match limit {
        Limit::HunkItems => (count, 0, 0),
        Limit::TotalItems => (
            count.saturating_sub(2 * OCM_OBLIGATIONS + 1),
            OCM_OBLIGATIONS,
            1,
        ),
        Limit::RelatedIds => (0, 1, count),
        _ => (0, count, 1),
    };
    universe.hunks = (0..unknown)
        .map(|at| Hunk {
            id: format!("h{at}"),
            disposition: HunkDisposition::Unknown,
            ..Hunk::default()
        })
        .collect();
    let mut items: Vec<Item> = universe
        .hunks
        .iter()
        .map(|hunk| unknown_hunk(&hunk.id))
        .collect();
    if linked == 0 {
        let id = obligation_id(0);
        items.push(item(
            ItemKind::Change,
            &id,
            "OBLIGATION_UNASSESSED",
            Vec::new(),
            "LINK_OBLIGATION",
        ));
        universe.obligations = vec![Obligation {
            id,
            disposition: ObligationDisposition::Unknown,
            ..Obligation::default()
        }];
        return items;
    }
    // Obligations can link only a supported hunk. To reach the total, that one must stay open too.
    let basis = if limit == Limit::TotalItems {
        Basis::Unrelated
    } else {
        Basis::Qualifying
    };
    universe.hunks.push(Hunk {
        id: "linked".to_owned(),
        bases: vec![basis],
        ..Hunk::default()
    });
    if basis == Basis::Unrelated {
        items.push(item(
            ItemKind::Hunk,
            "linked",
            "INSUFFICIENT_LEXICAL_SUPPORT",
            vec!["linked.e1".to_owned()],
            "NARROW_OR_REPLACE_BASIS",
        ));
    }
    let obligation = |at| Obligation {
        id: obligation_id(at),
        hunk_ids: vec!["linked".to_owned()],
        claim_ids: (0..claims).map(|claim| format!("c{at}-{claim}")).collect(),
        ..Obligation::default()
    };
    universe.obligations = (0..linked).map(obligation).collect();
    items.extend(
        universe
            .obligations
            .iter()
            .map(|obligation| unwitnessed(&obligation.id, obligation.hunk_ids.clone())),
    );
    items.extend(
        universe
            .obligations
            .iter()
            .map(|obligation| unmatched(&obligation.id, obligation.claim_ids.clone())),
    );
    items
}

/// Hands the verifier a sealed document that has one kind of item only, so that no other limit can trip.
pub(crate) fn check_candidate(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let (limit, count) = Universe::of(subject.case())?
        .count()?
        .ok_or_else(|| Stop::unverifiable("the case declares no count"))?;
    let symbols = |prefix: &str, count: usize| {
        (0..count)
            .map(|at| format!("{prefix}{at}"))
            .collect::<Vec<_>>()
    };
    let items: Vec<Item> = match limit {
        Limit::HunkItems => symbols("hunk", count)
            .iter()
            .map(|hunk| unknown_hunk(hunk))
            .collect(),
        Limit::ChangeItems => (0..count)
            .map(|at| unwitnessed(&obligation_id(at), symbols("hunk", 1)))
            .collect(),
        Limit::TestItems => (0..count)
            .map(|at| unmatched(&obligation_id(at), symbols("claim", 1)))
            .collect(),
        Limit::RelatedIds => vec![unmatched(&obligation_id(0), symbols("claim", count))],
        _ => {
            return Err(Stop::unverifiable(
                "no candidate document reaches this limit alone",
            ));
        }
    };
    let ids = ["hunk", "claim"].into_iter().flat_map(|prefix| {
        symbols(prefix, count)
            .into_iter()
            .map(move |symbol| (prefix, symbol))
    });
    let facts = Facts::invented(
        ids.map(|(prefix, symbol)| {
            (
                symbol.clone(),
                format!("{prefix}:sha256:{}", sha256(symbol)),
            )
        })
        .collect(),
    );
    let candidate = framed(&facts.document(&items, TestMode::Static)?);

    let scratch = Scratch::new()?;
    let outcome =
        subject.run(Invocation::new(scratch.path(), ["verify"]).input(candidate.clone()))?;
    subject.judge(subject.case().expect(), &outcome)?;
    if outcome.exit == Some(2) {
        Ok(())
    } else {
        Stop::unless_equal("stdout", candidate, outcome.stdout)
    }
}

fn obligation_id(at: usize) -> String {
    format!("{OBLIGATION_PREFIX}{:03}", at + 1)
}

fn unknown_hunk(hunk: &str) -> Item {
    item(
        ItemKind::Hunk,
        hunk,
        "HUNK_NO_EVIDENCE",
        Vec::new(),
        "SUPPLY_HUNK_BASIS",
    )
}

fn unwitnessed(obligation: &str, hunks: Vec<String>) -> Item {
    item(
        ItemKind::Change,
        obligation,
        "NO_MATERIAL_CHANGE_WITNESS",
        hunks,
        "LINK_MATERIAL_HUNK",
    )
}

fn unmatched(obligation: &str, claims: Vec<String>) -> Item {
    item(
        ItemKind::Test,
        obligation,
        "TEST_NOT_MATCHED",
        claims,
        "SUPPLY_TEST_OBSERVATION",
    )
}

fn item(kind: ItemKind, subject: &str, reason: &str, related: Vec<String>, action: &str) -> Item {
    let authority = match kind {
        ItemKind::Test => "CALLER_REPORTED",
        _ if related.is_empty() => "NONE",
        _ => "PRODUCER_DECLARED",
    };
    let [subject, reason, authority, resolution, action] =
        [subject, reason, authority, "ACTIONABLE", action].map(str::to_owned);
    Item {
        kind,
        subject,
        reasons: vec![reason],
        related,
        authority,
        resolution,
        action,
    }
}
