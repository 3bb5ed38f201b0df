//! Stands between a suite and a correct implementation, to note what could be changed, or to make changes.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::exact::{EVERY_ITEM, Node, pointer_of};

/// Members that lie deeper are left alone.
const DEEPEST: usize = 8;
const TOKENS_KEPT: usize = 24;

/// By the base URL of the server that each stands before.
static TAPS: Mutex<Vec<(String, Arc<Tap>)>> = Mutex::new(Vec::new());

/// What is done to a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum How {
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
pub(crate) struct Change {
    pub route: String,
    path: Vec<String>,
    how: How,
}

impl Change {
    /// Whether both can be made in one reply, with neither undoing the other.
    pub fn goes_with(&self, other: &Self) -> bool {
        let is_of_member =
            |change: &Self| [How::Dropped, How::Altered, How::Retyped].contains(&change.how);
        let overlaps = self.path.starts_with(&other.path) || other.path.starts_with(&self.path);
        self.route == other.route && self.how == other.how && is_of_member(self) && !overlaps
    }

    fn made_in(&self, json: &str) -> Option<String> {
        // Parsing is what an audit spends most on.
        let is_plain = |key: &&String| {
            key.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        if self
            .path
            .iter()
            .filter(is_plain)
            .any(|key| !json.contains(key.as_str()))
        {
            return None;
        }
        let mut is_made = false;
        let edited = Node::parse(json).ok()?.edited(&self.path, &mut |node| {
            let new = match self.how {
                How::Altered => altered(node?).or_else(|| Some(node?.text().to_owned())),
                How::Retyped => Some(retyped(node?)),
                _ => None,
            };
            is_made |= new.as_deref() != node.map(Node::text);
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

/// With no change to make, it notes each one that it could.
#[derive(Debug, Default)]
pub struct Tap {
    /// Each with whether it has been made.
    changes: Vec<(Change, AtomicBool)>,
    possible: Mutex<BTreeSet<Change>>,
    tokens: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tap {
    pub(crate) fn making(changes: impl IntoIterator<Item = Change>) -> Self {
        Self {
            changes: changes
                .into_iter()
                .map(|change| (change, AtomicBool::new(false)))
                .collect(),
            ..Self::default()
        }
    }

    pub(crate) fn take_possible(&self) -> BTreeSet<Change> {
        std::mem::take(&mut lock(&self.possible))
    }

    /// Whether it only notes what could be changed.
    pub fn is_surveying(&self) -> bool {
        self.changes.is_empty()
    }

    pub(crate) fn made(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|(_, is_made)| is_made.load(Relaxed))
            .map(|(change, _)| change)
    }

    pub(crate) fn stand_before(self: &Arc<Self>, base: &str) {
        lock(&TAPS).push((base.to_owned(), Arc::clone(self)));
    }

    pub(crate) fn withdraw(self: &Arc<Self>) {
        lock(&TAPS).retain(|(_, tap)| !Arc::ptr_eq(tap, self));
        lock(&self.tokens).clear();
    }

    /// The one that stands before the server of a URL, and the rest of that URL.
    pub fn before(url: &str) -> Option<(Arc<Self>, &str)> {
        let rest = |base: &str| {
            url.strip_prefix(base)
                .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
        };
        lock(&TAPS)
            .iter()
            .rev()
            .find_map(|(base, tap)| Some((Arc::clone(tap), rest(base)?)))
    }

    /// Whether this is the change to make. `part` is `?name` for a query's parameter, and `@name` for a header.
    pub fn wants(&self, route: &str, how: How, part: Option<&str>) -> bool {
        let change = Change {
            route: route.to_owned(),
            path: part.into_iter().map(str::to_owned).collect(),
            how,
        };
        if self.is_surveying() {
            lock(&self.possible).insert(change);
            return false;
        }
        let wanted = self.changes.iter().find(|(wanted, _)| *wanted == change);
        wanted
            .inspect(|(_, is_made)| is_made.store(true, Relaxed))
            .is_some()
    }

    /// A reply's JSON as it is to arrive, if that is otherwise.
    pub fn reply(&self, route: &str, json: &str) -> Option<String> {
        self.pass(route, json, false)
    }

    /// The same for a request's.
    pub fn request(&self, route: &str, json: &str) -> Option<String> {
        self.pass(route, json, true)
    }

    fn pass(&self, route: &str, json: &str, is_request: bool) -> Option<String> {
        if self.is_surveying() {
            let mut possible = lock(&self.possible);
            each_place(
                &Node::parse(json).ok()?,
                &mut Vec::new(),
                &mut |path, node| {
                    let is_member = path.last().is_some_and(|last| last != EVERY_ITEM);
                    let hows = match is_request {
                        true => vec![(How::Ignored, is_member)],
                        false => {
                            vec![
                                (How::Dropped, is_member),
                                (How::Altered, altered(node).is_some()),
                                (How::Retyped, true),
                            ]
                        }
                    };
                    let hows = hows.into_iter().filter(|(_, applies)| *applies);
                    possible.extend(hows.map(|(how, _)| Change {
                        route: route.to_owned(),
                        path: path.to_vec(),
                        how,
                    }));
                },
            );
            return None;
        }
        let mut edited: Option<String> = None;
        for (change, is_made) in &self.changes {
            let applies = change.route == route
                && is_request == (change.how == How::Ignored)
                && ![How::Status, How::Token].contains(&change.how);
            if let Some(text) = applies
                .then(|| change.made_in(edited.as_deref().unwrap_or(json)))
                .flatten()
            {
                is_made.store(true, Relaxed);
                edited = Some(text);
            }
        }
        edited
    }

    /// Keeps a token, which may be valid where another is not.
    pub fn learn_token(&self, token: &str) {
        let mut tokens = lock(&self.tokens);
        tokens.retain(|known| known != token);
        tokens.insert(0, token.to_owned());
        tokens.truncate(TOKENS_KEPT);
    }

    /// Keeps each string of a reply whose name says that it is a token.
    pub fn learn_tokens(&self, json: &str) {
        let is_needed = self
            .changes
            .iter()
            .any(|(change, _)| change.how == How::Token);
        let Some(node) = is_needed.then(|| Node::parse(json).ok()).flatten() else {
            return;
        };
        each_place(&node, &mut Vec::new(), &mut |path, node| {
            if node.string().is_some()
                && path
                    .last()
                    .is_some_and(|name| name.to_ascii_lowercase().contains("token"))
            {
                self.learn_token(&node.plain());
            }
        });
    }

    /// Those that were seen in this attempt, the latest first.
    pub fn tokens(&self) -> Vec<String> {
        lock(&self.tokens).clone()
    }
}

fn each_place(
    node: &Node<'_>,
    path: &mut Vec<String>,
    visit: &mut dyn FnMut(&[String], &Node<'_>),
) {
    visit(path, node);
    for (key, child) in
        node.children()
            .into_iter()
            .take(if path.len() < DEEPEST { usize::MAX } else { 0 })
    {
        path.push(if node.is_object() {
            key.into_owned()
        } else {
            EVERY_ITEM.to_owned()
        });
        each_place(child, path, visit);
        path.pop();
    }
}

/// A near value. One letter or digit changes, so that a time or a URL is still one.
fn altered(node: &Node<'_>) -> Option<String> {
    if let Some(items) = node.items() {
        return Some(format!(
            "[{}]",
            items
                .split_last()?
                .1
                .iter()
                .map(Node::text)
                .collect::<Vec<_>>()
                .join(",")
        ));
    } else if node.string().is_some() {
        let mut text = node.plain().into_owned();
        let at = text.find(|letter: char| letter.is_ascii_alphanumeric());
        let next = at.map_or(b'x', |at| {
            if b"9zZ".contains(&text.as_bytes()[at]) {
                text.remove(at) as u8 - 1
            } else {
                text.remove(at) as u8 + 1
            }
        });
        text.insert(at.unwrap_or_default(), next.into());
        return Some(serde_json::json!(text).to_string());
    }
    let of_number = || {
        node.text().parse::<f64>().ok().map(|number| {
            if number + 1.0 == number {
                0.0
            } else {
                number + 1.0
            }
            .to_string()
        })
    };
    node.text()
        .parse::<bool>()
        .ok()
        .map(|flag| (!flag).to_string())
        .or_else(of_number)
}

fn retyped(node: &Node<'_>) -> String {
    match node.text().as_bytes()[0] {
        b'"' | b'n' => "[0]".to_owned(),
        b'{' | b'[' => "0".to_owned(),
        _ => format!("\"{}\"", node.text()),
    }
}
