//! Digests, against upstream's vector and against canonical forms written out in full.

use plumbline_hacp_reference::digest;
use sha2::{Digest, Sha256};

fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

#[test]
fn the_self_check_vector_matches() {
    let envelope = br#"{
        "record": {
            "recordKind": "decision",
            "decisionId": "decision-example-001",
            "issuerId": "issuer-example",
            "profileId": "org.hacp.local-owner-continuation",
            "profileVersion": "0.1-candidate"
        },
        "domain": "org.hacp.local-owner-continuation.decision.0.1-candidate"
    }"#;
    assert_eq!(
        digest("envelope", envelope).unwrap(),
        "9de745ae777609863f309450a0455da5ad7a1d166f8f29734d8a2d35d569f014"
    );
}

#[test]
fn a_record_loses_only_its_own_digest() {
    let record = br#"{"x": {"digest": 1}, "digest": {"digestDomain": "other"},
        "recordKind": "hacp.v0_3_candidate.stop_response"}"#;
    let canonical = concat!(
        r#"{"domain":"io.hacp.stop-response.v0.3-candidate","#,
        r#""record":{"recordKind":"hacp.v0_3_candidate.stop_response","x":{"digest":1}}}"#,
    );
    assert_eq!(digest("record", record).unwrap(), sha256(canonical));
}

#[test]
fn start_evidence_has_its_own_domain() {
    let canonical =
        r#"{"domain":"io.hacp.successor-start-evidence.v0.3-candidate","record":{"a":1}}"#;
    for evidence in [r#"{"a": 1}"#, r#"{"a": 1, "digest": {}}"#] {
        assert_eq!(
            digest("start-evidence", evidence.as_bytes()).unwrap(),
            sha256(canonical)
        );
    }
}

#[test]
fn an_envelope_is_hashed_in_canonical_form() {
    for (written, canonical) in [
        (
            "[1.0, -0, -0.0, 1E2, 1e21, 0.0000001]",
            "[1,0,0,100,1e+21,1e-7]",
        ),
        (
            "[9007199254740993, -9007199254740993]",
            "[9007199254740992,-9007199254740992]",
        ),
        ("18446744073709551615", "18446744073709552000"),
        ("123456789012345678901234567890", "1.2345678901234568e+29"),
        (r#"{"\uff5e": 1, "\ud83d\ude00": 2}"#, r#"{"😀":2,"～":1}"#),
        (r#""\u00e9\/\u000a\u001F""#, r#""é/\n\u001f""#),
        (r#"{"digest": 1, "digest": 2}"#, r#"{"digest":2}"#),
    ] {
        let envelope = |record| format!(r#"{{"domain":"d","record":{record}}}"#);
        let actual = digest("envelope", envelope(written).as_bytes()).unwrap();
        assert_eq!(actual, sha256(&envelope(canonical)), "{written}");
    }
}

#[test]
fn input_that_has_no_digest_is_an_error() {
    for (kind, input, hint) in [
        ("record", "{}", "`recordKind` is missing or unknown"),
        (
            "record",
            r#"{"recordKind": "decision"}"#,
            "`recordKind` is missing or unknown",
        ),
        ("start-evidence", "[]", "must be a JSON object"),
        ("start-evidence", r#"{"a": 1e999}"#, "cannot read the input"),
        (
            "start-evidence",
            r#"{"a": "\ud800"}"#,
            "cannot read the input",
        ),
        ("envelope", r#"{"record": {}}"#, "needs a string `domain`"),
        ("manifest", "{}", "unknown digest kind `manifest`"),
    ] {
        let message = digest(kind, input.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(hint), "{input}: {message}");
    }
}
