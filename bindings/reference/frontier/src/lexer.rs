//! Just enough of Go's and Python's lexical grammar to tell code from comments and literals.

use crate::grammar::{Span, is_word};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Go,
    Python,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "go" => Some(Self::Go),
            "py" => Some(Self::Python),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Word,
    Number,
    Literal,
    Symbol,
}

pub(crate) struct Token<'a> {
    pub class: Class,
    pub text: &'a [u8],
    pub start: usize,
    /// The number of brackets around it. A bracket is outside its own pair.
    pub depth: usize,
    /// Whether a line break that no backslash cancels lies between it and the token before.
    pub starts_line: bool,
}

impl Token<'_> {
    pub(crate) fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub(crate) fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }
}

/// Whether the tokens begin with these space-separated texts.
pub(crate) fn opens_with(tokens: &[Token], texts: &str) -> bool {
    let mut tokens = tokens.iter();
    texts
        .split(' ')
        .all(|text| tokens.next().is_some_and(|token| token.is(text)))
}

/// Any bytes can be scanned: a fault only clears `is_well_formed`.
pub(crate) struct Source<'a> {
    pub bytes: &'a [u8],
    pub tokens: Vec<Token<'a>>,
    /// Every comment, literal and bracket is closed, and no backslash is astray.
    pub is_well_formed: bool,
    comments: Vec<Span>,
}

enum Lexeme {
    Blank,
    LineBreak,
    Comment,
    Token(Class),
}

impl<'a> Source<'a> {
    pub(crate) fn scan(language: Language, bytes: &'a [u8]) -> Self {
        let mut source = Self {
            bytes,
            tokens: Vec::new(),
            is_well_formed: true,
            comments: Vec::new(),
        };
        let mut closers = Vec::new();
        let mut starts_line = true;
        let mut start = if bytes.starts_with(crate::json::BOM) {
            3
        } else {
            0
        };
        while start < bytes.len() {
            let (lexeme, length) = next_lexeme(language, &bytes[start..]);
            source.is_well_formed &= length.is_ok();
            let text = &bytes[start..start + length.unwrap_or_else(|resume| resume)];
            match lexeme {
                Lexeme::Blank => {}
                Lexeme::LineBreak => starts_line = true,
                Lexeme::Comment => {
                    starts_line |= text.contains(&b'\n');
                    source.comments.push(start..start + text.len());
                }
                Lexeme::Token(class) => {
                    if let [closer @ (b')' | b']' | b'}')] = text {
                        source.is_well_formed &= closers.pop() == Some(*closer);
                    }
                    source.tokens.push(Token {
                        class,
                        text,
                        start,
                        depth: closers.len(),
                        starts_line,
                    });
                    closers.extend(closer_of(text));
                    starts_line = false;
                }
            }
            start += text.len();
        }
        source.is_well_formed &= closers.is_empty();
        source
    }

    /// The source with each comment turned to spaces. Offsets and line breaks stay.
    pub(crate) fn without_comments(&self) -> Vec<u8> {
        let mut code = self.bytes.to_vec();
        for at in self.comments.iter().cloned().flatten() {
            if !matches!(code[at], b'\r' | b'\n') {
                code[at] = b' ';
            }
        }
        code
    }
}

fn closer_of(text: &[u8]) -> Option<u8> {
    match text {
        b"(" => Some(b')'),
        b"[" => Some(b']'),
        b"{" => Some(b'}'),
        _ => None,
    }
}

/// The length of a lexeme or, for a faulty one, how far to skip. Never 0.
type Length = Result<usize, usize>;

