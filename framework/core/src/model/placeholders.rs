//! `{{name}}`, which stands for a value that an earlier step captured.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::Bytes;
use crate::base::exact::{Json, pointer_segment};
use crate::base::{Error, Result, json};

/// The name whose value is new for each attempt.
pub const UNIQUE: &str = "unique";
/// What begins the name of a variable of the environment.
pub const VARIABLE: &str = "env.";

/// The name that stands for a plain `{{`.
pub(crate) const BRACES: &str = "";

/// A text spelled so that nothing in it is taken for a name.
pub(crate) fn as_plain_text(text: &str) -> String {
    text.replace("{{", "{{}}")
}

fn is_name(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// What stands between each pair of double braces.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let opened = text.split("{{").skip(1);
    opened.filter_map(|rest| Some(rest.split_once("}}")?.0))
}

/// Refuses a name that nothing has captured.
pub(crate) fn check_names(text: &str, known: &BTreeSet<&str>) -> Result<()> {
    if let Some(name) = names_in(text).find(|name| !is_name(name) && is_name(name.trim())) {
        let message = format!("`{{{{{name}}}}}` has spaces inside its braces");
        return Err(Error::new(message, "remove them"));
    }
    for name in names_in(text) {
        if is_name(name) && !known.contains(name) && !name.starts_with(VARIABLE) {
            return Err(Error::unknown("captured name", name, known));
        }
    }
    Ok(())
}

/// The values that names stand for in one attempt.
#[derive(Debug, Clone, Default)]
pub struct Captured(BTreeMap<String, Json>);

impl Captured {
    pub const NONE: &Self = &Self(BTreeMap::new());

    /// It knows only the name of a plain `{{`.
    pub(crate) fn of_braces() -> Self {
        Self(BTreeMap::from([(
            BRACES.to_owned(),
            Json::read_again(r#""{{""#),
        )]))
    }

    /// Gives a name a value.
    pub fn insert(&mut self, name: &str, value: Json) {
        self.0.insert(name.to_owned(), value);
    }

    /// Turns values that are new on each attempt back into their names, so that a baseline can pin
    /// the rest of an answer.
    pub fn named(&self, text: &str) -> String {
        const SHORTEST_FRESH: usize = 8;
        let mut text = text.to_owned();
        for (name, value) in &self.0 {
            let value = value.plain();
            if value.len() >= SHORTEST_FRESH {
                text = text.replace(&*value, &format!("{{{{{name}}}}}"));
            }
        }
        text
    }

    /// The value, if the text is nothing but its name in braces.
    pub fn whole(&self, text: &str) -> Option<&Json> {
        self.0.get(text.strip_prefix("{{")?.strip_suffix("}}")?)
    }

    /// The text, with each name's value in its place.
    pub fn in_text(&self, text: &str) -> String {
        self.spelled_in(text, str::to_owned)
    }

    /// Each name is replaced once, so that a captured value is never itself read as a name.
    pub fn spelled_in(&self, text: &str, spell: fn(&str) -> String) -> String {
        let mut pieces = text.split("{{");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((name, rest)) = piece.split_once("}}")
                && let Some(value) = self.0.get(name)
            {
                filled.extend([&spell(&value.plain()), rest]);
            } else {
                filled.extend(["{{", piece]);
            }
        }
        filled
    }

    /// The same, in each part of a spelling that is text.
    pub fn in_bytes<'b>(&self, bytes: &'b Bytes) -> Cow<'b, Bytes> {
        let filled = |part| self.in_bytes(part).into_owned();
        Cow::Owned(match bytes {
            _ if self.0.is_empty() => return Cow::Borrowed(bytes),
            Bytes::Text(text) => Bytes::Text(self.in_text(text)),
            Bytes::Parts(parts) => Bytes::Parts(parts.iter().map(filled).collect()),
            Bytes::Repeat(unit, times) => Bytes::Repeat(Box::new(filled(unit)), *times),
            other => return Cow::Borrowed(other),
        })
    }

    /// A text to search for. An empty one would be found in any answer, and so settles nothing.
    pub fn in_needle(&self, text: &str) -> Result<String> {
        let filled = self.in_text(text);
        if filled.is_empty() {
            let message = format!("`{text}` stands for an empty string, which is in every answer");
            return Err(Error::new(
                message,
                "expect more of the value where it is captured",
            ));
        }
        Ok(filled)
    }

    /// The same, in a JSON Pointer.
    pub fn in_pointer(&self, pointer: &str) -> String {
        self.spelled_in(pointer, pointer_segment)
    }

    /// A string that is just one name takes that value's type too.
    pub fn in_json<'j>(&self, json: &'j Json) -> Result<Cow<'j, Json>> {
        if self.0.is_empty() {
            Ok(Cow::Borrowed(json))
        } else {
            self.filled(json).parse().map(Cow::Owned)
        }
    }

    fn filled(&self, json: &Json) -> String {
        let in_string = |json: &Json| {
            self.spelled_in(json.as_str(), |text| {
                let quoted = json::compact(&text);
                quoted[1..quoted.len() - 1].to_owned()
            })
        };
        if !json.as_str().contains("{{") {
            json.as_str().to_owned()
        } else if let Some(items) = json.items() {
            let items: Vec<_> = items.iter().map(|item| self.filled(item)).collect();
            format!("[{}]", items.join(","))
        } else if json.is_object() {
            let member = |(name, value)| format!("{}:{}", in_string(name), self.filled(value));
            let members: Vec<_> = json.members().map(member).collect();
            format!("{{{}}}", members.join(","))
        } else if let Some(value) = self.whole(&json.plain()) {
            value.to_string()
        } else {
            in_string(json)
        }
    }
}
