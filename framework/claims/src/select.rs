//! JSON Pointers in which `*` is each item of a list, and `key=value` each item that has that
//! member.

use plumbline::Error;
use plumbline_mcp_protocol::plain;
use serde_json::Value;

pub(crate) fn check(pointer: &str) -> Result<(), Error> {
    if pointer.is_empty() || pointer.starts_with('/') {
        return Ok(());
    }
    let message = format!("`{pointer}` is not a JSON Pointer");
    Err(Error::new(message, format!("write `/{pointer}`")))
}

/// Whether a pointer may mean several places.
pub(crate) fn is_pattern(pointer: &str) -> bool {
    pointer.split('/').any(is_selector)
}

fn is_selector(segment: &str) -> bool {
    segment == "*" || segment.contains('=')
}

/// The plain pointer of each place that is meant, whether or not anything is there.
pub(crate) fn places(document: &Value, pointer: &str) -> Vec<String> {
    let mut places = vec![String::new()];
    for segment in pointer.split('/').skip(1) {
        let below = |place: String| match document.pointer(&place) {
            Some(Value::Array(items)) if is_selector(segment) => (0..items.len())
                .filter(|at| selects(segment, &items[*at]))
                .map(|at| format!("{place}/{at}"))
                .collect(),
            _ => vec![format!("{place}/{segment}")],
        };
        places = places.into_iter().flat_map(below).collect();
    }
    places
}

fn selects(selector: &str, item: &Value) -> bool {
    selector
        .split_once('=')
        .is_none_or(|(key, value)| item.get(unescaped(key)).map(plain) == Some(unescaped(value)))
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