fn next_lexeme(language: Language, rest: &[u8]) -> (Lexeme, Length) {
    use Language::{Go, Python};
    let line_length = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let through = |opener: usize, closer: &[u8]| {
        let inside = memchr::memmem::find(&rest[opener..], closer).ok_or(rest.len())?;
        Ok(opener + inside + closer.len())
    };
    match (language, rest) {
        (_, [b'\n', ..]) => (Lexeme::LineBreak, Ok(1)),
        (_, [b' ' | b'\t' | b'\r' | 0x0C, ..]) => (Lexeme::Blank, Ok(1)),
        (Go, [b'/', b'/', ..]) | (Python, [b'#', ..]) => (Lexeme::Comment, Ok(line_length())),
        (Go, [b'/', b'*', ..]) => (Lexeme::Comment, through(2, b"*/")),
        (Go, [b'`', ..]) => (Lexeme::Token(Class::Literal), through(1, b"`")),
        (_, [b'"' | b'\'', ..]) => (
            Lexeme::Token(Class::Literal),
            literal_length(language, rest),
        ),
        (Python, [b'\\', b'\n', ..]) => (Lexeme::Blank, Ok(2)),
        (Python, [b'\\', b'\r', b'\n', ..]) => (Lexeme::Blank, Ok(3)),
        (Python, [b'\\', ..]) => (Lexeme::Blank, Err(1)),
        (_, [b'.', b'.', b'.', ..]) => (Lexeme::Token(Class::Symbol), Ok(3)),
        (_, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => {
            (Lexeme::Token(Class::Number), Ok(number_length(rest)))
        }
        _ => word_or_symbol(language, rest),
    }
}

fn word_or_symbol(language: Language, rest: &[u8]) -> (Lexeme, Length) {
    let length = rest
        .iter()
        .take_while(|&&byte| is_word(byte) || !byte.is_ascii())
        .count();
    let (word, after) = rest.split_at(length);
    let is_string_prefix = language == Language::Python
        && length <= 2
        && matches!(after, [b'"' | b'\'', ..])
        && word.iter().all(|letter| b"rbufRBUF".contains(letter));
    if word.is_empty() {
        (Lexeme::Token(Class::Symbol), Ok(1))
    } else if is_string_prefix {
        let literal = literal_length(language, after);
        (
            Lexeme::Token(Class::Literal),
            literal.map(|end| length + end).map_err(|end| length + end),
        )
    } else {
        (Lexeme::Token(Class::Word), Ok(length))
    }
}

fn number_length(rest: &[u8]) -> usize {
    let continues =
        |pair: &&[u8]| matches!(pair, [b'e' | b'E', b'+' | b'-'] | [_, b'.']) || is_word(pair[1]);
    1 + rest.windows(2).take_while(continues).count()
}

/// The quotes that open a literal: three of a kind in Python, or else one.
pub(crate) fn opening_quotes(language: Language, literal: &[u8]) -> &[u8] {
    let is_triple = language == Language::Python
        && (literal.starts_with(b"\"\"\"") || literal.starts_with(b"'''"));
    &literal[..if is_triple { 3 } else { literal.len().min(1) }]
}

fn literal_length(language: Language, rest: &[u8]) -> Length {
    let quotes = opening_quotes(language, rest);
    let mut at = quotes.len();
    while let Some(tail @ [_, ..]) = rest.get(at..) {
        at += match tail {
            _ if tail.starts_with(quotes) => return Ok(at + quotes.len()),
            [b'\n', ..] if quotes.len() == 1 => return Err(at),
            [b'\\', b'\n', ..] if language == Language::Go => 1,
            [b'\\', b'\r', b'\n', ..] if language == Language::Python => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    Err(rest.len())
}

/// The run of ASCII word bytes that starts `text`.
pub(crate) fn leading_word(text: &[u8]) -> &str {
    let length = text.iter().take_while(|&&byte| is_word(byte)).count();
    str::from_utf8(&text[..length]).unwrap_or_default()
}

pub(crate) fn line_start(bytes: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1)
}

pub(crate) fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// The column that a line's leading blanks reach, with Python's tab stops.
pub(crate) fn indentation(bytes: &[u8], at: usize) -> usize {
    let blanks = bytes[line_start(bytes, at)..]
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold(0, |column, &blank| {
        if blank == b'\t' {
            column / 8 * 8 + 8
        } else {
            column + 1
        }
    })
}
