//! The adapter protocol, version 1: one JSON object a line. Both sides ignore members they do not know.

mod lines;
mod strings;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use lines::Lines;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strings::{Base64, Message};

use crate::base::escape;
use crate::base::exact::Json;
use crate::model::report::UNKNOWN_VERSION;
use crate::model::{Seam, Symbols};
use crate::seams::{Call, Context, Job, Outcome, Refusal, Reply, Request};

pub(crate) const PROTOCOL: u32 = 1;

/// The reply to `hello`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Hello {
    /// 1.
    pub protocol: u32,
    /// The implementation's name.
    pub name: String,
    /// The implementation's version.
    pub version: String,
    /// Any of `codec`, `identifier`, `runner`, `service` and `call`.
    pub seams: Vec<String>,
    /// The id kinds served. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<String>>,
    /// The operations served. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<Vec<String>>,
    /// The suite's capabilities that the implementation has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Vec<String>>,
    /// Its own reason for each capability that it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<BTreeMap<String, String>>,
    /// What it runs on, for the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// The exact call that the adapter makes, for the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// It is started anew for each request, with room for `params` only.
    #[serde(skip)]
    pub is_one_shot: bool,
}

impl Hello {
    /// For an implementation that has no handshake.
    pub fn plain(name: String, seam: Seam) -> Self {
        let version = UNKNOWN_VERSION.to_owned();
        Self {
            protocol: PROTOCOL,
            name,
            version,
            seams: vec![seam.to_string()],
            ..Self::default()
        }
    }
}

/// A line that Plumbline sends.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct RequestFrame<'a> {
    /// To be echoed in the reply. `hello` has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// `hello`, `canonicalize`, `identify`, `call`, `run`, `start` or `stop`.
    #[serde(borrow)]
    pub op: Cow<'a, str>,
    /// `hello`: the protocol's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<u32>,
    /// `hello`: the suite's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<Cow<'a, str>>,
    /// `hello`: the suite's version, which is advisory.
    #[serde(skip_serializing_if = "Option::is_none")]
    suite_version: Option<Cow<'a, str>>,
    /// `hello`: the profile in force, if the suite has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Cow<'a, str>>,
    /// `hello`: the absolute path of the corpus that the suite imports.
    #[serde(skip_serializing_if = "Option::is_none")]
    corpus: Option<Cow<'a, str>>,
    /// `call`: the operation's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<Cow<'a, str>>,
    /// `call`: its parameters.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Value>"))]
    #[expect(
        dead_code,
        reason = "it is read from the line, and is here for the schema"
    )]
    params: Option<IgnoredAny>,
    /// `call`: start from a new instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    fresh: Option<bool>,
    /// `identify`: the kind of id.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Cow<'a, str>>,
    /// `run`: the case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<Cow<'a, str>>,
    /// `run`: the case's declaration.
    #[serde(skip_serializing_if = "Option::is_none")]
    declared: Option<Cow<'a, Value>>,
    /// `run`: the absolute working directory. `hello`: the suite's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    dir: Option<Cow<'a, str>>,
    /// `run`: the arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Cow<'a, [String]>>,
    /// The input.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Base64<'a>>,
    /// `start`: how the suite wants the server set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<Cow<'a, Value>>,
    /// `stop`: the server, as `start` named it.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<Cow<'a, str>>,
}

/// A line that answers a request: an answer, `rejected`, `crashed` or `error`, and just one of the four.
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
    #[cfg_attr(feature = "schema", schemars(with = "Option<Value>"))]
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
}

pub(crate) fn write_line(frame: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, frame)
        .expect("a frame has only string keys, and a Vec takes any write");
    out.push(b'\n');
}

/// Serde would change the digits of `params` and `result`, so they are added to the line as text.
fn write_line_with(frame: &impl Serialize, exact: Option<(&str, &Json)>, out: &mut Vec<u8>) {
    write_line(frame, out);
    if let Some((name, json)) = exact {
        out.truncate(out.len() - "}\n".len());
        for part in [",\"", name, "\":", &json.to_string(), "}\n"] {
            out.extend(part.as_bytes());
        }
    }
}

fn exact_member(line: &[u8], name: &str) -> Result<Option<Json>, String> {
    let frame = Json::read_bytes(line)
        .map_err(|fault| format!("{fault} in `{}`", escape::excerpt(line, 120)))?;
    Ok(frame.child(name).map(Json::compact))
}

