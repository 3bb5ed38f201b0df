//! Notes which changes could be made to the messages of a run, or makes some.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use plumbline::Json;
use plumbline::suite::locked;

use super::change::{Change, EVERY_ITEM, How, altered};

/// Members that lie deeper are left alone.
const DEEPEST: usize = 8;
const TOKENS_KEPT: usize = 24;

/// With no change to make, it notes each one that it could.
#[derive(Debug, Default)]
pub(super) struct Interceptor {
    /// Each with whether it has been made.
    changes: Vec<(Change, AtomicBool)>,
    possible: Mutex<BTreeSet<Change>>,
    /// Those that the server has been shown or has given out, the latest first.
    tokens: Mutex<Vec<String>>,
}

impl Interceptor {
    pub fn making<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Arc<Self> {
        let unmade = |change: &Change| (change.clone(), AtomicBool::new(false));
        Arc::new(Self {
            changes: changes.into_iter().map(unmade).collect(),
            ..Self::default()
        })
    }

    pub fn take_possible(&self) -> BTreeSet<Change> {
        std::mem::take(&mut locked(&self.possible))
    }

    /// Whether it only notes what could be changed.
    pub fn is_surveying(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn made(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|(_, is_made)| is_made.load(Relaxed))
            .map(|(change, _)| change)
    }

    /// Whether this is the change to make.
    /// `part` is `?name` for a query's parameter, and `@name` for a header.
    pub fn wants(&self, route: &str, how: How, part: Option<&str>) -> bool {
        let path = part.into_iter().map(str::to_owned).collect();
        let change = Change {
            route: route.to_owned(),
            path,
            how,
        };
        if self.is_surveying() {
            locked(&self.possible).insert(change);
            return false;
        }
        let wanted = self.changes.iter().find(|(wanted, _)| *wanted == change);
        if let Some((_, is_made)) = wanted {
            is_made.store(true, Relaxed);
        }
        wanted.is_some()
    }

    /// A reply's JSON as it is to arrive, if that is otherwise.
    pub fn reply(&self, route: &str, json: &str) -> Option<String> {
        self.pass(route, json, &[How::Dropped, How::Altered, How::Retyped])
    }

    /// The same for a request's.
    pub fn request(&self, route: &str, json: &str) -> Option<String> {
        self.pass(route, json, &[How::Ignored])
    }

    fn pass(&self, route: &str, json: &str, hows: &[How]) -> Option<String> {
        if self.is_surveying() {
            self.note(route, &Json::read(json).ok()?, hows);
            return None;
        }
        let mut edited: Option<String> = None;
        for (change, is_made) in &self.changes {
            if change.route == route
                && hows.contains(&change.how)
                && let Some(text) = change.made_in(edited.as_deref().unwrap_or(json))
            {
                is_made.store(true, Relaxed);
                edited = Some(text);
            }
        }
        edited
    }

    fn note(&self, route: &str, message: &Json, hows: &[How]) {
        let mut possible = locked(&self.possible);
        each_place(message, &mut Vec::new(), &mut |path, value| {
            for &how in hows {
                let applies = match how {
                    How::Dropped | How::Ignored => {
                        path.last().is_some_and(|last| last != EVERY_ITEM)
                    }
                    How::Altered => altered(value).is_some(),
                    _ => true,
                };
                if applies {
                    possible.insert(Change {
                        route: route.to_owned(),
                        path: path.to_vec(),
                        how,
                    });
                }
            }
        });
    }

    /// Keeps a token, which may be valid where another is not.
    pub fn learn_token(&self, token: &str) {
        let mut tokens = locked(&self.tokens);
        tokens.retain(|known| known != token);
        tokens.insert(0, token.to_owned());
        tokens.truncate(TOKENS_KEPT);
    }

    /// Keeps each string of a reply whose name says that it is a token.
    pub fn learn_tokens(&self, json: &str) {
        let mut hows = self.changes.iter().map(|(change, _)| change.how);
        if !hows.any(|how| how == How::Token) {
            return;
        }
        let Ok(message) = Json::read(json) else {
            return;
        };
        each_place(&message, &mut Vec::new(), &mut |path, value| {
            let is_token = path
                .last()
                .is_some_and(|name| name.to_ascii_lowercase().contains("token"));
            if is_token && value.is_string() {
                self.learn_token(&value.plain());
            }
        });
    }

    pub fn tokens(&self) -> Vec<String> {
        locked(&self.tokens).clone()
    }

    pub fn forget_tokens(&self) {
        locked(&self.tokens).clear();
    }
}

fn each_place(value: &Json, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], &Json)) {
    visit(path, value);
    if path.len() == DEEPEST {
        return;
    }
    for (key, child) in value.children() {
        path.push(if value.is_object() {
            key.into_owned()
        } else {
            EVERY_ITEM.to_owned()
        });
        each_place(child, path, visit);
        path.pop();
    }
}
