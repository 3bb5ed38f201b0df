//! Rows of a Markdown table, as the parameter table and the paper write them.

/// A row's cells. A pipe that is escaped, or inside backticks, splits nothing.
pub(crate) fn cells(line: &str) -> Option<Vec<String>> {
    let (mut cells, mut cell, mut in_code) = (Vec::new(), String::new(), false);
    let mut characters = line.trim().strip_prefix('|')?.chars().peekable();
    while let Some(character) = characters.next() {
        in_code ^= character == '`';
        match character {
            '\\' if characters.peek() == Some(&'|') => cell.extend(characters.next()),
            '|' if !in_code => cells.push(std::mem::take(&mut cell).trim().to_owned()),
            other => cell.push(other),
        }
    }
    cells.extend(Some(cell.trim().to_owned()).filter(|last| !last.is_empty()));
    Some(cells)
}

/// The text less one pair of any of these marks around it.
pub(crate) fn unwrapped<'a>(text: &'a str, marks: &[char]) -> &'a str {
    marks
        .iter()
        .find_map(|mark| text.strip_prefix(*mark)?.strip_suffix(*mark))
        .unwrap_or(text)
}

pub(crate) fn is_parameter_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
