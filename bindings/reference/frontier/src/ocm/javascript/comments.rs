//! Blanks the comments of JavaScript and TypeScript, by upstream's heuristic and not by the full grammar.

use memchr::memmem;

use crate::grammar::is_word;
use crate::lexer::line_end;

/// The words after which a `/` opens a regex.
const BEFORE_OPERAND: &str =
    "return typeof instanceof in of new delete void throw case do else yield await";

/// The source with each comment turned to spaces. Offsets and line breaks stay.
pub(super) fn without_comments(source: &[u8]) -> Vec<u8> {
    let mut code = source.to_vec();
    let mut scanner = Scanner::default();
    let mut at = 0;
    while at < source.len() {
        let (length, is_comment) = match scanner.next(&source[at..]) {
            Piece::Code(length) => (length, false),
            Piece::Comment(length) => (length, true),
        };
        if is_comment {
            code[at..at + length]
                .iter_mut()
                .filter(|byte| !matches!(byte, b'\r' | b'\n'))
                .for_each(|byte| *byte = b' ');
        }
        at += length;
    }
    code
}

/// A length, which is never 0.
enum Piece {
    Code(usize),
    Comment(usize),
}

#[derive(Default)]
struct Scanner {
    /// For each open brace, whether it is a template's `${`.
    braces: Vec<bool>,
    /// A value has just ended, so a `/` divides.
    after_value: bool,
}

impl Scanner {
    fn next(&mut self, rest: &[u8]) -> Piece {
        let (length, is_value) = match rest {
            [b'/', b'/', ..] => return Piece::Comment(line_end(rest, 0)),
            [b'/', b'*', inside @ ..] => {
                return Piece::Comment(
                    memmem::find(inside, b"*/").map_or(rest.len(), |length| length + 4),
                );
            }
            [b'/', ..] if !self.after_value => match regex_length(rest) {
                Some(length) => (length, true),
                None => return Piece::Comment(line_end(rest, 0)),
            },
            [blank, ..] if blank.is_ascii_whitespace() => (1, self.after_value),
            [b'"' | b'\'', ..] => (literal_length(rest).unwrap_or_else(|resume| resume), true),
            [b'`', ..] => self.template_text(rest),
            [b'{', ..] => {
                self.braces.push(false);
                (1, false)
            }
            [b'}', ..] => match self.braces.pop() {
                Some(true) => self.template_text(rest),
                _ => (1, true),
            },
            [b')' | b']', ..] => (1, true),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (2, true),
            _ => word_or_symbol(rest),
        };
        self.after_value = is_value;
        Piece::Code(length)
    }

    /// From a backtick or a `}` through the closing backtick, which ends a value, or through the next `${`.
    fn template_text(&mut self, rest: &[u8]) -> (usize, bool) {
        let mut at = 1;
        while let Some(tail @ [_, ..]) = rest.get(at..) {
            at += match tail {
                [b'`', ..] => return (at + 1, true),
                [b'$', b'{', ..] => {
                    self.braces.push(true);
                    return (at + 2, false);
                }
                [b'\\', ..] => 2,
                _ => 1,
            };
        }
        (rest.len(), true)
    }
}

fn word_or_symbol(rest: &[u8]) -> (usize, bool) {
    match rest
        .iter()
        .take_while(|&&byte| is_word(byte) || byte == b'$' || !byte.is_ascii())
        .count()
    {
        0 => (1, false),
        // The dot of `1.` belongs to the number.
        length if rest[0].is_ascii_digit() => {
            (length + usize::from(rest.get(length) == Some(&b'.')), true)
        }
        length => (
            length,
            !BEFORE_OPERAND
                .split(' ')
                .any(|keyword| keyword.as_bytes() == &rest[..length]),
        ),
    }
}

/// The length of the literal that starts `rest`, quotes included, or else where it breaks off.
pub(super) fn literal_length(rest: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    while let Some(tail @ [byte, ..]) = rest.get(at..) {
        at += match tail {
            _ if *byte == rest[0] => return Ok(at + 1),
            [b'\n', ..] if rest[0] != b'`' => return Err(at),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    Err(rest.len())
}

/// `None` if the regex is still open at the end of its line.
fn regex_length(rest: &[u8]) -> Option<usize> {
    let (mut in_class, mut escaped) = (false, false);
    for (at, &byte) in rest.iter().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(at + 1),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_opens_a_comment_only_in_code() {
        for (source, survives) in [
            ("// X", false),
            ("/* \n X", false),
            ("/**/ X", true),
            ("'\\'//' + \"/*\"; X", true),
            ("`// ${ {a: `//`} } //` X", true),
            ("`${ {} /* X */ }`", false),
            ("a = /[/*]\\/*/; X", true),
            ("return /'/ // X", false),
            ("a = / X", false),
            ("a++ / X", true),
            ("f() /**/ / X", true),
            ("1. / X", true),
        ] {
            let code = without_comments(source.as_bytes());
            assert_eq!(
                (code.contains(&b'X'), code.len()),
                (survives, source.len()),
                "{source}"
            );
        }
    }
}
