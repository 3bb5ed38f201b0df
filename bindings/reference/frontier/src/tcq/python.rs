//! The units of a Python file (`python-ast/1`), found from tokens and indentation.

use std::mem;

use super::Diagnostic;
use super::unit::Unit;
use crate::grammar::is_word;
use crate::lexer::{
    Class, Source, Token, indentation, leading_word, line_end, line_start, opens_with,
};
use crate::ocm::anchors::is_python_test_name;

const SKIPPING_DECORATORS: [&str; 8] = [
    "@ unittest . skip (",
    "@ pytest . mark . skip",
    "@ unittest . skipIf ( True ,",
    "@ unittest . skipIf ( True )",
    "@ pytest . mark . skipif ( True ,",
    "@ pytest . mark . skipif ( True )",
    "@ unittest . skipUnless ( False ,",
    "@ unittest . skipUnless ( False )",
];
const SKIPPING_STATEMENTS: [&str; 3] = [
    "self . skipTest (",
    "pytest . skip (",
    "raise unittest . SkipTest (",
];

/// A logical line: never empty, and not ended by a line break inside brackets.
struct Line<'a> {
    indent: usize,
    tokens: &'a [Token<'a>],
}

/// A block that encloses the current line.
struct Block {
    indent: usize,
    is_class: bool,
    is_skipped: bool,
}

struct Function<'a> {
    name: &'a Token<'a>,
    /// Never empty, and neither is any of them.
    statements: Vec<&'a [Token<'a>]>,
    is_skipped: bool,
}

pub(super) fn units(source: &Source) -> Result<Vec<Unit>, Diagnostic> {
    let lines: Vec<_> = source
        .tokens
        .chunk_by(|_, next| {
            !next.starts_line || next.depth > 0 || matches!(next.text, b")" | b"]" | b"}")
        })
        .map(|tokens| Line {
            indent: indentation(source.bytes, tokens[0].start),
            tokens,
        })
        .collect();
    let is_supported = source.is_well_formed
        && str::from_utf8(source.bytes).is_ok()
        && lines.first().is_none_or(|line| line.indent == 0)
        && !lines.iter().any(is_newer_than_3_9);
    let tests = is_supported
        .then(|| tests(&lines))
        .flatten()
        .ok_or(Diagnostic::UnsupportedPythonGrammar)?;
    tests
        .iter()
        .map(|test| unit(test, source.bytes).ok_or(Diagnostic::PythonOffsetMismatch))
        .collect()
}

fn is_newer_than_3_9(line: &Line) -> bool {
    let opens_block = matches!(line.tokens, [_, _, .., last] if last.is(":"));
    let is_pattern_block = opens_block && matches!(line.tokens[0].text, b"match" | b"case");
    is_pattern_block || opens_with(line.tokens, "except *")
}

/// The tests of the module and of its classes; `None` if any function lacks a body.
fn tests<'a>(lines: &[Line<'a>]) -> Option<Vec<Function<'a>>> {
    let mut tests = Vec::new();
    let mut blocks: Vec<Block> = Vec::new();
    let mut has_skipping_decorator = false;
    for (index, line) in lines.iter().enumerate() {
        if line.tokens[0].is("@") {
            has_skipping_decorator |= SKIPPING_DECORATORS
                .iter()
                .any(|skip| opens_with(line.tokens, skip));
            continue;
        }
        blocks.retain(|block| block.indent < line.indent);
        let is_skipped = mem::take(&mut has_skipping_decorator)
            || blocks.last().is_some_and(|block| block.is_skipped);
        let header = &line.tokens[usize::from(line.tokens[0].is("async"))..];
        if let [def, name, ..] = header
            && def.is("def")
        {
            let statements = body(line, &lines[index + 1..])?;
            if blocks.iter().all(|block| block.is_class)
                && name.text.is_ascii()
                && is_python_test_name(leading_word(name.text))
            {
                tests.push(Function {
                    name,
                    statements,
                    is_skipped,
                });
            }
        }
        blocks.push(Block {
            indent: line.indent,
            is_class: line.tokens[0].is("class"),
            is_skipped,
        });
    }
    Some(tests)
}

