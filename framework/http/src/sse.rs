//! Server-sent events.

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
    let stream = stream.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut complete, mut event, mut data) = (Vec::new(), Event::default(), Vec::new());
    for line in stream.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => event.name = value.to_owned(),
            "id" => event.id = Some(value.to_owned()),
            "data" => data.push(value),
            _ if line.is_empty() => {
                let ended = Event { data: std::mem::take(&mut data).join("\n"), ..std::mem::take(&mut event) };
                complete.extend(Some(ended).filter(|event| !event.data.is_empty()));
            }
            _ => {}
        }
    }
    complete
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_complete_events_with_data_are_given() {
        let stream = "id: 0\ndata:\n\n: comment\r\nevent: x\r\nid:7\r\ndata: a\r\ndata:  b\r\n\r\ndata: cut\n";
        assert_eq!(events(stream), [Event { name: "x".into(), id: Some("7".into()), data: "a\n b".into() }]);
    }
}
