//! The codec and the id function.

use plumbline_frontier_reference::{Rejection, canonicalize, identify};

pub const RESPELLED: [(&str, &str); 5] = [
    (
        " { \"b\" : [ true , null ] , \"ab\" : { } , \"a\" : [ ] }\n",
        r#"{"a":[],"ab":{},"b":[true,null]}"#,
    ),
    (
        r#"{"\ud83d\ude00":"","\uE000":""}"#,
        "{\"\u{E000}\":\"\",\"\u{1F600}\":\"\"}",
    ),
    (r#""\t\n\u001F\"\\""#, r#""\u0009\u000a\u001f\"\\""#),
    (r#""\/\u007f\u2028""#, "\"/\u{7F}\u{2028}\""),
    ("false", "false"),
];

pub const REFUSED: [(&[u8], &str); 16] = [
    (br#"[{"a":"","\u0061":""}]"#, "duplicate-key"),
    (b"\"\xE2\x82\"", "invalid-utf8"),
    (b"\xEF\xBB\xBF{}", "bom"),
    (br#""\ud800""#, "unpaired-surrogate"),
    (br#""\udc00\ud800""#, "unpaired-surrogate"),
    (br#""\ud800\u0041""#, "unpaired-surrogate"),
    (b"[1]", "number-forbidden"),
    (b"-0.5", "number-forbidden"),
    (b"", "syntax"),
    (b"\"\t\"", "syntax"),
    (b"{}{}", "syntax"),
    (b"[null,]", "syntax"),
    (b"[,null]", "syntax"),
    (br#"{"a":null,}"#, "syntax"),
    (br#""\u+123""#, "syntax"),
    (br#""\x""#, "syntax"),
];

#[test]
fn any_spelling_becomes_the_canonical_one() {
    for (input, canonical) in RESPELLED {
        assert_eq!(
            canonicalize(input.as_bytes()).unwrap(),
            canonical.as_bytes(),
            "{input}"
        );
    }
}

#[test]
fn each_rejection_has_its_label() {
    for (input, label) in REFUSED {
        assert_eq!(
            canonicalize(input).unwrap_err().label(),
            label,
            "{}",
            input.escape_ascii()
        );
    }
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(canonicalize(nested(512).as_bytes()).is_ok());
    assert_eq!(
        canonicalize(nested(100_000).as_bytes()),
        Err(Rejection::Syntax)
    );
}

#[test]
fn only_a_canonical_preimage_of_a_known_kind_has_an_id() {
    assert_eq!(identify("item", b"{}\n"), Err(Rejection::Noncanonical));
    assert_eq!(identify("item", b"[0]"), Err(Rejection::NumberForbidden));
    assert_eq!(identify("hunk", b"{}"), Err(Rejection::UnknownKind));
}
