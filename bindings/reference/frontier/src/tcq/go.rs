//! The units of a Go file (`go-lexical/1`).

use super::Diagnostic;
use super::unit::Unit;
use crate::grammar::is_word;
use crate::lexer::{Class, Source, Token, leading_word, opens_with};
use crate::ocm::anchors::{go_case, is_go_test_name};

/// `func`, the name, and `( t * testing . T )`.
const SIGNATURE_TOKENS: usize = 9;

pub(super) fn units(path: &str, source: &Source) -> Result<Vec<Unit>, Diagnostic> {
    if !source.is_well_formed {
        return Err(Diagnostic::UnparseableTestUnit);
    }
    let mut units = Vec::new();
    for index in 0..source.tokens.len() {
        let tokens = &source.tokens[index..];
        let Some((name, parameter)) = test_signature(tokens) else {
            continue;
        };
        let (open, body, close) =
            block(&tokens[SIGNATURE_TOKENS..]).ok_or(Diagnostic::UnparseableTestUnit)?;
        let statements: Vec<_> = body.iter().filter(|token| !token.is(";")).collect();
        let function = Unit {
            runtime_name: leading_word(name.text).to_owned(),
            anchors: vec![name.span()],
            body: open.span().end..close.start,
            is_empty: statements.len() <= 1 && statements.iter().all(|token| token.is("return")),
            is_skipped: opens_with_skip(body, parameter),
        };
        units.extend(cases(&function, body, source.bytes));
        units.push(function);
    }
    // The toolchain runs tests from no other file.
    Ok(if path.ends_with("_test.go") {
        units
    } else {
        Vec::new()
    })
}

/// The name and the parameter of the test function that starts here.
fn test_signature<'a>(tokens: &'a [Token<'a>]) -> Option<(&'a Token<'a>, &'a Token<'a>)> {
    let [func, name, open, parameter, rest @ ..] = tokens else {
        return None;
    };
    let is_test = func.is("func")
        && func.depth == 0
        && func.starts_line
        && name.text.is_ascii()
        && is_go_test_name(leading_word(name.text))
        && open.is("(")
        && parameter.class == Class::Word
        && opens_with(rest, "* testing . T )");
    is_test.then_some((name, parameter))
}

fn block<'a>(tokens: &'a [Token<'a>]) -> Option<(&'a Token<'a>, &'a [Token<'a>], &'a Token<'a>)> {
    let (open, rest) = tokens.split_first().filter(|(open, _)| open.is("{"))?;
    let length = rest.iter().position(|token| token.depth == open.depth)?;
    Some((open, &rest[..length], &rest[length]))
}

fn opens_with_skip(body: &[Token], parameter: &Token) -> bool {
    body.split_first().is_some_and(|(receiver, call)| {
        receiver.text == parameter.text
            && [". Skip (", ". Skipf (", ". SkipNow ("]
                .iter()
                .any(|skip| opens_with(call, skip))
    })
}

/// Only a name that `go test` reports as it is written makes a unit.
fn cases(function: &Unit, body: &[Token], bytes: &[u8]) -> Vec<Unit> {
    (0..body.len())
        .filter_map(|index| go_case(body, index))
        .filter(|span| (1..=96).contains(&span.len()))
        .filter(|span| {
            bytes[span.clone()]
                .iter()
                .all(|&byte| is_word(byte) || byte == b'-')
        })
        .map(|span| Unit {
            runtime_name: format!(
                "{}/{}",
                function.runtime_name,
                String::from_utf8_lossy(&bytes[span.clone()])
            ),
            anchors: vec![span],
            ..function.clone()
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::Language;

    fn scan(text: &str) -> Result<Vec<Unit>, Diagnostic> {
        units("a_test.go", &Source::scan(Language::Go, text.as_bytes()))
    }

    #[test]
    fn a_case_takes_the_body_and_hygiene_of_its_function() {
        let body = " x.Skip(`}`) /* } */\nx.Run(\"a-1\", f)\nx.Run(\"a b\", f)\n";
        let text = format!("func TestA(x *testing.T) {{{body}}}\n");
        let units = scan(&text).unwrap();
        let seen: Vec<_> = units
            .iter()
            .map(|unit| {
                (
                    &*unit.runtime_name,
                    &text[unit.body.clone()],
                    unit.is_skipped,
                )
            })
            .collect();
        assert_eq!(seen, [("TestA/a-1", body, true), ("TestA", body, true)]);
    }

    #[test]
    fn a_lone_return_is_an_empty_body() {
        assert!(scan("func TestA(t *testing.T) { ; return // x\n}").unwrap()[0].is_empty);
        assert!(!scan("func TestA(t *testing.T) { f() }").unwrap()[0].is_empty);
    }

    #[test]
    fn an_open_construct_makes_the_whole_file_unparseable() {
        for text in [
            "/* a",
            "x := \"a\n",
            "f(]",
            "func TestA(t *testing.T) error {}",
        ] {
            assert_eq!(
                scan(text).err(),
                Some(Diagnostic::UnparseableTestUnit),
                "{text}"
            );
        }
    }
}
