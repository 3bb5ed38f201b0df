//! YAML 1.2 as JSON text, in which each value is on the line that it was on and each number has its digits.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle};

use super::exact::Node;
use super::{Error, Result, json, limits};

/// How many times its own size a file's aliases may add to it.
const MOST_GROWTH: usize = 100;

struct Open {
    is_map: bool,
    /// How many keys and values, or items, it has so far.
    count: usize,
    start: usize,
    anchor: usize,
}

/// Several documents become one array.
pub(crate) fn to_json(name: &str, text: &str) -> Result<String> {
    let (mut json, mut line, mut anchors) = (String::new(), 1, HashMap::<usize, String>::new());
    let mut open = vec![Open {
        is_map: false,
        count: 0,
        start: 0,
        anchor: 0,
    }];
    let refuse =
        |message: &str, help: &str, line| Error::new(message, help).at(format!("{name}:{line}"));
    for event in Parser::new_from_str(text) {
        let (event, span) = event
            .map_err(|fault| refuse(&fault.info(), "correct the YAML", fault.marker().line()))?;
        let is_key = open
            .last()
            .is_some_and(|outer| outer.is_map && outer.count % 2 == 0);
        let (token, anchor) = match &event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_text = is_key || !matches!(style, ScalarStyle::Plain { .. });
                let is_text = is_text
                    || tag
                        .as_ref()
                        .is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                (
                    typed(value)
                        .filter(|_| !is_text)
                        .unwrap_or_else(|| json::compact(value)),
                    *anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let unfinished = || {
                    refuse(
                        "an alias is inside its own anchor",
                        "write the value out",
                        line,
                    )
                };
                (anchors.get(anchor_id).ok_or_else(unfinished)?.clone(), 0)
            }
            Event::SequenceStart { anchor_id, .. } => ("[".to_owned(), *anchor_id),
            Event::MappingStart { anchor_id, .. } => ("{".to_owned(), *anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(ended) = open.pop() else { continue };
                json.push(if ended.is_map { '}' } else { ']' });
                anchors.extend(
                    (ended.anchor > 0)
                        .then(|| (ended.anchor, json[ended.start..].replace('\n', ""))),
                );
                continue;
            }
            _ => continue,
        };
        let Some(outer) = open.last_mut() else {
            continue;
        };
        json.push_str(if outer.is_map && !is_key {
            ":"
        } else {
            &","[..outer.count.min(1)]
        });
        outer.count += 1;
        json.extend((line..span.start.line()).map(|_| '\n'));
        line = line.max(span.start.line());
        if is_key && !token.starts_with('"') {
            return Err(refuse(
                "a key is not text",
                "JSON has only text for keys; leave this file out",
                line,
            ));
        } else if open.len() > limits::JSON_DEPTH
            || json.len() > limits::FILE_BYTES.min((1 << 20) + text.len() * MOST_GROWTH)
        {
            return Err(refuse(
                "the file nests too deep, or its aliases make it too large",
                "simplify it",
                line,
            ));
        }
        match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                open.push(Open {
                    is_map: token == "{",
                    count: 0,
                    start: json.len(),
                    anchor,
                });
            }
            _ => anchors.extend((anchor > 0).then(|| (anchor, token.clone()))),
        }
        json.push_str(&token);
    }
    Ok(if open.first().is_some_and(|stream| stream.count == 1) {
        json
    } else {
        format!("[{json}]")
    })
}

/// A plain scalar is a number only if JSON would take it for one, so `01234` and `NO` stay text.
fn typed(plain: &str) -> Option<String> {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some("null".to_owned()),
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Some(plain.to_ascii_lowercase()),
        _ => Node::parse(plain).is_ok().then(|| plain.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::to_json;

    #[test]
    fn values_keep_their_lines_and_their_digits() {
        let yaml = "- &a {zip: 01234, n: 1.10, 7: NO}\n# note\n- *a\n- big: 18446744073709551617\n  text: |\n    x\n";
        let first = r#"{"zip":"01234","n":1.10,"7":"NO"}"#;
        let json = to_json("f", yaml).unwrap();
        assert!(
            json.starts_with(&format!(
                "[{first},\n\n{first},\n{{\"big\":18446744073709551617,\n"
            )),
            "{json}"
        );
        assert_eq!(
            to_json("f", "a\n---\n~\n").unwrap().replace('\n', ""),
            r#"["a",null]"#
        );
    }

    #[test]
    fn aliases_that_multiply_are_refused() {
        let levels = (1..30).map(|at| format!("- &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1));
        let fault = to_json("f", &format!("- &a0 x\n{}", levels.collect::<String>())).unwrap_err();
        assert!(fault.to_string().contains("too large"));
    }
}
