//! A call on a seam, and what comes back, however they travel.

use std::borrow::Cow;

use super::{Call, Job, Outcome, Refusal};
use crate::base::exact::Json;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Request<'a> {
    Canonicalize(Cow<'a, [u8]>),
    Identify {
        kind: Cow<'a, str>,
        input: Cow<'a, [u8]>,
    },
    Run(Box<Job>),
    Start(Box<serde_json::Value>),
    Stop(String),
    /// A `fresh` call is made on a new instance.
    Call {
        call: Box<Call>,
        fresh: bool,
    },
}

impl Request<'_> {
    pub fn input(&self) -> &[u8] {
        match self {
            Self::Canonicalize(input) | Self::Identify { input, .. } => input,
            Self::Run(job) => &job.input,
            Self::Call { call, .. } => call.input.as_deref().unwrap_or_default(),
            Self::Start(_) | Self::Stop(_) => &[],
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reply {
    Output(Vec<u8>),
    Value(String),
    Ran(Box<Outcome>),
    Result(Json),
    Started(String),
    Stopped,
    Refused(Refusal),
}
