//! One change to one message, which is one mutant.

use std::fmt;

use plumbline::Json;
use plumbline::text::pointer_of;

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
        let mut is_made = false;
        let edited = Json::read(json).ok()?.edited(&self.path, &mut |node| {
            let new = match self.how {
                How::Altered => altered(node?).or_else(|| Some(node?.as_str().to_owned())),
                How::Retyped => Some(retyped(node?)),
                _ => None,
            };
            is_made |= new.as_deref() != node.map(Json::as_str);
            new
        });
        edited.filter(|_| is_made)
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

/// A near value. One letter or digit changes, so that a time or a URL is still one.
pub(super) fn altered(value: &Json) -> Option<String> {
    if let Some(items) = value.items() {
        let (_, all_but_last) = items.split_last()?;
        let kept: Vec<_> = all_but_last.iter().map(Json::as_str).collect();
        return Some(format!("[{}]", kept.join(",")));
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
