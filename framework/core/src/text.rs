//! Text from suites and implementations, made safe to show; and the patterns and pointers that name parts of it.

pub use crate::base::escape::{excerpt, line, lines, shell_word, shorten, text_of, url_segment};
pub use crate::base::exact::{EVERY_ITEM, pointer_of};
pub use crate::base::{Globs, count, sha256_hex as sha256};
