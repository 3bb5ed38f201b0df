//! Whether two JSON values are the same, and where they first are not.

use std::collections::HashMap;
use std::fmt;

use super::{Json, Spelling, pointer_segment};
use crate::base::escape::shorten;

const VALUE_SHOWN: usize = 120;

/// The first place at which two values differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pointer: String,
    expected: String,
    observed: String,
}

impl Difference {
    fn new(expected: Option<&Json>, observed: Option<&Json>) -> Self {
        Self {
            pointer: String::new(),
            expected: expected.map_or_else(|| "nothing".to_owned(), shown),
            observed: observed.map_or_else(|| "nothing".to_owned(), shown),
        }
    }

    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    fn inside(self, segment: &str) -> Self {
        self.below(&format!("/{}", pointer_segment(segment)))
    }

    /// For values that were themselves found at this pointer.
    #[must_use]
    pub fn below(mut self, pointer: &str) -> Self {
        self.pointer.insert_str(0, pointer);
        self
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => write!(out, "at the top")?,
            pointer => write!(out, "at `{pointer}`")?,
        }
        write!(out, ": expected {}, got {}", self.expected, self.observed)
    }
}

fn shown(value: &Json) -> String {
    shorten(&value.to_string(), VALUE_SHOWN)
}

/// Members may be in any order, and numbers are compared by exact value. `None` stands for absence.
pub fn first_difference(expected: Option<&Json>, observed: Option<&Json>) -> Option<Difference> {
    let (due, found) = match (expected, observed) {
        (Some(due), Some(found)) => (due, found),
        (None, None) => return None,
        _ => return Some(Difference::new(expected, observed)),
    };
    if due.as_str() == found.as_str() {
        None
    } else if let Some((due, found)) = due.items().zip(found.items()) {
        (0..due.len().max(found.len())).find_map(|at| {
            Some(first_difference(due.get(at), found.get(at))?.inside(&at.to_string()))
        })
    } else if due.is_object() && found.is_object() {
        in_members(due, found)
    } else {
        (by_value(due) != by_value(found)).then(|| Difference::new(expected, observed))
    }
}

/// A name that is repeated must be repeated on both sides, since no reading of it is the right one.
fn in_members(due: &Json, found: &Json) -> Option<Difference> {
    let mut by_name: HashMap<_, [Vec<&Json>; 2]> = HashMap::new();
    for (side, object) in [due, found].into_iter().enumerate() {
        for (name, value) in object.members() {
            by_name.entry(name.string()).or_default()[side].push(value);
        }
    }
    due.members().chain(found.members()).find_map(|(name, _)| {
        let [due, found] = by_name.remove(&name.string())?;
        let differ = |at: usize| first_difference(due.get(at).copied(), found.get(at).copied());
        let difference = (0..due.len().max(found.len())).find_map(differ)?;
        Some(difference.inside(&name.plain()))
    })
}

/// The first difference between two arrays whose own items may be in any order.
pub fn first_stranger(expected: &Json, observed: &Json) -> Option<String> {
    let Some((due, found)) = expected.items().zip(observed.items()) else {
        return Some(first_difference(Some(expected), Some(observed))?.to_string());
    };
    if let Some((at, item)) = first_unmatched(due, found) {
        return Some(format!("at `/{at}`: expected {item}, which is missing"));
    }
    let (at, item) = first_unmatched(found, due)?;
    Some(format!("at `/{at}`: got {item}, which is one too many"))
}

/// The first of `these` for which no equal is left among `those`, with its index.
fn first_unmatched(these: &[Json], those: &[Json]) -> Option<(usize, String)> {
    let mut left: HashMap<_, usize> = HashMap::new();
    for item in those {
        *left.entry(item.spelled(Spelling::ByValue)).or_default() += 1;
    }
    for (at, item) in these.iter().enumerate() {
        match left.get_mut(&item.spelled(Spelling::ByValue)) {
            None | Some(0) => return Some((at, shown(item))),
            Some(count) => *count -= 1,
        }
    }
    None
}

/// One spelling for all the ways to write a string or a number.
pub(super) fn by_value(node: &Json) -> String {
    if let Some(string) = node.string() {
        return format!("\"{}\"", string.escape_ascii());
    }
    let text = node.as_str();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_number = text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    // An exponent that no integer holds equals only itself.
    let Some(exponent) = exponent.parse::<i64>().ok().filter(|_| is_number) else {
        return text.to_owned();
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{}{fraction}", whole.trim_start_matches('-'));
    let kept = digits.trim_end_matches('0');
    let exponent =
        i128::from(exponent) + (digits.len() - kept.len()) as i128 - fraction.len() as i128;
    let sign = if text.starts_with('-') { "-" } else { "" };
    match kept.trim_start_matches('0') {
        "" => "0".to_owned(),
        digits => format!("{sign}{digits}e{exponent}"),
    }
}
