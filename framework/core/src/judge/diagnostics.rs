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
        None => {
            let text = String::from_utf8_lossy(stream);
            let codes = text.lines().filter_map(Diagnostics::leading_code);
            gathered(codes.map(str::to_owned))
        }
        Some(pointer) => codes_at(pointer, stream).ok_or_else(|| {
            let reason = format!("the output is not JSON with an array of codes at `{pointer}`");
            Stop::fail(Kind::Mismatch, reason).showing(set(&expected), escape::pin(stream))
        })?,
    };
    if expected == observed {
        return Ok(());
    }
    let kind = match (expected.is_empty(), observed.is_empty()) {
        (false, true) => Kind::AcceptedInvalid,
        (true, false) => Kind::RejectedValid,
        _ => Kind::WrongDiagnostic,
    };
    let missing = list(&mut expected.difference(&observed));
    let extra = list(&mut observed.difference(&expected));
    let reason = format!("missing codes: [{missing}]; extra codes: [{extra}]");
    Err(Stop::fail(kind, reason).showing(set(&expected), set(&observed)))
}

fn codes_at(pointer: &str, stream: &[u8]) -> Option<BTreeSet<String>> {
    let mut document: serde_json::Value = serde_json::from_slice(stream).ok()?;
    serde_json::from_value(document.pointer_mut(pointer)?.take()).ok()
}
