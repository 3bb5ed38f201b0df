//! Each self-check, seen to fail on a weak suite and to pass once the suite is mended.

use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn finds(definition: Value, cases: &[Value], check: &str, words: &str) {
    let ran = Project::new(definition, cases)
        .plumbline(&["check", "suite", "--json"])
        .exits(1)
        .says(words);
    let findings = ran.json()["suites"][0]["findings"].clone();
    assert_eq!(
        findings
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| &finding["check"])
            .collect::<Vec<_>>(),
        [check],
        "{findings}"
    );
}

#[track_caller]
fn passes(definition: Value, cases: &[Value]) {
    Project::new(definition, cases)
        .plumbline(&["check", "suite"])
        .exits(0);
}

fn plain() -> Value {
    case("plain", "a")
}

fn second_clause(changes: Value) -> Value {
    let clause = |id| json!({ "id": id, "level": "must", "text": "A rule." });
    json!({ "clauses": [clause("U-1"), with(clause("U-2"), changes)] })
}

#[test]
fn a_must_needs_a_case_or_a_reason_to_be_excluded() {
    finds(
        second_clause(json!({})),
        &[plain()],
        "clauses",
        "`U-2` is a must with no case",
    );
    finds(
        second_clause(json!({ "excluded": "" })),
        &[plain()],
        "clauses",
        "excluded with no reason",
    );
    finds(
        second_clause(json!({ "excluded": "why" })),
        &[with(plain(), json!({ "clauses": ["U-1", "U-2"] }))],
        "clauses",
        "yet a case cites it",
    );
    passes(
        second_clause(json!({ "excluded": "not observable" })),
        &[plain()],
    );
    passes(second_clause(json!({ "level": "should" })), &[plain()]);
}

#[test]
fn a_capability_needs_a_reason_and_a_case() {
    let deep = |reason| json!({ "capabilities": [{ "id": "deep", "reason": reason }] });
    let needing = [with(plain(), json!({ "requires": ["deep"] }))];
    finds(deep(" "), &needing, "capabilities", "has no reason");
    finds(deep("optional"), &[plain()], "capabilities", "has no case");
    passes(deep("optional"), &needing);
}

#[test]
fn a_profiles_glob_must_match() {
    let including = |glob| json!({ "profiles": [{ "id": "p", "include": [glob] }] });
    finds(
        including("plane*"),
        &[plain()],
        "profiles",
        "matches no case",
    );
    passes(including("plain*"), &[plain()]);
}

#[test]
fn a_digest_must_match_its_bytes() {
    let (of_a, of_capital_a) = (
        "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb",
        "559aead08264d5795d3909718cdd05abd49572e84fe55590eef31a88a08fdffd",
    );
    let pinned = |input, output| {
        [with(
            plain(),
            json!({ "input_sha256": input, "expect": { "output": "A", "sha256": output } }),
        )]
    };
    finds(
        json!({}),
        &pinned(of_capital_a, of_capital_a),
        "digests",
        "`input_sha256` does not match",
    );
    finds(
        json!({}),
        &pinned(of_a, of_a),
        "digests",
        "`sha256` does not match",
    );
    passes(json!({}), &pinned(of_a, of_capital_a));
}

#[test]
fn a_limit_needs_a_case_on_each_side() {
    let limit = || json!({ "limits": [{ "id": "size", "value": 8 }] });
    let at = |case, at| with(case, json!({ "limit": { "id": "size", "at": at } }));
    finds(limit(), &[at(plain(), 8)], "limits", "no case at N+1");
    finds(
        limit(),
        &[at(plain(), 7), at(refusal("over", "a"), 9)],
        "limits",
        "no case at N that",
    );
    finds(
        limit(),
        &[at(plain(), 8), at(case("over", "aa"), 9)],
        "limits",
        "N+1 that may be refused",
    );
    passes(limit(), &[at(plain(), 8), at(refusal("over", "aa"), 9)]);
}

#[test]
fn a_canary_must_be_planted_forbidden_and_not_expected() {
    let planted = |input, expect| {
        [with(
            plain(),
            json!({ "canaries": ["s3cret"], "input": input, "expect": expect }),
        )]
    };
    finds(
        json!({}),
        &planted("clean", json!({ "output": "", "forbidden": ["s3cret"] })),
        "canaries",
        "planted nowhere",
    );
    finds(
        json!({}),
        &planted("a s3cret", json!({ "output": "" })),
        "canaries",
        "not asserted absent",
    );
    finds(
        json!({}),
        &planted(
            "a s3cret",
            json!({ "output": "A s3cret", "forbidden": ["s3cret"] }),
        ),
        "canaries",
        "own expectation",
    );
    passes(
        json!({}),
        &planted(
            "a s3cret",
            json!({ "output": "A", "forbidden": ["s3cret"] }),
        ),
    );
}

#[test]
fn a_refusal_needs_an_accepted_neighbour() {
    let lonely = "no accepted neighbour";
    let either = with(
        plain(),
        json!({ "expect": { "one_of": [{ "output": "A" }, { "rejected": true }] } }),
    );
    let deep = json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] });
    finds(json!({}), &[refusal("no", "a")], "neighbours", lonely);
    finds(
        json!({}),
        &[refusal("no", "a"), either],
        "neighbours",
        lonely,
    );
    finds(
        second_clause(json!({})),
        &[
            refusal("no", "a"),
            with(plain(), json!({ "clauses": ["U-2"] })),
        ],
        "neighbours",
        lonely,
    );
    finds(
        deep,
        &[
            refusal("no", "a"),
            with(plain(), json!({ "requires": ["deep"] })),
        ],
        "neighbours",
        lonely,
    );
    passes(json!({}), &[refusal("no", "a"), plain()]);
}
