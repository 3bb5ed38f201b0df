//! Every mutant is wrong somewhere, and only as far as its one mistake reaches.

use std::collections::BTreeSet;

use plumbline_jcs_reference::mutants::{MUTANTS, Mutant, Replacement};
use plumbline_jcs_reference::{canonicalize, content_id, thumbprint};

const CLAUSES: [&str; 20] = [
    "JCS-3.1-text",
    "JCS-3.1-names",
    "JCS-3.1-noncharacters",
    "JCS-3.1-strings",
    "JCS-3.1-numbers",
    "JCS-3.1-members",
    "JCS-3.2.1",
    "JCS-3.2.2.1",
    "JCS-3.2.2.2",
    "JCS-3.2.2.2-invalid",
    "JCS-3.2.2.3",
    "JCS-3.2.2.3-finite",
    "JCS-3.2.3",
    "JCS-3.2.3-depth",
    "JCS-3.2.4",
    "JCS-E",
    "ID-content",
    "JWK-3",
    "JWK-3.2",
    "JWK-3.3",
];

/// Two refusals agree, whatever their wording.
fn differs(mutant: &Mutant, input: &[u8]) -> bool {
    match mutant.replaces {
        Replacement::Canonicalize(run) => run(input).ok() != canonicalize(input).ok(),
        Replacement::ContentId(run) => run(input).ok() != content_id(input).ok(),
        Replacement::Thumbprint(run) => run(input).ok() != thumbprint(input).ok(),
    }
}

fn descending_members(count: usize) -> String {
    let members: Vec<String> = (0..count).rev().map(|n| format!("\"k{n:03}\":0")).collect();
    format!("{{{}}}", members.join(","))
}

