//! JSON that can be edited, in which each token keeps its spelling.

use std::ops::Range;

use plumbline::Json;

#[derive(Debug, Clone)]
pub(super) enum Tree {
    /// As it is written.
    Token(String),
    List(Vec<Tree>),
    /// Each name is in its quotes.
    Object(Vec<(String, Tree)>),
}

impl Tree {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Json::read_bytes(bytes).ok().map(|node| Self::of(&node))
    }

    fn of(node: &Json) -> Self {
        match node.items() {
            Some(items) => Self::List(items.iter().map(Self::of).collect()),
            None if node.is_object() => Self::Object(
                node.members()
                    .map(|(name, value)| (name.as_str().to_owned(), Self::of(value)))
                    .collect(),
            ),
            None => Self::Token(node.as_str().to_owned()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    fn write(&self, out: &mut Vec<u8>) {
        let [open, close] = match self {
            Self::Token(token) => return out.extend(token.as_bytes()),
            Self::List(_) => *b"[]",
            Self::Object(_) => *b"{}",
        };
        out.push(open);
        for at in 0..self.len() {
            if at > 0 {
                out.push(b',');
            }
            if let Self::Object(members) = self {
                out.extend(members[at].0.bytes().chain(*b":"));
            }
            self.child(at).write(out);
        }
        out.push(close);
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Token(_) => 0,
            Self::List(items) => items.len(),
            Self::Object(members) => members.len(),
        }
    }

    /// `at` is under [`len`](Self::len).
    pub fn child(&self, at: usize) -> &Self {
        match self {
            Self::Token(_) => self,
            Self::List(items) => &items[at],
            Self::Object(members) => &members[at].1,
        }
    }

    pub fn child_mut(&mut self, at: usize) -> &mut Self {
        match self {
            Self::Token(_) => self,
            Self::List(items) => &mut items[at],
            Self::Object(members) => &mut members[at].1,
        }
    }

    pub fn remove(&mut self, range: Range<usize>) {
        match self {
            Self::Token(_) => {}
            Self::List(items) => drop(items.drain(range)),
            Self::Object(members) => drop(members.drain(range)),
        }
    }

    /// What it holds, if it is a string.
    pub fn text(&self) -> Option<String> {
        let Self::Token(token) = self else {
            return None;
        };
        serde_json::from_str(token).ok()
    }
}
