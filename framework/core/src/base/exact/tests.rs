use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::base::json::Document;
use crate::base::seeded;

fn difference(expected: &str, observed: &str) -> Option<String> {
    let [expected, observed] = [expected, observed].map(|text| Json::read(text).unwrap());
    let found = first_difference(Some(&expected), Some(&observed));
    let is_alike = expected.spelled(Spelling::ByValue) == observed.spelled(Spelling::ByValue);
    assert_eq!(found.is_none(), is_alike);
    found.map(|difference| difference.to_string())
}

#[test]
fn values_are_the_same_however_they_are_spelled() {
    for (a, b) in [
        ("1", "1.0"),
        ("100", "1e2"),
        ("0.015", "1.50E-2"),
        ("0", "-0.0e7"),
        ("1e400", "10e399"),
        (r#""é/😀""#, r#""\u00e9\/\ud83d\ude00""#),
        (r#"{"a":1,"b":[]}"#, r#"{ "\u0062": [ ], "a": 1 }"#),
    ] {
        assert_eq!(difference(a, b), None, "{a} {b}");
    }
}

#[test]
fn the_first_place_that_differs_is_named() {
    for (a, b, said) in [
        (
            "9007199254740993",
            "9007199254740992",
            "at the top: expected 9007199254740993, got 9007199254740992",
        ),
        (
            "[0.1]",
            "[0.10000000000000001]",
            "at `/0`: expected 0.1, got 0.10000000000000001",
        ),
        ("1", "true", "at the top: expected 1, got true"),
        ("1", "-1", "at the top: expected 1, got -1"),
        ("1", r#""1e0""#, r#"at the top: expected 1, got "1e0""#),
        (
            r#""\ud800""#,
            r#""\ud801""#,
            r#"at the top: expected "\ud800", got "\ud801""#,
        ),
        ("[]", "{}", "at the top: expected [], got {}"),
        (
            r#"{"a/b":{"c":null}}"#,
            r#"{"a/b":{}}"#,
            "at `/a~1b/c`: expected null, got nothing",
        ),
        (
            r#"{"a":1}"#,
            r#"{"a":1,"a":1}"#,
            "at `/a`: expected nothing, got 1",
        ),
        ("[1]", "[1,2]", "at `/1`: expected nothing, got 2"),
    ] {
        assert_eq!(difference(a, b).as_deref(), Some(said));
    }
}

#[test]
fn only_the_outermost_order_is_free_and_each_item_counts() {
    let stranger = |a, b| first_stranger(&Json::read(a).unwrap(), &Json::read(b).unwrap());
    assert_eq!(stranger("[1,[2,3],1]", "[[2,3],1.0,1]"), None);
    let missing = stranger("[[2,3]]", "[[3,2]]").unwrap();
    assert_eq!(missing, "at `/0`: expected [2,3], which is missing");
    let extra = stranger("[1]", "[1,1]").unwrap();
    assert_eq!(extra, "at `/1`: got 1, which is one too many");
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Json::read(&nested(256)).is_ok());
    let fault = Json::read(&nested(100_000)).unwrap_err();
    assert!(fault.to_string().contains("limit of 256"));
}

fn value() -> impl Strategy<Value = Value> {
    let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let leaf = prop_oneof![
        any::<Option<bool>>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn it_agrees_with_serde_json_on_what_that_holds_exactly(a in value(), b in value()) {
        let pretty = format!("{a:#}");
        prop_assert_eq!(pretty.parse::<Json>().unwrap().to_string(), a.to_string());
        prop_assert_eq!(difference(&pretty, &b.to_string()).is_none(), a == b);
        let file = format!("[{pretty}]");
        let document = Document::new("file", file.as_bytes()).unwrap();
        let json = document.value().unwrap();
        prop_assert_eq!(document.typed::<[Json; 1]>(&json).unwrap(), [Json::of(&a).unwrap()]);
        prop_assert_eq!(document.typed::<[Value; 1]>(&json).unwrap(), [a]);
    }
}
