//! The keywords of BCP 14, which count only in capitals.

use plumbline::suite::Level;

fn level_of(word: &str) -> Option<Level> {
    match word {
        "MUST" | "SHALL" | "REQUIRED" => Some(Level::Must),
        "SHOULD" | "RECOMMENDED" => Some(Level::Should),
        "MAY" | "OPTIONAL" => Some(Level::May),
        _ => None,
    }
}

/// That of each keyword in a text. One in quotation marks is only spoken of.
pub fn levels(text: &str) -> Vec<Level> {
    let is_of_word = |mark: char| mark.is_alphanumeric() || mark == '_';
    let mut levels = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|mark| !is_of_word(mark)) {
        let word = piece.trim_end_matches(|mark| !is_of_word(mark));
        if let Some(level) = level_of(word) {
            let before = text[..start].trim_end_matches("NOT ");
            let after = text[start + word.len()..].trim_start_matches(" NOT");
            let is_quoted = before.ends_with(['"', '“'])
                && after.trim_start_matches([',', '.']).starts_with(['"', '”']);
            levels.extend((!is_quoted).then_some(level));
        }
        start += piece.len();
    }
    levels
}

/// Whether a sentence is the one that defines the keywords.
pub fn is_boilerplate(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let names_them = ["key words", "keywords", "the terms", "the words"]
        .iter()
        .any(|words| lower.contains(words));
    let cites_them = ["2119", "bcp 14", "bcp14", "interpreted as"]
        .iter()
        .any(|words| lower.contains(words));
    names_them && cites_them && levels(sentence).len() >= 3
}
