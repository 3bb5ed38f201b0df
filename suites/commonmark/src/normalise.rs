//! One spelling for HTML that differs only in ways that upstream's runner ignores.

use crate::references::{decode, escaped};
use crate::tokens::{Token, tokens};

const BLOCKS: &str = "article aside blockquote body button canvas caption col colgroup dd div dl dt embed fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe li map object ol output p pre progress \
    script section style table tbody td textarea tfoot th thead tr ul video";

fn is_block(name: &str) -> bool {
    BLOCKS.split(' ').any(|block| block == name)
}

pub(crate) fn normalise(html: &str) -> String {
    let (tokens, mut out, mut in_pre) = (tokens(html), String::new(), false);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Verbatim(text) => out.push_str(text),
            Token::Text(text) => {
                out.push_str(&decode(&spaced(text, tokens[..at].last(), in_pre), escaped))
            }
            Token::Close(name) => {
                if is_block(name) && name != "pre" {
                    out.truncate(out.trim_end().len());
                }
                in_pre &= name != "pre";
                out.extend(["</", name, ">"]);
            }
            Token::Open {
                name, attributes, ..
            } => {
                if is_block(name) {
                    out.truncate(out.trim_end().len());
                }
                in_pre |= name == "pre";
                let mut attributes: Vec<_> = attributes.iter().map(attribute).collect();
                attributes.sort();
                out.extend(["<", name, &attributes.concat(), ">"]);
            }
        }
    }
    out
}

fn attribute((name, value): &(String, Option<&str>)) -> String {
    let quoted = |value| {
        format!(
            "=\"{}\"",
            decode(value, String::from)
                .chars()
                .map(escaped)
                .collect::<String>()
        )
    };
    format!(" {name}{}", value.map(quoted).unwrap_or_default())
}

/// Text, with the whitespace that counts after this token.
fn spaced(text: &str, before: Option<&Token<'_>>, in_pre: bool) -> String {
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

#[cfg(test)]
mod tests {
    use super::normalise;

    #[test]
    fn each_of_upstreams_rules_holds() {
        for (html, normal) in [
            ("<p>a \t\n b</p>\n", "<p>a b</p>"),
            (" <ul>\n <li> a </li>\n</ul> b ", "<ul><li>a</li></ul>b"),
            (
                "<pre><code> a  b\n</code>\n</pre>\n",
                "<pre><code> a  b\n</code>\n</pre>",
            ),
            ("<i> a </i> b", "<i> a </i> b"),
            ("a<BR />\n\nb<hr/> c ", "a<br>b<hr>c"),
            (
                "<A title='\"&auml;' HREF=%5b&x>",
                "<a href=\"%5b&amp;x\" title=\"&quot;ä\">",
            ),
            (
                "&#35;&#x3C;&copy;&quot;\"&Dcaron;& x;",
                "#&lt;©&quot;\"&Dcaron;& x;",
            ),
            (
                "<!--  <B> --><?x  ?><![CDATA[ > &#35; ]]>",
                "<!--  <B> --><?x  ?><![CDATA[ > &#35; ]]>",
            ),
            ("1 < 2 <a b=\"", "1 < 2 <a b=\""),
        ] {
            assert_eq!(normalise(html), normal);
        }
    }

    #[test]
    fn what_is_not_whitespace_or_spelling_still_differs() {
        for (a, b) in [
            ("<b>", "&lt;b&gt;"),
            ("<a href=\"%5B\">", "<a href=\"[\">"),
            ("<p>a</p>", "<p>a"),
            ("</a b>", "</a>"),
        ] {
            assert_ne!(normalise(a), normalise(b));
        }
    }
}
