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
