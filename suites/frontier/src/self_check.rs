//! Self-checks of the fixtures. The framework's own cover the matrix rows, limits, canaries and capabilities.

use std::collections::BTreeSet;

use plumbline::suite::{Case, LoadedSuite, Seam, Symbols};

use crate::counts::{
    CEM_BASES, CEM_HUNKS, LARGEST_OUTPUT, MOST_REASONS, OCM_OBLIGATIONS, OCM_REFERENCES,
};
use crate::document::{Expected, Facts, Item, ItemKind, Outcome, TestMode, framed, true_id};
use crate::universe::{Candidate, Limit, ObligationDisposition, Universe, spell};
use crate::{codec, counts};

const CANARY_PLACES: usize = 6;

pub(crate) fn check(suite: &LoadedSuite) -> Vec<String> {
    let cases = suite.cases().to_vec();
    let runner_cases = cases.iter().filter(|case| case.seam() == Seam::Runner);
    let fixtures: Vec<_> = runner_cases
        .filter_map(|case| {
            Some(Fixture {
                suite,
                case,
                universe: Universe::of(case).ok()?,
                expected: Expected::of(case).ok()?,
            })
        })
        .collect();
    let mut faults = Vec::new();
    for fixture in &fixtures {
        let found = [
            fixture.intent_items(),
            fixture.envelope(),
            fixture.canaries(),
            fixture.limit(),
            fixture.seal(),
        ];
        faults.extend(
            found
                .into_iter()
                .flatten()
                .map(|fault| format!("case `{}`: {fault}", fixture.case.id())),
        );
    }
    let places: BTreeSet<_> = fixtures
        .iter()
        .flat_map(|fixture| &fixture.universe.canaries)
        .map(|canary| canary.place)
        .collect();
    if places.len() < CANARY_PLACES {
        faults.push(format!(
            "canaries are planted in only {} of the {CANARY_PLACES} places",
            places.len()
        ));
    }
    let reasons = fixtures
        .iter()
        .flat_map(|fixture| &fixture.expected.items)
        .filter(|item| item.kind == ItemKind::Test)
        .flat_map(|item| &item.reasons);
    if reasons.collect::<BTreeSet<_>>().len() != MOST_REASONS {
        faults.push(format!(
            "the fixtures do not use just {MOST_REASONS} test reasons, the ceiling that justifies a skip"
        ));
    }
    if largest_document() > LARGEST_OUTPUT {
        faults.push(format!(
            "real inputs can give {} bytes, so the ceiling that justifies a skip no longer holds",
            largest_document()
        ));
    }
    faults
}

struct Fixture<'a> {
    suite: &'a LoadedSuite,
    case: &'a Case,
    universe: Universe,
    expected: Expected,
}