fn body<'a>(header: &Line<'a>, below: &[Line<'a>]) -> Option<Vec<&'a [Token<'a>]>> {
    let colon = header
        .tokens
        .iter()
        .position(|token| token.depth == 0 && token.is(":"))?;
    let indented = below
        .iter()
        .take_while(|line| line.indent > header.indent)
        .map(|line| line.tokens);
    let statements: Vec<_> = [&header.tokens[colon + 1..]]
        .into_iter()
        .chain(indented)
        .flat_map(|tokens| tokens.split(|token| token.is(";")))
        .filter(|statement| !statement.is_empty())
        .collect();
    (!statements.is_empty()).then_some(statements)
}

/// `None` if the name or the docstring has no single place in the source.
fn unit(test: &Function, bytes: &[u8]) -> Option<Unit> {
    let Function {
        name, statements, ..
    } = test;
    let header = &bytes[line_start(bytes, name.start)..line_end(bytes, name.start)];
    if header
        .split(|&byte| !is_word(byte))
        .filter(|word| *word == name.text)
        .count()
        > 1
    {
        return None;
    }
    let mut anchors = vec![name.span()];
    match *statements.first()? {
        [docstring] if docstring.class == Class::Literal => anchors.push(docstring.span()),
        first if is_string(first) => return None,
        _ => {}
    }
    let first_effect = statements.iter().find(|statement| !is_no_op(statement));
    let skips = |statement: &&[Token]| {
        SKIPPING_STATEMENTS
            .iter()
            .any(|skip| opens_with(statement, skip))
    };
    Some(Unit {
        runtime_name: leading_word(name.text).to_owned(),
        anchors,
        body: statements.first()?.first()?.start..statements.last()?.last()?.span().end,
        is_empty: first_effect.is_none(),
        is_skipped: test.is_skipped || first_effect.is_some_and(skips),
    })
}

fn is_string(statement: &[Token]) -> bool {
    statement.iter().all(|token| token.class == Class::Literal)
}

fn is_no_op(statement: &[Token]) -> bool {
    let is_inert = |token: &Token| {
        token.class == Class::Number
            || ["pass", "return", "...", "True", "False", "None"]
                .iter()
                .any(|word| token.is(word))
    };
    is_string(statement) || matches!(statement, [only] if is_inert(only))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::Language;

    fn scan(text: &str) -> Result<Vec<Unit>, Diagnostic> {
        units(&Source::scan(Language::Python, text.as_bytes()))
    }

    #[test]
    fn only_tests_of_the_module_and_its_classes_are_units() {
        let text = "class A:\n  class B:\n    async def test_a(x: int,\n): f(\n1)  # end\n\
                    if x:\n  def test_b(): pass\ndef f():\n  def test_c(): pass\n";
        let units = scan(text).unwrap();
        let seen: Vec<_> = units
            .iter()
            .map(|unit| (&*unit.runtime_name, &text[unit.body.clone()]))
            .collect();
        assert_eq!(seen, [("test_a", "f(\n1)")]);
    }

    #[test]
    fn hygiene_looks_past_no_ops_and_up_to_classes() {
        for (text, is_empty, is_skipped) in [
            (
                "def test_a():\r\n  'doc'\r\n  pass; 1e-3; ...\r\n  return\r\n",
                true,
                false,
            ),
            ("def test_a():\n  pass\n  pytest.skip('x')\n", false, true),
            ("def test_a():\n  f()\n  pytest.skip('x')\n", false, false),
            (
                "@pytest.mark.skip\n@other\nclass A:\n  def test_a(self): pass\n",
                true,
                true,
            ),
            (
                "@unittest.skipIf(True, 'x')\ndef test_a(): f()\n",
                false,
                true,
            ),
            (
                "@pytest.mark.skipif(flag)\ndef test_a(): f()\n",
                false,
                false,
            ),
            (
                "@unittest.skip('x')\ndef other(): f()\ndef test_a(): f()\n",
                false,
                false,
            ),
        ] {
            let unit = &scan(text).unwrap()[0];
            assert_eq!(
                (unit.is_empty, unit.is_skipped),
                (is_empty, is_skipped),
                "{text}"
            );
        }
    }

    #[test]
    fn source_that_is_not_python_3_9_is_unsupported() {
        for text in [
            "match x:\n  case 1: pass\n",
            "try: f()\nexcept* E: pass\n",
            "'a\n",
            "(",
            "a \\ b",
            " a",
            "def f():\n",
        ] {
            assert_eq!(
                scan(text).err(),
                Some(Diagnostic::UnsupportedPythonGrammar),
                "{text}"
            );
        }
        assert!(scan("match = case[1:]\n").is_ok());
    }

    #[test]
    fn a_split_docstring_or_a_repeated_name_has_no_single_offset() {
        for text in ["def test_a():\n  'a' 'b'\n", "def test_a(test_a): pass\n"] {
            assert_eq!(
                scan(text).err(),
                Some(Diagnostic::PythonOffsetMismatch),
                "{text}"
            );
        }
    }
}
