//! Server-sent events.

use std::mem;

/// One event of a stream.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Its `event` field; empty if it has none.
    pub name: String,
    /// Its `id` field.
    pub id: Option<String>,
    /// Its `data` lines, joined by newlines.
    pub data: String,
}

/// The events of a stream that are complete and have data.
pub fn events(stream: &str) -> Vec<Event> {
    let mut raw = EventReader::default().push(stream.as_bytes());
    raw.retain(|event| !event.data.is_empty());
    let decode = |event: RawEvent| Event {
        name: event.name,
        id: event.id,
        data: String::from_utf8_lossy(&event.data).into(),
    };
    raw.into_iter().map(decode).collect()
}

/// An event as it came, which need have no data.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RawEvent {
    /// Its `event` field; empty if it has none.
    pub name: String,
    /// Its `id` field.
    pub id: Option<String>,
    /// Its `retry` field, in milliseconds.
    pub retry: Option<u64>,
    /// Its `data` lines, joined by newlines.
    pub data: Vec<u8>,
}

/// Finds the events of a stream that arrives in pieces.
#[derive(Debug, Clone, Default)]
pub struct EventReader {
    line: Vec<u8>,
    event: RawEvent,
    follows_return: bool,
    has_begun: bool,
}

impl EventReader {
    /// Gives the events that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<RawEvent> {
        let mut complete = Vec::new();
        for piece in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
            let follows_return = mem::replace(&mut self.follows_return, piece.ends_with(b"\r"));
            match piece {
                b"\n" if follows_return => {}
                [text @ .., b'\r' | b'\n'] => {
                    self.line.extend(text);
                    complete.extend(self.end_line());
                }
                _ => self.line.extend(piece),
            }
        }
        complete
    }

    /// The event so far, which a blank line would complete.
    pub fn unended(&self) -> Option<RawEvent> {
        self.clone().push(b"\n\n\n").pop()
    }

    fn end_line(&mut self) -> Option<RawEvent> {
        let line = mem::take(&mut self.line);
        let line = match line.strip_prefix("\u{FEFF}".as_bytes()) {
            Some(rest) if !self.has_begun => rest,
            _ => &line,
        };
        self.has_begun = true;
        let mut parts = line.splitn(2, |byte| *byte == b':');
        let field = parts.next()?;
        let value = parts.next().unwrap_or_default();
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match field {
            b"event" => self.event.name = text(),
            b"id" if !value.contains(&0) => self.event.id = Some(text()),
            b"retry" if value.iter().all(u8::is_ascii_digit) => {
                self.event.retry = text().parse().ok().or(self.event.retry)
            }
            b"data" => self.event.data.extend([value, b"\n"].concat()),
            _ if line.is_empty() && self.event != RawEvent::default() => {
                self.event.data.pop();
                return Some(mem::take(&mut self.event));
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_complete_events_with_data_are_given() {
        let stream = "id: 0\ndata:\n\n\
            : comment\r\nevent: x\r\nid:7\r\ndata: a\r\ndata:  b\r\n\r\n\
            data: cut\n";
        let complete = Event {
            name: "x".into(),
            id: Some("7".into()),
            data: "a\n b".into(),
        };
        assert_eq!(events(stream), [complete]);
    }

    #[test]
    fn a_field_that_the_standard_ignores_changes_nothing() {
        for ignored in ["id: a\0b", "retry: +5", "retry: 5 ", "retry:"] {
            let stream = format!("id: 1\nretry: 20\n{ignored}\n\n");
            let event = &EventReader::default().push(stream.as_bytes())[0];
            assert_eq!(
                (event.id.as_deref(), event.retry),
                (Some("1"), Some(20)),
                "{ignored}"
            );
        }
    }

    #[test]
    fn a_stream_reads_the_same_however_it_is_cut() {
        let stream = "\u{FEFF}id: 0\rretry: 20\r\rdata: é\r\ndata: b\r\n\r\n".as_bytes();
        let primer = RawEvent {
            id: Some("0".into()),
            retry: Some(20),
            ..RawEvent::default()
        };
        let message = RawEvent {
            data: "é\nb".into(),
            ..RawEvent::default()
        };
        for size in 1..=stream.len() {
            let mut reader = EventReader::default();
            let chunks = stream.chunks(size);
            let read: Vec<_> = chunks.flat_map(|chunk| reader.push(chunk)).collect();
            assert_eq!(read, [primer.clone(), message.clone()], "{size}");
        }
    }
}