fn witness(name: &str) -> Vec<u8> {
    match name {
        "accepts-trailing-commas" => "[1,]".into(),
        "ignores-trailing-text" => "{}x".into(),
        "accepts-comments" => "[/*a*/1]//b".into(),
        "accepts-leading-zeros" => "007".into(),
        "accepts-plus-sign" => "+1".into(),
        "accepts-raw-controls" => "\"\t\"".into(),
        "accepts-unknown-escapes" => r#""\q""#.into(),
        "accepts-form-feed-as-whitespace" => "[\u{c}]".into(),
        "keeps-last-duplicate" | "keeps-both-duplicates" => r#"{"a":1,"a":2}"#.into(),
        "checks-duplicates-at-top-level-only" => r#"{"a":{"b":1,"b":2}}"#.into(),
        "checks-adjacent-duplicates-only" => r#"{"a":1,"b":2,"a":3}"#.into(),
        "checks-duplicates-before-unescaping" => r#"{"a":1,"\u0061":2}"#.into(),
        "drops-proto-member" => r#"{"__proto__":1}"#.into(),
        "drops-empty-name" => r#"{"":1}"#.into(),
        "drops-to-json-member" => r#"{"toJSON":1}"#.into(),
        "drops-null-members" => r#"{"a":null}"#.into(),
        "merges-names-that-differ-in-case" => r#"{"a":1,"A":2}"#.into(),
        "accepts-noncharacters" | "accepts-escaped-noncharacters" => r#""\uffff""#.into(),
        "accepts-noncharacters-in-names" => r#"{"\uffff":1}"#.into(),
        "accepts-astral-noncharacters" => r#""\ud83f\udffe""#.into(),
        "accepts-noncharacter-fdef" => r#""\ufdef""#.into(),
        "replaces-lone-surrogates" | "escapes-lone-surrogates" => r#""\ud800""#.into(),
        "replaces-lone-low-surrogates" => r#""\udc00""#.into(),
        "repairs-invalid-utf8" | "decodes-overlong-utf8" => b"\"\xC0\xAF\"".into(),
        "composes-strings" => r#""e\u0301""#.into(),
        "composes-names-only" => r#"{"e\u0301":1}"#.into(),
        "decomposes-strings" | "escapes-non-ascii" | "writes-latin-1-when-it-fits" => {
            r#""\u00e9""#.into()
        }
        "ends-strings-at-nul" => r#""a\u0000b""#.into(),
        "trims-string-values" => r#"" a""#.into(),
        "converts-crlf-in-strings" => r#""\r\n""#.into(),
        "strips-bom-from-strings" => r#""\ufeffa""#.into(),
        "truncates-strings-at-65535-characters" | "id-hashes-first-64-kib" => {
            format!("\"{}\"", "a".repeat(65_536)).into()
        }
        "revives-dates" => r#""2019-01-28T07:45:10Z""#.into(),
        "revives-big-integers" => r#""9007199254740993""#.into(),
        "escapes-in-upper-case-hex" | "leaves-last-control-raw" => r#""\u001f""#.into(),
        "escapes-solidus" | "escapes-html" => r#""</""#.into(),
        "escapes-astral-characters" | "writes-cesu-8" => r#""\ud83d\ude00""#.into(),
        "escapes-delete" => r#""\u007f""#.into(),
        "escapes-c1-controls" => r#""\u0080""#.into(),
        "escapes-line-separators" => r#""\u2028""#.into(),
        "lacks-short-backspace-and-form-feed" => r#""\b""#.into(),
        "leaves-names-unescaped" => r#"{"\n":1}"#.into(),
        "keeps-64-bit-integers-exact" | "prints-large-integers-exactly" => {
            "9223372036854775808".into()
        }
        "reads-single-precision" => "16777217".into(),
        "rounds-mantissa-and-exponent-apart" => "1.1e2".into(),
        "flushes-subnormals-to-zero" => "5e-324".into(),
        "prints-minus-zero" => "-0".into(),
        "prints-point-zero-after-floats" => "1.0".into(),
        "omits-exponent-plus" | "prints-1e21-in-full" => "1e21".into(),
        "pads-exponent" => "1e-7".into(),
        "uses-exponent-below-1e-5" => "0.000001".into(),
        "rounds-to-15-digits" => "9007199254740991".into(),
        "breaks-ties-away-from-zero" => "1424953923781206.25".into(),
        "prints-overflow-as-null" | "prints-overflow-as-infinity" => "1e999".into(),
        "accepts-negative-overflow" => "-1e999".into(),
        "prints-nan-as-null" => "NaN".into(),
        "sorts-by-code-point" => r#"{"\ue000":1,"\ud800\udc00":2}"#.into(),
        "sorts-ignoring-case" => r#"{"a":1,"B":2}"#.into(),
        "sorts-escaped-names" => r#"{"\n":1,"A":2}"#.into(),
        "sorts-with-closing-quote" | "sorts-prefixes-last" => r#"{"a":1,"a b":2}"#.into(),
        "sorts-signed-units" | "sorts-little-endian-bytes" => r#"{"a":1,"\u8000":2}"#.into(),
        "sorts-shorter-names-first" | "sorts-array-indices-first" => r#"{"10":1,"2":2}"#.into(),
        "compares-names-up-to-nul" => r#"{"\u0000b":1,"\u0000a":2}"#.into(),
        "compares-first-32-units-only" => {
            format!(r#"{{"{0}b":1,"{0}a":2}}"#, "x".repeat(32)).into()
        }
        "sorts-in-runs-of-256" => descending_members(257).into(),
        "sorts-top-level-only" => r#"{"a":{"c":1,"b":2}}"#.into(),
        "sorts-16-levels-only" => {
            ("[".repeat(16) + &descending_members(2) + &"]".repeat(16)).into()
        }
        "skips-objects-in-arrays" | "skips-objects-in-nested-arrays" => {
            r#"[[{"b":1,"a":2}]]"#.into()
        }
        "sorts-arrays-of-strings" => r#"["b","a"]"#.into(),
        "ends-with-newline" | "starts-with-bom" | "id-in-upper-case" => "{}".into(),
        "spaces-after-commas" | "id-hashes-raw-input" => "[1, 2]".into(),
        "spaces-after-colons" => r#"{"a":1}"#.into(),
        "spaces-inside-empty-containers" => "[]".into(),
        "capitalises-booleans" | "prints-false-as-null" => "false".into(),
        "prints-null-as-empty-object" => "null".into(),
        "splits-characters-between-8-kib-buffers" => format!("\"{}\"", "é".repeat(4096)).into(),
        "id-drops-leading-zeros" | "id-leaves-bytes-unpadded" => "39".into(),
        "thumbprint-padded" | "thumbprint-keeps-member-order" => r#"{"kty":"oct","k":"AA"}"#.into(),
        "thumbprint-in-standard-base64" => r#"{"k":"BA","kty":"oct"}"#.into(),
        "thumbprint-keeps-private-members" => {
            r#"{"kty":"RSA","n":"AQ","e":"AQAB","d":"AQ"}"#.into()
        }
        "thumbprint-keeps-kid" => r#"{"kty":"oct","k":"AA","kid":"1"}"#.into(),
        "thumbprint-keeps-alg" => r#"{"kty":"oct","k":"AA","alg":"HS256"}"#.into(),
        "thumbprint-keeps-members-of-other-types" => r#"{"kty":"oct","k":"AA","x":"AA"}"#.into(),
        "thumbprint-omits-y" => r#"{"kty":"EC","crv":"P-256","x":"AA","y":"AA"}"#.into(),
        "thumbprint-skips-missing-members" => r#"{"kty":"oct"}"#.into(),
        "thumbprint-hashes-needed-escapes" => r#"{"kty":"oct","k":"\n"}"#.into(),
        "thumbprint-copies-input-escapes" => r#"{"kty":"oct","k":"\u0041A"}"#.into(),
        _ => panic!("add a witness for {name}"),
    }
}

#[test]
fn every_mutant_differs_on_its_witness() {
    for mutant in MUTANTS {
        assert!(differs(mutant, &witness(mutant.name)), "{}", mutant.name);
    }
}

#[test]
fn only_the_blatant_mutants_differ_on_a_plain_document() {
    let plain = br#"{"a":[1,2.5,"s",{"a":1,"b":2}],"k":"AA","kty":"oct"}"#;
    // The prefix mutant shows because `k` is a prefix of `kty`.
    let differing: Vec<&str> = MUTANTS
        .iter()
        .filter(|mutant| differs(mutant, plain))
        .map(|mutant| mutant.name)
        // These depend on the digits that the hash happens to have.
        .filter(|name| {
            !matches!(
                *name,
                "id-drops-leading-zeros"
                    | "id-leaves-bytes-unpadded"
                    | "thumbprint-in-standard-base64"
            )
        })
        .collect();
    assert_eq!(
        differing,
        [
            "sorts-prefixes-last",
            "ends-with-newline",
            "spaces-after-commas",
            "spaces-after-colons",
            "starts-with-bom",
            "id-in-upper-case",
            "thumbprint-padded"
        ]
    );
}

#[test]
fn mutants_of_other_clauses_refuse_what_the_reference_refuses() {
    let lenient = [
        "JCS-3.1-text",
        "JCS-3.1-names",
        "JCS-3.1-noncharacters",
        "JCS-3.2.2.2-invalid",
        "JCS-3.2.2.3-finite",
    ];
    for owner in MUTANTS
        .iter()
        .filter(|mutant| lenient.contains(&mutant.breaks))
    {
        let input = witness(owner.name);
        assert!(canonicalize(&input).is_err(), "{}", owner.name);
        for other in MUTANTS.iter().filter(|other| other.breaks != owner.breaks) {
            assert!(
                !differs(other, &input),
                "{} on the witness of {}",
                other.name,
                owner.name
            );
        }
    }
}

#[test]
fn mutants_refuse_cut_off_text() {
    let text = r#"[{"é\u00e9\ud83d\ude00":-1.5e+3,"b":[true,null]}]"#.as_bytes();
    for mutant in MUTANTS {
        for length in 0..text.len() {
            assert!(
                !differs(mutant, &text[..length]),
                "{} at {length}",
                mutant.name
            );
        }
    }
}

#[test]
fn mutants_cover_exactly_the_clauses() {
    let broken: BTreeSet<&str> = MUTANTS.iter().map(|mutant| mutant.breaks).collect();
    assert_eq!(broken, BTreeSet::from(CLAUSES));
}

#[test]
fn names_are_unique_and_in_kebab_case() {
    let mut seen = BTreeSet::new();
    for Mutant { name, .. } in MUTANTS {
        assert!(seen.insert(name), "{name} appears twice");
        assert!(
            name.bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
            "{name}"
        );
    }
}
