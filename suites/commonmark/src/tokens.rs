//! Cuts HTML into tags and text, and repairs nothing: a browser's parser would hide the faults that we look for.

#[derive(Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Text(&'a str),
    /// A comment, a declaration, a processing instruction or CDATA.
    Verbatim(&'a str),
    Open {
        name: String,
        attributes: Vec<(String, Option<&'a str>)>,
        closes_itself: bool,
    },
    Close(String),
}

pub(crate) fn tokens(mut html: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while !html.is_empty() {
        let found = html
            .match_indices('<')
            .find_map(|(at, _)| Some((at, markup(&html[at..])?)));
        let (text, (token, rest)) = found.map_or((html, (None, "")), |(at, (token, rest))| {
            (&html[..at], (Some(token), rest))
        });
        tokens.extend(
            (!text.is_empty())
                .then_some(Token::Text(text))
                .into_iter()
                .chain(token),
        );
        html = rest;
    }
    tokens
}

/// The markup that `html` begins with, and what follows it.
fn markup(html: &str) -> Option<(Token<'_>, &str)> {
    for (start, end) in [
        ("<!--", "-->"),
        ("<![CDATA[", "]]>"),
        ("<!", ">"),
        ("<?", ">"),
    ] {
        if html.starts_with(start) {
            let (whole, rest) = html.split_at(
                html[2..]
                    .find(end)
                    .map_or(html.len(), |at| 2 + at + end.len()),
            );
            return Some((Token::Verbatim(whole), rest));
        }
    }
    let (is_closing, rest) = html
        .strip_prefix("</")
        .map_or((false, &html[1..]), |rest| (true, rest));
    let (name, mut rest) = word(rest, "/>");
    let name = Some(name.to_ascii_lowercase())
        .filter(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()))?;
    let mut attributes = Vec::new();
    loop {
        rest = rest.trim_ascii_start();
        if let Some(after) = rest.strip_prefix('>').or_else(|| rest.strip_prefix("/>")) {
            let open = |name| Token::Open {
                name,
                attributes,
                closes_itself: rest.starts_with('/'),
            };
            return Some((
                if is_closing {
                    Token::Close(name)
                } else {
                    open(name)
                },
                after,
            ));
        }
        let (key, after) = word(rest, "/>=<");
        if key.is_empty() || is_closing {
            return None;
        }
        let value;
        (value, rest) = match after.trim_ascii_start().strip_prefix('=') {
            Some(after) => attribute_value(after.trim_ascii_start())
                .map(|(value, rest)| (Some(value), rest))?,
            None => (None, after),
        };
        attributes.push((key.to_ascii_lowercase(), value));
    }
}

fn attribute_value(html: &str) -> Option<(&str, &str)> {
    match html.chars().next()? {
        quote @ ('"' | '\'') => html[1..].split_once(quote),
        _ => Some(word(html, ">")),
    }
}

fn word<'a>(html: &'a str, enders: &str) -> (&'a str, &'a str) {
    html.split_at(
        html.find(|mark: char| mark.is_ascii_whitespace() || enders.contains(mark))
            .unwrap_or(html.len()),
    )
}
