//! HTML: each paragraph, list item, `pre`, table row and heading is a block, and so
//! is any text between them.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::blocks::{Cutter, Kind};

const UNSEEN: [&str; 4] = ["script", "style", "title", "template"];
const INLINE: [&str; 24] = [
    "a", "abbr", "b", "bdi", "cite", "dfn", "tt", "var", "del", "em", "i", "img", "ins", "kbd",
    "mark", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "u",
];

fn tokens(text: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(text, emitter).flatten()
}

fn attribute(token: &Token<usize>, tag: &str, name: &str) -> Option<String> {
    match token {
        Token::StartTag(start) if *start.name == tag.as_bytes() => {
            let value = start.attributes.get(name.as_bytes())?;
            Some(String::from_utf8_lossy(&value.value).into_owned())
        }
        _ => None,
    }
}

/// A page that marks its body as `<article class="doc__body">` is read only there.
pub fn cut_page(text: &str, cutter: &mut Cutter<'_>) {
    let mut body = 0..text.len();
    let mut depth = 0;
    for token in tokens(text) {
        let is_body = attribute(&token, "article", "class")
            .is_some_and(|classes| classes.split_whitespace().any(|class| class == "doc__body"));
        match token {
            Token::StartTag(tag) if is_body && depth == 0 => {
                body.start = tag.span.start;
                depth = 1;
            }
            Token::StartTag(tag) if depth > 0 && *tag.name == b"article" => depth += 1,
            Token::EndTag(tag) if depth > 0 && *tag.name == b"article" => {
                depth -= 1;
                if depth == 0 {
                    body.end = tag.span.end;
                    break;
                }
            }
            _ => {}
        }
    }
    cut(text, body, cutter);
}

pub fn cut(text: &str, part: Range<usize>, cutter: &mut Cutter<'_>) {
    let mut unseen = 0_usize;
    let mut is_in_code = false;
    for token in tokens(text.get(part.clone()).unwrap_or_default()) {
        let (name, opens) = match token {
            Token::String(seen) if unseen == 0 => {
                let [start, end] =
                    [seen.span.start, seen.span.end].map(|at| (part.start + at).min(part.end));
                let add = if is_in_code {
                    Cutter::code
                } else {
                    Cutter::text
                };
                add(cutter, &String::from_utf8_lossy(&seen.value), start..end);
                continue;
            }
            Token::StartTag(tag) => (String::from_utf8_lossy(&tag.name).into_owned(), true),
            Token::EndTag(tag) => (String::from_utf8_lossy(&tag.name).into_owned(), false),
            _ => continue,
        };
        let level = name.strip_prefix('h').and_then(|level| level.parse().ok());
        match name.as_str() {
            name if UNSEEN.contains(&name) && opens => unseen += 1,
            name if UNSEEN.contains(&name) => unseen = unseen.saturating_sub(1),
            "code" => is_in_code = opens,
            name if INLINE.contains(&name) => {}
            "td" | "th" if opens => {
                cutter.is_in_header = name == "th";
                cutter.begin_cell();
            }
            "tr" if opens => cutter.begin(Kind::Table),
            "tr" | "table" => cutter.begin(Kind::Prose),
            name if name == "br" || cutter.is_in_row() => cutter.space(),
            "ul" | "ol" if opens => cutter.enter_list(),
            "ul" | "ol" => cutter.leave_list(),
            "pre" if opens => cutter.begin(Kind::Code),
            _ => match level {
                Some(level) if opens => cutter.begin_heading(level),
                _ => cutter.begin(Kind::Prose),
            },
        }
    }
}

pub fn links(text: &str) -> Vec<String> {
    tokens(text)
        .filter_map(|token| attribute(&token, "a", "href"))
        .collect()
}
