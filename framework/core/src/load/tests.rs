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
            let spelling = json!({ "repeat": unit, "times": times });
            (spelling, bytes.repeat(times))
        });
        let parts = vec(inner, 0..3).prop_map(|parts| {
            let (spellings, bytes): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            (spellings.into(), bytes.concat())
        });
        prop_oneof![repeat, parts]
    })
}

fn cases() -> impl Strategy<Value = Vec<Value>> {
    let case = |(input, _): (Value, _)| {
        let expect = json!({ "rejected": true });
        json!({ "id": "a", "clauses": ["C"], "seam": "codec", "input": input, "expect": expect })
    };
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
        document.lines(take)?;
    } else {
        document.array(take)?;
    }
    Ok(cases)
}

fn as_lines(cases: &[Value]) -> String {
    let lines: Vec<_> = cases.iter().map(Value::to_string).collect();
    lines.join("\n")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_spelling_gives_its_bytes((spelling, expected) in spelling()) {
        let bytes: Bytes = serde_json::from_value(spelling).unwrap();
        let files = Files::default();
        let symbols = Symbols::new();
        prop_assert_eq!(bytes.resolve(&files, &symbols).unwrap(), &expected[..]);
        prop_assert!(bytes.size(&files) >= expected.len());
        prop_assert_eq!(serde_json::from_value::<Bytes>(json!(bytes)).unwrap(), bytes);
    }

    #[test]
    fn cases_load_the_same_in_either_layout_however_they_are_saved(
        cases in cases(), resave in resave()
    ) {
        let expected: Vec<Case> = serde_json::from_value(json!(cases)).unwrap();
        prop_assert_eq!(&read(&saved(&as_lines(&cases), resave), true).unwrap(), &expected);
        let array = format!("{:#}", json!(cases));
        prop_assert_eq!(&read(&saved(&array, resave), false).unwrap(), &expected);
    }

    #[test]
    fn a_definition_and_a_baseline_load_the_same_however_they_are_saved(
        text in "\\PC{1,20}x", resave in resave()
    ) {
        let suite = json!({
            "format": SUITE_FORMAT, "name": "n", "version": "1",
            "clauses": [{ "id": "C", "level": "may", "text": text }]
        });
        let file = saved(&format!("{suite:#}"), resave);
        let loaded: Definition = Document::new("file", &file).unwrap().parse(SUITE_FORMAT).unwrap();
        prop_assert_eq!(&loaded.clauses[0].text, &text);

        let baseline = json!({
            "format": "plumbline-baseline/1", "suite": "n", "suite_version": "1",
            "skips": [{ "id": "a", "reason": text }]
        });
        let file = saved(&format!("{baseline:#}"), resave);
        let suite = Contents::new(loaded, Default::default(), Files::default(), "".into(), None);
        let baseline = super::baseline::parse("file", &file, &suite, &Default::default()).unwrap();
        prop_assert_eq!(&baseline.common.orphans[0].reason, &text);
    }

    #[test]
    fn an_unknown_key_is_reported_on_its_own_line(
        mut cases in cases(), which: prop::sample::Index, resave in resave(), lines: bool
    ) {
        let at = which.index(cases.len());
        cases[at]["expect"]["rejekted"] = true.into();
        let text = if lines { as_lines(&cases) } else { format!("{:#}", json!(cases)) };
        let bytes = saved(&text, resave);
        let has_typo = |line: &[u8]| memchr::memmem::find(line, b"rejekted").is_some();
        let line = 1 + bytes.split(|byte| *byte == b'\n').position(has_typo).unwrap();
        let error = read(&bytes, lines).unwrap_err().to_string();
        let due = format!("file:{line}: unknown key `rejekted`\n  help: did you mean `rejected`?");
        prop_assert!(error.starts_with(&due), "{}", error);
    }

    #[test]
    fn a_damaged_file_loads_whole_or_gives_an_error_with_a_place(
        cases in cases(), at: prop::sample::Index, noise in vec(any::<u8>(), 0..3), cut: bool
    ) {
        let mut bytes = format!("{:#}", json!(cases)).into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..if cut { bytes.len() } else { at + 1 }, noise);
        match read(&bytes, false) {
            Ok(loaded) => {
                let written: Vec<Value> = serde_json::from_slice(&bytes).unwrap();
                prop_assert_eq!(loaded.len(), written.len());
            }
            Err(error) => prop_assert!(error.to_string().starts_with("file:")),
        }
    }
}
