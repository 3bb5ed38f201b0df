//! Which white space counts.

use crate::tokens::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// All but that which only lays out block tags.
    Kept,
    /// By the rules of the spec's own test tool.
    Squeezed,
}

const BLOCKS: &str = "article aside blockquote body button canvas caption col colgroup dd div dl dt embed fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe li map object ol output p pre progress \
    script section style table tbody td textarea tfoot th thead tr ul video";

/// Upstream counts these as blocks, but a browser keeps the spaces around them.
const IN_LINE: &str =
    "button canvas embed iframe map object output progress script style textarea video";

pub(crate) fn is_block(name: &str) -> bool {
    BLOCKS.split(' ').any(|block| block == name)
}

/// Text outside code, between these tokens. The spec lets a soft line break be a space.
pub(crate) fn kept(
    mut text: &str,
    before: Option<&Token<'_>>,
    after: Option<&Token<'_>>,
) -> String {
    let is_tag = |token: Option<&Token<'_>>, is_wanted: fn(&str) -> bool| match token {
        Some(Token::Open { name, .. } | Token::Close(name)) => is_wanted(name),
        other => other.is_none(),
    };
    let is_edge = |token| {
        is_tag(token, |name| {
            is_block(name) && !IN_LINE.split(' ').any(|one| one == name)
        })
    };
    if is_tag(before, is_block) && is_tag(after, is_block) && text.trim_ascii().is_empty() {
        return String::new();
    }
    if matches!(before, Some(Token::Open { name, .. }) if name == "br") {
        text = text.strip_prefix('\n').unwrap_or(text);
    }
    let lead = &text[..text.len() - text.trim_ascii_start().len()];
    if is_edge(before) && lead.contains('\n') {
        text = text.trim_ascii_start();
    }
    let tail = &text[text.trim_ascii_end().len()..];
    if is_edge(after) && tail.contains('\n') {
        text = text.trim_ascii_end();
    }
    text.replace("\r\n", " ").replace('\n', " ")
}

/// Text, with the white space that upstream counts after this token.
pub(crate) fn squeezed(text: &str, before: Option<&Token<'_>>, in_pre: bool) -> String {
    let (tag, has_ended) = match before {
        Some(Token::Open {
            name,
            closes_itself,
            ..
        }) => (name.as_str(), *closes_itself),
        Some(Token::Close(name)) => (name.as_str(), true),
        _ => ("", false),
    };
    let text = if tag == "br" {
        text.trim_start_matches('\n')
    } else {
        text
    };
    if in_pre {
        return text.to_owned();
    }
    let mut spaced = String::new();
    for character in text.chars() {
        match character.is_whitespace() {
            true if spaced.ends_with(' ') => {}
            true => spaced.push(' '),
            false => spaced.push(character),
        }
    }
    match (is_block(tag), has_ended) {
        (true, true) => spaced.trim().to_owned(),
        (true, false) => spaced.trim_start().to_owned(),
        (false, _) => spaced,
    }
}
