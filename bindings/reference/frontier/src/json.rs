//! Strict JSON reading and compact writing.
//!
//! The frontier and its inputs use two different subsets of JSON, and both refuse things that
//! `serde_json` lets through, such as a repeated key.

use serde_json::{Map, Value};

use crate::codec::Rejection;

pub(crate) const BOM: &[u8] = b"\xEF\xBB\xBF";
const MAX_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// CF-V0-019: no numbers, and `\u00xx` for every control character.
    Frontier,
    /// CEM, OCM, LRF and TCQ: plain integers, and short escapes where JSON has them.
    Upstream,
}

impl Dialect {
    fn max_depth(self) -> usize {
        match self {
            // CF-V0-019 sets no depth; this one only protects the stack.
            Self::Frontier => 512,
            Self::Upstream => 64,
        }
    }

    pub(crate) fn parse(self, bytes: &[u8]) -> Result<Value, Rejection> {
        if bytes.starts_with(BOM) {
            return Err(Rejection::Bom);
        }
        let rest = str::from_utf8(bytes).map_err(|_| Rejection::InvalidUtf8)?;
        let mut reader = Reader {
            rest,
            dialect: self,
        };
        let value = reader.value(0)?;
        reader.skip_whitespace();
        reader
            .rest
            .is_empty()
            .then_some(value)
            .ok_or(Rejection::Syntax)
    }

    pub(crate) fn encode(self, value: &Value) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(value, &mut out);
        out
    }

    /// The encoding and one LF.
    pub(crate) fn document(self, value: &Value) -> Vec<u8> {
        let mut out = self.encode(value);
        out.push(b'\n');
        out
    }

    fn write(self, value: &Value, out: &mut Vec<u8>) {
        match value {
            Value::String(text) => self.write_string(text, out),
            Value::Array(items) => {
                out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(b',');
                    }
                    self.write(item, out);
                }
                out.push(b']');
            }
            Value::Object(members) => {
                // Any crate in a build can make `Map` keep insertion order, so sort here.
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|&(key, _)| key);
                out.push(b'{');
                for (index, (key, member)) in members.into_iter().enumerate() {
                    if index > 0 {
                        out.push(b',');
                    }
                    self.write_string(key, out);
                    out.push(b':');
                    self.write(member, out);
                }
                out.push(b'}');
            }
            scalar => out.extend_from_slice(scalar.to_string().as_bytes()),
        }
    }

    fn write_string(self, text: &str, out: &mut Vec<u8>) {
        out.push(b'"');
        for &byte in text.as_bytes() {
            match (byte, self) {
                (b'"' | b'\\', _) => out.extend_from_slice(&[b'\\', byte]),
                (0x20.., _) => out.push(byte),
                (0x08, Self::Upstream) => out.extend_from_slice(b"\\b"),
                (0x0C, Self::Upstream) => out.extend_from_slice(b"\\f"),
                (b'\n', Self::Upstream) => out.extend_from_slice(b"\\n"),
                (b'\r', Self::Upstream) => out.extend_from_slice(b"\\r"),
                (b'\t', Self::Upstream) => out.extend_from_slice(b"\\t"),
                _ => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            }
        }
        out.push(b'"');
    }
}

struct Reader<'a> {
    rest: &'a str,
    dialect: Dialect,
}

impl Reader<'_> {
    fn skip_whitespace(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.skip_whitespace();
        self.eat(token)
    }

    fn require(&mut self, token: &str) -> Result<(), Rejection> {
        self.eat_token(token).then_some(()).ok_or(Rejection::Syntax)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Rejection> {
        self.skip_whitespace();
        match self.rest.as_bytes().first() {
            Some(b'[' | b'{') if depth == self.dialect.max_depth() => Err(Rejection::Syntax),
            Some(b'[') => self.array(depth + 1),
            Some(b'{') => self.object(depth + 1),
            Some(b'"') => self.string().map(Value::String),
            Some(b'-' | b'0'..=b'9') => self.integer(),
            _ if self.eat("null") => Ok(Value::Null),
            _ if self.eat("true") => Ok(Value::Bool(true)),
            _ if self.eat("false") => Ok(Value::Bool(false)),
            _ => Err(Rejection::Syntax),
        }
    }

    fn array(&mut self, depth: usize) -> Result<Value, Rejection> {
        self.require("[")?;
        let mut items = Vec::new();
        while !self.eat_token("]") {
            if !items.is_empty() {
                self.require(",")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::Array(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value, Rejection> {
        self.require("{")?;
        let mut members = Map::new();
        while !self.eat_token("}") {
            if !members.is_empty() {
                self.require(",")?;
            }
            let key = self.string()?;
            self.require(":")?;
            if members.contains_key(&key) {
                return Err(Rejection::DuplicateKey);
            }
            members.insert(key, self.value(depth)?);
        }
        Ok(Value::Object(members))
    }

    /// A fraction or an exponent is left unread, and fails as whatever should have come next.
    fn integer(&mut self) -> Result<Value, Rejection> {
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        crate::grammar::decimal(digits)
            .filter(|&integer| self.dialect == Dialect::Upstream && integer <= MAX_INTEGER)
            .map(Value::from)
            .ok_or(Rejection::NumberForbidden)
    }

    fn string(&mut self) -> Result<String, Rejection> {
        self.require("\"")?;
        let mut text = String::new();
        loop {
            let special = |byte| matches!(byte, b'"' | b'\\' | ..0x20);
            let length = self
                .rest
                .bytes()
                .position(special)
                .ok_or(Rejection::Syntax)?;
            let (plain, rest) = self.rest.split_at(length);
            text.push_str(plain);
            self.rest = rest;
            match self.next_char()? {
                '"' => return Ok(text),
                '\\' => text.push(self.escape()?),
                _ => return Err(Rejection::Syntax),
            }
        }
    }

    fn next_char(&mut self) -> Result<char, Rejection> {
        let mut chars = self.rest.chars();
        let next = chars.next().ok_or(Rejection::Syntax)?;
        self.rest = chars.as_str();
        Ok(next)
    }

    fn escape(&mut self) -> Result<char, Rejection> {
        match self.next_char()? {
            literal @ ('"' | '\\' | '/') => Ok(literal),
            'b' => Ok('\u{8}'),
            'f' => Ok('\u{c}'),
            'n' => Ok('\n'),
            'r' => Ok('\r'),
            't' => Ok('\t'),
            'u' => self.unicode_escape(),
            _ => Err(Rejection::Syntax),
        }
    }

    fn unicode_escape(&mut self) -> Result<char, Rejection> {
        let mut scalar = self.code_unit()?;
        if (0xD800..0xDC00).contains(&scalar) && self.eat("\\u") {
            let low = self.code_unit()?;
            if (0xDC00..0xE000).contains(&low) {
                scalar = 0x10000 + ((scalar - 0xD800) << 10) + (low - 0xDC00);
            }
        }
        char::from_u32(scalar).ok_or(Rejection::UnpairedSurrogate)
    }

    fn code_unit(&mut self) -> Result<u32, Rejection> {
        (0..4).try_fold(0, |unit, _| {
            Ok(unit * 16 + self.next_char()?.to_digit(16).ok_or(Rejection::Syntax)?)
        })
    }
}
