//! Finds what TOML 1.1 added in a document that is valid TOML 1.1.

/// The first thing that TOML 1.0 does not allow, with its line.
pub(crate) fn later_feature(document: &[u8]) -> Option<String> {
    let mut open = Vec::new();
    let mut last_mark = b' ';
    let mut at = 0;
    while let Some(&byte) = document.get(at) {
        let rest = &document[at..];
        let is_in_inline_table = open.last() == Some(&b'{');
        let mut length = 1;
        let feature = match byte {
            b'"' | b'\'' => {
                let (whole, escape) = string(rest);
                length = whole;
                escape
            }
            b'#' => {
                length = rest.iter().take_while(|byte| **byte != b'\n').count();
                None
            }
            b'\n' if is_in_inline_table => Some("a line break in an inline table"),
            b'}' if last_mark == b',' => Some("a comma at the end of an inline table"),
            // Outside strings and comments, only a time has a colon, and this is its first.
            b':' => {
                let is_of_time = |byte: &&u8| byte.is_ascii_digit() || b":.+-".contains(byte);
                length = rest.iter().take_while(is_of_time).count();
                (rest.get(":00".len()) != Some(&b':')).then_some("a time without seconds")
            }
            _ => None,
        };
        if let Some(feature) = feature {
            let line = document[..at].split(|byte| *byte == b'\n').count();
            return Some(format!("line {line}: {feature}"));
        }
        match byte {
            b'{' | b'[' => open.push(byte),
            b'}' | b']' => _ = open.pop(),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            last_mark = byte;
        }
        at += length;
    }
    None
}

/// The length of the string that `text` begins with, and any escape in it that is new in 1.1.
fn string(text: &[u8]) -> (usize, Option<&'static str>) {
    let quote = text[0];
    let is_multiline = text.starts_with(&[quote; 3]);
    let fence = if is_multiline { 3 } else { 1 };
    let mut at = fence;
    while let Some(rest @ [first, ..]) = text.get(at..) {
        match rest {
            [b'\\', b'e', ..] if quote == b'"' => return (at, Some(r"the escape \e")),
            [b'\\', b'x', ..] if quote == b'"' => return (at, Some(r"the escape \x")),
            [b'\\', ..] if quote == b'"' => at += 2,
            _ if *first == quote && !is_multiline => return (at + 1, None),
            // Up to two quotes before the closing three belong to the text.
            _ if rest.starts_with(&[quote; 3]) => {
                return (
                    at + rest.iter().take_while(|byte| **byte == quote).count(),
                    None,
                );
            }
            _ => at += 1,
        }
    }
    (text.len(), None)
}

#[cfg(test)]
mod tests {
    use super::later_feature;

    #[test]
    fn each_addition_of_the_later_version_is_found() {
        for document in [
            "a = {\nb = 1}",
            "a = {b = 1, }",
            "a = [{b = 1 # c\n}]",
            r#"a = "\e""#,
            r#""\x41" = 1"#,
            "a = \"\"\"\n\\x41\"\"\"",
            "a = 07:32",
            "a = 1979-05-27 07:32-07:00",
            "a = 1979-05-27T07:32Z",
        ] {
            assert!(later_feature(document.as_bytes()).is_some(), "{document}");
        }
    }

    #[test]
    fn what_only_looks_like_one_is_allowed() {
        for document in [
            "a = {b = [\n1, # {\n], c = \"\"\"\n\"\"\"\"}\n",
            r#"a = ['\e', "\\x", "07:32", '', "", '''it's''']"#,
            "a = 1979-05-27T07:32:00.5-07:00 # 07:32\n[[t]]\nb = [1,]\nc = {}",
        ] {
            assert_eq!(later_feature(document.as_bytes()), None, "{document}");
        }
    }
}
