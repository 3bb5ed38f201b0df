//! One spelling for HTML that differs only in ways that are forgiven.

use crate::references::{decode, escaped};
use crate::spacing::{Spacing, is_block, kept, squeezed};
use crate::tokens::{Token, tokens};

/// The elements in which every space is part of the text.
const CODE: [&str; 5] = ["pre", "code", "textarea", "script", "style"];

/// The elements for which a closing slash never means anything. In SVG, others are ended by it.
const VOID: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

pub(crate) fn normalise(html: &str, spacing: Spacing) -> String {
    let tokens = tokens(html);
    let is_squeezed = spacing == Spacing::Squeezed;
    let mut out = String::new();
    let mut in_code: Vec<&str> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = tokens[..at].last();
        match token {
            Token::Verbatim(text) => out.push_str(text),
            Token::Text(text) if is_squeezed => {
                out += &decode(&squeezed(text, before, in_code.contains(&"pre")), escaped);
            }
            Token::Text(text) => match in_code.last() {
                Some(&("script" | "style")) => out += text,
                Some(_) => out += &decode(text, escaped),
                None => out += &decode(&kept(text, before, tokens.get(at + 1)), escaped),
            },
            Token::Close(name) => {
                if is_squeezed && is_block(name) && name != "pre" {
                    out.truncate(out.trim_end().len());
                }
                in_code.retain(|open| open != name);
                out.extend(["</", name, ">"]);
            }
            Token::Open {
                name,
                attributes,
                closes_itself,
            } => {
                if is_squeezed && is_block(name) {
                    out.truncate(out.trim_end().len());
                }
                in_code.extend(CODE.into_iter().find(|code| code == name));
                let mut attributes = attributes.clone();
                // Of two with one name, a browser takes the first.
                attributes.sort_by(|(one, _), (other, _)| one.cmp(other));
                let mut attributes: Vec<_> = attributes.iter().map(attribute).collect();
                if is_squeezed {
                    attributes.sort();
                }
                let is_empty = *closes_itself && !is_squeezed && !VOID.contains(&name.as_str());
                out.extend([
                    "<",
                    name,
                    &attributes.concat(),
                    if is_empty { "/>" } else { ">" },
                ]);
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

#[cfg(test)]
mod tests {
    use super::Spacing::{Kept, Squeezed};
    use super::normalise;

    #[test]
    fn by_default_only_the_layout_of_blocks_and_line_breaks_is_forgiven() {
        for (one, other) in [
            (
                "<ul>\n<li>a\nb</li>\n</ul>\n",
                "<ul>  <li>\n  a b\n</li></ul>",
            ),
            ("<p>a<br />\nb</p>", "<p>a<br>b</p>\r\n"),
        ] {
            assert_eq!(normalise(one, Kept), normalise(other, Kept));
        }
        for (one, other) in [
            ("<p><code>a  b</code></p>", "<p><code>a b</code></p>"),
            ("<p>a  b</p>", "<p>a b</p>"),
            ("<p>a\u{A0}b</p>", "<p>a b</p>"),
            ("<p>\ta</p>", "<p>a</p>"),
            (
                "<p>a\n<iframe></iframe>\nb</p>",
                "<p>a<iframe></iframe>b</p>",
            ),
            ("<a href=a href=b>", "<a href=b href=a>"),
            ("<svg><a/>b</svg>", "<svg><a>b</svg>"),
            ("<script>a\nb</script>", "<script>a b</script>"),
            ("<textarea>\n\na</textarea>", "<textarea>a</textarea>"),
        ] {
            assert_ne!(normalise(one, Kept), normalise(other, Kept));
            assert_eq!(normalise(one, Squeezed), normalise(other, Squeezed));
        }
    }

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
            assert_eq!(normalise(html, Squeezed), normal);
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
            assert_ne!(normalise(a, Squeezed), normalise(b, Squeezed));
        }
    }
}
