//! What a run prints, and its exit code.

use std::collections::BTreeSet;

use serde_json::json;

use crate::Error;

/// What the validator would leave behind as a process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// `{"diagnostics":[...]}` with sorted, distinct codes, and one LF. Empty on exit 2.
    pub stdout: Vec<u8>,
    /// What is wrong with the request. Empty unless the exit code is 2.
    pub stderr: Vec<u8>,
    /// 0 for a valid chain, 1 for an invalid one, 2 for a malformed request.
    pub exit: i32,
}

impl Output {
    pub(crate) fn verdict(codes: BTreeSet<&str>) -> Self {
        Self::listing(&Vec::from_iter(codes))
    }

    pub(crate) fn listing(codes: &[&str]) -> Self {
        Self {
            stdout: format!("{}\n", json!({ "diagnostics": codes })).into_bytes(),
            stderr: Vec::new(),
            exit: i32::from(!codes.is_empty()),
        }
    }

    pub(crate) fn refusal(error: &Error) -> Self {
        Self {
            stdout: Vec::new(),
            stderr: format!("error: {error}\n").into_bytes(),
            exit: 2,
        }
    }
}
