//! One change to one message, which is one mutant.

use std::fmt;
use std::ops::Range;

use plumbline::Json;
use plumbline::text::pointer_of;

/// In a path, each item of an array.
pub(super) const EVERY_ITEM: &str = "[]";

/// What is done to a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum How {
    /// A reply has another status.
    Status,
    /// A member of a reply is left out.
    Dropped,
    /// It has another value of its type.
    Altered,
    /// It has another type.
    Retyped,
    /// A part of a request never reaches the server.
    Ignored,
    /// A request that is refused is sent again with a token that is not.
    Token,
}

/// One mutant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub route: String,
    pub path: Vec<String>,
    pub how: How,
}

impl Change {
    /// Whether both can be made in one reply, with neither undoing the other.
    pub fn goes_with(&self, other: &Self) -> bool {
        let is_of_member =
            |change: &Self| [How::Dropped, How::Altered, How::Retyped].contains(&change.how);
        let overlaps = self.path.starts_with(&other.path) || other.path.starts_with(&self.path);
        self.route == other.route && self.how == other.how && is_of_member(self) && !overlaps
    }

    /// The JSON with this change made, if it has the place.
    pub fn made_in(&self, json: &str) -> Option<String> {
        // Parsing is the main cost of an audit, so a text that lacks a key is not parsed.
        let is_plain = |key: &&String| {
            key.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let mut plain_keys = self.path.iter().filter(is_plain);
        if plain_keys.any(|key| !json.contains(key.as_str())) {
            return None;
        }
        let mut edits = Vec::new();
        self.find_edits(&Json::read(json).ok()?, &self.path, &mut edits);
        // The rest keeps its spacing, or a case that reads the text would seem to catch any change.
        let mut edited = json.to_owned();
        for (place, new) in edits.into_iter().rev() {
            edited.replace_range(place, &new);
        }
        (edited != json).then_some(edited)
    }

    fn find_edits(&self, value: &Json, path: &[String], edits: &mut Vec<(Range<usize>, String)>) {
        match (path, self.how) {
            ([], How::Altered) => edits.extend(altered(value).map(|new| (value.span(), new))),
            ([], How::Retyped) => edits.push((value.span(), retyped(value))),
            ([], _) => {}
            ([name], How::Dropped | How::Ignored) => {
                edits.extend(member_with_comma(value, name).map(|place| (place, String::new())))
            }
            ([first, rest @ ..], _) => {
                for (key, child) in value.children() {
                    if key == *first || first == EVERY_ITEM && !value.is_object() {
                        self.find_edits(child, rest, edits);
                    }
                }
            }
        }
    }

    /// What is changed on its route.
    pub fn what(&self) -> String {
        let how = match self.how {
            How::Status => return "status changed".to_owned(),
            How::Token => return "token replaced".to_owned(),
            How::Dropped => "dropped",
            How::Altered => "altered",
            How::Retyped => "retyped",
            How::Ignored => "ignored",
        };
        match &self.path[..] {
            [] => format!("answer {how}"),
            [part] if part.starts_with(['?', '@']) => format!("{part} {how}"),
            path => format!("{} {how}", pointer_of(path)),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.route, self.what())
    }
}

/// Where an object's member stands, with the comma that parts it from a neighbour.
fn member_with_comma(object: &Json, name: &str) -> Option<Range<usize>> {
    let members: Vec<_> = object.members().collect();
    let at = members.iter().position(|(key, _)| key.plain() == name)?;
    let (key, value) = members[at];
    Some(match (members[..at].last(), members.get(at + 1)) {
        (_, Some((next, _))) => key.span().start..next.span().start,
        (Some((_, previous)), None) => previous.span().end..value.span().end,
        (None, None) => key.span().start..value.span().end,
    })
}

/// A near value. One letter or digit changes, so that a time or a URL is still one.
pub(super) fn altered(value: &Json) -> Option<String> {
    if let Some(items) = value.items() {
        let (_, all_but_last) = items.split_last()?;
        let end = all_but_last
            .last()
            .map_or(1, |item| item.span().end - value.span().start);
        return Some(format!("{}]", &value.as_str()[..end]));
    }
    if value.is_string() {
        return Some(serde_json::json!(altered_text(value.plain().into_owned())).to_string());
    }
    if let Ok(flag) = value.as_str().parse::<bool>() {
        return Some((!flag).to_string());
    }
    let number: f64 = value.as_str().parse().ok()?;
    let next = if number + 1.0 == number {
        0.0
    } else {
        number + 1.0
    };
    Some(next.to_string())
}

fn altered_text(mut text: String) -> String {
    let Some(at) = text.find(|letter: char| letter.is_ascii_alphanumeric()) else {
        return format!("x{text}");
    };
    let neighbour = match text.remove(at) as u8 {
        last @ (b'9' | b'z' | b'Z') => last - 1,
        other => other + 1,
    };
    text.insert(at, neighbour.into());
    text
}

fn retyped(value: &Json) -> String {
    match value.as_str().as_bytes()[0] {
        b'"' | b'n' => "[0]".to_owned(),
        b'{' | b'[' => "0".to_owned(),
        _ => format!("\"{}\"", value.as_str()),
    }
}
