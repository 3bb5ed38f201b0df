//! Gathers a document's visible text into blocks.
//! All text goes into some block, so none can be lost.

use std::ops::Range;

use serde::Serialize;

const INFORMATIVE: [&str; 5] = [
    "informative",
    "non-normative",
    "sources",
    "open specification",
    "reading guide",
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Prose,
    Table,
    Code,
    Heading,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// The document's id, the line, and the block's number in the document.
    pub id: String,
    pub document: String,
    pub section: String,
    pub line: usize,
    pub end_line: usize,
    /// What a reader sees, with spaces collapsed.
    pub quote: String,
    pub kind: Kind,
    pub normative: bool,
    /// Its source text, likewise.
    #[serde(skip)]
    pub written: String,
}

impl Block {
    /// `quote` has its spaces collapsed.
    pub fn is_quoted_by(&self, quote: &str) -> bool {
        self.quote.contains(quote) || self.written.contains(quote)
    }
}

pub fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether any of the phrases stands in the text as whole words.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    let spaced = |text: &str| {
        let lower = text.to_lowercase();
        let plain = lower.replace(|mark: char| !mark.is_alphanumeric(), " ");
        format!(" {} ", words(&plain))
    };
    let text = spaced(text);
    phrases.iter().any(|phrase| text.contains(&spaced(phrase)))
}

pub struct Cutter<'a> {
    document: &'a str,
    source: &'a str,
    line_starts: Vec<usize>,
    blocks: Vec<Block>,
    /// The headings above, each with its level.
    headings: Vec<(usize, String)>,
    kind: Kind,
    level: usize,
    text: String,
    span: Option<Range<usize>>,
}

impl<'a> Cutter<'a> {
    pub fn new(document: &'a str, source: &'a str) -> Self {
        let line_starts = std::iter::once(0)
            .chain(source.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        Self {
            document,
            source,
            line_starts,
            blocks: Vec::new(),
            headings: Vec::new(),
            kind: Kind::Prose,
            level: 0,
            text: String::new(),
            span: None,
        }
    }

    /// Ends the open block, and begins one of this kind.
    pub fn begin(&mut self, kind: Kind) {
        let quote = words(&std::mem::take(&mut self.text));
        if let Some(span) = self.span.take()
            && !quote.is_empty()
        {
            self.push(quote, &span);
        }
        self.kind = kind;
    }

    pub fn begin_heading(&mut self, level: usize) {
        self.begin(Kind::Heading);
        self.level = level;
    }

    pub fn is_in_row(&self) -> bool {
        self.kind == Kind::Table
    }

    pub fn text(&mut self, text: &str, span: Range<usize>) {
        self.text.push_str(text);
        let written = self.source.get(span.clone()).unwrap_or_default();
        if !text.trim().is_empty() {
            let start = span.end - written.trim_start().len();
            let end = span.start + written.trim_end().len();
            self.span = Some(self.span.as_ref().map_or(start, |open| open.start)..end);
        }
    }

    pub fn space(&mut self) {
        self.text.push(' ');
    }

    pub fn begin_cell(&mut self) {
        if self.span.is_some() {
            self.text.push_str(" | ");
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.begin(Kind::Prose);
        self.blocks
    }

    fn push(&mut self, quote: String, span: &Range<usize>) {
        if self.kind == Kind::Heading {
            self.headings.retain(|(level, _)| *level < self.level);
            self.headings.push((self.level, quote.clone()));
        }
        let [line, end_line] = [span.start, span.end.saturating_sub(1).max(span.start)]
            .map(|at| self.line_starts.partition_point(|start| *start <= at));
        // Marks such as backticks and pipes lie just outside the text.
        // A neighbour's tags do too, and are left out.
        let is_mark = |byte: &&u8| b"`*_|-[]() ".contains(byte);
        let bytes = self.source.as_bytes();
        let start = span.start - bytes[..span.start].iter().rev().take_while(is_mark).count();
        let end = (span.end + bytes[span.end..].iter().take_while(is_mark).count()).max(start);
        let section = self.headings.last().map(|(_, heading)| heading.clone());
        let is_informative = |(_, heading): &(_, String)| mentions(heading, &INFORMATIVE);
        self.blocks.push(Block {
            id: format!("{}-l{line}-{}", self.document, self.blocks.len() + 1),
            document: self.document.to_owned(),
            section: section.unwrap_or_default(),
            normative: !self.headings.iter().any(is_informative),
            written: words(&String::from_utf8_lossy(&bytes[start..end])),
            kind: self.kind,
            line,
            end_line,
            quote,
        });
    }
}
