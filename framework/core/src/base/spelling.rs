//! Finds a text inside another, however it has been escaped there.

use std::ops::Range;

/// Text that has been quoted this often is not looked for.
const MOST_BACKSLASHES: usize = 16;

/// Which escapes may hide a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Escapes {
    /// A backslash, as in JSON.
    Json,
    /// Also those of URLs, HTML, a shell and our own output.
    Any,
}

/// The first place from `from` on that spells `wanted`.
pub(crate) fn find(
    text: &[u8],
    from: usize,
    wanted: &str,
    escapes: Escapes,
) -> Option<Range<usize>> {
    let first = *wanted.as_bytes().first()?;
    let mut starts = (from..text.len())
        .filter(|at| text[*at] == first || matches!(text[*at], b'\\' | b'%' | b'&' | b'<' | b'+'));
    starts.find_map(|start| Some(start..start + length(&text[start..], wanted, escapes)?))
}

/// The length of the spelling of `wanted` that the text begins with, if it does.
pub(crate) fn length(text: &[u8], wanted: &str, escapes: Escapes) -> Option<usize> {
    let mut ends = vec![0];
    for (index, character) in wanted.char_indices() {
        for at in std::mem::take(&mut ends) {
            // A shell's quotes may open and close inside a word.
            let quotes = text[at..]
                .iter()
                .take(MOST_BACKSLASHES)
                .take_while(|byte| b"'\"\\".contains(byte))
                .count();
            for at in at..=at
                + if index > 0 && escapes == Escapes::Any {
                    quotes
                } else {
                    0
                }
            {
                each_length(&text[at..], character, escapes, &mut |length| {
                    ends.push(at + length)
                });
            }
        }
        ends.sort_unstable();
        ends.dedup();
        ends.first()?;
    }
    ends.first().copied()
}

/// Gives the length of each spelling of a character that the text begins with.
fn each_length(text: &[u8], character: char, escapes: Escapes, take: &mut dyn FnMut(usize)) {
    let (mut buffer, code) = ([0; 4], u32::from(character));
    let bytes = character.encode_utf8(&mut buffer).as_bytes();
    if text.starts_with(bytes) {
        take(bytes.len());
    }
    let backslashes = text
        .iter()
        .take(MOST_BACKSLASHES)
        .take_while(|byte| **byte == b'\\')
        .count();
    let spellings = match text.first() {
        Some(b'\\') => {
            if character == '\\' {
                (2..=backslashes).for_each(&mut *take);
            }
            let lead = "\\".repeat(backslashes);
            let units = character
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("{lead}u{unit:04x}"))
                .collect();
            let letter = "\n\r\t\x08\x0C".find(character).map(|at| &"nrtbf"[at..=at]);
            let mark = (character.is_ascii_punctuation() || character == ' ')
                .then(|| character.to_string());
            let short = letter
                .or(mark.as_deref())
                .map(|short| format!("{lead}{short}"));
            [
                units,
                format!("{lead}x{code:02x}"),
                format!("{lead}u{{{code:x}}}"),
            ]
            .into_iter()
            .chain(short)
            .collect()
        }
        _ if escapes == Escapes::Json => return,
        Some(b'%') => vec![bytes.iter().map(|byte| format!("%{byte:02x}")).collect()],
        Some(b'+') if character == ' ' => vec!["+".to_owned()],
        Some(b'<') => vec![format!("<U+{code:04x}>")],
        Some(b'&') => {
            let named = "&<>\"'"
                .find(character)
                .map(|at| format!("&{};", ["amp", "lt", "gt", "quot", "apos"][at]));
            [format!("&#{code};"), format!("&#x{code:x};")]
                .into_iter()
                .chain(named)
                .collect()
        }
        _ => return,
    };
    let begins_with = |spelling: &&String| {
        text.get(..spelling.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(spelling.as_bytes()))
    };
    spellings
        .iter()
        .filter(begins_with)
        .for_each(|spelling| take(spelling.len()));
}
