//! Finds the requirements section of an intent document, and the requirements in it.

use std::collections::HashSet;

use super::map::MAX_OBLIGATIONS;
use crate::failure::{Result, ensure};
use crate::grammar::{Span, is_requirement_id};

/// What stands before and after the id on a requirement line.
const FORMS: [(&str, &str); 3] = [("- `", "`: "), ("- **", ":** "), ("- **", ".** ")];

pub(super) struct Requirement<'a> {
    pub id: &'a str,
    /// The one physical line, with its ending.
    pub line: &'a str,
}

pub(super) fn parse(blob: &[u8]) -> Result<(Span, Vec<Requirement<'_>>)> {
    let text = str::from_utf8(blob).map_err(|_| "invalid-intent")?;
    let span = section(text).ok_or("invalid-requirements-section")?;
    // A fence hides a heading, but not a requirement.
    let requirements: Vec<_> = text[span.clone()]
        .split_inclusive('\n')
        .filter_map(requirement)
        .collect();
    let ids: HashSet<_> = requirements
        .iter()
        .map(|requirement| requirement.id)
        .collect();
    ensure(ids.len() == requirements.len(), "duplicate-requirement")?;
    ensure(!requirements.is_empty(), "missing-requirements")?;
    ensure(
        requirements.len() <= MAX_OBLIGATIONS,
        "too-many-obligations",
    )?;
    Ok((span, requirements))
}

fn requirement(line: &str) -> Option<Requirement<'_>> {
    FORMS.iter().find_map(|(before, after)| {
        let (id, _) = line.strip_prefix(before)?.split_once(after)?;
        is_requirement_id(id.as_bytes()).then_some(Requirement { id, line })
    })
}

fn section(text: &str) -> Option<Span> {
    let headings = headings(text);
    let is_requirements = |&(_, title): &(usize, &str)| title == "## Requirements";
    let index = headings.iter().position(is_requirements)?;
    let later = &headings[index + 1..];
    let end = later.first().map_or(text.len(), |&(offset, _)| offset);
    (!later.iter().any(is_requirements)).then_some(headings[index].0..end)
}

/// The offset and text of each second-level heading outside a fence.
fn headings(text: &str) -> Vec<(usize, &str)> {
    let mut headings = Vec::new();
    let mut open_fence = None;
    let mut offset = 0;
    for raw_line in text.split('\n') {
        let line = raw_line.strip_suffix('\r').unwrap_or(raw_line);
        match (open_fence, fence(line)) {
            (Some(opener), Some((run, rest)))
                if run.starts_with(opener) && rest.trim_matches([' ', '\t']).is_empty() =>
            {
                open_fence = None
            }
            (None, Some((run, rest))) if run.starts_with('~') || !rest.contains('`') => {
                open_fence = Some(run)
            }
            (None, _) if line == "##" || line.starts_with("## ") => headings.push((offset, line)),
            _ => {}
        }
        offset += raw_line.len() + 1;
    }
    headings
}

/// The run of backticks or tildes that starts a line, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let text = line.trim_start_matches(' ');
    let mark = text
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let length = text.len() - text.trim_start_matches(mark).len();
    (line.len() - text.len() <= 3 && length >= 3).then(|| text.split_at(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_section_runs_to_the_next_unfenced_second_level_heading() {
        let section = "## Requirements\r\n- `ABC-001`: a\n### More\n\
                       ````\n```\n## No\n- **ABC-002:** b\n````\n\
                       - **ABC-003.** c\n - `ABC-004`: indented\n- `AB-005`: short\n";
        let text = format!("# T\n{section}##\n- `ABC-006`: outside\n");
        let (span, requirements) = parse(text.as_bytes()).unwrap();
        assert_eq!(&text[span], section);
        let ids: Vec<_> = requirements
            .iter()
            .map(|requirement| requirement.id)
            .collect();
        assert_eq!(ids, ["ABC-001", "ABC-002", "ABC-003"]);
    }

    #[test]
    fn each_fault_of_an_intent_has_its_code() {
        for (text, code) in [
            (&b"\xFF"[..], "invalid-intent"),
            (b"~~~\n## Requirements\n", "invalid-requirements-section"),
            (
                b"## Requirements\n## Requirements\n",
                "invalid-requirements-section",
            ),
            (
                b"## Requirements\n- `ABC-001`: a\n- `ABC-001`: b\n",
                "duplicate-requirement",
            ),
            (b"## Requirements\n", "missing-requirements"),
        ] {
            assert_eq!(parse(text).err(), Some(code));
        }
    }
}
