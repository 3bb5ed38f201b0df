//! Turns YAML 1.2 into JSON. Each value keeps its line, and each number its digits.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Parser, ScalarStyle};

use super::exact::Json;
use super::{Error, json, limits};

/// How many times its own size a file's aliases may add to it.
const MOST_GROWTH: usize = 100;

/// A mapping or a sequence that has not ended yet.
#[derive(Default)]
struct Open {
    is_map: bool,
    /// How many keys and values, or items, it has so far.
    count: usize,
    start: usize,
    anchor: usize,
    keys: HashSet<String>,
    /// Which of its members is `<<`.
    merge: Option<usize>,
}

/// Several documents become one array. An error comes with its line.
pub(super) fn read(text: &str) -> Result<Json, (usize, Error)> {
    let mut writer = Writer {
        line: 1,
        open: vec![Open::default()],
        ..Writer::default()
    };
    let most = limits::FILE_BYTES.min((8 << 20) + text.len() * MOST_GROWTH);
    for event in Parser::new_from_str(text) {
        let help = "correct the YAML; indent with spaces, and quote text that has `: ` in it";
        let (event, span) =
            event.map_err(|fault| (fault.marker().line(), Error::new(fault.info(), help)))?;
        let taken = writer.take(&event, span.start.line());
        taken.map_err(|fault| (writer.line, fault))?;
        let excess = if writer.open.len() > limits::JSON_DEPTH {
            format!("nesting is past the limit of {} levels", limits::JSON_DEPTH)
        } else if writer.json.len() > most {
            let most = limits::in_mib(most);
            format!("its aliases take the file past the limit of {most}")
        } else {
            continue;
        };
        return Err((writer.line, Error::new(excess, "simplify it")));
    }
    let whole = if writer.open[0].count == 1 {
        writer.json
    } else {
        format!("[{}]", writer.json)
    };
    Json::read(&whole).map_err(|fault| (1, Error::new(fault.to_string(), "simplify it")))
}

#[derive(Default)]
struct Writer {
    json: String,
    line: usize,
    anchors: HashMap<usize, String>,
    /// The first is the stream of documents.
    open: Vec<Open>,
}

