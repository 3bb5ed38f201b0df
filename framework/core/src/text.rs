//! Makes text from suites and implementations safe to show. Globs and JSON Pointers are here too.

pub use crate::base::escape::{excerpt, line, lines, shell_word, shorten, text_of, url_segment};
pub use crate::base::exact::pointer_of;
pub use crate::base::{Globs, count, sha256_hex as sha256};
