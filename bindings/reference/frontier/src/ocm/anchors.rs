//! Extracts the anchors of a test file: the places that a claim may point at.

use std::collections::HashMap;

use memchr::memmem;

use super::javascript;
use super::wording::{is_informative, slug};
use crate::grammar::{Span, is_word};
use crate::json::Dialect;
use crate::lexer::{
    Class, Language, Source, Token, indentation, leading_word, line_end, line_start, opening_quotes,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AnchorKind {
    GoName,
    GoCase,
    PythonName,
    PythonDocstring,
    JavaScriptTitle,
}

struct Anchor {
    kind: AnchorKind,
    /// `None` if it only takes up its selector.
    span: Option<Span>,
    claim_text: String,
}

/// A file's anchors by selector. A selector with several anchors names none.
#[derive(Default)]
pub(super) struct Anchors(HashMap<String, Vec<Anchor>>);

impl Anchors {
    pub(super) fn extract(path: &str, blob: &[u8]) -> Self {
        let mut anchors = Self::default();
        let path = path.to_ascii_lowercase();
        match Language::of(&path) {
            Some(Language::Go) => anchors.add_go(&Source::scan(Language::Go, blob)),
            Some(Language::Python) => anchors.add_python(&Source::scan(Language::Python, blob)),
            None if javascript::is_source(&path) => anchors.add_javascript(blob),
            None => {}
        }
        anchors
    }

    /// The kind of the anchor, if the selector names exactly this span and it is informative.
    pub(super) fn find(&self, selector: &str, span: &Span, blob: &[u8]) -> Option<AnchorKind> {
        let only = |selector: &str| match self.0.get(selector)?.as_slice() {
            [anchor] => Some(anchor),
            _ => None,
        };
        // A docstring's function must be unique as well.
        only(selector.strip_suffix("#doc").unwrap_or(selector))?;
        let anchor = only(selector).filter(|anchor| anchor.span.as_ref() == Some(span))?;
        is_informative(&anchor.claim_text, blob.get(span.clone())?, blob).then_some(anchor.kind)
    }

    fn add(
        &mut self,
        selector: String,
        kind: AnchorKind,
        span: impl Into<Option<Span>>,
        claim_text: &str,
    ) {
        let anchor = Anchor {
            kind,
            span: span.into(),
            claim_text: claim_text.to_owned(),
        };
        self.0.entry(selector).or_default().push(anchor);
    }

    fn add_go(&mut self, source: &Source) {
        let code = source.without_comments();
        let functions: Vec<_> = memmem::find_iter(&code, "func Test")
            .filter(|&at| at == 0 || !is_word(code[at - 1]))
            .filter_map(|at| called_name(&code, at + "func ".len()))
            .filter(|(_, name)| is_go_test_name(name))
            .collect();
        for &(at, name) in &functions {
            self.add(
                format!("test:{name}"),
                AnchorKind::GoName,
                at..at + name.len(),
                &name["Test".len()..],
            );
        }
        for index in 0..source.tokens.len() {
            let Some(span) = go_case(&source.tokens, index) else {
                continue;
            };
            let line = line_start(&code, span.start);
            let parent = functions[..functions.partition_point(|&(at, _)| at < line)].last();
            let decoded = Dialect::Upstream
                .parse(source.tokens[index].text)
                .unwrap_or_default();
            if let Some(((_, parent), text)) = parent.zip(decoded.as_str()) {
                self.add(
                    format!("test:{parent}/case:{}", slug(text)),
                    AnchorKind::GoCase,
                    span,
                    text,
                );
            }
        }
    }

    fn add_javascript(&mut self, blob: &[u8]) {
        for title in javascript::titles(blob) {
            self.add(
                format!("test:{}", slug(&title.text)),
                AnchorKind::JavaScriptTitle,
                title.span,
                &title.text,
            );
        }
    }

    fn add_python(&mut self, source: &Source) {
        let code = source.without_comments();
        let mut offset = 0;
        for line in code.split(|&byte| byte == b'\n') {
            if let Some((column, name)) = python_test_def(line) {
                let at = offset + column;
                self.add(
                    format!("test:{name}"),
                    AnchorKind::PythonName,
                    at..at + name.len(),
                    &name["test_".len()..],
                );
                if let Some((span, text)) = docstring(source, &code, at) {
                    self.add(
                        format!("test:{name}#doc"),
                        AnchorKind::PythonDocstring,
                        span,
                        &String::from_utf8_lossy(text),
                    );
                }
            }
            offset += line.len() + 1;
        }
    }
}

/// The offset and text of the name at `at`, if a parenthesis follows it.
fn called_name(code: &[u8], at: usize) -> Option<(usize, &str)> {
    let name = leading_word(&code[at..]);
    code[at + name.len()..]
        .trim_ascii_start()
        .starts_with(b"(")
        .then_some((at, name))
}

pub(crate) fn is_go_test_name(name: &str) -> bool {
    name.strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()))
}

pub(crate) fn is_python_test_name(name: &str) -> bool {
    name.strip_prefix("test_")
        .is_some_and(|rest| !rest.is_empty())
}