pub(crate) fn write_request(id: u64, request: &Request<'_>, out: &mut Vec<u8>) {
    let params = if let Request::Call(call, _) = request {
        Some(("params", &call.params))
    } else {
        None
    };
    write_line_with(&RequestFrame::new(id, request), params, out);
}

pub(crate) fn write_reply(id: u64, reply: Reply, out: &mut Vec<u8>) {
    match reply {
        Reply::Result(result) => write_line_with(
            &ReplyFrame {
                id,
                ..ReplyFrame::default()
            },
            Some(("result", &result)),
            out,
        ),
        other => write_line(&ReplyFrame::new(id, other), out),
    }
}

/// The reply, if the line is a proper one to this request.
pub(crate) fn read_reply(line: &[u8], id: u64, request: &Request<'_>) -> Result<Reply, String> {
    read_line::<ReplyFrame<'_>>(line)?.into_reply(line, id, request)
}

/// Parses a line that must hold one object.
pub(crate) fn read_line<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    // Serde would also fill a struct from an array.
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(format!(
            "not a JSON object: `{}`",
            escape::excerpt(line, 120)
        ));
    }
    serde_json::from_slice(line).map_err(|fault| {
        format!(
            "{} in `{}`",
            escape::shorten(&fault.to_string(), 200),
            escape::excerpt(line, 120)
        )
    })
}

impl<'a> RequestFrame<'a> {
    pub fn hello(suite: &'a str, version: &'a str, context: &'a Context) -> Self {
        Self {
            profile: context.profile.as_deref().map(Into::into),
            dir: context.dir.as_ref().map(|dir| dir.to_string_lossy()),
            corpus: context
                .corpus
                .as_ref()
                .map(|corpus| corpus.to_string_lossy()),
            op: "hello".into(),
            protocol: Some(PROTOCOL),
            suite: Some(suite.into()),
            suite_version: Some(version.into()),
            ..Self::default()
        }
    }

    pub fn context(&self) -> Context {
        let path = |path: &Option<Cow<'_, str>>| path.as_deref().map(PathBuf::from);
        Context {
            profile: self.profile.as_deref().map(str::to_owned),
            dir: path(&self.dir),
            corpus: path(&self.corpus),
        }
    }

    fn new(id: u64, request: &'a Request<'_>) -> Self {
        let frame = |op: &'static str| Self {
            id: Some(id),
            op: op.into(),
            input: Some(Base64(request.input().into())),
            ..Self::default()
        };
        match request {
            Request::Canonicalize(_) => frame("canonicalize"),
            Request::Identify(kind, _) => Self {
                kind: Some(kind.as_ref().into()),
                ..frame("identify")
            },
            Request::Run(job) => Self {
                case: Some(job.case.as_str().into()),
                declared: Some(if job.declared.is_null() {
                    Cow::Owned(serde_json::json!({}))
                } else {
                    Cow::Borrowed(&job.declared)
                }),
                dir: Some(job.dir.to_string_lossy()),
                args: Some(job.args.as_slice().into()),
                ..frame("run")
            },
            Request::Call(call, fresh) => Self {
                operation: Some(call.operation.as_str().into()),
                input: call.input.as_deref().map(|input| Base64(input.into())),
                fresh: fresh.then_some(true),
                ..frame("call")
            },
            Request::Start(options) => Self {
                options: Some(Cow::Borrowed(options)),
                input: None,
                ..frame("start")
            },
            Request::Stop(base) => Self {
                base: Some(base.into()),
                input: None,
                ..frame("stop")
            },
        }
    }

    /// `line` is the one that the frame was read from.
    pub fn into_request(self, line: &[u8]) -> Result<Request<'a>, String> {
        let lacks = |member: &str| format!("`{}` needs `{member}`", self.op);
        let input = self.input.map(|input| input.0);
        match &*self.op {
            "canonicalize" => Ok(Request::Canonicalize(input.ok_or_else(|| lacks("input"))?)),
            "identify" => Ok(Request::Identify(
                self.kind.ok_or_else(|| lacks("kind"))?,
                input.ok_or_else(|| lacks("input"))?,
            )),
            "run" => Ok(Request::Run(Box::new(Job {
                case: self.case.unwrap_or_default().into_owned(),
                declared: self.declared.unwrap_or_default().into_owned(),
                dir: self.dir.ok_or_else(|| lacks("dir"))?.into_owned().into(),
                args: self.args.unwrap_or_default().into_owned(),
                input: input.unwrap_or_default().into_owned(),
            }))),
            "call" => {
                let operation = self
                    .operation
                    .as_deref()
                    .ok_or_else(|| lacks("operation"))?;
                let call = Call::new(
                    operation,
                    exact_member(line, "params")?,
                    input.map(Cow::into_owned),
                );
                Ok(Request::Call(Box::new(call), self.fresh == Some(true)))
            }
            "start" => Ok(Request::Start(Box::new(
                self.options.unwrap_or_default().into_owned(),
            ))),
            "stop" => Ok(Request::Stop(
                self.base.ok_or_else(|| lacks("base"))?.into_owned(),
            )),
            other => Err(format!(
                "this binding does not serve the op `{}`",
                escape::shorten(other, 80)
            )),
        }
    }
}

