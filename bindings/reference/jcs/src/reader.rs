//! The RFC 8259 grammar, with no extensions.

use crate::error::{Error, Fault};
use crate::number::Number;
use crate::value::{Member, Text, Value};

/// Bounds the recursion here, and in everything that walks or drops the result.
const MAX_DEPTH: usize = 1000;

pub(crate) fn read(input: &[u8]) -> Result<Value, Error> {
    let text = str::from_utf8(input).map_err(|error| Fault::InvalidUtf8.at(error.valid_up_to()))?;
    if text.starts_with('\u{feff}') {
        return Err(Fault::ByteOrderMark.at(0));
    }
    let mut reader = Reader {
        text,
        offset: 0,
        depth: 0,
    };
    let value = reader.value()?;
    reader.skip_whitespace();
    match reader.peek() {
        None => Ok(value),
        Some(_) => Err(Fault::TrailingText.at(reader.offset)),
    }
}

struct Reader<'a> {
    text: &'a str,
    /// Always on a character boundary.
    offset: usize,
    depth: usize,
}

impl Reader<'_> {
    fn value(&mut self) -> Result<Value, Error> {
        self.skip_whitespace();
        match self.peek() {
            Some('{') => self
                .list("}", "`,` or `}`", Self::member)
                .map(Value::Object),
            Some('[') => self.list("]", "`,` or `]`", Self::value).map(Value::Array),
            Some('"') => self.string().map(Value::String),
            Some('-' | '0'..='9') => self.number().map(Value::Number),
            _ if self.eat("null") => Ok(Value::Null),
            _ if self.eat("true") => Ok(Value::Bool(true)),
            _ if self.eat("false") => Ok(Value::Bool(false)),
            _ => Err(self.expected("a value")),
        }
    }

    /// Reads from an opening bracket or brace to its partner.
    fn list<T>(
        &mut self,
        close: &str,
        after_item: &'static str,
        item: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep { limit: MAX_DEPTH }.at(self.offset));
        }
        self.depth += 1;
        self.advance();
        self.skip_whitespace();
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.require(",", after_item)?;
            }
            items.push(item(self)?);
            self.skip_whitespace();
        }
        self.depth -= 1;
        Ok(items)
    }

    fn member(&mut self) -> Result<Member, Error> {
        self.skip_whitespace();
        let name = self.string()?;
        self.skip_whitespace();
        self.require(":", "`:`")?;
        let value = self.value()?;
        Ok(Member { name, value })
    }

    fn string(&mut self) -> Result<Text, Error> {
        let offset = self.offset;
        self.require("\"", "a string")?;
        let mut content = String::new();
        loop {
            let here = self.offset;
            match self.advance() {
                Some('"') => return Ok(Text { content, offset }),
                Some('\\') => content.push(self.escape().map_err(|fault| fault.at(here))?),
                Some('\0'..='\u{1f}') => return Err(Fault::RawControl.at(here)),
                Some(character) => content.push(character),
                None => return Err(self.expected("a closing quote")),
            }
        }
    }

    fn escape(&mut self) -> Result<char, Fault> {
        match self.advance() {
            Some(itself @ ('"' | '\\' | '/')) => Ok(itself),
            Some('b') => Ok('\u{8}'),
            Some('t') => Ok('\t'),
            Some('n') => Ok('\n'),
            Some('f') => Ok('\u{c}'),
            Some('r') => Ok('\r'),
            Some('u') => self.unicode_escape(),
            _ => Err(Fault::InvalidEscape),
        }
    }

    fn unicode_escape(&mut self) -> Result<char, Fault> {
        let first = self.code_unit().ok_or(Fault::InvalidEscape)?;
        let is_high_surrogate = (0xD800..0xDC00).contains(&first);
        let second = if is_high_surrogate && self.eat("\\u") {
            self.code_unit()
        } else {
            None
        };
        char::decode_utf16([first].into_iter().chain(second))
            .next()
            .and_then(Result::ok)
            .ok_or(Fault::LoneSurrogate(first))
    }

    fn code_unit(&mut self) -> Option<u16> {
        (0..4).try_fold(0, |unit, _| {
            Some(unit * 16 + self.advance()?.to_digit(16)? as u16)
        })
    }

    fn number(&mut self) -> Result<Number, Error> {
        let offset = self.offset;
        self.eat("-");
        let whole = self.offset;
        self.digits()?;
        if self.offset - whole > 1 && self.text[whole..].starts_with('0') {
            return Err(Fault::LeadingZero.at(whole));
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            if matches!(self.peek(), Some('+' | '-')) {
                self.advance();
            }
            self.digits()?;
        }
        let literal = self.text[offset..self.offset].to_owned();
        Ok(Number { literal, offset })
    }

    fn digits(&mut self) -> Result<(), Error> {
        let start = self.offset;
        while matches!(self.peek(), Some('0'..='9')) {
            self.advance();
        }
        if self.offset == start {
            return Err(self.expected("a digit"));
        }
        Ok(())
    }

    fn skip_whitespace(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t' | '\n' | '\r')) {
            self.advance();
        }
    }

    fn peek(&self) -> Option<char> {
        self.text[self.offset..].chars().next()
    }

    fn advance(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.offset += character.len_utf8();
        Some(character)
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.text[self.offset..].starts_with(token);
        if found {
            self.offset += token.len();
        }
        found
    }

    fn require(&mut self, token: &str, description: &'static str) -> Result<(), Error> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(description))
        }
    }

    fn expected(&self, description: &'static str) -> Error {
        Fault::Expected(description).at(self.offset)
    }
}
