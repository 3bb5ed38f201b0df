//! The ways in which an answer may equal what was expected.

use super::alike::{first_unlike, in_order};
use crate::base::diff::diff;
use crate::base::escape;
use crate::base::exact::{Json, Spelling, first_difference, first_stranger};
use crate::model::Likeness;
use crate::model::report::Kind;
use crate::seams::script::{Stop, Tried};

/// A suite's own comparison.
pub(crate) trait Comparer: Send + Sync {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried;

    /// An answer as a baseline holds it.
    fn pin(&self, answer: &[u8]) -> String {
        pin(answer, false)
    }
}

impl Comparer for Likeness {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        let due = expected_json(expected)?;
        if self.demands_nothing(&due) {
            return Err(Stop::unverifiable(
                "no member is expected, so any object would pass",
            ));
        }
        match first_unlike(self, &due, &as_json("the answer", observed)?) {
            Some(difference) => Err(Stop::fail(
                Kind::Mismatch,
                format!("the answer differs {difference}"),
            )),
            None => Ok(()),
        }
    }

    fn pin(&self, answer: &[u8]) -> String {
        let ordered = Json::read_bytes(answer).map(|value| in_order(self, &value));
        escape::pin(ordered.as_ref().map_or(answer, String::as_bytes))
    }
}

fn expected_json(expected: &[u8]) -> Result<Json, Stop> {
    let unreadable = |fault| Stop::unverifiable(format!("what is expected is not JSON: {fault}"));
    Json::read_bytes(expected).map_err(unreadable)
}

#[derive(Clone, Copy)]
pub(crate) enum Comparison<'a> {
    Bytes,
    Json,
    Unordered,
    Own(&'a dyn Comparer),
}

impl Comparison<'_> {
    /// An answer as a baseline holds it.
    pub(super) fn pin(self, answer: &[u8]) -> String {
        match self {
            Self::Bytes => escape::pin(answer),
            Self::Own(comparer) => comparer.pin(answer),
            _ => pin(answer, matches!(self, Self::Unordered)),
        }
    }

    pub(crate) fn holds(self, what: &str, expected: &[u8], observed: &[u8]) -> Tried {
        match self {
            Self::Bytes => Stop::unless_equal(what, expected, observed),
            Self::Own(comparer) => match comparer.compare(expected, observed) {
                Err(stop) if stop.is_failure() => {
                    Err(stop.showing(escape::pin(expected), comparer.pin(observed)))
                }
                other => other,
            },
            Self::Json | Self::Unordered => {
                let due = expected_json(expected)?;
                let found = as_json(what, observed)?;
                let is_unordered = matches!(self, Self::Unordered);
                let difference = if is_unordered {
                    first_stranger(&due, &found)
                } else {
                    first_difference(Some(&due), Some(&found)).map(|found| found.to_string())
                };
                let Some(difference) = difference else {
                    return Ok(());
                };
                let mut stop = Stop::fail(Kind::Mismatch, format!("{what} differs {difference}"));
                stop.0.diff = diff_of_texts(&due, &found).filter(|_| !is_unordered);
                Err(stop.showing(pin(expected, is_unordered), pin(observed, is_unordered)))
            }
        }
    }
}

/// The first difference by lines, if it is between two texts that have several.
fn diff_of_texts(due: &Json, found: &Json) -> Option<String> {
    let difference = first_difference(Some(due), Some(found))?;
    let due = due.pointer(difference.pointer())?.string()?;
    let found = found.pointer(difference.pointer())?.string()?;
    (due.contains(&b'\n') || found.contains(&b'\n')).then(|| diff(&due, &found))
}

pub(super) fn as_json(what: &str, observed: &[u8]) -> Result<Json, Stop> {
    let unreadable = |fault| {
        Stop::fail(Kind::Mismatch, format!("{what} is not JSON: {fault}"))
            .showing("JSON", escape::pin(observed))
    };
    Json::read_bytes(observed).map_err(unreadable)
}

/// An order that is free is sorted, so that a baseline's pin does not depend on it.
pub(super) fn pin(answer: &[u8], is_unordered: bool) -> String {
    let Ok(node) = Json::read_bytes(answer) else {
        return escape::pin(answer);
    };
    let Some(items) = node.items().filter(|_| is_unordered) else {
        return escape::pin(node.spelled(Spelling::Sorted).as_bytes());
    };
    let spelled = |item: &Json| item.spelled(Spelling::Sorted);
    let mut items: Vec<_> = items.iter().map(spelled).collect();
    items.sort_unstable();
    escape::pin(format!("[{}]", items.join(",")).as_bytes())
}
