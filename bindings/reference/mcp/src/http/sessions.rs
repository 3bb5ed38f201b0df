//! The ids of the MCP sessions that are open.

use crate::lock;
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

/// Clients need not end their sessions, so past this many the oldest expires.
const MAX_OPEN: usize = 10_000;

#[derive(Default)]
pub struct Sessions(Mutex<VecDeque<String>>);

impl Sessions {
    pub fn open(&self) -> String {
        // Each `RandomState` has its own secret keys, which is random enough for a loopback server.
        let keys = RandomState::new();
        let id = format!("{:016x}{:016x}", keys.hash_one(0), keys.hash_one(1));
        let mut open = lock(&self.0);
        open.truncate(MAX_OPEN - 1);
        open.push_front(id.clone());
        id
    }

    pub fn is_open(&self, id: &str) -> bool {
        lock(&self.0).iter().any(|open| open == id)
    }

    pub fn end(&self, id: &str) {
        lock(&self.0).retain(|open| open != id);
    }
}
