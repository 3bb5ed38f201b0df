//! One document, and where in it a clause's quote stands.

use std::ops::Range;

use plumbline::suite::Clause;

use super::blocks::{Block, Cutter, Kind, words};
use super::manifest::Format;
use super::{headings, html, markdown, plain, sentences};

/// What a document is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    Mdx,
    Html,
    Plain,
}

const ENDINGS: [(&str, Syntax); 6] = [
    (".md", Syntax::Markdown),
    (".markdown", Syntax::Markdown),
    (".mdx", Syntax::Mdx),
    (".html", Syntax::Html),
    (".htm", Syntax::Html),
    (".txt", Syntax::Plain),
];

impl Syntax {
    pub fn of_file(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        let known = ENDINGS
            .into_iter()
            .find(|(ending, _)| path.ends_with(ending));
        known.map(|(_, syntax)| syntax)
    }

    fn cut(self, id: &str, text: &str) -> Vec<Block> {
        let mut cutter = Cutter::new(id, text);
        match self {
            Self::Markdown => markdown::cut(text, &mut cutter),
            Self::Mdx => markdown::cut_mdx(text, &mut cutter),
            Self::Html => html::cut_page(text, &mut cutter),
            Self::Plain => plain::cut(text, &mut cutter),
        }
        cutter.finish()
    }
}

impl From<Format> for Syntax {
    fn from(format: Format) -> Self {
        match format {
            Format::Markdown => Self::Markdown,
            Format::Html => Self::Html,
        }
    }
}

/// A catalogue's claims are about blocks, and a spec's clauses about sentences.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grain {
    Block,
    Sentence,
}

/// A document's parts in one grain.
struct Parts {
    all: Vec<Block>,
    /// Where each begins in the text as it is seen.
    starts: Vec<usize>,
}

impl From<Vec<Block>> for Parts {
    fn from(all: Vec<Block>) -> Self {
        let mut start = 0;
        let next = |part: &Block| {
            start += part.quote.len() + 1;
            start - part.quote.len() - 1
        };
        Self {
            starts: all.iter().map(next).collect(),
            all,
        }
    }
}

pub struct Document {
    pub id: String,
    /// Its URL if it was captured, and else its path in the folder.
    pub place: String,
    pub source: String,
    syntax: Syntax,
    blocks: Parts,
    sentences: Parts,
    /// What a reader sees, with one space between two words or two blocks.
    seen: String,
}

fn seen(blocks: &[Block]) -> String {
    let quotes: Vec<_> = blocks.iter().map(|block| block.quote.as_str()).collect();
    quotes.join(" ")
}

impl Document {
    pub fn new(id: String, place: String, syntax: Syntax, text: &str) -> Self {
        let text = &if text.contains('\n') {
            text.to_owned()
        } else {
            text.replace('\r', "\n")
        };
        let blocks = syntax.cut(&id, text);
        Self {
            seen: seen(&blocks),
            sentences: sentences::of(&blocks).into(),
            blocks: blocks.into(),
            source: text.to_owned(),
            id,
            place,
            syntax,
        }
    }

    fn cut_into(&self, grain: Grain) -> &Parts {
        match grain {
            Grain::Block => &self.blocks,
            Grain::Sentence => &self.sentences,
        }
    }

    pub fn parts(&self, grain: Grain) -> &[Block] {
        &self.cut_into(grain).all
    }

    pub fn has_section(&self, section: &str) -> bool {
        let is_it = |block: &Block| {
            block.id == section
                || block.kind == Kind::Heading && headings::names(section, &block.quote)
        };
        self.blocks.all.iter().any(is_it)
    }

    /// The parts that each occurrence of a quote touches. It may be copied from the source or from
    /// the page, and wrapped anywhere.
    pub fn places_of(&self, quote: &str, grain: Grain) -> Vec<Range<usize>> {
        let starts = &self.cut_into(grain).starts;
        let part_at = |offset: usize| starts.partition_point(|start| *start <= offset) - 1;
        let typed = words(quote);
        let rendered = seen(&self.syntax.cut("", quote));
        for needle in [&typed, &rendered, &typed.replace("- ", "-")] {
            let found = self
                .seen
                .match_indices(needle)
                .filter(|_| !needle.is_empty());
            let mut places: Vec<_> = found
                .map(|(at, _)| part_at(at)..part_at(at + needle.len() - 1) + 1)
                .collect();
            places.dedup();
            if !places.is_empty() {
                return places;
            }
        }
        // It may hold half of some markup.
        let holders = self.blocks.all.iter().zip(&self.blocks.starts);
        let holders =
            holders.filter(|(block, _)| !typed.is_empty() && block.written.contains(&typed));
        holders
            .map(|(block, start)| part_at(*start)..part_at(start + block.quote.len() - 1) + 1)
            .collect()
    }

    pub fn holds(&self, quote: &str) -> bool {
        !self.places_of(quote, Grain::Block).is_empty()
            || words(&self.source).contains(&words(quote))
    }

    pub fn is_cited_by(&self, clause: &Clause) -> bool {
        is_cited(&self.place, clause)
    }
}

/// A clause with no source may be in any document.
/// A file stands for a URL that ends in its path, less any extension or final `/index`.
pub fn is_cited(place: &str, clause: &Clause) -> bool {
    let Some(source) = &clause.source else {
        return true;
    };
    let source = source.split('#').next().unwrap_or_default();
    let bare = |text: &str| format!("/{}", without_extension(text.trim_end_matches('/')));
    if place.contains("://") {
        return bare(place) == bare(source);
    }
    let file = bare(place);
    let folder = file
        .strip_suffix("/index")
        .filter(|folder| !folder.is_empty());
    bare(source).ends_with(&file) || folder.is_some_and(|folder| bare(source).ends_with(folder))
}

pub fn without_extension(path: &str) -> &str {
    let mut stems = ENDINGS
        .iter()
        .filter_map(|(ending, _)| path.strip_suffix(ending));
    stems.next().unwrap_or(path)
}
