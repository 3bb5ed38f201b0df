//! Failures, told apart as far as the client treats them differently.

use serde_json::Value;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The `error` member of a reply.
    Rpc(Value),
    SessionLost,
    Unauthorized(String),
    Other(String),
}

pub fn fail<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Other(why.into()))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rpc(error) => write!(f, "the server answered with the error {error}"),
            Self::SessionLost => f.write_str("the server ended the session"),
            Self::Unauthorized(why) => write!(f, "authorization failed: {why}"),
            Self::Other(why) => f.write_str(why),
        }
    }
}
