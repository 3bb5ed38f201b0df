//! The titles of JavaScript and TypeScript tests.

mod comments;

use crate::grammar::{Span, is_word};
use crate::json::Dialect;
use crate::lexer::leading_word;
use comments::{literal_length, without_comments};

const EXTENSIONS: [&str; 6] = [".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs"];
const SUFFIXES: [&str; 4] = [".concurrent", ".only", ".skip", ".todo"];

/// How far before its title a call may start.
const MAX_CALL_BYTES: usize = 128;

pub(super) struct Title {
    pub text: String,
    /// `None` if no claim may point at it. It still takes up its selector.
    pub span: Option<Span>,
}

pub(super) fn is_source(lowercase_path: &str) -> bool {
    EXTENSIONS
        .iter()
        .any(|extension| lowercase_path.ends_with(extension))
}

pub(super) fn titles(blob: &[u8]) -> Vec<Title> {
    let code = without_comments(blob);
    let word_starts = (0..code.len()).filter(|&at| at == 0 || !is_word(code[at - 1]));
    word_starts
        .filter_map(|call| title(blob, &code, call))
        .collect()
}

fn title(blob: &[u8], code: &[u8], call: usize) -> Option<Title> {
    let argument =
        first_argument(&code[call..]).filter(|rest| matches!(rest, [b'"' | b'\'' | b'`', ..]))?;
    let literal = &argument[..literal_length(argument).ok()?];
    let contents = &literal[1..literal.len() - 1];
    let start = code.len() - argument.len() + 1;
    let span = start..start + contents.len();
    let is_computed = literal[0] == b'`' && contents.windows(2).any(|pair| pair == b"${");
    let is_claimable =
        !is_computed && start - call <= MAX_CALL_BYTES && blob[span.clone()] == *contents;
    let text = match literal[0] {
        b'"' => Dialect::Upstream.parse(literal).ok()?.as_str()?.to_owned(),
        _ => unescape(&String::from_utf8_lossy(contents)),
    };
    Some(Title {
        text,
        span: is_claimable.then_some(span),
    })
}

/// The code from the first argument on, if `code` opens with a call of `it` or `test`.
fn first_argument(code: &[u8]) -> Option<&[u8]> {
    let name = Some(leading_word(code)).filter(|name| matches!(*name, "it" | "test"))?;
    let rest = &code[name.len()..];
    let rest = SUFFIXES
        .iter()
        .find_map(|suffix| rest.strip_prefix(suffix.as_bytes()))
        .unwrap_or(rest);
    Some(
        rest.trim_ascii_start()
            .strip_prefix(b"(")?
            .trim_ascii_start(),
    )
}

/// Outside double quotes, upstream decodes only the escapes of `'`, a backtick and a backslash.
fn unescape(contents: &str) -> String {
    let mut text = String::new();
    let mut chars = contents.chars().peekable();
    while let Some(next) = chars.next() {
        text.push(
            chars
                .next_if(|escaped| next == '\\' && matches!(escaped, '\'' | '`' | '\\'))
                .unwrap_or(next),
        );
    }
    text
}
