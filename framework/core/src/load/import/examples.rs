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
    let (mut examples, mut section, mut lines) = (Vec::new(), None, (1..).zip(text.lines()));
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
        let body: Vec<_> = lines
            .by_ref()
            .map(|(_, line)| line)
            .take_while(|line| {
                is_closed = is_closing(line);
                !is_closed
            })
            .collect();
        if info.split_whitespace().next() != Some(&layout.fence) {
            continue;
        }
        let separator = layout.separator.as_deref().unwrap_or(".");
        let parts: Vec<_> = body
            .split(|line| *line == separator)
            .map(|part| spelled_out(part, layout))
            .collect();
        if !is_closed || parts.len() != layout.parts.len() {
            let fault = if is_closed {
                format!("has {} of its parts", parts.len())
            } else {
                "is never closed".to_owned()
            };
            let help = format!(
                "the mapping wants {}, with a line `{separator}` between them",
                layout.parts.join(" and ")
            );
            return Err(
                Error::new(format!("unknown record: this example {fault}"), help)
                    .at(format!("{name}:{number}")),
            );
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
    let mark = line
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some((fence, info.trim()))
}

fn spelled_out(lines: &[&str], layout: &Examples) -> String {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    layout
        .replace
        .iter()
        .fold(text, |text, (written, meant)| text.replace(written, meant))
}
