//! Cuts a document's blocks into sentences.

use std::collections::HashMap;
use std::ops::Range;

use plumbline::text::sha256;

use super::blocks::{Block, Kind};
use super::keywords;

const HASH_DIGITS: usize = 6;
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "cf", "vs", "sec", "fig", "no", "al"];

/// Headings and code stay whole.
pub fn of(blocks: &[Block]) -> Vec<Block> {
    let mut sentences: Vec<Block> = Vec::new();
    // The depth of a sentence such as "A server MUST:", while its list goes on.
    let mut lead_in = None;
    for block in blocks {
        let is_text = matches!(block.kind, Kind::Prose | Kind::Table);
        let is_plain_item = block.kind == Kind::Prose && keywords::levels(&block.prose).is_empty();
        if let Some(open) = sentences.last_mut()
            && lead_in.is_some_and(|depth| block.depth > depth && is_plain_item)
        {
            open.quote = format!("{} {}", open.quote, block.quote);
            open.prose = format!("{} {}", open.prose, block.prose);
            open.end_line = block.end_line;
            continue;
        }
        if is_text {
            sentences.extend(
                spans(&block.prose)
                    .into_iter()
                    .map(|span| sentence(block, span)),
            );
        } else {
            sentences.push(block.clone());
        }
        let leads_in = |last: &&Block| last.level.is_some() && !last.quote.ends_with('.');
        lead_in = sentences.last().filter(leads_in).map(|last| last.depth);
    }
    name(&mut sentences);
    sentences
}

fn sentence(block: &Block, span: Range<usize>) -> Block {
    let prose = &block.prose[span.clone()];
    let first_word = block.quote.split(' ').next().unwrap_or_default();
    let strongest = keywords::levels(prose).into_iter().min();
    Block {
        quote: block.quote[span].to_owned(),
        prose: prose.to_owned(),
        written: String::new(),
        level: strongest.filter(|_| !keywords::is_boilerplate(prose)),
        label: Some(
            first_word
                .trim_matches(|mark: char| !mark.is_alphanumeric())
                .to_owned(),
        ),
        id: String::new(),
        document: block.document.clone(),
        section: block.section.clone(),
        headings: block.headings.clone(),
        ..*block
    }
}

/// The text has single spaces.
fn spans(prose: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    for (space, _) in prose.match_indices(' ') {
        let next = prose[space + 1..].trim_start_matches(['(', '[', '"', '“']);
        let last_word = prose[start..space].rsplit(' ').next().unwrap_or_default();
        let Some(word) = last_word
            .trim_end_matches([')', '"', '”'])
            .strip_suffix(['.', '?', '!'])
        else {
            continue;
        };
        let word = word.trim_start_matches('(').to_lowercase();
        let is_label =
            space - start == last_word.len() && word.contains(|mark: char| mark.is_ascii_digit());
        if next.starts_with(char::is_uppercase)
            && !ABBREVIATIONS.contains(&word.as_str())
            && !is_label
        {
            spans.push(start..space);
            start = space + 1;
        }
    }
    spans.push(start..prose.len());
    spans
}

/// An id depends on the words alone, so it outlasts edits elsewhere.
fn name(sentences: &mut [Block]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for sentence in sentences {
        let id = format!(
            "{}-{}",
            sentence.document,
            &sha256(&sentence.quote)[..HASH_DIGITS]
        );
        let times = seen.entry(id.clone()).or_default();
        *times += 1;
        sentence.id = match times {
            1 => id,
            later => format!("{id}-{later}"),
        };
    }
}
