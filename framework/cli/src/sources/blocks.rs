//! Gathers a document's visible text into blocks.
//! All text goes into some block, so none can be lost.

use std::ops::Range;

use plumbline::suite::Level;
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

/// A paragraph, an item, a row, a heading or a piece of code; or one sentence of such.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// The document's id, then the line and the block's number, or a hash of the sentence.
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
    /// For a sentence: that of its strongest keyword.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// The quote, with an `X` for each byte of code in it.
    #[serde(skip)]
    pub prose: String,
    /// All those above it, from the outermost.
    #[serde(skip)]
    pub headings: Vec<String>,
    /// How many lists it is in.
    #[serde(skip)]
    pub depth: usize,
    /// For a row that is not a table's header: its first cell. For a sentence: its paragraph's first word.
    #[serde(skip)]
    pub label: Option<String>,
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
    prose: String,
    span: Option<Range<usize>>,
    /// Where each cell of the open row begins in `text`.
    cells: Vec<usize>,
    pub is_in_header: bool,
    depth: usize,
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
            prose: String::new(),
            cells: Vec::new(),
            is_in_header: false,
            depth: 0,
            span: None,
        }
    }

    /// Ends the open block, and begins one of this kind.
    pub fn begin(&mut self, kind: Kind) {
        let quote = words(&self.text);
        if let Some(span) = self.span.take()
            && !quote.is_empty()
        {
            self.push(quote, &span);
        }
        self.text.clear();
        self.prose.clear();
        self.cells.clear();
        self.kind = kind;
    }

    pub fn begin_heading(&mut self, level: usize) {
        self.begin(Kind::Heading);
        self.level = level;
    }

    pub fn enter_list(&mut self) {
        self.begin(Kind::Prose);
        self.depth += 1;
    }

    pub fn leave_list(&mut self) {
        self.begin(Kind::Prose);
        self.depth = self.depth.saturating_sub(1);
    }

    pub fn is_in_row(&self) -> bool {
        self.kind == Kind::Table
    }

    /// Text in which a keyword means nothing.
    pub fn code(&mut self, text: &str, span: Range<usize>) {
        self.text(text, span);
        self.prose.truncate(self.prose.len() - text.len());
        for mark in text.chars() {
            if mark.is_whitespace() {
                self.prose.push(mark);
            } else {
                self.prose.extend(std::iter::repeat_n('X', mark.len_utf8()));
            }
        }
    }

    fn append(&mut self, text: &str) {
        self.text.push_str(text);
        self.prose.push_str(text);
    }

    pub fn text(&mut self, text: &str, span: Range<usize>) {
        self.append(text);
        let written = self.source.get(span.clone()).unwrap_or_default();
        if !text.trim().is_empty() {
            let start = span.end - written.trim_start().len();
            let end = span.start + written.trim_end().len();
            self.span = Some(self.span.as_ref().map_or(start, |open| open.start)..end);
        }
    }

    pub fn space(&mut self) {
        self.append(" ");
    }

    pub fn begin_cell(&mut self) {
        self.cells.push(self.text.len());
        if self.span.is_some() {
            self.append(" | ");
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
        let first_cell = &self.text[..self.cells.get(1).copied().unwrap_or(self.text.len())];
        let is_row = self.kind == Kind::Table && !self.is_in_header;
        self.blocks.push(Block {
            level: None,
            prose: words(&self.prose),
            headings: self
                .headings
                .iter()
                .map(|(_, heading)| heading.clone())
                .collect(),
            depth: self.depth,
            label: is_row.then(|| words(first_cell)),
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
