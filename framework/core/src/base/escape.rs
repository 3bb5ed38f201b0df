//! Keeps text from suites and bindings as text: visible, on one line, and of bounded length.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::sha256_hex;

/// Text that cannot move a cursor, reorder its neighbours, start a new line, or be a command to a
/// CI runner.
pub fn line(text: &str) -> Cow<'_, str> {
    let visible = visible(text);
    let is_command = visible.trim_start().starts_with("::");
    if !is_command && !visible.contains("##[") {
        return visible;
    }
    visible
        .replacen("::", ":<U+003A>", usize::from(is_command))
        .replace("##[", "##<U+005B>")
        .into()
}

fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            shown.push_str(&code_point(character));
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

fn is_hidden(character: char) -> bool {
    match character {
        '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}' => true,
        '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}' => true,
        _ => character.is_control(),
    }
}

fn code_point(character: char) -> String {
    format!("<U+{:04X}>", u32::from(character))
}

/// Each character as printable ASCII, since `é` and `e` with an accent look alike.
/// A stray byte is `<FF>`.
pub(crate) fn units(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|character| match character {
            ' '..='~' => character.into(),
            _ => code_point(character),
        });
        valid.chain(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")))
    })
}

/// The start of the character that holds byte `at`.
pub(crate) fn boundary(bytes: &[u8], at: usize) -> usize {
    let starts = |at: &usize| bytes.get(*at).is_none_or(|byte| byte & 0xC0 != 0x80);
    let at = at.min(bytes.len());
    (at.saturating_sub(3)..=at).rev().find(starts).unwrap_or(at)
}

/// The first `most` bytes, escaped.
pub fn excerpt(bytes: &[u8], most: usize) -> String {
    let shown = units(&bytes[..boundary(bytes, most)]).collect();
    noting_cut(shown, bytes, most)
}

/// The same, but text of several lines stays on its lines.
pub fn lines(bytes: &[u8], most: usize) -> String {
    let shown = &bytes[..boundary(bytes, most)];
    if !shown.strip_suffix(b"\n").unwrap_or(shown).contains(&b'\n') && !bytes.ends_with(b"\n") {
        return excerpt(bytes, most);
    }
    let lines = shown.split(|byte| *byte == b'\n');
    let lines: Vec<String> = lines.map(|line| units(line).collect()).collect();
    noting_cut(lines.join("\n"), bytes, most)
}

fn noting_cut(shown: String, bytes: &[u8], most: usize) -> String {
    if bytes.len() > most {
        format!("{shown}… ({} bytes)", bytes.len())
    } else {
        shown
    }
}

/// An excerpt that still tells any two values apart, for a baseline to pin.
pub(crate) fn pin(bytes: &[u8]) -> String {
    const WHOLE: usize = 160;
    // Text that looks like our own notation must not pass for what that stands for.
    let is_escape = |mark: &[u8]| matches!(mark, b"<U+" | [b'<', b'8'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F']);
    let is_plain = || {
        !bytes.windows(3).any(is_escape)
            && !bytes.windows(8).any(|word| word == b"{varies}")
            && bytes != b"(empty)"
    };
    match bytes.len() {
        0 => "(empty)".to_owned(),
        1..=WHOLE if is_plain() => excerpt(bytes, WHOLE),
        _ => format!("{} sha256:{}", excerpt(bytes, 60), &sha256_hex(bytes)[..16]),
    }
}

/// The first `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// One word for a POSIX shell, and for a `CMD`.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    // On Windows, doubled backslashes would change a path. PowerShell reads single quotes too.
    if cfg!(windows) && word.contains('\\') && !word.contains('\'') {
        return format!("'{word}'").into();
    }
    shlex::try_quote(word).unwrap_or(word.into())
}

/// For display: UTF-8 as it is, and any other byte as in `<FF>`.
pub fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")));
    }
    text
}

/// Text as one segment of a URL's path, or one value of its query.
pub fn url_segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
