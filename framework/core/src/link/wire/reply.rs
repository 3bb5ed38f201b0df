//! The frame in which an adapter answers.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::exact_member;
use super::strings::{Base64, Message};
use crate::model::Symbols;
use crate::seams::{Outcome, Refusal, Reply, Request};

/// A line that answers a request: an answer, `rejected`, `crashed`, `error` or `skipped`, and just
/// one of the five.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct ReplyFrame<'a> {
    /// The request's id.
    id: u64,
    /// Answers `canonicalize`.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Base64<'a>>,
    /// Answers `identify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// Answers `call`. It may be null.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(with = "Option<serde_json::Value>"))]
    result: Option<IgnoredAny>,
    /// Answers `run`: the exit code, or null beside `signal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<Option<i32>>,
    /// `run`: the signal that ended the program.
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<i32>,
    /// `run`: standard output.
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<Base64<'a>>,
    /// `run`: standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<Base64<'a>>,
    /// `run`: what each symbolic id became.
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<Symbols>,
    /// Answers `start`: where the server listens.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<String>,
    /// Answers `stop`: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<bool>,
    /// The implementation refused the input, with this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<Message>,
    /// The spec's code for that rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// The implementation threw what is no refusal, with this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    crashed: Option<Message>,
    /// The adapter itself broke, with this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Message>,
    /// The adapter does not try this case, for this reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<Message>,
}

impl ReplyFrame<'_> {
    pub(super) fn bare(id: u64) -> Self {
        Self {
            id,
            ..Self::default()
        }
    }

    pub(super) fn new(id: u64, reply: Reply) -> Self {
        let mut frame = Self::bare(id);
        match reply {
            Reply::Output(output) => frame.output = Some(Base64(output.into())),
            Reply::Value(value) => frame.value = Some(value),
            Reply::Ran(outcome) => {
                frame.exit = Some(outcome.exit);
                frame.signal = outcome.signal;
                frame.stdout = Some(Base64(outcome.stdout.into()));
                frame.stderr = Some(Base64(outcome.stderr.into()));
                frame.symbols = Some(outcome.symbols);
            }
            Reply::Result(_) | Reply::Response(_) => {}
            Reply::Started(base) => frame.base = Some(base),
            Reply::Stopped => frame.stopped = Some(true),
            Reply::Refused(Refusal::Rejected { message, code }) => {
                frame.rejected = Some(Message(message));
                frame.code = code;
            }
            Reply::Refused(Refusal::Crashed(message)) => frame.crashed = Some(Message(message)),
            Reply::Refused(Refusal::Error(message)) => frame.error = Some(Message(message)),
            Reply::Refused(Refusal::Skipped(reason)) => frame.skipped = Some(Message(reason)),
        }
        frame
    }

    pub(super) fn into_reply(
        self,
        line: &[u8],
        id: u64,
        request: &Request<'_>,
    ) -> Result<Reply, String> {
        if self.id != id {
            return Err(format!("the reply to request {id} has the id {}", self.id));
        }
        let bytes = |member: Option<Base64<'_>>| member.map(|bytes| bytes.0.into_owned());
        let refusals = [
            self.rejected.map(|message| Refusal::Rejected {
                message: message.0,
                code: self.code,
            }),
            self.crashed.map(|message| Refusal::Crashed(message.0)),
            self.error.map(|message| Refusal::Error(message.0)),
            self.skipped.map(|reason| Refusal::Skipped(reason.0)),
        ];
        let mut refusals: Vec<_> = refusals.into_iter().flatten().map(Reply::Refused).collect();
        let (member, answer) = match request {
            Request::Canonicalize(_) => ("output", bytes(self.output).map(Reply::Output)),
            Request::Identify(..) => ("value", self.value.map(Reply::Value)),
            // Beside a refusal, a null is only a member that the adapter's language always writes.
            Request::Call(..) if refusals.len() == 1 && self.result.is_none() => ("result", None),
            Request::Call(..) => ("result", exact_member(line, "result")?.map(Reply::Result)),
            Request::Start(_) => ("base", self.base.map(Reply::Started)),
            Request::Stop(_) if self.stopped == Some(true) => ("stopped", Some(Reply::Stopped)),
            Request::Stop(_) => ("stopped", None),
            Request::Run(_) => {
                let outcome = Outcome {
                    exit: self.exit.flatten(),
                    signal: self.signal,
                    stdout: bytes(self.stdout).unwrap_or_default(),
                    stderr: bytes(self.stderr).unwrap_or_default(),
                    symbols: self.symbols.unwrap_or_default(),
                };
                let has_ended = outcome.exit.is_some() || outcome.signal.is_some();
                ("exit", has_ended.then(|| Reply::Ran(Box::new(outcome))))
            }
        };
        match (answer, refusals.pop()) {
            (Some(reply), None) | (None, Some(reply)) if refusals.is_empty() => Ok(reply),
            _ => Err(format!(
                "a reply must hold exactly one of `{member}`, `rejected`, `crashed`, `error` \
                 and `skipped`"
            )),
        }
    }
}
