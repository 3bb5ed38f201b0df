//! The fenced examples of a spec in Markdown.

use super::usage::{Part, Usage};
use crate::base::{Error, Result};
use crate::model::import::Examples;

/// A fence that is indented further than this begins no block, unless a list holds it.
const MOST_INDENT: usize = 3;

pub(super) struct Example<'a> {
    /// That of its opening fence.
    pub line: usize,
    /// The latest heading outside any fence.
    pub section: Option<&'a str>,
    pub parts: Vec<String>,
}

struct Fence<'a> {
    /// The white space, quote marks and list markers before it.
    margin: &'a str,
    marks: &'a str,
    info: &'a str,
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let is_of_margin = |mark: char| " \t>-+*.)".contains(mark) || mark.is_ascii_digit();
        let rest = line.trim_start_matches(is_of_margin);
        let mark = ['`', '~']
            .into_iter()
            .find(|mark| rest.starts_with(*mark))?;
        let (marks, info) = rest.split_at(rest.len() - rest.trim_start_matches(mark).len());
        (marks.len() >= 3 && !info.contains('`')).then_some(Self {
            margin: &line[..line.len() - rest.len()],
            marks,
            info: info.trim(),
        })
    }

    fn is_example(&self, layout: &Examples) -> bool {
        let is_end = |mark: char| mark.is_whitespace() || ",;{".contains(mark);
        let mut spellings = self
            .info
            .split(is_end)
            .take(1)
            .chain(self.info.split_whitespace().take(1));
        spellings.any(|word| word.eq_ignore_ascii_case(&layout.fence))
    }

    /// A line of its block, less the margin. Spaces stand there in the place of a list's marker.
    fn inner<'l>(&self, mut line: &'l str) -> &'l str {
        for mark in self.margin.chars() {
            let due = if ">\t".contains(mark) { mark } else { ' ' };
            line = line.strip_prefix(due).unwrap_or(line);
        }
        line
    }

    /// The fence on a line of its block, if that is long enough to close it.
    fn rival<'l>(&self, line: &'l str) -> Option<Fence<'l>> {
        let other = Fence::of(line)?;
        let is_level = other.margin.len() <= MOST_INDENT && other.margin.trim().is_empty();
        (is_level && other.marks.starts_with(self.marks)).then_some(other)
    }
}

pub(super) fn read<'a>(
    name: &str,
    text: &'a str,
    layout: &Examples,
    usage: &Usage,
) -> Result<Vec<Example<'a>>> {
    let mut examples = Vec::new();
    let mut section = None;
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let title = line.trim_start_matches('#');
        if (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ') {
            section = Some(title.trim_end_matches([' ', '#']).trim());
        }
        let Some(fence) = Fence::of(line) else {
            continue;
        };
        let is_example = fence.is_example(layout);
        if !is_example && fence.margin.len() > MOST_INDENT {
            continue;
        }
        let refuse = |message: String, help: String| {
            Err(Error::new(message, help).at(format!("{name}:{number}")))
        };
        let mut is_closed = false;
        let mut body = Vec::new();
        for (inner_number, line) in lines.by_ref() {
            let line = fence.inner(line);
            let rival = fence.rival(line);
            is_closed = rival.as_ref().is_some_and(|rival| rival.info.is_empty());
            if is_closed {
                break;
            } else if !is_example && rival.is_some_and(|rival| rival.is_example(layout)) {
                let message =
                    format!("this block is not closed before the example at line {inner_number}");
                return refuse(message, "close it".to_owned());
            }
            body.push(line);
        }
        let opens_example =
            |line: &&str| Fence::of(line).is_some_and(|inner| inner.is_example(layout));
        if !is_example && !is_closed && body.iter().any(opens_example) {
            return refuse(
                "this block is never closed, and hides examples".to_owned(),
                "close it".to_owned(),
            );
        } else if !is_example {
            continue;
        }
        let separator = layout.separator.as_deref().unwrap_or(".");
        let parts = body.split(|line| *line == separator);
        let parts: Vec<_> = parts.map(|part| spelled_out(part, layout, usage)).collect();
        if !is_closed || parts.len() != layout.parts.len() {
            let fault = if is_closed {
                format!("has {} of its parts", parts.len())
            } else {
                "is never closed".to_owned()
            };
            let wanted = layout.parts.join(" and ");
            let help =
                format!("the mapping wants {wanted}, with a line `{separator}` between them");
            return refuse(format!("unknown record: this example {fault}"), help);
        }
        examples.push(Example {
            line: number,
            section,
            parts,
        });
    }
    Ok(examples)
}

fn spelled_out(lines: &[&str], layout: &Examples, usage: &Usage) -> String {
    let mut text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    for (written, meant) in &layout.replace {
        if text.contains(written) {
            usage.note(Part::Replace(written.clone()));
            text = text.replace(written, meant);
        }
    }
    text
}
