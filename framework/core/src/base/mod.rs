//! What any module may need: errors, limits, JSON, files, processes, escaping and redaction.

pub mod diff;
pub mod disk;
mod error;
pub mod escape;
pub mod exact;
mod glob;
pub mod json;
pub mod limits;
pub mod names;
pub mod platform;
pub mod secrets;
mod slips;
pub(crate) mod spelling;
pub mod url;
#[cfg(feature = "yaml")]
pub(crate) mod yaml;

pub use error::Error;
pub(crate) use error::Result;
pub(crate) use error::nearest;
pub use glob::Globs;
pub(crate) use secrets::Redactor;

/// In lower-case hex.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `collect` for a B-tree, whose own compiles a whole sort for each type of iterator.
pub(crate) fn gathered<Item, Tree: Default + Extend<Item>>(
    items: impl IntoIterator<Item = Item>,
) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}

/// Prints a line on stderr, less any secret. A reader that has gone away changes no verdict.
pub fn tell(line: &str) {
    use std::io::Write;
    let _ = writeln!(anstream::stderr(), "{}", secrets::redact(line));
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
