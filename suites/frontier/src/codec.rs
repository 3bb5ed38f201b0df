//! The suite's own oracle for CF-V0-019: a strict reader, both encodings, and the ids built on them.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// A rejection's label.
type Refused = &'static str;

const SYNTAX: Refused = "syntax";
const UNPAIRED: Refused = "unpaired-surrogate";
const DEEPEST: usize = 100;

pub(crate) fn parse(bytes: &[u8]) -> Result<Value, Refused> {
    let text = std::str::from_utf8(bytes).map_err(|_| "invalid-utf8")?;
    if text.starts_with('\u{FEFF}') {
        return Err("bom");
    }
    let mut reader = Reader(text);
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.0.is_empty() {
        Ok(value)
    } else {
        Err(SYNTAX)
    }
}

/// The text that is still unread.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn skip_space(&mut self) {
        self.0 = self.0.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.0
            .strip_prefix(token)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn next(&mut self) -> Result<char, Refused> {
        let character = self.0.chars().next().ok_or(SYNTAX)?;
        self.0 = &self.0[character.len_utf8()..];
        Ok(character)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Refused> {
        for (literal, value) in [
            ("null", Value::Null),
            ("true", true.into()),
            ("false", false.into()),
        ] {
            if self.eat(literal) {
                return Ok(value);
            }
        }
        let (mut items, mut members) = (Vec::new(), Map::new());
        match self.next()? {
            '"' => self.string().map(Value::String),
            '[' if depth < DEEPEST => self
                .list("]", |reader| {
                    reader.value(depth + 1).map(|item| items.push(item))
                })
                .map(|()| items.into()),
            '{' if depth < DEEPEST => self
                .list("}", |reader| reader.member(&mut members, depth + 1))
                .map(|()| members.into()),
            '-' | '0'..='9' => Err("number-forbidden"),
            _ => Err(SYNTAX),
        }
    }

    fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Refused>,
    ) -> Result<(), Refused> {
        let mut first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut first) && !self.eat(",") {
                return Err(SYNTAX);
            }
            item(self)?;
        }
        Ok(())
    }

    fn member(&mut self, members: &mut Map<String, Value>, depth: usize) -> Result<(), Refused> {
        let key = if self.eat("\"") {
            self.string()?
        } else {
            return Err(SYNTAX);
        };
        let value = if self.eat(":") {
            self.value(depth)?
        } else {
            return Err(SYNTAX);
        };
        members
            .insert(key, value)
            .map_or(Ok(()), |_| Err("duplicate-key"))
    }

    fn string(&mut self) -> Result<String, Refused> {
        let mut text = String::new();
        loop {
            match self.next()? {
                '"' => return Ok(text),
                '\\' => text.push(self.escape()?),
                '\0'..='\x1F' => return Err(SYNTAX),
                character => text.push(character),
            }
        }
    }

    fn escape(&mut self) -> Result<char, Refused> {
        let letter = self.next()?;
        if letter != 'u' {
            return "\"\\/bfnrt"
                .find(letter)
                .map(|at| b"\"\\/\x08\x0C\n\r\t"[at].into())
                .ok_or(SYNTAX);
        }
        let mut units = vec![self.unit()?];
        if let (0xD800..0xDC00, Some(rest)) = (units[0], self.0.strip_prefix("\\u")) {
            self.0 = rest;
            units.push(self.unit()?);
        }
        char::decode_utf16(units)
            .next()
            .and_then(Result::ok)
            .ok_or(UNPAIRED)
    }

    fn unit(&mut self) -> Result<u16, Refused> {
        (0..4).try_fold(0, |unit, _| {
            Ok(unit << 4 | self.next()?.to_digit(16).ok_or(SYNTAX)? as u16)
        })
    }
}

/// The frontier's codec.
pub(crate) fn encode(value: &Value) -> String {
    write(value, &|text| {
        let escape = |character: char| match character {
            '"' | '\\' => format!("\\{character}"),
            '\0'..='\x1F' => format!("\\u{:04x}", u32::from(character)),
            _ => character.into(),
        };
        let plain = !text.contains(|character| matches!(character, '"' | '\\' | '\0'..='\x1F'));
        if plain {
            format!("\"{text}\"")
        } else {
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        }
    })
}

/// The compact encoding of the frontier's inputs, which has integers and short escapes.
pub(crate) fn compact(value: &Value) -> String {
    write(value, &|text| Value::from(text).to_string())
}

fn write(value: &Value, string: &dyn Fn(&str) -> String) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| write(item, string))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| key.as_bytes());
            format!(
                "{{{}}}",
                members
                    .iter()
                    .map(|(key, value)| format!("{}:{}", string(key), write(value, string)))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
        scalar => scalar.to_string(),
    }
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The hash of a domain, a zero byte and an encoded preimage.
pub(crate) fn in_domain(domain: &str, encoded: &str) -> String {
    sha256(format!("{domain}\0{encoded}"))
}

/// CF-V0-006, 007 and 019: the id of the kind `universe`, `item` or `frontier`.
pub(crate) fn id(kind: &str, preimage: &Value) -> String {
    let name = if kind == "frontier" {
        kind.to_owned()
    } else {
        format!("frontier-{kind}")
    };
    format!(
        "{name}:sha256:{}",
        in_domain(&format!("corvint-{name}/0"), &encode(preimage))
    )
}

/// Gives a record of one of the inputs its own `id`.
pub(crate) fn sealed(prefix: &str, domain: Option<&str>, mut record: Value) -> Value {
    let encoded = compact(&record);
    record["id"] = format!(
        "{prefix}:sha256:{}",
        domain.map_or_else(|| sha256(&encoded), |domain| in_domain(domain, &encoded))
    )
    .into();
    record
}