impl Fixture<'_> {
    /// CF-V0-011 to 013.
    fn intent_items(&self) -> Option<String> {
        if self.expected.outcome != Outcome::Result
            || self.universe.candidate.is_some()
            || self.expected.item_count.is_some()
        {
            return None;
        }
        if self.universe.obligations.is_empty() {
            return Some("a result needs an obligation; add one that is `unassessed`".to_owned());
        }
        let count = |id: &str, kind| {
            self.expected
                .items
                .iter()
                .filter(|item| item.kind == kind && item.subject == id)
                .count()
        };
        let wrong = self.universe.obligations.iter().find(|obligation| {
            let tests = usize::from(obligation.disposition == ObligationDisposition::Linked);
            (
                count(&obligation.id, ItemKind::Change),
                count(&obligation.id, ItemKind::Test),
            ) != (1, tests)
        });
        wrong.map(|obligation| {
            format!(
                "`{}` needs one change item, and one test item only if it is linked",
                obligation.id
            )
        })
    }

    /// CF-V0-022.
    fn envelope(&self) -> Option<String> {
        let allowed = self.case.expect().with_alternatives();
        let envelopes: Vec<_> = allowed
            .filter_map(|expect| self.suite.bytes(expect.stderr()?))
            .filter(|stderr| !stderr.is_empty())
            .collect();
        let of_code = |code: &String| {
            format!("{{\"code\":\"{code}\",\"profile\":\"frontier-error/0\"}}\n").into_bytes()
        };
        let known = |envelope: &Vec<u8>| {
            self.suite
                .definition()
                .codes()
                .iter()
                .any(|code| of_code(code) == *envelope)
        };
        if !envelopes.iter().all(known)
            || (self.expected.outcome == Outcome::Error && envelopes.is_empty())
        {
            return Some("its stderr is not the envelope of a listed code".to_owned());
        }
        let digest = self.expected.envelope_sha256.as_ref()?;
        (envelopes.first().map(codec::sha256).as_ref() != Some(digest))
            .then(|| "`envelopeSha256` is not that of its envelope".to_owned())
    }

    fn canaries(&self) -> Option<String> {
        let planted = self.universe.canaries.iter().map(|canary| &canary.value);
        (!planted.eq(self.case.canaries()))
            .then(|| "`canaries` must list just what the universe plants".to_owned())
    }

    fn limit(&self) -> Option<String> {
        let driven = self
            .universe
            .count()
            .ok()?
            .filter(|_| !self.universe.probes_ceiling);
        let marked = self
            .case
            .limit()
            .map(|probe| (probe.id.clone(), probe.at as usize));
        if driven.map(|(limit, count)| (spell(limit), count)) != marked {
            return Some("`limit` must say what `counts` does".to_owned());
        }
        // A count beyond real inputs may skip only while a case shows that the inputs refuse it.
        let (limit, count) = driven.filter(|_| self.universe.candidate.is_none())?;
        let probed = |other: &Case| {
            Universe::of(other).is_ok_and(|other| {
                other.probes_ceiling
                    && other.count().ok().flatten().is_some_and(|(limit, at)| {
                        at == count && counts::ceiling(limit, at).is_some()
                    })
            })
        };
        let of_inputs = matches!(
            limit,
            Limit::HunkItems | Limit::ChangeItems | Limit::TestItems | Limit::RelatedIds
        );
        let unprobed = of_inputs
            && counts::ceiling(limit, count).is_some()
            && !self.suite.cases().iter().any(|case| probed(&case));
        unprobed.then(|| "no case probes the ceiling that justifies its skip".to_owned())
    }

    /// With a fresh id, only the rule under test can refuse a tampered document.
    fn seal(&self) -> Option<String> {
        let document = codec::parse(&self.suite.bytes(self.case.input()?)?).ok()?;
        let sealed = true_id(&document).as_deref() == document["id"].as_str();
        (sealed != (self.universe.candidate? == Candidate::Sealed))
            .then(|| "its document's `id` is not as `candidate` says".to_owned())
    }
}

