//! Plain text, as in an RFC: each paragraph is a block, even one that a page break cuts.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::blocks::{Cutter, Kind};
use super::headings::number_of;
use super::keywords;

const LONGEST_HEADING: usize = 90;
/// That of an RFC's paragraphs.
const BODY_INDENT: usize = 3;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static FOOTER: LazyLock<Regex> = LazyLock::new(|| regex(r"\[Page \w+\]\s*$"));
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:[o*+•-]|\(?(?:\d{1,2}|[a-z])[.)])\s+\S"));
/// A rule of ABNF, a comment, or a statement.
static CODE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:[\w-]+\s*(?:=/?|::=)\s|;|/\*|//|#\w|[{}])|[{}]$|\);$"));

#[derive(Clone)]
struct Line<'a> {
    /// Less the white space around it.
    text: &'a str,
    span: Range<usize>,
    indent: usize,
}

enum Piece<'a> {
    Line(Line<'a>),
    Gap,
    PageBreak,
}

/// A page's footer, and the header after it, are no part of the text.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut is_header_due = false;
    for whole in text.split_inclusive('\n') {
        let indent = whole.len() - whole.trim_start().len();
        let text = whole.trim();
        let span = start + indent..start + indent + text.len();
        start += whole.len();
        let is_header =
            is_header_due && !text.is_empty() && text.contains("   ") && !text.ends_with('.');
        is_header_due &= text.is_empty();
        if FOOTER.is_match(text) {
            is_header_due = true;
            pieces.push(Piece::PageBreak);
        } else if text.is_empty() {
            pieces.push(Piece::Gap);
        } else if !is_header {
            pieces.push(Piece::Line(Line { text, span, indent }));
        }
    }
    pieces
}

fn paragraphs(text: &str) -> Vec<Vec<Line<'_>>> {
    let mut paragraphs: Vec<Vec<Line<'_>>> = Vec::new();
    let mut has_gap = true;
    let mut is_new_page = false;
    for piece in pieces(text) {
        let line = match piece {
            Piece::Line(line) => line,
            gap => {
                has_gap = true;
                is_new_page |= matches!(gap, Piece::PageBreak);
                continue;
            }
        };
        let goes_on = |open: &&mut Vec<Line<'_>>| {
            if has_gap {
                is_new_page && is_cut_short(open, &line)
            } else {
                !begins_anew(open, &line)
            }
        };
        match paragraphs.last_mut().filter(goes_on) {
            Some(open) => open.push(line),
            None => paragraphs.push(vec![line]),
        }
        has_gap = false;
        is_new_page = false;
    }
    paragraphs
}

/// Whether a line begins a block, though no empty line comes before it.
fn begins_anew(open: &[Line<'_>], line: &Line<'_>) -> bool {
    let first = &open[0];
    let last = &open[open.len() - 1];
    let is_next_item = BULLET.is_match(first.text) && line.indent == first.indent;
    let is_item = BULLET.is_match(line.text) && (is_next_item || last.text.ends_with(':'));
    let is_title = open.len() == 1 && first.indent == 0 && is_numbered_title(first.text);
    is_item || is_title && line.indent == BODY_INDENT
}

fn ends_thought(line: &str) -> bool {
    line.trim_end_matches([')', '"'])
        .ends_with(['.', ':', '?', '!'])
}

/// Whether a page has ended in the middle of a sentence that goes on with this line.
fn is_cut_short(open: &[Line<'_>], next: &Line<'_>) -> bool {
    let last = &open[open.len() - 1];
    let is_title = open.len() == 1 && is_numbered_title(last.text) && last.indent == 0;
    let is_open = !ends_thought(last.text) || next.text.starts_with(char::is_lowercase);
    is_open && !is_title && next.indent >= last.indent && !BULLET.is_match(next.text)
}

fn is_numbered_title(text: &str) -> bool {
    number_of(text).is_some() && text.len() < LONGEST_HEADING && !ends_thought(text)
}

/// In an RFC only headings stand at the margin. In other texts a heading is known by its number.
fn heading_level(lines: &[Line<'_>], is_indented: bool) -> Option<usize> {
    let first = &lines[0];
    let is_short = lines.len() == 1
        || lines.len() == 2 && lines[1].indent > 0 && number_of(first.text).is_some();
    let is_heading = if is_indented {
        !first.text.contains("    ") || number_of(first.text).is_some()
    } else {
        is_numbered_title(first.text) && keywords::levels(first.text).is_empty()
    };
    let depth = number_of(first.text).map_or(1, |number| number.split('.').count());
    (first.indent == 0 && is_short && is_heading && !ends_thought(first.text)).then_some(depth)
}

pub fn cut(text: &str, cutter: &mut Cutter<'_>) {
    let paragraphs = paragraphs(text);
    let indented = paragraphs
        .iter()
        .flatten()
        .filter(|line| line.indent > 0)
        .count();
    let is_indented = indented * 2 > paragraphs.iter().map(Vec::len).sum();
    let mut is_in_code = false;
    for lines in &paragraphs {
        is_in_code |= lines
            .iter()
            .any(|line| line.text.starts_with("<CODE BEGINS>"));
        let heading = heading_level(lines, is_indented).filter(|_| !is_in_code);
        let like_code = lines.iter().filter(|line| CODE.is_match(line.text)).count();
        let is_code = is_in_code
            || like_code * 2 >= lines.len() && !ends_thought(lines[lines.len() - 1].text)
            || like_code == lines.len();
        let is_item = heading.is_none() && BULLET.is_match(lines[0].text);
        if is_item {
            cutter.enter_list();
        }
        match heading {
            Some(level) => cutter.begin_heading(level),
            None if is_code => cutter.begin(Kind::Code),
            None => cutter.begin(Kind::Prose),
        }
        for (at, line) in lines.iter().enumerate() {
            let marker = line
                .text
                .split_once(char::is_whitespace)
                .filter(|_| is_item && at == 0);
            cutter.text(
                marker.map_or(line.text, |(_, rest)| rest),
                line.span.clone(),
            );
            // A line may end at the hyphen of a compound.
            if !line
                .text
                .strip_suffix('-')
                .is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
            {
                cutter.space();
            }
        }
        if is_item {
            cutter.leave_list();
        }
        is_in_code &= !lines.iter().any(|line| line.text.ends_with("<CODE ENDS>"));
    }
}