/// The contents of the token at `index`, if it is a `"` literal that names a table case.
pub(crate) fn go_case(tokens: &[Token], index: usize) -> Option<Span> {
    let literal = &tokens[index];
    if !matches!(literal.text, [b'"', .., b'"']) || literal.starts_line {
        return None;
    }
    let names_case = match &tokens[..index] {
        [.., key, colon] if colon.is(":") => {
            !colon.starts_line
                && ["name", "testName", "test_name"]
                    .iter()
                    .any(|name| key.is(name))
        }
        [.., receiver, dot, run, open] => {
            receiver.class == Class::Word
                && dot.is(".")
                && run.is("Run")
                && open.is("(")
                && !run.starts_line
        }
        _ => false,
    };
    names_case.then(|| literal.start + 1..literal.span().end - 1)
}

/// The column and name of the test that a line defines.
fn python_test_def(line: &[u8]) -> Option<(usize, &str)> {
    fn after_keyword<'a>(text: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
        (leading_word(text) == keyword).then(|| text[keyword.len()..].trim_ascii_start())
    }
    let statement = line.trim_ascii_start();
    let rest = after_keyword(
        after_keyword(statement, "async").unwrap_or(statement),
        "def",
    )?;
    called_name(line, line.len() - rest.len()).filter(|(_, name)| is_python_test_name(name))
}

/// The span and contents of the docstring that follows a one-line `def` header.
fn docstring<'a>(source: &Source<'a>, code: &[u8], name_at: usize) -> Option<(Span, &'a [u8])> {
    let header_end = line_end(code, name_at);
    let next = source
        .tokens
        .partition_point(|token| token.start < header_end);
    let (colon, literal) = (source.tokens[..next].last()?, source.tokens.get(next)?);
    let is_docstring = colon.is(":")
        && colon.depth == 0
        && matches!(literal.text, [b'"' | b'\'', ..])
        && indentation(code, literal.start) > indentation(code, name_at);
    let quotes = opening_quotes(Language::Python, literal.text);
    let contents = literal.text.strip_prefix(quotes)?.strip_suffix(quotes)?;
    is_docstring.then(|| (literal.span(), contents))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(path: &str, source: &str, selector: &str, anchor: &str) -> bool {
        let start = source.find(anchor).unwrap();
        let span = start..start + anchor.len();
        Anchors::extract(path, source.as_bytes())
            .find(selector, &span, source.as_bytes())
            .is_some()
    }

    #[test]
    fn a_go_case_follows_a_key_or_run_on_its_own_line_below_its_parent() {
        for (body, accepted) in [
            ("\n{name: \"CF-V0-001\"}", true),
            ("\nu := \"//\"; t.Run(\"CF-V0-001\", f)", true),
            ("t.Run(\"CF-V0-001\", f)", false),
            ("\n{name:\n\"CF-V0-001\"}", false),
            ("\n{rename: \"CF-V0-001\"}", false),
            ("\n// t.Run(\"CF-V0-001\", f)", false),
            ("\n{name: \"CF-V0-001\"}, {name: \"CF-V0-002\"}", false),
        ] {
            let source = format!("func TestGearBox(t *testing.T) {{{body}\n}}\n");
            assert_eq!(
                accepts("a.GO", &source, "test:TestGearBox/case:cf-v0", "CF-V0-001"),
                accepted,
                "{body}"
            );
            assert!(accepts("a.go", &source, "test:TestGearBox", "TestGearBox"));
        }
    }

    #[test]
    fn a_javascript_title_is_the_plain_first_argument_of_a_unique_call() {
        let far = format!("it({}'CF-V0-001')", " ".repeat(125));
        for (source, accepted) in [
            ("test(\"CF-V0-001\", f)", true),
            ("it.only /* why */ (\n`CF-V0-001`)", true),
            ("// it('CF-V0-002')\nit('CF-V0-001')", true),
            ("// it('CF-V0-001')", false),
            ("submit('CF-V0-001')", false),
            ("it.only.skip('CF-V0-001')", false),
            ("it(name, 'CF-V0-001')", false),
            ("it('CF-V0-001", false),
            ("it('CF-V0-001'); test.skip('CF-V0-002')", false),
            (&far, false),
        ] {
            assert_eq!(
                accepts("a.test.TSX", source, "test:cf-v0", "CF-V0-001"),
                accepted,
                "{source}"
            );
            assert!(!accepts("a.rb", source, "test:cf-v0", "CF-V0-001"));
        }
    }

    #[test]
    fn a_javascript_title_is_decoded_by_its_quotes() {
        for (quote, title, slug, accepted) in [
            ('"', r"big gear\nbox", "big-gear-box", true),
            ('\'', r"gear\nbox\'s", "gear-nbox-s", true),
            ('"', r"gear\'box", "gear-box", false),
            ('`', "gear ${box}", "gear-box", false),
        ] {
            let source = format!("it({quote}{title}{quote})");
            assert_eq!(
                accepts("a.js", &source, &format!("test:{slug}"), title),
                accepted,
                "{source}"
            );
        }
    }

    #[test]
    fn a_docstring_is_an_unprefixed_literal_below_a_unique_one_line_header() {
        for (source, accepted) in [
            ("async def test_a():  # note\r\n\r\n  'CF-V0-001'\r\n", true),
            ("def test_a(): 'CF-V0-001'\n", false),
            ("def test_a(\n):\n  'CF-V0-001'\n", false),
            ("def test_a():\n  r'CF-V0-001'\n", false),
            ("def test_a():\n'CF-V0-001'\n", false),
            ("def test_a():\n  'CF-V0-001'\ndef test_a(): pass\n", false),
        ] {
            assert_eq!(
                accepts("a.py", source, "test:test_a#doc", "'CF-V0-001'"),
                accepted,
                "{source}"
            );
        }
    }
}
