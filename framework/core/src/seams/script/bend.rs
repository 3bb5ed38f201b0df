//! How an audit's degenerate mutants answer, for the clients that talk to a server on a check's behalf.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Habit {
    /// Right on valid input, but it never refuses.
    AcceptAll,
    RejectAll,
    Echo,
    /// Gives the first right answer to every request.
    Constant,
}

impl Habit {
    pub const ALL: [(Self, &str); 4] = [
        (Self::AcceptAll, "accept-all"),
        (Self::RejectAll, "reject-all"),
        (Self::Echo, "echo"),
        (Self::Constant, "constant"),
    ];
}

/// A habit of a server, whose answers never pass through a link.
pub(crate) struct Bend {
    habit: Habit,
    first: OnceLock<(bool, String)>,
    met_refusal: AtomicBool,
}

impl Bend {
    pub fn new(habit: Habit) -> Self {
        Self {
            habit,
            first: OnceLock::new(),
            met_refusal: AtomicBool::new(false),
        }
    }

    pub fn apply(&self, asked: &str, refused: &mut bool, answer: &mut String) {
        self.met_refusal.fetch_or(*refused, Relaxed);
        (*refused, *answer) = match self.habit {
            Habit::AcceptAll if *refused => (false, "{}".to_owned()),
            Habit::RejectAll if !*refused => (true, "{}".to_owned()),
            Habit::AcceptAll | Habit::RejectAll => return,
            Habit::Echo => (false, asked.to_owned()),
            Habit::Constant => self
                .first
                .get_or_init(|| (*refused, answer.clone()))
                .clone(),
        };
    }

    pub fn met_no_refusal(&self) -> bool {
        !self.met_refusal.load(Relaxed)
    }
}
