//! Plumbline's mapping of toml-test, the TOML authors' corpus.
//!
//! A [`Codecer`](plumbline::Codecer) turns a document into toml-test's tagged JSON or, under the
//! profiles `encoder-1.0` and `encoder-1.1`, the other way.

mod document;
mod first_version;
mod tagged;

use plumbline::Suite;
use plumbline::report::Kind;
use plumbline::suite::Stop;
use serde_json::Value;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite =
    Suite::embedded("toml", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS")).comparisons(&[
        ("tagged", decoded),
        ("toml", encoded),
        ("toml-1.0", encoded_in_first_version),
    ]);

fn decoded(expected: &[u8], observed: &[u8]) -> Result<(), Stop> {
    let written = str::from_utf8(observed)
        .ok()
        .and_then(|text| text.parse().ok());
    if let Some(key) = written.as_ref().and_then(tagged::repeated_key) {
        let fault = format!("the output has the key {key:?} twice");
        return Err(Stop::fail(Kind::Mismatch, fault));
    }
    compare(
        expected,
        serde_json::from_slice(observed).map_err(|fault| format!("is not JSON: {fault}")),
    )
}

fn encoded(expected: &[u8], observed: &[u8]) -> Result<(), Stop> {
    compare(
        expected,
        document::tagged(observed).map_err(|fault| format!("is not TOML: {fault}")),
    )
}

fn encoded_in_first_version(expected: &[u8], observed: &[u8]) -> Result<(), Stop> {
    encoded(expected, observed)?;
    match first_version::later_feature(observed) {
        Some(feature) => Err(Stop::fail(
            Kind::Mismatch,
            format!("the output is not TOML 1.0: {feature}"),
        )),
        None => Ok(()),
    }
}

fn compare(expected: &[u8], observed: Result<Value, String>) -> Result<(), Stop> {
    let expected: Value = serde_json::from_slice(expected)?;
    let difference = |observed| tagged::first_difference("", Some(&expected), Some(&observed));
    let fault = observed.map_or_else(Some, |observed| {
        difference(observed).map(|place| format!("differs {place}"))
    });
    fault.map_or(Ok(()), |fault| {
        Err(Stop::fail(Kind::Mismatch, format!("the output {fault}")))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_right_value_hides_no_wrong_one_under_the_same_key() {
        let right = r#""a":{"type":"integer","value":"1"}"#;
        let due = format!("{{{right}}}");
        assert!(super::decoded(due.as_bytes(), due.as_bytes()).is_ok());
        assert!(
            super::decoded(due.as_bytes(), format!(r#"{{"a":2,{right}}}"#).as_bytes()).is_err()
        );
    }
}
