//! Markdown: each paragraph, list item, fenced block, table row and heading is a block.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::blocks::{Cutter, Kind};
use super::html;

pub fn cut(text: &str, cutter: &mut Cutter<'_>) {
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Text(seen) | Event::Code(seen) => cutter.text(&seen, span),
            Event::SoftBreak | Event::HardBreak => cutter.space(),
            Event::InlineHtml(tag) if tag.to_ascii_lowercase().starts_with("<br") => cutter.space(),
            Event::Start(Tag::HtmlBlock) => html::cut(text, span, cutter),
            Event::Start(Tag::Heading { level, .. }) => cutter.begin_heading(level as usize),
            Event::Start(Tag::CodeBlock(_)) => cutter.begin(Kind::Code),
            Event::Start(Tag::TableHead | Tag::TableRow) => cutter.begin(Kind::Table),
            Event::Start(Tag::TableCell) => cutter.begin_cell(),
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

pub fn links(text: &str) -> Vec<String> {
    let link = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    Parser::new(text).filter_map(link).collect()
}
