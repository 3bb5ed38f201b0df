//! Shows where two byte strings differ, however long or invisible they are.

use std::ops::Range;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{ChangeTag, DiffOp, DiffTag};

use super::{escape, line_at, secrets};

const BYTES_BEFORE: usize = 24;
const BYTES_SHOWN: usize = 96;
const LINES_BEFORE: usize = 2;
const LINES_SHOWN: usize = 30;
const LONGEST_LINE: usize = 160;

/// `-` lines are expected and `+` lines observed.
pub(crate) fn diff(expected: &[u8], observed: &[u8]) -> String {
    let pairs = expected.iter().zip(observed);
    let first = pairs.take_while(|(a, b)| a == b).count();
    let body = by_line(expected, observed, first)
        .unwrap_or_else(|| by_character(expected, observed, first));
    format!(
        "first difference at byte {first}; expected (-) {} bytes, got (+) {}\n{body}",
        expected.len(),
        observed.len()
    )
}

/// Calls Myers's algorithm directly, since `similar::capture_diff_slices` would compile three.
fn edits(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// For text of several short lines.
fn by_line(expected: &[u8], observed: &[u8], first: usize) -> Option<String> {
    let skipped = (line_at(expected, first) - 1).saturating_sub(LINES_BEFORE);
    let [old, new] = [expected, observed].map(|bytes| {
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        lines.skip(skipped).take(LINES_SHOWN).collect::<Vec<_>>()
    });
    let is_wide = old.iter().chain(&new).any(|line| line.len() > LONGEST_LINE);
    if is_wide || old.len().max(new.len()) < 3 {
        return None;
    }
    let mut lines = Vec::new();
    for operation in edits(&old, &new) {
        for change in operation.iter_changes(&old, &new) {
            lines.push(signed_line(change.tag(), change.value()));
        }
    }
    Some(lines.join("\n"))
}

fn signed_line(tag: ChangeTag, line: &[u8]) -> String {
    let sign = match tag {
        ChangeTag::Delete => '-',
        ChangeTag::Insert => '+',
        ChangeTag::Equal => ' ',
    };
    let body = line.strip_suffix(b"\n");
    let mut text: String = escape::units(body.unwrap_or(line)).collect();
    if text.ends_with(' ') {
        text.replace_range(text.len() - 1.., "<U+0020>");
    }
    if body.is_none() {
        text.push_str(" (no final newline)");
    }
    format!("{sign} {text}")
}

/// A window around the first difference, with carets under what changed.
fn by_character(expected: &[u8], observed: &[u8], first: usize) -> String {
    let start = if expected.len().max(observed.len()) <= BYTES_SHOWN {
        0
    } else {
        escape::boundary(expected, first.saturating_sub(BYTES_BEFORE))
    };
    let [(old, old_cut), (new, new_cut)] = [expected, observed].map(|bytes| {
        let end = escape::boundary(bytes, start + BYTES_SHOWN);
        let units: Vec<_> = escape::units(&bytes[start..end]).collect();
        (units, end < bytes.len())
    });
    let old_bytes: Vec<_> = old.iter().map(String::as_bytes).collect();
    let new_bytes: Vec<_> = new.iter().map(String::as_bytes).collect();
    let mut changes = edits(&old_bytes, &new_bytes);
    let is_change = |operation: &DiffOp| operation.tag() != DiffTag::Equal;
    let ends_in_change = changes.last().is_some_and(is_change);
    changes.retain(is_change);
    // Two windows may differ at their ends only because they were cut at different places.
    if old_cut && new_cut && ends_in_change && changes.len() > 1 {
        changes.pop();
    }
    let side = |sign: char, units: &[String], is_cut, range: fn(&DiffOp) -> Range<usize>| {
        let lead = ellipsis(start > 0);
        let mut carets = " ".repeat(lead.chars().count());
        for (at, unit) in units.iter().enumerate() {
            let is_changed = changes.iter().any(|change| range(change).contains(&at));
            let caret = if is_changed { "^" } else { " " };
            carets.push_str(&caret.repeat(unit.len()));
        }
        let text = units.concat();
        let shown = format!("{sign} {lead}{text}{}\n  {carets}", ellipsis(is_cut));
        shown.trim_end().to_owned()
    };
    let old = side('-', &old, old_cut, DiffOp::old_range);
    let new = side('+', &new, new_cut, DiffOp::new_range);
    format!("{old}\n{new}")
}

fn ellipsis(is_cut: bool) -> &'static str {
    if is_cut { "…" } else { "" }
}

/// The part of a message around `place` on one line, and under it carets at that place.
pub(crate) fn mark(message: &str, place: Range<usize>) -> String {
    const BEFORE: usize = 44;
    const MARKED: usize = 36;
    const AFTER: usize = 16;
    // Secrets are hidden first, so that the carets stand under what is shown.
    let part = |range: Range<usize>| {
        let text = secrets::redact(message.get(range).unwrap_or_default());
        escape::line(&text).into_owned()
    };
    let before = part(0..place.start);
    let dropped = before.chars().count().saturating_sub(BEFORE);
    let mut line = ellipsis(dropped > 0).to_owned();
    line.extend(before.chars().skip(dropped));
    let indent = " ".repeat(line.chars().count());

    let marked = part(place.clone());
    let width = marked.chars().count();
    line += &escape::shorten(&marked, MARKED);
    if width <= MARKED {
        line += &escape::shorten(&part(place.end..message.len()), AFTER);
    }
    format!("{line}\n{indent}{}", "^".repeat(width.clamp(1, MARKED)))
}

#[cfg(test)]
mod tests {
    use super::diff;

    #[test]
    fn invisible_bytes_are_spelled_out() {
        let shown = diff("\"é\"".as_bytes(), b"\"e\xCC\x81\xFF\"\n");
        assert!(shown.contains("- \"<U+00E9>\""), "{shown}");
        assert!(shown.contains("+ \"e<U+0301><FF>\"<U+000A>"), "{shown}");
    }

    #[test]
    fn a_difference_deep_in_a_long_value_is_shown_with_a_caret() {
        let text = |middle: &str| format!("{0}{middle}{0}", "x".repeat(50_000));
        let shown = diff(text("A").as_bytes(), text("B").as_bytes());
        let lines: Vec<_> = shown.lines().collect();
        assert!(lines[0].starts_with("first difference at byte 50000"));
        let column = |line: &str, wanted| line.chars().position(|found| found == wanted);
        assert_eq!(column(lines[1], 'A'), column(lines[2], '^'));
        assert!(shown.len() < 500);
    }

    #[test]
    fn text_of_several_lines_is_compared_by_line() {
        let shown = diff(b"a\nb\nc\n", b"a\nb \nc");
        assert!(shown.ends_with("  a\n- b\n- c\n+ b<U+0020>\n+ c (no final newline)"));
    }
}
