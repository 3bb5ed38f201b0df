//! The codes that a runner reports.

use std::collections::BTreeSet;

use crate::base::{escape, gathered};
use crate::model::report::Kind;
use crate::model::{Diagnostics, Stream};
use crate::seams::Outcome;
use crate::seams::script::{Stop, Tried};

pub(super) fn diagnostics(expected: &[String], outcome: &Outcome, source: &Diagnostics) -> Tried {
    let list = |codes: &mut dyn Iterator<Item = &String>| {
        codes.map(String::as_str).collect::<Vec<_>>().join(", ")
    };
    let set =
        |codes: &BTreeSet<String>| escape::pin(format!("[{}]", list(&mut codes.iter())).as_bytes());
    let expected: BTreeSet<String> = gathered(expected.iter().cloned());
    let stream = match source.stream {
        Stream::Stdout => &outcome.stdout,
        Stream::Stderr => &outcome.stderr,
    };
    let observed: BTreeSet<String> = match &source.pointer {
        None => gathered(
            String::from_utf8_lossy(stream)
                .lines()
                .filter_map(Diagnostics::leading_code)
                .map(str::to_owned),
        ),
        Some(pointer) => {
            let document = serde_json::from_slice::<serde_json::Value>(stream).ok();
            let codes = document.and_then(|mut document| {
                serde_json::from_value(document.pointer_mut(pointer)?.take()).ok()
            });
            let unreadable = || {
                Stop::fail(
                    Kind::Mismatch,
                    format!("the output is not JSON with an array of codes at `{pointer}`"),
                )
            };
            codes.ok_or_else(|| unreadable().showing(set(&expected), escape::pin(stream)))?
        }
    };
    let kind = match (expected.is_empty(), observed.is_empty()) {
        _ if expected == observed => return Ok(()),
        (false, true) => Kind::AcceptedInvalid,
        (true, false) => Kind::RejectedValid,
        _ => Kind::WrongDiagnostic,
    };
    let reason = format!(
        "missing codes: [{}]; extra codes: [{}]",
        list(&mut expected.difference(&observed)),
        list(&mut observed.difference(&expected))
    );
    Err(Stop::fail(kind, reason).showing(set(&expected), set(&observed)))
}
