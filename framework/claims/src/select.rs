//! JSON Pointers in which `*` is each item of a list, and `key=value` each item that has that member.

use plumbline::Error;
use plumbline_http::tooling::plain;
use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) fn check(pointer: &str) -> Result<(), Error> {
    match pointer.is_empty() || pointer.starts_with('/') {
        true => Ok(()),
        false => Err(Error::new(format!("`{pointer}` is not a JSON Pointer"), format!("write `/{pointer}`"))),
    }
}

/// The plain pointer of each place that is meant, whether or not anything is there.
pub(crate) fn places(document: &Value, pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).fold(vec![String::new()], |places, segment| {
        let below = |place: String| match document.pointer(&place) {
            Some(Value::Array(items)) if segment == "*" || segment.contains('=') => {
                let wanted = |item: &Value| {
                    segment
                        .split_once('=')
                        .is_none_or(|(key, value)| item.get(key).is_some_and(|found| plain(found) == value))
                };
                (0..items.len()).filter(|at| wanted(&items[*at])).map(|at| format!("{place}/{at}")).collect()
            }
            _ => vec![format!("{place}/{segment}")],
        };
        places.into_iter().flat_map(below).collect()
    })
}

/// A value just as it is written, since parsing a number may lose its digits.
pub(crate) fn literal<'a>(text: &'a str, place: &str) -> Option<&'a str> {
    place.split('/').skip(1).try_fold(text.trim(), |text, segment| {
        let inner = inner_values(text);
        if text.starts_with('[') {
            return inner.get(segment.parse::<usize>().ok()?).copied();
        }
        let name = segment.replace("~1", "/").replace("~0", "~");
        let named = |member: &&[&str]| serde_json::from_str::<String>(member[0]).is_ok_and(|key| key == name);
        inner.chunks_exact(2).rfind(named).map(|member| member[1])
    })
}

/// The items of a list, or the names and values of an object in turn.
///
/// `RawValue` would do this, but its feature changes how every other user of `serde_json` in the build parses.
fn inner_values(container: &str) -> Vec<&str> {
    let mut rest = container.strip_prefix(['[', '{']).unwrap_or_default();
    let next = || {
        rest = rest.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let value;
        (value, rest) = rest.split_at(values.byte_offset());
        Some(value)
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_spread_and_filtered_and_numbers_keep_their_digits() {
        let text = r#"{"a/b": [{"on": true, "n": 0.10000000000000000001}, {"on": false}], "none": []}"#;
        let document = serde_json::from_str(text).unwrap();
        assert_eq!(places(&document, "/a~1b/*/n"), ["/a~1b/0/n", "/a~1b/1/n"]);
        assert_eq!(places(&document, "/a~1b/on=false"), ["/a~1b/1"]);
        assert!(places(&document, "/none/*/n").is_empty());
        assert_eq!((literal(text, "/a~1b/0/n"), literal(text, "/a~1b/1/n")), (Some("0.10000000000000000001"), None));
    }
}
