//! JSON Pointers in which `*` is each item of a list, and `key=value` each item that has that member.

use plumbline::Error;
use plumbline_mcp_protocol::plain;
use serde_json::Value;

pub(crate) fn check(pointer: &str) -> Result<(), Error> {
    match pointer.is_empty() || pointer.starts_with('/') {
        true => Ok(()),
        false => Err(Error::new(
            format!("`{pointer}` is not a JSON Pointer"),
            format!("write `/{pointer}`"),
        )),
    }
}

/// Whether a pointer may mean several places.
pub(crate) fn is_pattern(pointer: &str) -> bool {
    pointer
        .split('/')
        .any(|segment| segment == "*" || segment.contains('='))
}

/// The plain pointer of each place that is meant, whether or not anything is there.
pub(crate) fn places(document: &Value, pointer: &str) -> Vec<String> {
    pointer
        .split('/')
        .skip(1)
        .fold(vec![String::new()], |places, segment| {
            let below = |place: String| match document.pointer(&place) {
                Some(Value::Array(items)) if segment == "*" || segment.contains('=') => {
                    let wanted = |item: &Value| {
                        segment.split_once('=').is_none_or(|(key, value)| {
                            item.get(unescaped(key))
                                .is_some_and(|found| plain(found) == unescaped(value))
                        })
                    };
                    (0..items.len())
                        .filter(|at| wanted(&items[*at]))
                        .map(|at| format!("{place}/{at}"))
                        .collect()
                }
                _ => vec![format!("{place}/{segment}")],
            };
            places.into_iter().flat_map(below).collect()
        })
}

fn unescaped(segment: &str) -> String {
    segment.replace("~1", "/").replace("~0", "~")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_spread_and_filtered() {
        let text = r#"{"a/b": [{"on": true, "n": 1, "x/y": "text/~"}, {"on": false}], "none": []}"#;
        let document = serde_json::from_str(text).unwrap();
        assert_eq!(places(&document, "/a~1b/*/n"), ["/a~1b/0/n", "/a~1b/1/n"]);
        assert_eq!(places(&document, "/a~1b/on=false"), ["/a~1b/1"]);
        assert!(places(&document, "/none/*/n").is_empty());
        assert_eq!(places(&document, "/a~1b/x~1y=text~1~0"), ["/a~1b/0"]);
    }
}