impl ReplyFrame<'_> {
    fn new(id: u64, reply: Reply) -> Self {
        let frame = Self {
            id,
            ..Self::default()
        };
        match reply {
            Reply::Output(output) => Self {
                output: Some(Base64(output.into())),
                ..frame
            },
            Reply::Value(value) => Self {
                value: Some(value),
                ..frame
            },
            Reply::Ran(outcome) => Self {
                exit: Some(outcome.exit),
                signal: outcome.signal,
                stdout: Some(Base64(outcome.stdout.into())),
                stderr: Some(Base64(outcome.stderr.into())),
                symbols: Some(outcome.symbols),
                ..frame
            },
            Reply::Result(_) | Reply::Response(_) => frame,
            Reply::Refused(Refusal::Crashed(message)) => Self {
                crashed: Some(Message(message)),
                ..frame
            },
            Reply::Started(base) => Self {
                base: Some(base),
                ..frame
            },
            Reply::Stopped => Self {
                stopped: Some(true),
                ..frame
            },
            Reply::Refused(Refusal::Rejected { message, code }) => Self {
                rejected: Some(Message(message)),
                code,
                ..frame
            },
            Reply::Refused(Refusal::Error(message)) => Self {
                error: Some(Message(message)),
                ..frame
            },
        }
    }

    fn into_reply(self, line: &[u8], id: u64, request: &Request<'_>) -> Result<Reply, String> {
        if self.id != id {
            return Err(format!("the reply to request {id} has the id {}", self.id));
        }
        let bytes = |member: Option<Base64<'_>>| member.map(|bytes| bytes.0.into_owned());
        let (exit, signal) = (self.exit.flatten(), self.signal);
        let refusals = [
            self.rejected.map(|message| Refusal::Rejected {
                message: message.0,
                code: self.code,
            }),
            self.crashed.map(|message| Refusal::Crashed(message.0)),
            self.error.map(|message| Refusal::Error(message.0)),
        ];
        let mut refusals: Vec<_> = refusals.into_iter().flatten().map(Reply::Refused).collect();
        let (member, answer) = match request {
            Request::Canonicalize(_) => ("output", bytes(self.output).map(Reply::Output)),
            Request::Identify(..) => ("value", self.value.map(Reply::Value)),
            // Beside a refusal, a null is only a member that the adapter's language always writes.
            Request::Call(..) if refusals.len() == 1 && self.result.is_none() => ("result", None),
            Request::Call(..) => ("result", exact_member(line, "result")?.map(Reply::Result)),
            Request::Start(_) => ("base", self.base.map(Reply::Started)),
            Request::Stop(_) => (
                "stopped",
                (self.stopped == Some(true)).then_some(Reply::Stopped),
            ),
            Request::Run(_) => {
                let (stdout, stderr) = (
                    bytes(self.stdout).unwrap_or_default(),
                    bytes(self.stderr).unwrap_or_default(),
                );
                let outcome = Outcome {
                    exit,
                    signal,
                    stdout,
                    stderr,
                    symbols: self.symbols.unwrap_or_default(),
                };
                (
                    "exit",
                    exit.or(signal).map(|_| Reply::Ran(Box::new(outcome))),
                )
            }
        };
        match (answer, refusals.pop()) {
            (Some(reply), None) | (None, Some(reply)) if refusals.is_empty() => Ok(reply),
            _ => Err(format!(
                "a reply must hold exactly one of `{member}`, `rejected`, `crashed` and `error`"
            )),
        }
    }
}

#[cfg(test)]
mod tests;
