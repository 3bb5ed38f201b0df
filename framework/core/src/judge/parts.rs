//! Demands on a part of an answer: values at pointers, and text that it must hold.

use memchr::memmem;
use regex_lite::Regex;

use super::compare::{as_json, pin};
use crate::base::escape;
use crate::base::exact::first_difference;
use crate::model::Expect;
use crate::model::report::Kind;
use crate::seams::script::{Stop, Tried};

pub(super) fn at_pointers(expect: &Expect, what: &str, answer: &[u8]) -> Tried {
    if expect.json.is_empty() && expect.absent.is_empty() {
        return Ok(());
    }
    let node = as_json(what, answer)?;
    let present = expect
        .json
        .iter()
        .map(|(pointer, value)| (pointer, Some(value.node())));
    for (pointer, due) in present.chain(expect.absent.iter().map(|pointer| (pointer, None))) {
        let found = node.pointer(pointer);
        if let Some(difference) = first_difference(due.as_ref(), found) {
            // The rest of the answer is free, so none of it is pinned.
            let [due, found] = [due.as_ref(), found].map(|node| {
                format!(
                    "{} at `{pointer}`",
                    node.map_or_else(
                        || "nothing".to_owned(),
                        |node| pin(node.text().as_bytes(), false)
                    )
                )
            });
            return Err(Stop::fail(
                Kind::Mismatch,
                format!("{what} differs {}", difference.below(pointer)),
            )
            .showing(due, found));
        }
    }
    Ok(())
}

pub(super) fn in_text(expect: &Expect, what: &str, text: &[u8]) -> Tried {
    let fail = |fault: String, due: &str| {
        Err(Stop::fail(Kind::Mismatch, format!("{what} {fault}")).showing(due, escape::pin(text)))
    };
    if let Some(missing) = expect
        .contains
        .iter()
        .find(|part| memmem::find(text, part.as_bytes()).is_none())
    {
        return fail(format!("does not contain `{missing}`"), missing);
    }
    let Some(pattern) = &*expect.matches else {
        return Ok(());
    };
    match std::str::from_utf8(text) {
        Ok(text) if Regex::new(pattern)?.is_match(text) => Ok(()),
        Ok(_) => fail(format!("does not match `{pattern}`"), pattern),
        Err(fault) => fail(format!("is not UTF-8: {fault}"), pattern),
    }
}
