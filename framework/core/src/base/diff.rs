//! Shows where two byte strings differ, however long or invisible they are.

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{ChangeTag, DiffOp, DiffTag};

use super::escape;

const BYTES_BEFORE: usize = 24;
const BYTES_SHOWN: usize = 96;
const LINES_BEFORE: usize = 2;
const LINES_SHOWN: usize = 30;
const LONGEST_LINE: usize = 160;

/// `-` lines are expected and `+` lines observed.
pub(crate) fn diff(expected: &[u8], observed: &[u8]) -> String {
    let first = expected
        .iter()
        .zip(observed)
        .take_while(|(a, b)| a == b)
        .count();
    let body = by_line(expected, observed, first)
        .unwrap_or_else(|| by_character(expected, observed, first));
    format!(
        "first difference at byte {first}; expected (-) {} bytes, got (+) {}\n{body}",
        expected.len(),
        observed.len()
    )
}

/// Myers's alone: `similar::capture_diff_slices` would compile three algorithms.
fn edits(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// For text of several short lines.
fn by_line(expected: &[u8], observed: &[u8], first: usize) -> Option<String> {
    let skipped = memchr::memchr_iter(b'\n', &expected[..first])
        .count()
        .saturating_sub(LINES_BEFORE);
    let [old, new] = [expected, observed].map(|bytes| {
        bytes
            .split_inclusive(|byte| *byte == b'\n')
            .skip(skipped)
            .take(LINES_SHOWN)
            .collect::<Vec<_>>()
    });
    if old.len().max(new.len()) < 3 || old.iter().chain(&new).any(|line| line.len() > LONGEST_LINE)
    {
        return None;
    }
    let operations = edits(&old, &new);
    let lines = operations
        .iter()
        .flat_map(|operation| operation.iter_changes(&old, &new))
        .map(|change| {
            let line: &[u8] = change.value();
            let body = line.strip_suffix(b"\n");
            let mut text: String = escape::units(body.unwrap_or(line)).collect();
            if text.ends_with(' ') {
                text.replace_range(text.len() - 1.., "<U+0020>");
            }
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            format!(
                "{sign} {text}{}",
                if body.is_some() {
                    ""
                } else {
                    " (no final newline)"
                }
            )
        });
    Some(lines.collect::<Vec<_>>().join("\n"))
}

/// A window around the first difference, with carets under what changed.
fn by_character(expected: &[u8], observed: &[u8], first: usize) -> String {
    let whole = expected.len().max(observed.len()) <= BYTES_SHOWN;
    let start = if whole {
        0
    } else {
        escape::boundary(expected, first.saturating_sub(BYTES_BEFORE))
    };
    let [(old, old_cut), (new, new_cut)] = [expected, observed].map(|bytes| {
        let end = escape::boundary(bytes, start + BYTES_SHOWN);
        (
            escape::units(&bytes[start..end]).collect::<Vec<_>>(),
            end < bytes.len(),
        )
    });
    let [old_bytes, new_bytes] =
        [&old, &new].map(|units| units.iter().map(String::as_bytes).collect::<Vec<_>>());
    let mut operations = edits(&old_bytes, &new_bytes);
    // Windows that end at different places differ there for no reason of their own.
    if old_cut
        && new_cut
        && operations
            .iter()
            .filter(|operation| operation.tag() != DiffTag::Equal)
            .count()
            > 1
    {
        operations.pop();
    }
    let changed = || {
        operations
            .iter()
            .filter(|operation| operation.tag() != DiffTag::Equal)
    };
    let side = |sign: char, units: &[String], cut: bool, marked: &dyn Fn(usize) -> bool| {
        let lead = if start > 0 { "…" } else { "" };
        let carets: String = units
            .iter()
            .enumerate()
            .map(|(at, unit)| if marked(at) { "^" } else { " " }.repeat(unit.len()))
            .collect();
        let text = format!(
            "{sign} {lead}{}{}",
            units.concat(),
            if cut { "…" } else { "" }
        );
        format!("{text}\n  {}{carets}", " ".repeat(lead.chars().count()))
            .trim_end()
            .to_owned()
    };
    let old = side('-', &old, old_cut, &|at| {
        changed().any(|operation| operation.old_range().contains(&at))
    });
    let new = side('+', &new, new_cut, &|at| {
        changed().any(|operation| operation.new_range().contains(&at))
    });
    format!("{old}\n{new}")
}

/// The part of a message around `place` on one line, and under it carets at that place.
pub(crate) fn mark(message: &str, place: std::ops::Range<usize>) -> String {
    const BEFORE: usize = 44;
    const MARKED: usize = 36;
    const AFTER: usize = 16;
    // Hidden first, so that the carets stand under what is shown.
    let shown = |text: &str| {
        super::escape::line(&super::secrets::redact(text))
            .chars()
            .collect::<Vec<_>>()
    };
    let part = |range| shown(message.get(range).unwrap_or_default());
    let (before, marked, after) = (
        part(0..place.start),
        part(place.clone()),
        part(place.end..message.len()),
    );
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let head = |text: &[char], most: usize| {
        format!(
            "{}{}",
            String::from_iter(text.iter().take(most)),
            cut(text.len() > most)
        )
    };
    let before = format!(
        "{}{}",
        cut(before.len() > BEFORE),
        String::from_iter(&before[before.len().saturating_sub(BEFORE)..])
    );
    let after = if marked.len() > MARKED {
        String::new()
    } else {
        head(&after, AFTER)
    };
    let (indent, carets) = (
        " ".repeat(before.chars().count()),
        "^".repeat(marked.len().clamp(1, MARKED)),
    );
    format!("{before}{}{after}\n{indent}{carets}", head(&marked, MARKED))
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
        assert!(
            diff(b"a\nb\nc\n", b"a\nb \nc")
                .ends_with("  a\n- b\n- c\n+ b<U+0020>\n+ c (no final newline)")
        );
    }
}
