//! Server-sent events.

use crate::error::{Result, fail};
use std::io::{BufReader, Bytes, Read};
use std::time::Duration;

pub type Events = Box<dyn Iterator<Item = Result<Event>>>;

#[derive(Debug, Default, PartialEq)]
pub struct Event {
    pub id: Option<String>,
    pub retry: Option<Duration>,
    pub data: String,
}

/// Yields each event as soon as it is whole. A stream that breaks just ends, since both are resumed alike.
pub fn parse(stream: Box<dyn Read>) -> Events {
    Box::new(Parser {
        bytes: BufReader::new(stream).bytes(),
        after_cr: false,
        id: None,
        data: vec![],
        foreign: false,
    })
}

pub fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).or_else(|_| fail("the server sent text that is not UTF-8"))
}

struct Parser {
    bytes: Bytes<BufReader<Box<dyn Read>>>,
    /// Looking ahead for the LF of a CRLF would block on a stream whose lines end in CR.
    after_cr: bool,
    id: Option<String>,
    data: Vec<String>,
    /// The event has a type other than `message`.
    foreign: bool,
}

impl Parser {
    fn line(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        loop {
            let byte = self.bytes.next()?.ok()?;
            match (byte, std::mem::replace(&mut self.after_cr, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => return Some(line),
                _ => line.push(byte),
            }
        }
    }
}

impl Iterator for Parser {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let line = match utf8(self.line()?) {
                Ok(line) => line,
                Err(error) => return Some(Err(error)),
            };
            let line = line.trim_start_matches('\u{feff}');
            if line.is_empty() {
                let lines = std::mem::take(&mut self.data);
                let data = if std::mem::take(&mut self.foreign) {
                    String::new()
                } else {
                    lines.join("\n")
                };
                return Some(Ok(Event {
                    id: self.id.take(),
                    retry: None,
                    data,
                }));
            }
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match (field, value.parse()) {
                ("data", _) => self.data.push(value.into()),
                ("id", _) => self.id = Some(value.into()),
                ("event", _) => self.foreign = !matches!(value, "" | "message"),
                // Unlike an id, this counts even if its event never ends.
                ("retry", Ok(ms)) => {
                    return Some(Ok(Event {
                        retry: Some(Duration::from_millis(ms)),
                        ..Event::default()
                    }));
                }
                _ => {}
            }
        }
    }
}
