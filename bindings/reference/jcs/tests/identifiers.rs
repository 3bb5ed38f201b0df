//! Content ids and JWK thumbprints.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plumbline_jcs_reference::{content_id, thumbprint};
use sha2::{Digest, Sha256};

#[test]
fn a_content_id_hashes_the_canonical_bytes() {
    // The SHA-256 of `{"a":1,"b":2}`.
    let expected = "43258cff783fe7036d8a43033f830adfc60ec037382473548ac742b888292777";
    assert_eq!(content_id(br#"{ "b": 2.0, "a": 1 }"#).unwrap(), expected);
    assert!(content_id(b"{").is_err());
}

#[test]
fn the_rfc_8037_key_has_its_published_thumbprint() {
    let key = br#"{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}"#;
    assert_eq!(
        thumbprint(key).unwrap(),
        "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"
    );
}

#[test]
fn each_key_type_hashes_only_its_required_members_unescaped() {
    let others = r#""y":"Y","x":"\u0058","n":"N","k":"K","e":"E","d":"D","crv":"C","kid":"\n""#;
    for (kty, hashed) in [
        ("EC", r#"{"crv":"C","kty":"EC","x":"X","y":"Y"}"#),
        ("RSA", r#"{"e":"E","kty":"RSA","n":"N"}"#),
        ("oct", r#"{"k":"K","kty":"oct"}"#),
        ("OKP", r#"{"crv":"C","kty":"OKP","x":"X"}"#),
    ] {
        let key = format!(r#"{{"kty": "{kty}", {others}}}"#);
        assert_eq!(
            thumbprint(key.as_bytes()),
            Ok(URL_SAFE_NO_PAD.encode(Sha256::digest(hashed)))
        );
    }
}

#[test]
fn keys_without_a_thumbprint_are_refused() {
    for (key, reason) in [
        (" []", "byte 1: not an object"),
        ("{}", r#"byte 0: the key lacks "kty""#),
        (r#"{"kty":"rsa"}"#, r#"byte 7: unknown kty "rsa""#),
        (r#"{"kty":"oct"}"#, r#"byte 0: the key lacks "k""#),
        (r#"{"kty":"oct","k":1}"#, r#"byte 13: "k" is not a string"#),
        (
            r#"{"kty":"oct","k":"\""}"#,
            r#"byte 17: "k" needs an escape"#,
        ),
        (r#"{"kty":"oct","k":"A","k":"B"}"#, "byte 21: duplicate"),
    ] {
        let message = thumbprint(key.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(reason), "{key}: {message}");
    }
}
