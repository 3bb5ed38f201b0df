//! Markdown: each paragraph, list item, fenced block, table row and heading is a block.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex_lite::{Captures, Regex};

use super::blocks::{Cutter, Kind};
use super::html;

/// Lines of MDX that hold no text: a component's tag, or a comment.
static JSX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</?[A-Z][A-Za-z]*(?:\s[^<>]*)?/?>|\{/\*(?s:.*?)\*/\}")
        .expect("the pattern is valid")
});

pub fn cut(text: &str, cutter: &mut Cutter<'_>) {
    cut_part(text, 0..text.len(), false, cutter);
}

/// MDX has front matter, and no indented code: what a component holds is indented prose.
pub fn cut_mdx(text: &str, cutter: &mut Cutter<'_>) {
    let blank = |tag: &Captures<'_>| -> String {
        let is_own_line = text[..tag.get(0).map_or(0, |tag| tag.start())]
            .trim_end_matches(' ')
            .ends_with('\n');
        let blank = tag[0]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        if is_own_line {
            blank.collect()
        } else {
            tag[0].to_owned()
        }
    };
    cut_part(&JSX.replace_all(text, blank), 0..text.len(), true, cutter);
}

fn cut_part(whole: &str, part: Range<usize>, is_mdx: bool, cutter: &mut Cutter<'_>) {
    let mut options = Options::ENABLE_TABLES;
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, is_mdx);
    let mut events = Parser::new_ext(&whole[part.clone()], options).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let span = part.start + span.start..part.start + span.end;
        match event {
            Event::Text(seen) => cutter.text(&seen, span),
            Event::Code(seen) => cutter.code(&seen, span),
            Event::SoftBreak | Event::HardBreak => cutter.space(),
            Event::InlineHtml(tag) if tag.to_ascii_lowercase().starts_with("<br") => cutter.space(),
            Event::Start(Tag::HtmlBlock) => html::cut(whole, span, cutter),
            Event::Start(Tag::MetadataBlock(_)) => {
                events.find(|(event, _)| matches!(event, Event::End(_)));
                title(whole, span, cutter);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if is_mdx => {
                events.find(|(event, _)| matches!(event, Event::End(_)));
                cut_part(&unindented(whole, &span), span, is_mdx, cutter);
            }
            Event::Start(Tag::Heading { level, .. }) => cutter.begin_heading(level as usize),
            Event::Start(Tag::CodeBlock(_)) => cutter.begin(Kind::Code),
            Event::Start(row @ (Tag::TableHead | Tag::TableRow)) => {
                cutter.begin(Kind::Table);
                cutter.is_in_header = row == Tag::TableHead;
            }
            Event::Start(Tag::TableCell) => cutter.begin_cell(),
            Event::Start(Tag::List(_)) => cutter.enter_list(),
            Event::End(TagEnd::List(_)) => cutter.leave_list(),
            Event::Start(Tag::Paragraph | Tag::Item) => cutter.begin(Kind::Prose),
            Event::End(
                TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Table
                | TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::HtmlBlock,
            ) => cutter.begin(Kind::Prose),
            _ => {}
        }
    }
}

/// The title in front matter is the page's first heading.
fn title(whole: &str, span: Range<usize>, cutter: &mut Cutter<'_>) {
    if let Some(title) = whole[span.clone()]
        .lines()
        .find_map(|line| line.strip_prefix("title:"))
    {
        cutter.begin_heading(0);
        cutter.text(title.trim().trim_matches(['"', '\'']), span);
        cutter.begin(Kind::Prose);
    }
}

/// The text with a block's margin moved to the ends of its lines, so that each keeps its place.
fn unindented(whole: &str, block: &Range<usize>) -> String {
    let mut text = whole[..block.start].to_owned();
    for line in whole[block.clone()].split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let inner = content.trim_start_matches([' ', '\t']);
        text.extend([
            inner,
            &" ".repeat(content.len() - inner.len()),
            &line[content.len()..],
        ]);
    }
    text + &whole[block.end..]
}

pub fn links(text: &str) -> Vec<String> {
    let link = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    Parser::new(text).filter_map(link).collect()
}
