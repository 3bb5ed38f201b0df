//! A call on a seam, and what comes back, however they travel.

use std::borrow::Cow;

use super::http::Response;
use super::{Call, Job, Outcome, Refusal};
use crate::base::exact::Json;

/// What an implementation is asked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Of a codec.
    Canonicalize(Cow<'a, [u8]>),
    /// Of an identifier: the kind of id, and the input.
    Identify(Cow<'a, str>, Cow<'a, [u8]>),
    /// Of a runner.
    Run(Box<Job>),
    /// Of a service: a server with these options.
    Start(Box<serde_json::Value>),
    /// Of a service: the end of the server at this base.
    Stop(String),
    /// Of a caller: the call, and whether to make it on a new instance.
    Call(Box<Call>, bool),
}

impl Request<'_> {
    /// The bytes that it carries.
    pub fn input(&self) -> &[u8] {
        match self {
            Self::Canonicalize(input) | Self::Identify(_, input) => input,
            Self::Run(job) => &job.input,
            Self::Call(call, _) => call.input.as_deref().unwrap_or_default(),
            Self::Start(_) | Self::Stop(_) => &[],
        }
    }
}

/// What an implementation answers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    /// A codec's output.
    Output(Vec<u8>),
    /// An id.
    Value(String),
    /// How a program ended.
    Ran(Box<Outcome>),
    /// The result of a call.
    Result(Json),
    /// A server's response.
    Response(Box<Response>),
    /// The base of a server that has started.
    Started(String),
    /// The server has stopped.
    Stopped,
    /// There is no answer, for this reason.
    Refused(Refusal),
}
