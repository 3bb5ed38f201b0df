//! The edges of each member type.

use serde_json::{Value, json};

use crate::fixture::*;

fn check(member: Member, accepted: &[Value], refused: &[Value]) {
    let chain = stop();
    for (values, expected) in [(accepted, &[][..]), (refused, &[SCHEMA])] {
        for value in values {
            assert_eq!(
                chain.clone().with(member, value.clone()).codes(),
                expected,
                "{value}"
            );
        }
    }
}

#[test]
fn ids_follow_ecmascript_whitespace() {
    let accepted = ["a", "a b\tc", "\u{85}a\u{85}"];
    let refused = [
        "",
        " a",
        "a\t",
        "\u{a0}a",
        "a\u{feff}",
        "a\nb",
        "a\rb",
        "a\u{2028}b",
        "a\u{2029}b",
    ];
    check(
        (S, "/stopId"),
        &accepted.map(Value::from),
        &refused.map(Value::from),
    );
}

#[test]
fn lengths_count_code_points() {
    let text = |length| Value::from("😀".repeat(length));
    for (member, max) in [
        ((S, "/stopId"), 256),
        ((S, "/minimalCorrection"), 4096),
        ((D, "/authenticationContext/authEventRef"), 2048),
    ] {
        check(member, &[text(1), text(max)], &[text(0), text(max + 1)]);
    }
    check(
        (S, "/evidenceRefs"),
        &[json!([text(1024)])],
        &[json!([text(1025)])],
    );
}

#[test]
fn sets_hold_distinct_strings() {
    let refused = [
        json!([]),
        json!([""]),
        json!(["a", "b", "a"]),
        json!([1]),
        json!("a"),
    ];
    check((S, "/evidenceRefs"), &[json!(["a", "A", " "])], &refused);
}

#[test]
fn counts_are_whole_however_written() {
    check(
        (T, "/loopPolicy/ceiling"),
        &[json!(2.0), json!(1e30)],
        &[json!(1.5), json!("2")],
    );
    check((T, "/loopPolicy/counter"), &[json!(0)], &[json!(-1)]);
}

#[test]
fn constants_admit_nothing_else() {
    check(
        (T, "/loopPolicy/claimAttemptLimit"),
        &[json!(1.0)],
        &[json!(2), json!(true)],
    );
    check(
        (S, "/successorWorkBegan"),
        &[json!(false)],
        &[json!(true), json!(0)],
    );
    check((F, "/severity"), &[json!("blocker")], &[json!("Blocker")]);
}
