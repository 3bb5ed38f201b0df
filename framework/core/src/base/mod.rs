//! What any module may need: errors, limits, JSON, files, processes, escaping and redaction.

pub mod diff;
pub mod disk;
mod error;
pub mod escape;
pub mod exact;
mod glob;
pub mod inputs;
pub mod json;
pub mod limits;
pub mod names;
pub mod output;
pub mod platform;
pub mod secrets;
mod slips;
pub(crate) mod spelling;
pub(crate) mod steady;
pub(crate) mod uncaught;

#[cfg(feature = "yaml")]
mod yaml;

use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

pub use error::Error;
pub(crate) use error::{Result, nearest};
pub use glob::Globs;
pub(crate) use output::tell;
pub(crate) use secrets::Redactor;

/// The SHA-256 of some bytes, in lower-case hex.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The line that holds the byte at `offset`, from 1.
fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset]).count()
}

/// Collects into a B-tree. Its own `collect` would compile a whole sort for each type of iterator.
pub(crate) fn gathered<Item, Tree: Default + Extend<Item>>(
    items: impl IntoIterator<Item = Item>,
) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}

/// Locks a mutex, whose value is still of use after a check has panicked.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `count` pieces of work on the current thread pool, and gives their results in order.
pub(crate) fn in_parallel<T: Send>(count: usize, work: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    rayon_core::scope(|scope| {
        for (at, result) in results.iter_mut().enumerate() {
            scope.spawn(move |_| *result = Some(work(at)));
        }
    });
    results.into_iter().flatten().collect()
}

#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(8785),
        failure_persistence: None,
        ..Config::default()
    }
}