impl Writer {
    fn take(&mut self, event: &Event<'_>, line: usize) -> Result<(), Error> {
        let (token, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let standard = tag
                    .as_ref()
                    .and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"));
                let is_plain = match (standard.as_deref(), tag) {
                    (Some(name), _) => ["int", "float", "bool", "null", "merge"].contains(&name),
                    // A lone `!` says that it is text.
                    (None, Some(tag)) if [tag.handle(), tag.suffix()].concat() == "!" => false,
                    (None, _) => matches!(style, ScalarStyle::Plain { .. }),
                };
                let is_key = self.is_at_key();
                if is_plain && is_key && value == "<<" {
                    let outer = self.outer();
                    outer.merge = Some(outer.count / 2);
                }
                let typed = typed(value).filter(|_| is_plain && !is_key);
                (typed.unwrap_or_else(|| json::compact(value)), *anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(token) = self.anchors.get(anchor_id) else {
                    let message = "an alias is inside its own anchor";
                    return Err(Error::new(message, "write the value out"));
                };
                (token.clone(), 0)
            }
            Event::SequenceStart { anchor_id, .. } => ("[".to_owned(), *anchor_id),
            Event::MappingStart { anchor_id, .. } => ("{".to_owned(), *anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return self.close(),
            _ => return Ok(()),
        };
        self.begin_value(&token, line)?;
        if token == "[" || token == "{" {
            self.open.push(Open {
                is_map: token == "{",
                start: self.json.len(),
                anchor,
                ..Open::default()
            });
        } else if anchor > 0 {
            self.anchors.insert(anchor, token.clone());
        }
        self.json.push_str(&token);
        Ok(())
    }

    fn outer(&mut self) -> &mut Open {
        self.open.last_mut().expect("the stream is never closed")
    }

    fn is_at_key(&mut self) -> bool {
        let outer = self.outer();
        outer.is_map && outer.count.is_multiple_of(2)
    }

    /// Writes what comes before a key, a value or an item.
    fn begin_value(&mut self, token: &str, line: usize) -> Result<(), Error> {
        let is_key = self.is_at_key();
        let outer = self.outer();
        let separator = match outer.count {
            0 => "",
            _ if outer.is_map && !is_key => ":",
            _ => ",",
        };
        outer.count += 1;
        let is_repeated = is_key && !outer.keys.insert(token.to_owned());
        self.json.push_str(separator);
        self.json.extend((self.line..line).map(|_| '\n'));
        self.line = self.line.max(line);
        if is_key && !token.starts_with('"') {
            let help = "JSON has only text for keys; leave this file out";
            return Err(Error::new("a key is not text", help));
        }
        if is_repeated {
            let message = format!("duplicate key `{}`", token.trim_matches('"'));
            return Err(Error::new(message, "keep one of the two"));
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Error> {
        let Some(ended) = self.open.pop() else {
            return Ok(());
        };
        self.json.push(if ended.is_map { '}' } else { ']' });
        if let Some(merge) = ended.merge {
            let Some(merged) = merged(&self.json[ended.start..], merge, ended.keys) else {
                let help = "give it a mapping, or a list of them";
                return Err(Error::new("`<<` merges what is no mapping", help));
            };
            self.json.replace_range(ended.start.., &merged);
        }
        if ended.anchor > 0 {
            let value = self.json[ended.start..].replace('\n', "");
            self.anchors.insert(ended.anchor, value);
        }
        Ok(())
    }
}

/// A mapping, with what its member `<<` names in that member's place.
/// Its own `keys` win, then the earlier source's.
fn merged(text: &str, merge: usize, mut keys: HashSet<String>) -> Option<String> {
    let mapping = Json::read(text).ok()?;
    let mut members = Vec::new();
    let mut newlines = String::new();
    let mut done = 0;
    for (at, (name, value)) in mapping.members().enumerate() {
        newlines.extend(text[done..name.span().start].matches('\n'));
        done = name.span().start;
        if at != merge {
            members.push(std::mem::take(&mut newlines) + &text[done..value.span().end]);
            done = value.span().end;
            continue;
        }
        for source in value.items_or_self() {
            if !source.is_object() {
                return None;
            }
            for (name, value) in source.members() {
                if keys.insert(name.to_string()) {
                    members.push(format!("{}{name}:{value}", std::mem::take(&mut newlines)));
                }
            }
        }
    }
    newlines.extend(text[done..].matches('\n'));
    Some(format!("{{{}{newlines}}}", members.join(",")))
}

/// A plain scalar by the core schema.
/// `01234` stays text, as a postcode must, and so does a number that JSON lacks.
fn typed(plain: &str) -> Option<String> {
    let in_radix = |digits: &str, radix| {
        let number = u128::from_str_radix(digits, radix).ok()?;
        (!digits.starts_with('+')).then(|| number.to_string())
    };
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some("null".to_owned()),
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Some(plain.to_ascii_lowercase()),
        _ if plain.starts_with("0x") => in_radix(&plain[2..], 16),
        _ if plain.starts_with("0o") => in_radix(&plain[2..], 8),
        _ => decimal(plain),
    }
}

/// A decimal number as JSON spells it: with no `+` before it, and a digit on each side of a point.
fn decimal(plain: &str) -> Option<String> {
    plain.parse::<f64>().ok()?;
    let sign = if plain.starts_with('-') { "-" } else { "" };
    let unsigned = plain.trim_start_matches(['+', '-']);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let before = if mantissa.starts_with('.') { "0" } else { "" };
    let after = if mantissa.ends_with('.') { "0" } else { "" };
    let number = format!("{sign}{before}{mantissa}{after}{exponent}");
    Json::read(&number).is_ok().then_some(number)
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn values_keep_their_lines_and_their_digits() {
        let yaml = "- &a {zip: 01234, n: 1.10, 7: NO}\n# note\n- *a\n\
                    - big: 18446744073709551617\n  text: |\n    x\n";
        let json = read(yaml).unwrap();
        let alias = json.pointer("/1").unwrap();
        assert_eq!(alias.as_str(), r#"{"zip":"01234","n":1.10,"7":"NO"}"#);
        let big = json.pointer("/2/big").unwrap();
        assert_eq!((big.as_str(), big.line()), ("18446744073709551617", 4));
        assert_eq!(read("a\n---\n~\n").unwrap().to_string(), r#"["a",null]"#);
    }

    #[test]
    fn numbers_are_those_of_the_core_schema() {
        let yaml = "[0x1F, 0o17, +1, -.5, 2., 1e3, 1_000, 0b1, .inf, nan, 0x, +-1, '1', !!str 1]";
        let json = r#"[31,15,1,-0.5,2.0,1e3,"1_000","0b1",".inf","nan","0x","+-1","1","1"]"#;
        assert_eq!(read(yaml).unwrap().as_str(), json);
    }

    #[test]
    fn a_tag_decides_the_type() {
        let yaml = r#"[!!int "2", !!float '1.5', !!bool "true", !!null "", ! 4, !!binary 1234]"#;
        assert_eq!(
            read(yaml).unwrap().as_str(),
            r#"[2,1.5,true,null,"4","1234"]"#
        );
    }

    #[test]
    fn a_merge_key_gives_what_the_mapping_lacks_and_moves_no_line() {
        let yaml = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\n\
                    c:\n  <<:\n  - *a\n  - *b\n  x: 3\nd: {'<<': 1}";
        let json = read(yaml).unwrap();
        let at = |pointer| json.pointer(pointer).unwrap();
        assert_eq!(at("/c").to_string(), r#"{"y":1,"z":2,"x":3}"#);
        assert_eq!([at("/c/x").line(), at("/d/<<").line()], [7, 8]);
        let (_, fault) = read("<<: 1").unwrap_err();
        assert!(fault.to_string().contains("no mapping"));
    }

    #[test]
    fn a_repeated_key_and_aliases_that_multiply_are_refused() {
        assert_eq!(read("a: 1\nb: 2\na: 3\n").unwrap_err().0, 3);
        let levels = (1..30).map(|at| format!("- &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1));
        let (_, fault) = read(&format!("- &a0 x\n{}", levels.collect::<String>())).unwrap_err();
        assert!(fault.to_string().contains("its aliases take the file past"));
    }
}
