//! What `canonicalize` writes, and what it refuses.

use plumbline_jcs_reference::canonicalize;

fn canonical(input: &str) -> String {
    String::from_utf8(canonicalize(input.as_bytes()).unwrap()).unwrap()
}

#[track_caller]
fn assert_refused(input: impl AsRef<[u8]>, offset: usize, reason: &str) {
    let error = canonicalize(input.as_ref()).unwrap_err();
    let message = error.to_string();
    assert_eq!(error.offset(), offset, "{message}");
    assert!(
        message.starts_with(&format!("at byte {offset}: ")),
        "{message}"
    );
    assert!(message.contains(reason), "{message}");
}

#[test]
fn whitespace_goes_and_literals_stay() {
    assert_eq!(
        canonical(" [\tnull ,\r\ntrue, false, { }, [ ] ] "),
        "[null,true,false,{},[]]"
    );
}

#[test]
fn only_controls_quote_and_backslash_are_escaped() {
    assert_eq!(
        canonical(r#""\u0008\u0009\u000A\u000C\u000D\u0000\u001F\u0022\u005C\b\t\n\f\r""#),
        r#""\b\t\n\f\r\u0000\u001f\"\\\b\t\n\f\r""#
    );
    assert_eq!(
        canonical(r#""\/\u007f\u2028e\u0301\uD83D\uDE00\ufdcf\ufdf0\ufffd\ufeff""#),
        "\"/\u{7f}\u{2028}e\u{301}\u{1f600}\u{fdcf}\u{fdf0}\u{fffd}\u{feff}\""
    );
}

#[test]
fn names_sort_by_utf16_unit_at_every_depth() {
    assert_eq!(
        canonical(r#"{"\ue000":1,"\ud800\udc00":2,"aa":[2,1,{"b":0,"B":0}],"a":4,"\n":5,"":6}"#),
        "{\"\":6,\"\\n\":5,\"a\":4,\"aa\":[2,1,{\"B\":0,\"b\":0}],\"\u{10000}\":2,\"\u{e000}\":1}"
    );
}

#[test]
fn numbers_print_as_in_appendix_b() {
    for (bits, expected) in [
        (0x0000000000000000, "0"),
        (0x8000000000000000, "0"),
        (0x0000000000000001, "5e-324"),
        (0x8000000000000001, "-5e-324"),
        (0x7fefffffffffffff, "1.7976931348623157e+308"),
        (0xffefffffffffffff, "-1.7976931348623157e+308"),
        (0x4340000000000000, "9007199254740992"),
        (0xc340000000000000, "-9007199254740992"),
        (0x4430000000000000, "295147905179352830000"),
        (0x44b52d02c7e14af5, "9.999999999999997e+22"),
        (0x44b52d02c7e14af6, "1e+23"),
        (0x44b52d02c7e14af7, "1.0000000000000001e+23"),
        (0x444b1ae4d6e2ef4e, "999999999999999700000"),
        (0x444b1ae4d6e2ef4f, "999999999999999900000"),
        (0x444b1ae4d6e2ef50, "1e+21"),
        (0x3eb0c6f7a0b5ed8c, "9.999999999999997e-7"),
        (0x3eb0c6f7a0b5ed8d, "0.000001"),
        (0x41b3de4355555553, "333333333.3333332"),
        (0x41b3de4355555554, "333333333.33333325"),
        (0x41b3de4355555555, "333333333.3333333"),
        (0x41b3de4355555556, "333333333.3333334"),
        (0x41b3de4355555557, "333333333.33333343"),
        (0xbecbf647612f3696, "-0.0000033333333333333333"),
        (0x43143ff3c1cb0959, "1424953923781206.2"),
    ] {
        assert_eq!(
            canonical(&format!("{:.30e}", f64::from_bits(bits))),
            expected
        );
        assert_eq!(canonical(expected), expected);
    }
}

#[test]
fn numbers_round_to_the_nearest_double() {
    assert_eq!(
        canonical("[9007199254740993,9007199254740993.000000000000000000001,3e-324,-1e-400]"),
        "[9007199254740992,9007199254740994,5e-324,0]"
    );
    assert_eq!(
        canonical("[0e99999999999999999999,1e-99999999999999999999,1E+02]"),
        "[0,0,100]"
    );
}

#[test]
fn a_long_run_of_zeros_cancels_a_huge_exponent() {
    let zeros = "0".repeat(700_000);
    assert_eq!(
        canonical(&format!("[0.{zeros}1e700001,1{zeros}e-700000]")),
        "[1,1]"
    );
}

#[test]
fn malformed_text_is_refused_at_the_fault() {
    for (input, offset, reason) in [
        ("", 0, "a value"),
        ("\u{feff}1", 0, "byte order mark"),
        ("\u{c}1", 0, "a value"),
        ("NaN", 0, "a value"),
        ("tru", 0, "a value"),
        ("+1", 0, "a value"),
        (".5", 0, "a value"),
        ("-Infinity", 1, "a digit"),
        ("1.", 2, "a digit"),
        ("1e+", 3, "a digit"),
        ("-01", 1, "leading zero"),
        ("1 2", 2, "text after"),
        ("[1,]", 3, "a value"),
        ("[,1]", 1, "a value"),
        ("[1}", 2, "`,` or `]`"),
        ("{a:1}", 1, "a string"),
        (r#"{"a" 1}"#, 5, "`:`"),
        (r#"{"a":1,}"#, 7, "a string"),
        ("\"é", 3, "closing quote"),
        ("\"\u{1f}\"", 1, "raw control"),
        (r#""\é""#, 1, "invalid escape"),
        (r#""\u+123""#, 1, "invalid escape"),
    ] {
        assert_refused(input, offset, reason);
    }
}

#[test]
fn invalid_unicode_is_refused() {
    assert_refused(b"\"\xC0\xAF\"", 1, "invalid UTF-8");
    assert_refused(b"\"\xED\xA0\x80\"", 1, "invalid UTF-8");
    assert_refused(r#""\ud800""#, 1, "surrogate U+D800");
    assert_refused(r#""\ud800\u0041""#, 1, "surrogate U+D800");
    assert_refused(r#"{"\udc00\ud800":1}"#, 2, "surrogate U+DC00");
}

#[test]
fn what_i_json_forbids_is_refused() {
    assert_refused(r#"[{"a":1,"b":2,"\u0061":3}]"#, 14, "duplicate name \"a\"");
    assert_refused("[\"\u{fdd0}\"]", 1, "noncharacter U+FDD0");
    assert_refused(r#"{"\ufdef":1}"#, 1, "noncharacter U+FDEF");
    assert_refused(r#""\ufffe""#, 0, "noncharacter U+FFFE");
    assert_refused(r#""\udbff\udfff""#, 0, "noncharacter U+10FFFF");
    assert_refused("[-1.7976931348623159e308]", 1, "too large");
    assert_refused("1e99999999999999999999", 0, "too large");
}

#[test]
fn nesting_stops_at_1000_levels() {
    let check = || {
        for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
            let nest = |depth| open.repeat(depth) + "0" + &close.repeat(depth);
            assert_eq!(canonical(&nest(1000)), nest(1000));
            assert_refused(nest(1001), 1000 * open.len(), "deeper than 1000");
            assert_refused(nest(100_000), 1000 * open.len(), "deeper than 1000");
        }
        let siblings = format!("[{}[]]", "[],".repeat(2000));
        assert_eq!(canonical(&siblings), siblings);
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(check).unwrap().join().unwrap();
}
