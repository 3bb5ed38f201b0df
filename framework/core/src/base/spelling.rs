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
            let may_quote = index > 0 && escapes == Escapes::Any;
            let quotes: &[u8] = if may_quote { b"'\"\\" } else { b"" };
            for at in at..=at + leading(&text[at..], quotes) {
                let mut take = |length| ends.push(at + length);
                each_length(&text[at..], character, escapes, &mut take);
            }
        }
        ends.sort_unstable();
        ends.dedup();
        ends.first()?;
    }
    ends.first().copied()
}

/// How many of these bytes the text begins with, up to a limit.
fn leading(text: &[u8], bytes: &[u8]) -> usize {
    let head = text.iter().take(MOST_BACKSLASHES);
    head.take_while(|byte| bytes.contains(byte)).count()
}

/// Gives the length of each spelling of a character that the text begins with.
fn each_length(text: &[u8], character: char, escapes: Escapes, take: &mut dyn FnMut(usize)) {
    let mut buffer = [0; 4];
    let bytes = character.encode_utf8(&mut buffer).as_bytes();
    if text.starts_with(bytes) {
        take(bytes.len());
    }
    let code = u32::from(character);
    let spellings = match text.first() {
        Some(b'\\') => after_backslashes(character, leading(text, b"\\")),
        _ if escapes == Escapes::Json => return,
        Some(b'%') => vec![bytes.iter().map(|byte| format!("%{byte:02x}")).collect()],
        Some(b'+') if character == ' ' => vec!["+".to_owned()],
        Some(b'<') => vec![format!("<U+{code:04x}>")],
        Some(b'&') => in_html(character),
        _ => return,
    };
    for spelling in spellings {
        let head = text.get(..spelling.len());
        if head.is_some_and(|head| head.eq_ignore_ascii_case(spelling.as_bytes())) {
            take(spelling.len());
        }
    }
}

/// The escapes of a character, in a text that has this many backslashes next.
fn after_backslashes(character: char, backslashes: usize) -> Vec<String> {
    let code = u32::from(character);
    let lead = "\\".repeat(backslashes);
    let mut utf16 = String::new();
    for unit in character.encode_utf16(&mut [0; 2]) {
        utf16 += &format!("{lead}u{unit:04x}");
    }
    let mut spellings = vec![utf16, format!("{lead}x{code:02x}")];
    spellings.push(format!("{lead}u{{{code:x}}}"));
    if let Some(at) = "\n\r\t\x08\x0C".find(character) {
        spellings.push(format!("{lead}{}", &"nrtbf"[at..=at]));
    } else if character.is_ascii_punctuation() || character == ' ' {
        spellings.push(format!("{lead}{character}"));
    }
    if character == '\\' {
        spellings.extend((2..=backslashes).map(|count| "\\".repeat(count)));
    }
    spellings
}

fn in_html(character: char) -> Vec<String> {
    let code = u32::from(character);
    let mut spellings = vec![format!("&#{code};"), format!("&#x{code:x};")];
    if let Some(at) = "&<>\"'".find(character) {
        spellings.push(format!("&{};", ["amp", "lt", "gt", "quot", "apos"][at]));
    }
    spellings
}
