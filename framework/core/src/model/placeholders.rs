//! `{{name}}`, which stands for a value that an earlier step captured.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::exact::{Json, Node};
use crate::base::{Error, Result, json};

/// The name whose value is new for each attempt.
pub const UNIQUE: &str = "unique";
/// What begins the name of a variable of the environment.
pub const VARIABLE: &str = "env.";

fn is_name(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// What stands between each pair of double braces.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("}}")?.0))
}

/// Refuses a name that nothing has captured.
pub(crate) fn check_names(text: &str, known: &BTreeSet<&str>) -> Result<()> {
    if let Some(name) = names_in(text).find(|name| !is_name(name) && is_name(name.trim())) {
        return Err(Error::new(
            format!("`{{{{{name}}}}}` has spaces inside its braces"),
            "remove them",
        ));
    }
    let unknown = names_in(text)
        .find(|name| is_name(name) && !known.contains(name) && !name.starts_with(VARIABLE));
    unknown.map_or(Ok(()), |name| {
        Err(Error::unknown("captured name", name, known))
    })
}

/// The values that names stand for in one attempt.
#[derive(Debug, Default)]
pub struct Captured(BTreeMap<String, Json>);

impl Captured {
    /// Gives a name a value.
    pub fn insert(&mut self, name: &str, value: Json) {
        self.0.insert(name.to_owned(), value);
    }

    /// Each name and its value, a string being without its quotes.
    pub fn plain(&self) -> impl Iterator<Item = (&str, String)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.node().plain().into_owned()))
    }

    /// The value, if the text is nothing but its name in braces.
    pub fn whole(&self, text: &str) -> Option<&Json> {
        self.0.get(text.strip_prefix("{{")?.strip_suffix("}}")?)
    }

    /// Each name is replaced once, so that a captured value is never itself read as a name.
    pub fn in_text(&self, text: &str, spell: fn(&str) -> String) -> String {
        let mut pieces = text.split("{{");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |filled, piece| {
            let known = piece
                .split_once("}}")
                .and_then(|(name, rest)| Some(spell(&self.0.get(name)?.node().plain()) + rest));
            filled + &known.unwrap_or_else(|| format!("{{{{{piece}"))
        })
    }

    /// The same, in a JSON Pointer.
    pub fn in_pointer(&self, pointer: &str) -> String {
        self.in_text(pointer, |segment| {
            segment.replace('~', "~0").replace('/', "~1")
        })
    }

    /// A string that is just one name takes that value's type too.
    pub fn in_json(&self, json: &Json) -> Result<Json> {
        self.filled(&json.node()).parse()
    }

    fn filled(&self, node: &Node<'_>) -> String {
        let inside_string = |text: &str| {
            json::compact(&text)
                .split_off(1)
                .rsplit_once('"')
                .unwrap_or_default()
                .0
                .to_owned()
        };
        let member = |(name, value): (&Node<'_>, _)| {
            format!(
                "{}:{}",
                self.in_text(name.text(), inside_string),
                self.filled(value)
            )
        };
        match node.items() {
            _ if !node.text().contains("{{") => node.text().to_owned(),
            Some(items) => format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| self.filled(item))
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            None if node.is_object() => format!(
                "{{{}}}",
                node.members().map(member).collect::<Vec<_>>().join(",")
            ),
            None => self
                .whole(&node.plain())
                .map_or_else(|| self.in_text(node.text(), inside_string), Json::to_string),
        }
    }
}
