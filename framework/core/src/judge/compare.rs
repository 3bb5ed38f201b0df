//! The ways in which an answer may equal what was expected.

use crate::base::escape;
use crate::base::exact::{Node, Spelling, first_difference, first_stranger};
use crate::model::report::Kind;
use crate::seams::script::{Stop, Tried};

/// A suite's own comparison.
pub(crate) trait Comparer: Sync {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried;
}

#[derive(Clone, Copy)]
pub(crate) enum Comparison<'a> {
    Bytes,
    Json,
    Unordered,
    Own(&'a dyn Comparer),
}

impl Comparison<'_> {
    pub(crate) fn holds(self, what: &str, expected: &[u8], observed: &[u8]) -> Tried {
        match self {
            Self::Bytes => Stop::unless_equal(what, expected, observed),
            Self::Own(comparer) => comparer
                .compare(expected, observed)
                .map_err(|stop| match stop.is_failure() {
                    true => stop.showing(escape::pin(expected), pin(observed, false)),
                    false => stop,
                }),
            Self::Json | Self::Unordered => {
                let due = Node::parse_bytes(expected).map_err(|fault| {
                    Stop::unverifiable(format!("what is expected is not JSON: {fault}"))
                })?;
                let (found, is_unordered) =
                    (as_json(what, observed)?, matches!(self, Self::Unordered));
                let difference = match is_unordered {
                    true => first_stranger(&due, &found),
                    false => first_difference(Some(&due), Some(&found))
                        .map(|difference| difference.to_string()),
                };
                difference.map_or(Ok(()), |difference| {
                    let stop = Stop::fail(Kind::Mismatch, format!("{what} differs {difference}"));
                    Err(stop.showing(pin(expected, is_unordered), pin(observed, is_unordered)))
                })
            }
        }
    }
}

pub(super) fn as_json<'a>(what: &str, observed: &'a [u8]) -> Result<Node<'a>, Stop> {
    let unreadable = |fault| {
        Stop::fail(Kind::Mismatch, format!("{what} is not JSON: {fault}"))
            .showing("JSON", escape::pin(observed))
    };
    Node::parse_bytes(observed).map_err(unreadable)
}

/// An order that is free is sorted, so that a baseline's pin does not depend on it.
pub(super) fn pin(answer: &[u8], is_unordered: bool) -> String {
    let Ok(node) = Node::parse_bytes(answer) else {
        return escape::pin(answer);
    };
    let Some(items) = node.items().filter(|_| is_unordered) else {
        return escape::pin(node.spelled(Spelling::Sorted).as_bytes());
    };
    let mut items: Vec<_> = items
        .iter()
        .map(|item| item.spelled(Spelling::Sorted))
        .collect();
    items.sort();
    escape::pin(format!("[{}]", items.join(",")).as_bytes())
}
