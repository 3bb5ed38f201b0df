//! The fenced examples of a spec in Markdown.

use crate::base::{Error, Result};
use crate::model::import::Examples;

pub(super) struct Example<'a> {
    /// That of its opening fence.
    pub line: usize,
    /// The latest heading outside any fence.
    pub section: Option<&'a str>,
    pub parts: Vec<String>,
}

pub(super) fn read<'a>(name: &str, text: &'a str, layout: &Examples) -> Result<Vec<Example<'a>>> {
    let mut examples = Vec::new();
    let mut section = None;
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let title = line.trim_start_matches('#');
        if (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ') {
            section = Some(title.trim_end_matches([' ', '#']).trim());
        }
        let Some((fence, info)) = opening(line) else {
            continue;
        };
        let is_closing = |line: &str| {
            opening(line).is_some_and(|(other, info)| other.starts_with(fence) && info.is_empty())
        };
        let mut is_closed = false;
        let mut body = Vec::new();
        for (_, line) in lines.by_ref() {
            is_closed = is_closing(line);
            if is_closed {
                break;
            }
            body.push(line);
        }
        if info.split_whitespace().next() != Some(&layout.fence) {
            continue;
        }
        let separator = layout.separator.as_deref().unwrap_or(".");
        let parts = body.split(|line| *line == separator);
        let parts: Vec<_> = parts.map(|part| spelled_out(part, layout)).collect();
        if !is_closed || parts.len() != layout.parts.len() {
            let fault = if is_closed {
                format!("has {} of its parts", parts.len())
            } else {
                "is never closed".to_owned()
            };
            let wanted = layout.parts.join(" and ");
            let message = format!("unknown record: this example {fault}");
            let help =
                format!("the mapping wants {wanted}, with a line `{separator}` between them");
            return Err(Error::new(message, help).at(format!("{name}:{number}")));
        }
        examples.push(Example {
            line: number,
            section,
            parts,
        });
    }
    Ok(examples)
}

/// The fence that a line begins with, and the words after it.
fn opening(line: &str) -> Option<(&str, &str)> {
    let mark = ['`', '~'].into_iter().find(|c| line.starts_with(*c))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some((fence, info.trim()))
}

fn spelled_out(lines: &[&str], layout: &Examples) -> String {
    let mut text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    for (written, meant) in &layout.replace {
        text = text.replace(written, meant);
    }
    text
}
