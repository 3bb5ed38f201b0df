//! What saving, pasting or merging does to a file, which a parser can only call a syntax error.

use super::Error;

/// Characters that look like ASCII, or like nothing.
const LOOKALIKES: [(&str, &str); 3] = [
    ("\u{A0}\u{202F}\u{2007}", "a no-break space"),
    ("\u{200B}\u{2060}\u{FEFF}", "a character of no width"),
    ("“”‘’", "a curly quotation mark"),
];

/// The slip that explains an error at this line, with its own line.
pub(super) fn find(text: &str, line: usize) -> Option<(usize, Error)> {
    let numbered = || (1..).zip(text.lines());
    let Some((first, start)) = numbered().find(|(_, text)| !text.trim().is_empty()) else {
        let help = "restore it, or write it again";
        return Some((1, Error::new("the file is empty", help)));
    };
    if start.trim_start().starts_with("```") {
        let message = "the text is inside a Markdown fence";
        return Some((first, Error::new(message, "remove the lines of backticks")));
    }
    if let Some((at, _)) = numbered().find(|(_, text)| text.starts_with("<<<<<<< ")) {
        let help = "resolve it, and remove the markers";
        return Some((at, Error::new("the file has a merge conflict", help)));
    }
    // YAML's parser may go on for some lines, or stop before the cause.
    let odd = numbered()
        .filter(|(_, text)| !text.is_ascii())
        .filter_map(|(at, text)| Some((at, lookalike(text)?)));
    let (at, (what, character)) = odd.min_by_key(|(at, _)| at.abs_diff(line))?;
    let code = u32::from(character);
    let message = format!("{what} (U+{code:04X}) stands where the syntax needs a plain character");
    Some((at, Error::new(message, "type that part of the line again")))
}

/// A lookalike that stands where syntax is due: first on its line, or by a key's punctuation.
fn lookalike(line: &str) -> Option<(&'static str, char)> {
    let mut is_quoted = false;
    let mut previous = ' ';
    for (at, character) in line.char_indices() {
        is_quoted ^= character == '"' && previous != '\\';
        let found = LOOKALIKES.iter().find(|(all, _)| all.contains(character));
        let Some((_, what)) = found.filter(|_| !is_quoted) else {
            previous = character;
            continue;
        };
        let before = line[..at].trim_end_matches([' ', '\t']);
        let follows_key = before
            .strip_suffix(':')
            .is_some_and(|key| !key.contains(": ") || key.ends_with('"'));
        let is_syntax = before.is_empty()
            || before.trim_start() == "-"
            || before.ends_with(['{', '['])
            || before.ends_with("\",")
            || follows_key && (previous == ':' || before.ends_with("\":"));
        return is_syntax.then_some((what, character));
    }
    None
}
