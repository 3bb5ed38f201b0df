//! The error for input that cannot be judged at all.

use std::fmt;

/// Input that is not of the documented form. The message says what to send instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn unreadable(cause: serde_json::Error) -> Self {
        Self(format!(
            "cannot read the input: {cause}; send one JSON value in UTF-8"
        ))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