/// The size of a document that has every item which the ceilings allow, each as long as it can be.
/// LRF allows 8,192 edges in all, of which one for each evidence or hunk id in an item.
fn largest_document() -> usize {
    const LRF_EDGES: usize = 8192;
    const TCQ_EDGES: usize = 512;
    const LONGEST_WORD: usize = 32;
    const LONGEST_PATH: usize = 512;
    let id = format!("evidence:sha256:{}", "0".repeat(64));
    let facts = Facts::invented(Symbols::from([(id.clone(), id.clone())]));
    let size = |items: &[Item]| {
        facts
            .document(items, TestMode::Dynamic)
            .map_or(usize::MAX, |document| framed(&document).len())
    };
    let item = |reasons: usize| {
        let word = || "W".repeat(LONGEST_WORD);
        let item = Item {
            kind: ItemKind::Change,
            subject: id.clone(),
            reasons: vec![word(); reasons],
            related: Vec::new(),
            authority: word(),
            resolution: word(),
            action: word(),
        };
        size(&[item]) - size(&[]) + 2
    };
    let related =
        (CEM_HUNKS * CEM_BASES + OCM_OBLIGATIONS * OCM_REFERENCES).min(LRF_EDGES) + TCQ_EDGES;
    size(&[])
        + 2 * LONGEST_PATH
        + CEM_HUNKS * item(5)
        + OCM_OBLIGATIONS * (item(1) + item(MOST_REASONS))
        + related * (id.len() + 3)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    type Change = fn(&mut Value) -> bool;

    /// The suite's own findings once each case whose id holds `part` is changed, or dropped if `change` says so.
    fn findings(part: &str, change: Change) -> String {
        let mut suite = crate::SUITE.load(&Default::default()).unwrap();
        let mut cases = suite.cases().to_vec();
        cases.retain_mut(|case| {
            let mut written = json!(case);
            let is_kept = !case.id().contains(part) || change(&mut written);
            *case = serde_json::from_str(&written.to_string()).unwrap();
            is_kept
        });
        suite.set_cases(cases).unwrap();
        [crate::vectors::check(&suite), check(&suite)]
            .concat()
            .join("\n")
    }

    fn set(place: &mut Value, value: Value) -> bool {
        *place = value;
        true
    }

    #[test]
    fn the_suite_has_the_84_fixtures_of_29_rows_and_no_finding() {
        let suite = crate::SUITE.load(&Default::default()).unwrap();
        let rows: Vec<_> = suite
            .cases()
            .ids()
            .filter_map(|id| id.strip_prefix("fixture/")?.split('-').next())
            .collect();
        let sizes: Vec<_> = rows.chunk_by(PartialEq::eq).map(<[_]>::len).collect();
        assert_eq!(
            sizes,
            [
                3, 2, 5, 6, 1, 1, 3, 3, 1, 1, 2, 1, 4, 1, 2, 1, 4, 1, 2, 2, 2, 4, 1, 2, 8, 2, 4,
                14, 1
            ]
        );
        assert_eq!(findings("", |_| true), "");
    }

    #[test]
    fn each_self_check_can_fail() {
        let rows: [(&str, Change, &str); 13] = [
            ("codec/bom", |_| false, "edge `bom` has no vector"),
            (
                "codec/key-order/",
                |case| set(&mut case["expect"], json!({ "output": "{}" })),
                "the suite's codec gives",
            ),
            (
                "codec/bom",
                |case| set(&mut case["declared"]["label"], json!("syntax")),
                "the suite's codec gives Err(\"bom\")",
            ),
            (
                "identity/item/hunk",
                |case| set(&mut case["expect"]["value"], json!("x")),
                "the suite's codec gives",
            ),
            (
                "fixture/05",
                |case| set(&mut case["expect"]["custom"]["items"], json!([])),
                "needs one change item",
            ),
            (
                "fixture/29",
                |case| set(&mut case["declared"]["obligations"], json!([])),
                "a result needs an obligation",
            ),
            (
                "fixture/04",
                |case| set(&mut case["expect"]["stderr"], json!("no\n")),
                "not the envelope",
            ),
            (
                "fixture/04",
                |case| set(&mut case["expect"]["custom"]["envelopeSha256"], json!("0")),
                "`envelopeSha256`",
            ),
            (
                "fixture/27",
                |case| set(&mut case["canaries"], json!([])),
                "just what the universe plants",
            ),
            (
                "",
                |case| case["canaries"].is_null(),
                "only 0 of the 6 places",
            ),
            (
                "fixture/28",
                |case| set(&mut case["limit"], Value::Null),
                "`limit` must say",
            ),
            ("ceilings/", |_| false, "no case probes the ceiling"),
            (
                "fixture/22",
                |case| set(&mut case["declared"]["candidate"], json!("unsealed")),
                "is not as `candidate` says",
            ),
        ];
        for (part, change, complaint) in rows {
            assert!(findings(part, change).contains(complaint), "{complaint}");
        }
    }

    #[test]
    fn a_word_outside_the_vocabulary_stops_the_suite_from_loading() {
        let mut suite = crate::SUITE.load(&Default::default()).unwrap();
        let mut cases = suite.cases().to_vec();
        cases
            .iter_mut()
            .find(|case| case.id().starts_with("fixture/05"))
            .unwrap()
            .declared_mut()["sidecar"] = json!("lost");
        suite.set_cases(cases).unwrap();
        assert!(
            crate::derive_needs(&mut suite, &Default::default())
                .unwrap_err()
                .to_string()
                .contains("unknown variant `lost`")
        );
    }
}
