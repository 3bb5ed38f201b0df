//! Property tests of the readers of files that people write.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::base::json::Document;
use crate::base::{Error, seeded};
use crate::model::{Bytes, Case, Contents, Definition, Files, SUITE_FORMAT, Symbols};

/// A spelling, and the bytes that it stands for.
fn spelling() -> impl Strategy<Value = (Value, Vec<u8>)> {
    let text = vec(any::<char>(), 0..8)
        .prop_map(String::from_iter)
        .prop_map(|text| (json!(text), text.into_bytes()));
    let hex = vec(any::<u8>(), 0..8)
        .prop_map(|bytes| (json!({ "hex": hex::encode_upper(&bytes) }), bytes));
    prop_oneof![text, hex].prop_recursive(3, 12, 3, |inner| {
        let repeat = (inner.clone(), 0..4usize).prop_map(|((unit, bytes), times)| {
            (
                json!({ "repeat": unit, "times": times }),
                bytes.repeat(times),
            )
        });
        let parts = vec(inner, 0..3).prop_map(|parts| {
            (
                parts.iter().map(|part| part.0.clone()).collect(),
                parts.into_iter().flat_map(|part| part.1).collect(),
            )
        });
        prop_oneof![repeat, parts]
    })
}

fn cases() -> impl Strategy<Value = Vec<Value>> {
    let case = |(input, _): (Value, _)| json!({ "id": "a", "clauses": ["C"], "seam": "codec", "input": input, "expect": { "rejected": true } });
    vec(spelling().prop_map(case), 1..5)
}

/// How an editor might save a file again.
fn resave() -> impl Strategy<Value = (&'static str, &'static str, &'static str)> {
    use proptest::sample::select;
    (
        select(&["", "\u{FEFF}", "\u{FEFF}\r\n", "\n"][..]),
        select(&["\n", "\r\n", "\n\n", " \r\n\t\r\n"][..]),
        select(&["", "\n", "\r\n\r\n"][..]),
    )
}

fn saved(text: &str, (start, newline, end): (&str, &str, &str)) -> Vec<u8> {
    format!("{start}{}{end}", text.replace('\n', newline)).into_bytes()
}

fn read(bytes: &[u8], as_lines: bool) -> Result<Vec<Case>, Error> {
    let document = Document::new("file", bytes)?;
    let mut cases = Vec::new();
    let take = &mut |at, case| {
        cases.push(document.typed_from(at, &case)?);
        Ok(())
    };
    if as_lines {
        document.lines(take)
    } else {
        document.array(take)
    }?;
    Ok(cases)
}

fn as_lines(cases: &[Value]) -> String {
    cases
        .iter()
        .map(Value::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_spelling_gives_its_bytes((spelling, expected) in spelling()) {
        let (bytes, files, symbols): (Bytes, _, _) = (serde_json::from_value(spelling).unwrap(), Files::default(), Symbols::new());
        prop_assert_eq!(bytes.resolve(&files, &symbols).unwrap(), &expected[..]);
        prop_assert!(bytes.size(&files) >= expected.len());
        prop_assert_eq!(serde_json::from_value::<Bytes>(json!(bytes)).unwrap(), bytes);
    }

    #[test]
    fn cases_load_the_same_in_either_layout_however_they_are_saved(cases in cases(), resave in resave()) {
        let expected: Vec<Case> = serde_json::from_value(json!(cases)).unwrap();
        prop_assert_eq!(&read(&saved(&as_lines(&cases), resave), true).unwrap(), &expected);
        prop_assert_eq!(&read(&saved(&format!("{:#}", json!(cases)), resave), false).unwrap(), &expected);
    }

    #[test]
    fn a_definition_and_a_baseline_load_the_same_however_they_are_saved(text in "\\PC{1,20}x", resave in resave()) {
        let suite = json!({ "format": SUITE_FORMAT, "name": "n", "version": "1", "clauses": [{ "id": "C", "level": "may", "text": text }] });
        let loaded: Definition = Document::new("file", &saved(&format!("{suite:#}"), resave)).unwrap().parse(SUITE_FORMAT).unwrap();
        prop_assert_eq!(&loaded.clauses[0].text, &text);
        let baseline = json!({ "format": "plumbline-baseline/1", "suite": "n", "suite_version": "1", "skips": [{ "id": "a", "reason": text }] });
        prop_assert_eq!(&super::baseline::parse("file", &saved(&format!("{baseline:#}"), resave), &Contents::new(loaded, Default::default(), Files::default(), String::new(), None)).unwrap().entries.values().next().unwrap().1.reason.clone(), &text);
    }

    #[test]
    fn an_unknown_key_is_reported_on_its_own_line(mut cases in cases(), which: prop::sample::Index, resave in resave(), lines: bool) {
        let at = which.index(cases.len());
        cases[at]["expect"]["rejekted"] = true.into();
        let bytes = saved(&if lines { as_lines(&cases) } else { format!("{:#}", json!(cases)) }, resave);
        let line = 1 + bytes.split(|byte| *byte == b'\n').position(|line| memchr::memmem::find(line, b"rejekted").is_some()).unwrap();
        let (error, expected) = (read(&bytes, lines).unwrap_err().to_string(), format!("file:{line}: unknown key `rejekted`\n  help: did you mean `rejected`?"));
        prop_assert!(error.starts_with(&expected), "{}", error);
    }

    #[test]
    fn a_damaged_file_loads_whole_or_gives_an_error_with_a_place(cases in cases(), at: prop::sample::Index, noise in vec(any::<u8>(), 0..3), cut: bool) {
        let mut bytes = format!("{:#}", json!(cases)).into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..if cut { bytes.len() } else { at + 1 }, noise);
        match read(&bytes, false) {
            Ok(loaded) => prop_assert_eq!(loaded.len(), serde_json::from_slice::<Vec<Value>>(&bytes).unwrap().len()),
            Err(error) => prop_assert!(error.to_string().starts_with("file:")),
        }
    }
}
